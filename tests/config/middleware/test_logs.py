import logging

import pytest
from django.db import connection
from django.test import Client

from config.operations.first_staff import first_staff_path

pytestmark = pytest.mark.django_db

SECRET = "s3cr3t-t0ken"


@pytest.fixture
def log(caplog):
    """Everything that is logged, through the filters of the configured handler."""
    [stderr] = (handler for handler in logging.root.handlers if handler.name == "stderr")
    caplog.handler.filters = stderr.filters
    for name in ("", "django.request"):
        caplog.set_level(logging.INFO, name)
    yield caplog
    caplog.handler.filters = []


def test_a_request_is_logged_without_its_key_or_query(log, server):
    server.get("/api/v1/games/chess/formats/blitz/standings", {"player": SECRET})
    [line] = log.messages
    assert line.startswith("GET /api/v1/games/chess/formats/blitz/standings 200 ")
    assert line.endswith(" ms")


@pytest.mark.parametrize(
    "link",
    ["setup/", "accounts/link/", "accounts/claim/", "accounts/password/reset/key/1-", "mistyped/"],
)
def test_a_links_token_is_not_logged(log, link):
    browser, path = Client(enforce_csrf_checks=True), f"/{link}{SECRET}/"
    browser.get(path)
    browser.post(path)
    browser.post(path, secure=True, headers={"Referer": f"https://example.com{path}"})
    assert len(log.messages) >= 3
    assert SECRET not in log.text


def test_a_crash_on_a_link_is_logged_by_its_pattern(log):
    path = first_staff_path()

    def fail(*_):
        raise ZeroDivisionError

    with connection.execute_wrapper(fail):
        Client(raise_request_exception=False).get(path)
    assert "Internal Server Error: /setup/<str:token>/" in log.text
    assert "ZeroDivisionError" in log.text
    assert path.split(":")[-1] not in log.text
