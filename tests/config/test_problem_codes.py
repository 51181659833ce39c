"""Every error of the API names its cause with a code, wherever it arises."""

from unittest import mock

import pytest
from django.db import OperationalError

from tests.factories import match_json

FORMAT = "/api/v1/games/chess/formats/blitz"


def codes(response):
    problem = response.json()
    return response.status_code, problem["code"], [error["code"] for error in problem["errors"]]


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("/api/nothing", {}, (404, "no_such_endpoint", [])),
        ("/api/v1/games", {}, (405, "method_not_allowed", [])),
        (f"{FORMAT}/matches", "{", (400, "body_not_json", ["body_not_json"])),
        (f"{FORMAT}/matches", " " * (4 * 2**20 + 1), (413, "body_too_large", [])),
        (f"{FORMAT}/lineups", {}, (422, "required", ["required"])),
        (f"{FORMAT}/lineups", {"x": 1}, (422, "several_faults", ["required", "unknown_field"])),
        (f"{FORMAT}/lineups?x=1", {}, (422, "takes_no_parameters", ["takes_no_parameters"])),
        (
            f"{FORMAT}/corrections/void",
            {"reason": "r"},
            (422, "matches_or_player", ["matches_or_player"]),
        ),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else "",
)
def test_bad_input_has_a_code(server, path, body, expected):
    assert codes(server.post(path, body, "application/json")) == expected


def test_a_missing_key_has_a_code(client, blitz):
    response = client.post(f"{FORMAT}/matches", match_json(), "application/json")
    assert codes(response) == (401, "key_required", ["key_required"])


def test_too_many_requests_have_a_code(server, settings, clock):
    settings.SERVER_RATE_LIMIT = 1
    assert server.get(FORMAT).status_code == 200
    assert codes(server.get(FORMAT)) == (429, "key_rate_limit", [])


@pytest.mark.parametrize(
    ("error", "status", "code"),
    [(KeyError, 500, "server_error"), (OperationalError, 503, "database_down")],
)
def test_a_failure_of_ours_has_a_code(server, error, status, code):
    server.raise_request_exception = False
    with mock.patch("ratings.api.games.get_format", side_effect=error):
        assert codes(server.get(FORMAT)) == (status, code, [])


def test_the_openapi_document_promises_the_codes(client, db):
    shapes = client.get("/api/v1/openapi.json").json()["components"]["schemas"]
    assert "code" in shapes["Problem"]["required"]
    assert "code" in shapes["FieldError"]["required"]
