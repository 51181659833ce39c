from itertools import chain, combinations

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from ratings.corrections.players import merge_players
from ratings.players.identities import get_player
from ratings.predicting.lineups import even_split
from ratings.predicting.predictions import stakes_by_player
from tests.every_row import every_row
from tests.factories import make_format, play, ratings_of, record
from tests.pages.helpers import ago, finish, staff_says, start_at


def ask(client, question, **body):
    return client.post(f"/api/v1/games/chess/formats/blitz/{question}", body, "application/json")


@pytest.mark.parametrize("preset", ["tiered", "club"])
@pytest.mark.parametrize("ending", [("a b", "c d"), ("c d", "a b"), ("c", "a", "d", "b")])
def test_the_stakes_are_what_the_match_then_does(db, preset, ending):
    format = make_format(preset=preset, sides=[2, 4], team_size=[1, 2], advantage=50)
    start_at(format, a=1300, d=900, deviation=70 if format.rules.system == "glicko" else None)
    record(format, finish("a", "b", "c", at=ago(300)))
    now, sides = timezone.now(), sorted(side.split() for side in ending)
    stakes = stakes_by_player(format=format, sides=sides, now=now, advantage=0)
    record(format, finish(*ending, at=now, extra={"a": {"advantage": True}}))
    assert ratings_of(format) == {
        player: stakes[player]["rating"] + stakes[player]["places"][place]
        for place, side in enumerate(ending)
        for player in side.split()
    }


def test_a_prediction_needs_no_key_and_stores_nothing(client, db):
    start_at(make_format(preset="community"), ann=1200)
    before = every_row()
    ours, theirs = ask(client, "predictions", sides=[["ann"], ["new"]]).json()["sides"]
    assert (ours["chance"], theirs["beats"]) == (0.759747, [0.240253, None])
    assert [ours["players"][0][ending] for ending in ("win", "draw", "loss")] == [10, None, -30]
    assert every_row() == before


def test_the_chances_of_a_race_add_up(client, db):
    start_at(make_format(preset="club", sides=3), a=100_000, b=1100, c=0)
    sides = ask(client, "predictions", sides=[["a"], ["b"], ["c"]]).json()["sides"]
    assert [side["chance"] for side in sides] == [1, 0, 0]
    assert sum(side["expected_place"] for side in sides) == pytest.approx(6)


@pytest.mark.parametrize(
    ("question", "body", "cause"),
    [
        ("predictions", {"sides": [["ann"], ["old"]]}, "'old' is named twice, also as 'ann'"),
        ("predictions", {"sides": [["ann", "x"], ["bob"]]}, "has 2 sides of one player"),
        ("predictions", {"sides": [["ann"], ["bob"]], "advantage": 2}, "from 0 to 1"),
        ("predictions", {"sides": [["x"] * 40] * 2}, "at most 64 players"),
        ("lineups", {"players": ["a", "b", "c"]}, "3 players cannot make a match"),
        ("lineups", {"players": ["a"] * 33}, "must list at most 32"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(client, blitz, question, body, cause):
    play(blitz, "old", "bob")
    play(blitz, "ann", "bob")
    merge_players(source=get_player("old"), into=get_player("ann"), **staff_says())
    response = ask(client, question, **body)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_a_lineup_is_the_most_even_split(client, db):
    format = make_format(sides=[2, 3], team_size=[2, 3])
    start_at(format, a=1900, b=1400, c=1300, d=1200, e=1000, f=1000)
    assert ask(client, "lineups", players=list("abcdef")).json() == {
        "sides": [list("aef"), list("bcd")]
    }
    assert len(ask(client, "lineups", players=list("abcdef"), sides=3).json()["sides"]) == 3


@given(st.data(), st.sampled_from([(2, 1), (2, 3), (2, 5), (3, 3), (4, 4), (7, 2)]))
def test_no_two_sides_of_a_split_could_narrow_its_gap(data, shape):
    sides, size = shape
    ratings = data.draw(
        st.lists(st.integers(0, 3000), min_size=sides * size, max_size=sides * size)
    )
    split = even_split(ratings, sides)
    assert sorted(chain(*split)) == list(range(len(ratings)))
    assert list(map(len, split)) == [size] * sides
    totals = [sum(ratings[n] for n in side) for side in split]
    for a, b in combinations(range(sides), 2):
        others = [total for n, total in enumerate(totals) if n not in (a, b)]
        for chosen in combinations(split[a] + split[b], size):
            own = sum(ratings[n] for n in chosen)
            changed = [own, totals[a] + totals[b] - own, *others]
            assert max(changed) - min(changed) >= max(totals) - min(totals)
