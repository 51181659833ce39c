"""A Swiss round: FIDE's Dutch system or, where that has no answer, the fewest rematches."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations

from matchmaking.tournaments.systems import fide
from matchmaking.tournaments.systems.matching import cheapest_pairs
from matchmaking.tournaments.systems.sheet import (
    PLAYED,
    Line,
    Mark,
    NoPairingError,
    Outcome,
    Sheet,
    TieBreak,
    kept_apart,
)

TIE_BREAKS = (TieBreak.BUCHHOLZ_CUT_1, TieBreak.BUCHHOLZ, TieBreak.SONNEBORN_BERGER)
_BYE = 0  # the opponent of whoever has the bye


def pair(
    sheet: Sheet,
    *,
    round: int,
    rounds: int,
    present: Collection[int],
    apart: Sequence[Sequence[int]] = (),
    allow_rematches: bool = False,
) -> list[Line]:
    try:
        pairs = fide.dutch_pairs(sheet, round=round, rounds=rounds, present=present, apart=apart)
    except NoPairingError:
        if not allow_rematches:
            raise
        pairs = _with_fewest_rematches(sheet, present, apart)
    return [
        Line(round, (white,), outcome=Outcome.BYE)
        if black == _BYE
        else Line(round, (white,), (black,))
        for white, black in pairs
    ]


def _with_fewest_rematches(
    sheet: Sheet, present: Collection[int], apart: Sequence[Sequence[int]]
) -> list[tuple[int, int]]:
    """The fewest rematches, then the fewest second byes, then the closest scores."""
    played = [line.first + line.second for line in sheet.lines if line.outcome in PLAYED]
    met = Counter(frozenset(pair) for pair in played)
    free_wins = Counter(one for one, mark in sheet.marks() if mark in (Mark.BYE, Mark.FORFEIT_WIN))
    totals, barred = sheet.totals(), kept_apart(apart)
    field = sorted(present, key=lambda one: (-totals[one], one))
    level = {total: n for n, total in enumerate(sorted(set(totals.values())), 1)}
    # Each cost outweighs all that the lesser ones can add up to.
    second_bye = len(field) * len(level) ** 2 + 1
    rematch = second_bye * (sheet.last_round + 1)
    costs = {
        (one, other): met[frozenset((one, other))] * rematch
        + (level[totals[one]] - level[totals[other]]) ** 2
        for one, other in combinations(field, 2)
        if (one, other) not in barred
    }
    if len(field) % 2:
        costs |= {
            (one, _BYE): free_wins[one] * second_bye + level[totals[one]] ** 2 for one in field
        }
    pairs = cheapest_pairs(costs)
    if 2 * len(pairs) < len(field):
        raise NoPairingError
    whites = Counter(white for white, _ in played)
    whites.subtract(black for _, black in played)
    pairs.sort(key=lambda pair: (pair[1] == _BYE, field.index(pair[0])))
    return [
        (other, one) if other != _BYE and whites[other] < whites[one] else (one, other)
        for one, other in pairs
    ]
