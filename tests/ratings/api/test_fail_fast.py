import pytest

from ratings.api.fail_fast import MAX_FAULTS
from tests.factories import match_json

FORMAT = "/api/v1/games/chess/formats/blitz"
UNKNOWN = {f"x{n}": 0 for n in range(90)}


def refusal(server, path, body):
    answer = server.post(f"{FORMAT}/{path}", body, "application/json")
    assert answer.status_code == 422
    return answer.json()


@pytest.mark.parametrize(
    ("path", "body", "first"),
    [
        (
            "matches/batch",
            {"matches": [{"id": "m", "participants": [{}] * 256}] * 1000},
            "matches[0].participants[0].player",
        ),
        (
            "starting-ratings",
            {"items": [{"player": "ann", "rating": 900, **UNKNOWN}] * 1000},
            "items[0].x0",
        ),
    ],
)
def test_a_hopeless_list_is_read_no_further(server, path, body, first):
    problem = refusal(server, path, body)
    assert (len(problem["errors"]), problem["errors"][0]["field"]) == (100, first)
    more = problem["detail"].split()[-2]
    assert int(more.replace(",", "")) < MAX_FAULTS + 256


def test_a_few_faults_are_all_named(server):
    matches = [match_json(duration=-1), *[match_json()] * 998, match_json(kind="odd")]
    errors = refusal(server, "matches/batch", {"matches": matches})["errors"]
    assert [error["field"] for error in errors] == ["matches[0].duration", "matches[999].kind"]


def test_only_metadata_may_have_very_many_fields(server):
    wide = {f"x{n}": 0 for n in range(257)}
    assert refusal(server, "matches/batch", {"matches": [match_json(**wide)]})["errors"] == [
        {
            "field": "matches[0]",
            "code": "too_many_fields",
            "message": "must have at most 256 fields",
        }
    ]
    answer = server.post(f"{FORMAT}/matches", match_json(metadata=wide), "application/json")
    assert answer.status_code == 201
