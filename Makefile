PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo run test lint pytest bench requirements messages

demo: .venv/requirements.txt
	$(BIN)/python manage.py serve --demo

run: .venv/requirements.txt
	$(BIN)/python manage.py serve

test: lint pytest

lint: .venv/requirements-dev.txt
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports

pytest: .venv/requirements-dev.txt
	$(BIN)/pytest $(ARGS)

bench: .venv/requirements-bench.txt
	$(BIN)/python -m tests.benchmarks $(ARGS)

# Needs gettext. The compiled catalogues are kept in git, so that installing needs no such program.
messages: .venv/requirements.txt
	$(BIN)/python manage.py makemessages --all --add-location file --no-obsolete --no-wrap --ignore tests --ignore 'templates/admin/*'
	for file in config/locale/*/LC_MESSAGES/django.po; do msgfmt --check-format -o $${file%.po}.mo $$file; done

# Needs uv. Each file is complete, and they agree on versions.
COMPILE := uv pip compile -q pyproject.toml --universal --python-version 3.11 --no-header --no-annotate
requirements:
	$(COMPILE) -o requirements.txt
	$(COMPILE) --extra dev -c requirements.txt -o requirements-dev.txt
	$(COMPILE) --extra bench -c requirements.txt -o requirements-bench.txt

# Each copy records what is installed.
.venv/%.txt: %.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -r $<
	cp $< $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
