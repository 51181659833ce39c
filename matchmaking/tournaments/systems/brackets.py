"""The shape of a knockout: its series, and where each one's two entrants come from."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple


class Part(StrEnum):
    MAIN = "main"
    THIRD = "third"
    LOSERS = "losers"
    FINAL = "final"  # of a double knockout. Its second round is the final played again.


class Feed(NamedTuple):
    """A seed, or else the winner or the loser of an earlier series."""

    seed: int = 0
    series: str = ""
    takes_loser: bool = False


class Slot(NamedTuple):
    """One series in the bracket."""

    key: str
    part: Part
    column: int  # its round within its part
    round: int  # of the whole tournament: one more than that of the series before it
    table: int  # within that round
    feeds: tuple[Feed, Feed]
    stage: int  # greater for going out later


def seed_order(places: int) -> list[int]:
    """The seeds from the top of a bracket to its foot, such as 1, 8, 4, 5, 2, 7, 3, 6."""
    order = [1]
    while len(order) < places:
        order = [seed for one in order for seed in (one, 2 * len(order) + 1 - one)]
    return order


@lru_cache(maxsize=16)
def bracket(size: int, *, is_double: bool, has_third: bool) -> tuple[Slot, ...]:
    """Every series, each after those that feed it. Seeds past `size` stand for byes."""
    draft = _Draft()
    columns = max(size - 1, 1).bit_length()
    feeds, dropped = [Feed(seed) for seed in seed_order(2**columns)], []
    for column in range(1, columns + 1):
        # Both sides of a double forfeit go out as if they had lost next in the losers' bracket.
        stage = max(2 * column - 2, 1) if is_double else 2 * column
        feeds = draft.add(Part.MAIN, column, feeds, stage)
        dropped.append([feed._replace(takes_loser=True) for feed in feeds])
    if is_double:
        final = draft.add(Part.FINAL, 1, feeds + _add_losers(draft, dropped), 2 * columns)
        draft.add(Part.FINAL, 2, [final[0]._replace(takes_loser=True), final[0]], 2 * columns)
    elif has_third and size > 3:
        draft.add(Part.THIRD, 1, dropped[-2], 2 * columns - 2)
    return tuple(draft.slots.values())


def _add_losers(draft: "_Draft", dropped: Sequence[list[Feed]]) -> list[Feed]:
    """Columns alternate: the survivors play each other, and then meet those who have just lost."""
    survivors = dropped[0]
    for wave, losers in enumerate(dropped[1:]):
        survivors = draft.add(Part.LOSERS, 2 * wave + 1, survivors, 2 * wave + 1)
        # Each wave comes down in another order, far from those whom it has beaten: reversed,
        # each half reversed, the halves exchanged, and as it is.
        half = len(losers) // 2
        flip = (len(losers) - 1, max(half - 1, 0), half, 0)[wave % 4]
        feeds = [feed for n, one in enumerate(survivors) for feed in (losers[n ^ flip], one)]
        survivors = draft.add(Part.LOSERS, 2 * wave + 2, feeds, 2 * wave + 2)
    return survivors


class _Draft:
    def __init__(self) -> None:
        self.slots: dict[str, Slot] = {}
        self.tables: Counter[int] = Counter()

    def add(self, part: Part, column: int, feeds: Sequence[Feed], stage: int) -> list[Feed]:
        """Pair off neighbours, and return their winners."""
        winners = []
        for number, pair in enumerate(zip(feeds[::2], feeds[1::2], strict=True), 1):
            key = f"{part}-{column}-{number}"
            round = 1 + max(self.slots[feed.series].round if feed.series else 0 for feed in pair)
            self.tables[round] += 1
            self.slots[key] = Slot(key, part, column, round, self.tables[round], pair, stage)
            winners.append(Feed(series=key))
        return winners
