import random
from datetime import date
from decimal import Decimal

import pytest

from matchmaking.tournaments.systems import round_robin, swiss, trf
from matchmaking.tournaments.systems.sheet import Line, Outcome, Points, Sheet
from tests.matchmaking.tournaments.systems.checkers import verdicts
from tests.matchmaking.tournaments.systems.playing import favourite_wins, with_results

FOOTBALL = Points(Decimal(3), Decimal(1), Decimal(0), Decimal(1))


def written(sheet, cycles=0, apart=()):
    order = round_robin.TIE_BREAKS if cycles else swiss.TIE_BREAKS
    rounds = sheet.last_round
    barred = dict.fromkeys(range(1, rounds + 1), apart)
    heading = trf.Heading("Höst\nOpen", date(2027, 1, 3), None, rounds, cycles, order, barred)
    return trf.write(sheet, heading, [(f"Zoë 李 {n}\n" * n, 2000 - n) for n in sheet.entrants])


@pytest.mark.parametrize("points", [Points(), FOOTBALL])
@pytest.mark.parametrize("size", [12, 15, 24])
def test_the_checkers_accept_a_swiss(size, points, tmp_path):
    sheet, rng, apart = Sheet(size, points=points), random.Random(size), [[1, size // 2 + 1]]
    for round, absent in enumerate([{3}, {5}, set(), {2}, {2}], 1):
        present = set(sheet.entrants) - absent
        lines = swiss.pair(sheet, round=round, rounds=5, present=present, apart=apart)
        lines += [Line(round, (5,), outcome=Outcome.REQUESTED_BYE)] * (round == 2)
        sheet = with_results(sheet, lines, rng)
    assert verdicts(written(sheet, apart=apart), tmp_path) == [0, 0]


@pytest.mark.parametrize("cycles", [1, 2])
@pytest.mark.parametrize("size", [2, 3, 6, 7])
def test_the_checkers_accept_a_round_robin(size, cycles, tmp_path):
    sheet, rng = Sheet(size), random.Random(size)
    for round in range(1, round_robin.rounds_for(size, cycles) + 1):
        asked = {"starters": size, "cycles": cycles, "present": sheet.entrants}
        sheet = with_results(sheet, round_robin.pair(sheet, round=round, **asked), rng)
    assert verdicts(written(sheet, cycles), tmp_path) == [0, 0]


def test_the_checker_notices_a_pairing_that_is_not_dutch(tmp_path):
    lines = (favourite_wins(Line(1, (1,), (2,))), favourite_wins(Line(1, (3,), (4,))))
    assert verdicts(written(Sheet(4, lines)), tmp_path) == [1, 0]


def test_a_bye_that_the_file_cannot_give_is_refused():
    points = Points(requested_bye=Decimal("0.3"))
    with pytest.raises(trf.UnwritablePointsError):
        written(Sheet(2, (Line(1, (1,), outcome=Outcome.REQUESTED_BYE),), points))
