import json

import pytest
from django.forms import ValidationError

from ratings.admin.seat_fields import detail_fields
from ratings.models import Match
from tests.factories import match_json

BLITZ = "/api/v1/games/chess/formats/blitz"


def post(server, path, body, metadata):
    text = json.dumps(body | {"metadata": "HERE"}).replace('"HERE"', metadata)
    return server.post(BLITZ + path, text, content_type="application/json")


@pytest.mark.parametrize("metadata", ['{"n": 1e999}', '{"a": [null, {"n": -1e999}]}'])
def test_a_number_too_large_to_keep_is_refused(server, metadata):
    kept = '{"n": 1e308, "none": null}'
    assert post(server, "/matches", match_json() | {"id": "m"}, kept).status_code == 201
    for refused in (
        post(server, "/matches", match_json(), metadata),
        post(server, "/corrections/fix", {"match": "m", "reason": "A slip."}, metadata),
    ):
        assert refused.status_code == 422
        assert refused.json()["detail"].startswith("metadata: must have no number past 64 bits")
    assert Match.objects.count() == 1
    assert server.get(f"{BLITZ}/matches/m").json()["metadata"] == json.loads(kept)


@pytest.mark.parametrize("number", ["1e999", str(2**70)])
def test_admin_refuses_it_alike(number):
    with pytest.raises(ValidationError, match="no number past 64 bits"):
        detail_fields()["metadata"].clean(f'{{"n": {number}}}')
