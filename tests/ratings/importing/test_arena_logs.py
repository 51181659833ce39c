import json

import pytest

from ratings.engine.moments import to_datetime
from ratings.models import Match, Player
from tests.factories import PlayerFactory, make_format, ratings_of

BATTLES = [
    ("org/alpha-7b", "beta", "model_a", 1700000000.5),
    ("beta", "gamma", "model_b", 1700000001.25),
    ("gamma", "org/alpha-7b", "tie", 1700000002.1234567),
    ("gamma", "beta", "tie (bothbad)", 1700000003.0),
]
KEYS = ("model_a", "model_b", "winner", "tstamp")
MORE = {"judge": "arena_user_1", "turn": 1, "anony": True, "language": "English"}
CSV = "\n".join(",".join(map(str, row)) for row in [KEYS, *BATTLES])
JSON = json.dumps([dict(zip(KEYS, row, strict=True)) | MORE for row in BATTLES])


@pytest.mark.parametrize("content", [CSV, JSON], ids=["csv", "json"])
def test_an_arena_log_needs_no_option(matches_in, read, content):
    assert matches_in(content) == [
        "2023-11-14 22:13:20 org/alpha-7b win beta",
        "2023-11-14 22:13:21 beta loss gamma",
        "2023-11-14 22:13:22 gamma draw org/alpha-7b",
        "2023-11-14 22:13:23 gamma draw beta",
    ]
    fractions = [to_datetime(entry.ended_at).microsecond for entry in read(content).entries]
    assert fractions == [500_000, 250_000, 123_000, 0]


def test_its_new_players_are_ais_and_a_second_import_adds_nothing(load):
    format = make_format(preset="arena")
    PlayerFactory(external_id="beta")
    load(CSV)
    load(CSV)
    levels = dict(Player.objects.values_list("external_id", "ai_level"))
    assert levels == {"org/alpha-7b": 0, "beta": None, "gamma": 0}
    assert Match.objects.count() == 4
    assert ratings_of(format).keys() == levels.keys()
