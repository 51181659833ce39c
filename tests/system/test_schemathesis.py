"""Generated requests, valid and not, against our own OpenAPI document."""

import subprocess
import sys

import pytest

from tests.system.site import Site

# Left to chance, nearly every request would end at "no such game", match or player.
CONFIG = """
[dictionaries]
ids = {values = ["m0", "m1", "1", "2", "cy"]}
players = {values = ["ann", "bob", "cy"]}
seasons = {values = ["spring", "current"]}

[parameters]
"path.game" = "chess"
"path.format" = "blitz"
"path.id" = {dictionary = "ids", probability = 0.7}
"body.match" = {dictionary = "ids", probability = 0.7}
"body.matches[*]" = {dictionary = "ids", probability = 0.7}
"body.player" = {dictionary = "players", probability = 0.5}
"query.player" = {dictionary = "players", probability = 0.5}
"query.opponent" = {dictionary = "players", probability = 0.5}
"query.around" = {dictionary = "players", probability = 0.5}
"query.season" = {dictionary = "seasons", probability = 0.5}
"""
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def site(request, tmp_path):
    if request.param == "SQLite":
        yield request.getfixturevalue("embedded")
    else:
        with Site(tmp_path, DATABASE_URL=request.getfixturevalue("database_url")) as site:
            yield site


def test_no_request_gets_a_500_or_an_undocumented_answer(site, pytestconfig):
    key = site.python("from tests.every_row import populate; print(populate())")
    site.start()
    (site.folder / "schemathesis.toml").write_text(CONFIG)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/api/v1/openapi.json"]
    options = {
        "header": f"Authorization: Bearer {key}",
        "checks": ",".join(CHECKS),
        "phases": "coverage,fuzzing",
        "max-examples": pytestconfig.option.examples,
        "seed": 1,
        "generation-database": "none",
        "suppress-health-check": "all",
        "max-redirects": 0,
    }
    command += [f"--{name}={value}" for name, value in options.items()]
    run = subprocess.run(
        command, cwd=site.folder, env=site.environment, capture_output=True, text=True
    )
    print(run.stdout)
    assert run.returncode == 0, run.stderr + site.webs[0].log
    assert site.query("SELECT count(*) FROM ratings_match")[0][0] > 2, "No result got through."
    site.run("verify_ratings")
