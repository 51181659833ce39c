import random
from collections import Counter
from itertools import combinations

import pytest

from matchmaking.tournaments.systems import social
from matchmaking.tournaments.systems.sheet import Line, NoPairingError, Outcome, Sheet
from tests.matchmaking.tournaments.systems.playing import (
    SIZES,
    everyone_in,
    with_a_correction,
    with_results,
)


def rests_in(sheet):
    return Counter(line.first[0] for line in sheet.lines if not line.second)


@pytest.mark.parametrize("seed", range(2))
def test_thirteen_on_three_courts_share_the_bench_and_never_repeat_a_partner(seed):
    rng, sheet = random.Random(seed), Sheet(13)
    ratings = {one: 1000 + seed * rng.randrange(300) for one in sheet.entrants}
    for round in range(1, 9):
        lines = social.pair(sheet, round=round, ratings=ratings, team_size=2, courts=3)
        sheet = with_results(sheet, lines, rng)
    assert list(rests_in(sheet).values()) == [1] * 8
    partners = [side for line in sheet.lines if line.second for side in (line.first, line.second)]
    assert len(set(partners)) == len(partners) == 48


@pytest.mark.parametrize("size", SIZES)
def test_those_who_sat_out_most_play_first_whoever_comes_and_goes(size, monkeypatch):
    monkeypatch.setattr(social, "_EXCHANGES", 1)
    monkeypatch.setattr(social, "_EXCHANGES_PER_PERSON", 8)
    rng, sheet = random.Random(size), Sheet(size)
    team_size, courts = 1 + (size > 4 and size % 3 > 0), rng.randint(1, size // 2)
    for round in range(1, 5):
        present = rng.sample(sheet.entrants, size - rng.randint(0, size // 5))
        ratings = {one: 2000 - 9 * one for one in present}
        lines = social.pair(sheet, round=round, ratings=ratings, team_size=team_size, courts=courts)
        matches, rests = [line for line in lines if line.second], rests_in(sheet)
        assert everyone_in(lines) == sorted(present)
        assert len(matches) == min(courts, len(present) // (2 * team_size))
        assert {len(side) for it in matches for side in (it.first, it.second)} == {team_size}
        benched = max((rests[line.first[0]] for line in lines if not line.second), default=0)
        assert benched <= min(rests[one] for one in everyone_in(matches))
        sheet = with_a_correction(with_results(sheet, lines, rng), rng)
    shares = [placing.figures[0].value for placing in social.standings(sheet)]
    assert shares == sorted(shares, reverse=True)


def test_sides_are_even_until_that_would_repeat_a_partner():
    sheet, ratings, seen = Sheet(4), {1: 1400, 2: 1300, 3: 1100, 4: 1000}, []
    for round in (1, 2, 3):
        (line,) = social.pair(sheet, round=round, ratings=ratings, team_size=2)
        seen.append(min(line.first, line.second))
        sheet = sheet._replace(lines=(*sheet.lines, line))
    assert seen == [(1, 4), (1, 3), (1, 2)]


def test_singles_meet_everyone_before_anyone_twice():
    sheet = Sheet(4)
    for round in (1, 2, 3):
        lines = social.pair(sheet, round=round, ratings={1: 9, 2: 9, 3: 1, 4: 1}, team_size=1)
        sheet = sheet._replace(lines=(*sheet.lines, *lines))
    assert sorted(tuple(everyone_in([it])) for it in sheet.lines) == [*combinations(range(1, 5), 2)]


def test_people_kept_apart_never_share_a_court():
    ratings = dict.fromkeys(range(1, 9), 1000)
    lines = social.pair(Sheet(8), round=1, ratings=ratings, team_size=2, apart=[[1, 2], [2, 3]])
    assert [{1, 2, 3} & {*everyone_in([line])} for line in lines] == [{1, 3}, {2}]
    with pytest.raises(NoPairingError):
        social.pair(Sheet(8), round=1, ratings=ratings, team_size=2, apart=[[1, 2, 3]])


def test_the_order_is_by_share_of_points_and_then_by_score():
    lines = (
        Line(1, (1,), (2,), Outcome.FIRST, margin=2),
        Line(1, (3,), outcome=Outcome.REST),
        Line(2, (2,), (3,), Outcome.SECOND, margin=-9),
        Line(2, (1,), (4,), Outcome.FIRST, margin=1),
    )
    order = [(it.entrant, it.figures[1].value) for it in social.standings(Sheet(5, lines))]
    assert order == [(3, 9), (1, 3), (4, -1), (2, -11), (5, 0)]
