"""Predictions, line-ups and the calculator, where sides may be uneven."""

import random
from itertools import combinations
from math import log2
from statistics import fmean

import pytest

from ratings.engine.presets import TIERED
from ratings.matches.schema import MatchReport
from ratings.predicting.lineups import uneven_split
from tests.factories import make_format, play, ratings_of, record
from tests.pages.helpers import BLITZ, text
from tests.ratings.api.helpers import fault

FORMAT = "/api/v1/games/chess/formats/blitz"


@pytest.fixture
def post(client, db):
    return lambda path, **body: client.post(f"{FORMAT}/{path}", body, "application/json")


def test_two_against_one_is_predicted_lined_up_and_calculated(post, client):
    format = make_format(team_size=[1, 2], size_advantage=400)
    pair, alone = post("predictions", sides=[["a", "b"], ["c"]]).json()["sides"]
    assert (pair["chance"], pair["players"][0]["win"], alone["players"][0]["win"]) == (
        0.909091,
        4,
        36,
    )
    assert "win +36" in text(client.get(f"{BLITZ}rules/?team_size=1&their_size=2"))
    play(format, "b", "a")
    play(format, "b", "c")
    assert post("lineups", players=["a", "b", "c"]).json() == {"sides": [["a", "c"], ["b"]]}


def test_where_they_do_not_count_each_refusal_says_how_they_could(post):
    make_format(team_size=[1, 2])
    for answer in post("predictions", sides=[["a", "b"], ["c"]]), post("lineups", players=[*"abc"]):
        assert (answer.status_code, answer.json()["code"]) == (422, "uneven_sides_not_rated")
        assert "size advantage" in answer.json()["detail"]


@pytest.mark.parametrize("worth", [-300, 0, 120, 1000])
@pytest.mark.parametrize(("players", "sides"), [(3, 2), (9, 2), (8, 3), (13, 4)])
def test_no_two_sides_of_a_lineup_could_be_dealt_more_evenly(players, sides, worth):
    def gap(one, other):
        ours, theirs = (fmean(ratings[n] for n in s) + worth * log2(len(s)) for s in (one, other))
        return abs(ours - theirs)

    ratings = random.Random(players + worth).sample(range(600, 2200), players)
    split = uneven_split(ratings, sides, TIERED.replace(size_advantage=worth))
    assert sorted(n for side in split for n in side) == list(range(players))
    assert set(map(len, split)) == {players // sides, players // sides + 1}
    for one, other in combinations(split, 2):
        both = {*one, *other}
        least = min(gap(some, both - {*some}) for some in combinations(both, len(one)))
        assert gap(one, other) < least + 1


def test_a_prediction_with_a_substitute_gives_the_changes_of_that_match(post):
    format = make_format(team_size=2)
    sides, parts = [["a", "b", "e"], ["c", "d"]], {"b": 0.6, "e": 0.4}
    ours, _ = post("predictions", sides=sides, substitutes=["e"], parts=parts).json()["sides"]
    participants = [
        {"player": p, "team": n, "place": n + 1, "part": parts.get(p), "substitute": p == "e"}
        for n, side in enumerate(sides)
        for p in side
    ]
    record(format, MatchReport.model_validate({"id": "m", "participants": participants}))
    rated = ratings_of(format)
    assert (
        [one["win"] for one in ours["players"]] == [rated[p] - 1000 for p in "abe"] == [20, 12, 8]
    )
    for roster, field in (
        ({"substitutes": ["e"]}, "parts"),
        ({"substitutes": ["x"]}, "substitutes"),
        ({"substitutes": ["a", "b", "e"]}, "substitutes"),
        ({"parts": parts}, "sides"),
    ):
        assert fault(post("predictions", sides=sides, **roster)) == (422, field)
