import random
from collections import Counter

import pytest

from matchmaking.tournaments.systems import swiss, table
from matchmaking.tournaments.systems.sheet import PLAYED, Line, Mark, NoPairingError, Outcome, Sheet
from tests.matchmaking.tournaments.systems.playing import (
    SIZES,
    everyone_in,
    favourite_wins,
    with_a_correction,
    with_results,
)


def met_in(sheet):
    return Counter(frozenset(it.first + it.second) for it in sheet.lines if it.outcome in PLAYED)


def rematches(sheet, lines):
    met = met_in(sheet)
    return sum(met[frozenset(line.first + line.second)] for line in lines)


def fewest_rematches(met, field):
    if len(field) < 2:
        return 0
    if len(field) % 2:
        return min(fewest_rematches(met, field - {one}) for one in field)
    pairs = [frozenset((min(field), other)) for other in field - {min(field)}]
    return min(met[pair] + fewest_rematches(met, field - pair) for pair in pairs)


@pytest.mark.parametrize("size", SIZES)
def test_a_swiss_keeps_its_rules_through_withdrawals_byes_and_corrections(size):
    rng, sheet, rounds = random.Random(size), Sheet(size), 5
    active = set(sheet.entrants)
    apart = [rng.sample(sorted(active), 3)] if size > 12 else []
    for round in range(1, rounds + 1):
        if len(active) > 3 and rng.random() < 0.4:
            active.remove(rng.choice(sorted(active)))
        away = {one for one in active if len(active) > 5 and rng.random() < 0.04}
        asked = {"round": round, "rounds": rounds, "present": active - away, "apart": apart}
        try:
            lines = swiss.pair(sheet, **asked)
        except NoPairingError:
            lines = swiss.pair(sheet, **asked, allow_rematches=True)
            assert rematches(sheet, lines) == fewest_rematches(met_in(sheet), active - away)
        else:
            assert rematches(sheet, lines) == 0
            had_a_free_win = {n for n, it in sheet.marks() if it in (Mark.BYE, Mark.FORFEIT_WIN)}
            assert not had_a_free_win & {line.first[0] for line in lines if not line.second}
        assert everyone_in(lines) == sorted(active - away)
        assert sum(not line.second for line in lines) == len(active - away) % 2
        assert not any({*it.first, *it.second} < {*g} for it in lines if it.second for g in apart)
        lines += [Line(round, (one,), outcome=Outcome.REQUESTED_BYE) for one in away]
        sheet = with_results(sheet, lines, rng)
        if rng.random() < 0.4:
            sheet = with_a_correction(sheet, rng)
    placings = table.standings(sheet, swiss.TIE_BREAKS, is_swiss=True)
    keys = [(it.points, *(figure.value for figure in it.figures)) for it in placings]
    assert keys == sorted(keys, reverse=True)
    assert [it.rank for it in placings] == [keys.index(key) + 1 for key in keys]


def test_the_top_half_meets_the_bottom_half_and_the_last_seed_has_the_bye():
    assert swiss.pair(Sheet(7), round=1, rounds=3, present=range(1, 8)) == [
        Line(1, (1,), (4,)),
        Line(1, (5,), (2,)),
        Line(1, (3,), (6,)),
        Line(1, (7,), outcome=Outcome.BYE),
    ]


def test_a_rematch_needs_leave_and_changes_the_colours():
    sheet = Sheet(2, (favourite_wins(Line(1, (1,), (2,))),))
    with pytest.raises(NoPairingError):
        swiss.pair(sheet, round=2, rounds=2, present={1, 2})
    again = swiss.pair(sheet, round=2, rounds=2, present={1, 2}, allow_rematches=True)
    assert again == [Line(2, (2,), (1,))]


def test_leave_for_rematches_does_not_bring_together_those_kept_apart():
    with pytest.raises(NoPairingError):
        swiss.pair(
            Sheet(2), round=1, rounds=1, present={1, 2}, apart=[[1, 2]], allow_rematches=True
        )
