"""HEAD, and what a script on another site can read."""

import pytest

BLITZ = "/api/v1/games/chess/formats/blitz"


@pytest.mark.parametrize(
    "path", [f"{BLITZ}/standings", f"{BLITZ}/matches/none", "/api/v1/games/chess/events"]
)
def test_head_is_answered_as_get_is(server, client, path):
    for caller in server, client:
        head, whole = caller.head(path), caller.get(path)
        assert (head.status_code, head.headers) == (whole.status_code, whole.headers)
        assert head.content == b""


def test_head_does_not_reach_an_endpoint_that_writes(server):
    refused = server.head(f"{BLITZ}/lineups")
    assert (refused.status_code, refused["Allow"]) == (405, "POST")


def readable_headers(response):
    assert response["Access-Control-Allow-Origin"] == "*"
    exposed = response["Access-Control-Expose-Headers"].split(", ")
    return {name for name in exposed if name in response}


def test_a_script_reads_our_headers(blitz, client):
    assert readable_headers(client.post(f"{BLITZ}/standings")) == {"Allow"}
    assert readable_headers(client.get("/api/v1/games/chess/events")) == {"WWW-Authenticate"}


def test_a_script_past_its_rate_reads_how_long_to_wait(blitz, client, settings, time_machine):
    time_machine.move_to(0, tick=False)
    settings.SERVER_RATE_LIMIT = 1
    client.get(f"{BLITZ}/standings")
    assert readable_headers(client.get(f"{BLITZ}/standings")) == {"Retry-After"}
