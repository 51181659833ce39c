"""The standings of a Swiss or a round robin: points, and then FIDE's tie-breaks."""

from matchmaking.tournaments.systems import fide
from matchmaking.tournaments.systems.sheet import ZERO, Figure, Placing, Sheet, TieBreak, ranked


def standings(sheet: Sheet, order: tuple[TieBreak, ...], *, is_swiss: bool) -> list[Placing]:
    """Points count at once. In a Swiss, the tie-breaks wait for the whole of the latest round.

    C.07 would otherwise take everyone who is still playing for absent.
    """
    counted, last = sheet, sheet.last_round
    if is_swiss and any(line.round == last and not line.outcome for line in sheet.lines):
        counted = sheet._replace(lines=tuple(line for line in sheet.lines if line.round < last))
    if counted.lines:
        figures = fide.tie_breaks(counted, order, is_swiss=is_swiss)
    else:
        figures = dict.fromkeys(sheet.entrants, (Figure(ZERO),) * len(order))
    totals = sheet.totals()
    signs = [1 if one == TieBreak.DIRECT_ENCOUNTER else -1 for one in order]
    keys = {
        one: (-total, *(sign * it.value for sign, it in zip(signs, figures[one], strict=True)))
        for one, total in totals.items()
    }
    return [Placing(rank, one, totals[one], figures[one]) for rank, one in ranked(keys)]
