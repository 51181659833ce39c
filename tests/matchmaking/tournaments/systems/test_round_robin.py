import random
from collections import Counter
from itertools import combinations

import pytest

from matchmaking.tournaments.systems import round_robin
from matchmaking.tournaments.systems.sheet import Sheet
from tests.matchmaking.tournaments.systems.playing import SIZES, everyone_in, with_results


def play(starters, cycles, disturb=lambda sheet, round: (sheet, sheet.entrants)):
    sheet, rng = Sheet(starters), random.Random(starters)
    while not round_robin.is_all_paired(sheet, cycles):
        round = sheet.last_round + 1
        sheet, present = disturb(sheet, round)
        lines = round_robin.pair(
            sheet, round=round, starters=starters, cycles=cycles, present=present
        )
        assert everyone_in(lines) == sorted(present)
        sheet = with_results(sheet, lines, rng)
    pairs = map(frozenset, combinations(sheet.entrants, 2))
    assert round_robin.meetings(sheet) == dict.fromkeys(pairs, cycles)
    return sheet


def test_the_table_for_six_is_bergers():
    assert [round_robin.berger(6, round) for round in (1, 2, 3, 6)] == [
        [(1, 6), (2, 5), (3, 4)],
        [(6, 4), (5, 3), (1, 2)],
        [(2, 6), (3, 1), (4, 5)],
        [(6, 1), (5, 2), (4, 3)],
    ]


@pytest.mark.parametrize("size", SIZES)
def test_everyone_meets_in_the_fewest_rounds_with_even_colours(size):
    cycles = 2 if size < 20 and size % 3 else 1
    sheet = play(size, cycles)
    assert sheet.last_round == round_robin.rounds_for(size, cycles)
    whites = Counter(line.first for line in sheet.lines if line.second)
    whites.subtract(line.second for line in sheet.lines if line.second)
    assert max(map(abs, whites.values())) <= cycles % 2


@pytest.mark.parametrize("size", [*range(2, 20), 33])
def test_late_entries_and_rounds_off_are_caught_up(size):
    rng = random.Random(size)

    def disturb(sheet, round):
        if round in (1, 3):
            sheet = sheet._replace(size=sheet.size + 1)
        away = {rng.choice(sheet.entrants)} if round < 6 else set()
        return sheet, set(sheet.entrants) - away

    play(size, 1 + size % 2 * (size < 20), disturb)
