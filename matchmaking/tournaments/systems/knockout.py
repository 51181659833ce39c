"""A knockout, played out from its seeds and its results.

Nothing says who went through but the results, so a corrected one moves everyone after it.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from matchmaking.tournaments.systems.brackets import Feed, Part, Slot
from matchmaking.tournaments.systems.sheet import FORFEITS, Line, Outcome, Placing, Sheet, ranked

#: In place of an entrant who will never come. None is one who is not known yet.
NOBODY = 0


class Series(NamedTuple):
    slot: Slot
    entrants: tuple[int | None, int | None]
    lines: tuple[Line, ...] = ()
    wins: tuple[int, int] = (0, 0)
    winner: int | None = None
    loser: int | None = None

    def next_line(self) -> Line | None:
        """The match to open now, if any. The two take turns to be the first side."""
        first, second = self.entrants[::-1] if len(self.lines) % 2 else self.entrants
        if first and second and self.winner is None and all(line.outcome for line in self.lines):
            return Line(self.slot.round, (first,), (second,), series=self.slot.key)
        return None


class Progress(NamedTuple):
    series: list[Series]
    #: Lines between entrants whom the results no longer bring together.
    displaced: list[Line]
    #: Lines of a series that was decided before them.
    needless: list[Line]

    @property
    def is_over(self) -> bool:
        return all(one.winner is not None for one in self.series)


def play_out(sheet: Sheet, slots: Sequence[Slot], best_of: int) -> Progress:
    lines_of = defaultdict(list)
    for line in sheet.lines:
        lines_of[line.series].append(line)
    known: dict[str, Series] = {}
    displaced: list[Line] = []
    needless: list[Line] = []

    def entrant(feed: Feed) -> int | None:
        if feed.seed:
            return feed.seed if feed.seed <= sheet.size else NOBODY
        return known[feed.series].loser if feed.takes_loser else known[feed.series].winner

    for slot in slots:
        if _is_needless_replay(slot, known):
            continue
        entrants = (entrant(slot.feeds[0]), entrant(slot.feeds[1]))
        theirs: list[Line] = []
        for line in lines_of.pop(slot.key, ()):
            (theirs if {*line.first, *line.second} == {*entrants} else displaced).append(line)
        known[slot.key] = series = _decide(slot, entrants, theirs, best_of)
        needless += theirs[len(series.lines) :]
    displaced += [line for lines in lines_of.values() for line in lines]
    return Progress(list(known.values()), displaced, needless)


def _is_needless_replay(slot: Slot, known: dict[str, Series]) -> bool:
    if (slot.part, slot.column) != (Part.FINAL, 2):
        return False
    final = known[slot.feeds[0].series]
    return not (final.winner and final.loser and final.winner == final.entrants[1])


def _decide(
    slot: Slot, entrants: tuple[int | None, int | None], lines: Sequence[Line], best_of: int
) -> Series:
    """It ends with a forfeit, or with a lead that the rest of the best-of cannot make up."""
    first, second = entrants
    if NOBODY in entrants:
        return Series(slot, entrants, winner=second if first == NOBODY else first, loser=NOBODY)
    if first is None or second is None:
        return Series(slot, entrants)
    wins, is_waiting = {first: 0, second: 0}, False
    for count, line in enumerate(lines, 1):
        is_waiting = is_waiting or not line.outcome
        winner, loser = NOBODY, NOBODY
        if line.outcome in (Outcome.FIRST, Outcome.FIRST_BY_FORFEIT):
            winner, loser = line.first[0], line.second[0]
        elif line.outcome in (Outcome.SECOND, Outcome.SECOND_BY_FORFEIT):
            winner, loser = line.second[0], line.first[0]
        if winner:
            wins[winner] += 1
        if line.outcome not in FORFEITS:
            loser, winner = sorted(wins, key=wins.__getitem__)
            if is_waiting or wins[winner] - wins[loser] <= max(best_of - count, 0):
                continue
        score = (wins[first], wins[second])
        return Series(slot, entrants, tuple(lines[:count]), score, winner, loser)
    return Series(slot, entrants, tuple(lines), (wins[first], wins[second]))


def standings(sheet: Sheet, progress: Progress) -> list[Placing]:
    """By how late each went out. Those who are still in share the first rank."""
    still_in = max(one.slot.stage for one in progress.series) + 1
    stages = dict.fromkeys(sheet.entrants, still_in)
    for series in progress.series:
        for entrant in filter(None, series.entrants):
            has_lost = series.winner not in (None, entrant)
            if series.slot.part == Part.THIRD:
                stages[entrant] = series.slot.stage + (series.winner == entrant)
            else:
                stages[entrant] = series.slot.stage if has_lost else still_in
    counted = tuple(line for series in progress.series for line in series.lines)
    totals = sheet._replace(lines=counted).totals()
    # After a double forfeit in the final, nobody has won.
    best = 1 if still_in in stages.values() else 2
    order = ranked({entrant: (-stage,) for entrant, stage in stages.items()})
    return [Placing(max(rank, best), one, totals[one]) for rank, one in order]
