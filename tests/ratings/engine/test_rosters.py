"""Parts, substitutes, uneven sides and relief, on figures that can be checked by hand."""

import pytest

from ratings.engine.presets import CLUB, TIERED
from ratings.engine.records import Record
from ratings.engine.sides import Seat, contradictions_in
from tests.ratings.engine.test_sides import play, seats

TEAMS = TIERED.replace(team_size=[1, 3])


def red(result, **more):
    return Seat(result, team="red", **more)


def blue(result, count=2):
    return (Seat(result, team="blue"),) * count


def moves(changes):
    return [(change.k, change.rating_after - change.rating_before) for change in changes]


def test_uneven_sides_count_only_once_size_has_a_worth():
    ending = "a:loss a:loss b:win"
    assert play(TEAMS, ending) == ["shape"]
    assert moves(play(TEAMS.replace(size_advantage=0), ending)) == [(40, -20), (40, -20), (40, 20)]
    # A lead of 400 expects 10 in 11.
    assert moves(play(TEAMS.replace(size_advantage=400), ending))[1:] == [(40, -36), (40, 36)]
    assert play(TEAMS.replace(size_advantage=0, team_size=[2, 3]), ending) == ["shape"]


def test_a_part_weighs_a_rating_and_scales_k_but_a_leaver_s_is_whole():
    ending = (red("abandoned", part=0.1), red("win"), red("win", substitute=True, part=0.5))
    changes = play(TEAMS, ending + blue("loss"), Record(1000), Record(1000), Record(3000))
    # Red's strength is (1000 + 1000 + 0.5 * 3000) / 2.5 = 1400.
    assert changes[0].expected == 909091
    assert moves(changes) == [(40, -36), (40, 4), (20, 2), (40, -4), (40, -4)]
    assert [change.opponent_rating for change in changes] == [1000] * 3 + [1667] * 2


@pytest.mark.parametrize("rules", [TEAMS, CLUB.replace(team_size=[1, 3])])
def test_the_smallest_part_still_has_a_k_of_one(rules):
    ending = (red("win"), red("win", part=5e-324), *blue("loss"))
    assert play(rules, ending)[1].k == 1


@pytest.mark.parametrize("rules", [TEAMS, CLUB.replace(team_size=[1, 3])])
def test_equal_parts_and_sizes_change_nothing(rules):
    def rated(rules, part):
        ending = (red("win", part=part), red("win", part=part), *blue("loss"))
        return play(rules, ending, Record(1100, deviation=8000), Record(950))

    assert rated(rules.replace(size_advantage=90, leaver_relief=1), 0.5) == rated(rules, None)


def test_a_1v1_format_takes_no_substitute():
    ending = (red("abandoned"), red("win", substitute=True), *blue("loss", 1))
    assert play(TIERED, ending) == ["not_1v1"]
    assert len(play(TIERED.replace(sides=[2, 3]), ending)) == 3


@pytest.mark.parametrize(
    ("leaver", "result", "ks"),
    [
        ({}, "loss", [40, 10, 10]),
        ({"party": "p"}, "loss", [40, 40, 10]),
        ({"substitute": True}, "loss", [40, 40, 40]),
        ({}, "win", [40, 40, 40]),
    ],
)
def test_relief_spares_only_strangers_who_lose_points_after_a_starter_left(leaver, result, ks):
    rules = TEAMS.replace(leaver_relief=0.75, size_advantage=0)
    ours = (red("abandoned", **leaver), red(result, party="p"), red(result))
    changes = play(rules, ours + blue("win" if result == "loss" else "loss"))
    assert [change.k for change in changes] == [*ks, 40, 40]


def test_full_relief_leaves_the_deviation_the_loss_and_the_floor_alone():
    rules, ending = CLUB.replace(team_size=2, floor=900), "a:abandoned a:loss b:win b:win"
    plain, spared = (
        play(rules.replace(leaver_relief=relief), ending, Record(1000), Record(850))[1]
        for relief in (0, 1)
    )
    assert (spared.k, spared.rating_after, spared.is_frozen) == (0, 900, False)
    assert (spared.deviation, spared.half_points) == (plain.deviation, plain.half_points)


@pytest.mark.parametrize(
    ("ours", "wrong"),
    [
        ([red("win", substitute=True)], (0, "substitute")),
        ([red("win"), red("win", substitute=True)], (1, "part")),
        ([red("win", substitute=True, part=0.36), red("win", part=0.7)], (0, "part")),
        ([red("win", substitute=True, part=0.35), red("win", part=0.7)], None),
        ([red("abandoned"), red("win", substitute=True)], None),
    ],
)
def test_a_side_needs_a_starter_and_room_for_its_parts(ours, wrong):
    found = next(contradictions_in([*ours, *seats("loss")]), None)
    assert (found and found[:2]) == wrong
