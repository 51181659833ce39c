import pytest

from ratings.engine.eligibility import Conditions, reason_names
from ratings.engine.fold import Ladder
from ratings.engine.moments import BEGINNING, DAY
from ratings.engine.presets import ARENA, CLUB, TIERED
from ratings.engine.records import ChangeFields, Played, Record
from ratings.engine.rounding import nearest
from ratings.engine.rulebook import Rulebook
from ratings.engine.sides import Seat, contradictions_in, sides_of

ANY_SHAPE = {"sides": [2, 8], "team_size": [1, 3]}


def seats(text):
    """Such as `a:win a:abandoned b:2`, where a number is a place."""
    parts = (word.rpartition(":") for word in text.split())
    return tuple(
        Seat(
            "" if end.isdecimal() else end,
            team=team or None,
            place=int(end) if end.isdecimal() else None,
        )
        for team, _, end in parts
    )


def play(rules, ending, *records, at=0):
    ending = seats(ending) if isinstance(ending, str) else ending
    ladder = Ladder(Rulebook([(BEGINNING, rules)]), 1, [])
    ladder.records[1].update(enumerate(records))
    match = Played(0, at, None, tuple(range(len(ending))), Conditions("ranked", False, ending))
    [(*_, reasons, _, changes)] = ladder.play([match])[1]
    return [ChangeFields(*change) for change in changes] or list(reason_names(reasons))


@pytest.mark.parametrize(
    ("ending", "places", "shares"),
    [
        ("1 2 2 9", [1, 2, 2, 4], [1, 0.5, 0.5, 0]),
        ("win draw loss", [1, 2, 3], [1, 0.5, 0]),
        ("a:abandoned a:1 b:2 b:2", [1, 2], [1, 0]),
        ("abandoned 7 abandoned", [2, 1, 2], [0.25, 1, 0.25]),
    ],
)
def test_sides_finish_by_place_or_result_and_leavers_last(ending, places, shares):
    assert [(side.place, side.share) for side in sides_of(seats(ending))] == list(
        zip(places, shares, strict=True)
    )


@pytest.mark.parametrize(
    ("ending", "seat", "field"),
    [
        (seats("1 loss 3"), 1, "place"),
        (seats("a:1 a:2 b:3"), 1, "place"),
        (seats("a:win a:draw b:loss"), 1, "result"),
        (seats("a:win a:win b:draw b:abandoned"), None, "result"),
        ((Seat("loss", place=1), Seat("", place=2), Seat("win", place=3)), 2, "result"),
        ((Seat("win"), Seat("")), 1, "result"),
    ],
)
def test_a_contradiction_names_its_seat(ending, seat, field):
    assert next(contradictions_in(ending))[:2] == (seat, field)


@pytest.mark.parametrize(
    ("rules", "ending", "reasons"),
    [
        (TIERED, "a:win a:win b:loss b:loss", ["not_1v1"]),
        (TIERED, "a:win a:win", ["not_1v1"]),
        (TIERED.replace(**ANY_SHAPE), "a:win a:win b:loss", ["shape"]),
        (TIERED.replace(sides=[3, 4]), "1 2", ["shape"]),
        (TIERED.replace(sides=3, allow_draws=False), "2 2 2", ["draw"]),
        (TIERED.replace(sides=3, allow_draws=False), "abandoned " * 3, ["both_abandoned"]),
    ],
)
def test_a_shape_is_judged_by_its_format(rules, ending, reasons):
    assert play(rules, ending) == reasons


def test_a_leaver_scores_nothing_although_their_side_wins():
    changes = play(TIERED.replace(team_size=2), "a:win a:abandoned b:loss b:loss")
    assert [(c.rating_after, c.half_points) for c in changes] == [
        (1020, 2),
        (980, 0),
        (980, 0),
        (980, 0),
    ]


def test_an_advantage_counts_as_so_many_points():
    home = (Seat("win", advantage=True), Seat("loss"))
    assert [c.rating_after for c in play(TIERED.replace(advantage=200), home)] == [1010, 990]


def test_two_newcomers_meet_under_glicko():
    winner, _ = play(CLUB, "win loss")
    assert (winner.k, winner.rating_after, winner.deviation) == (157, 1079, 17988)


def test_doubt_grows_with_absence_up_to_that_of_a_newcomer():
    def k_after(days):
        veterans = (Record(1000, 50, last_played=0, deviation=4500) for _ in range(2))
        return play(CLUB, "win loss", *veterans, at=days * DAY)[0].k

    assert [k_after(days) for days in (0, 365, 10**5)] == [12, 29, 157]


def test_a_win_under_a_beginner_limit_stores_the_grown_deviations():
    rules = ARENA.replace(beginner_limits={1: 1025}, drift=3, start_deviation=200)
    strong = Record(1100, 9, last_played=0, deviation=4000)
    changes = play(rules, (Seat("win"), Seat("loss", ai_level=1)), strong, at=100 * DAY)
    assert [(c.k, c.rating_after, c.deviation) for c in changes] == [
        (0, 1100, 5000),
        (0, 1000, 20000),
    ]


@pytest.mark.parametrize(
    ("number", "whole"), [(2.5 - 1e-12, 3), (2.5 - 1e-8, 2), (-2.5 + 1e-12, -3)]
)
def test_within_a_billionth_of_a_half_is_a_half(number, whole):
    assert nearest(number) == whole
