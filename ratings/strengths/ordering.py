"""Positions and ranks by strength, and the ranks that the margins leave open."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from ratings.tables.ranks import with_ranks


class Contender(NamedTuple):
    """These sort as a table lists them, but backwards. The figures are as shown: whole numbers."""

    is_ranked: bool  # not during placement, where the rules say so
    strength: int
    player_id: int
    margin: int


def in_order(contenders: Iterable[Contender]) -> Iterator[tuple[int, int | None, Contender]]:
    """Each with their position and their rank."""
    ranked = with_ranks(sorted(contenders, reverse=True), attrgetter("strength"))
    for position, (rank, contender) in enumerate(ranked):
        yield position, rank if contender.is_ranked else None, contender


def rank_ranges(contenders: Iterable[Contender]) -> dict[int, tuple[int, int]]:
    """Each ranked player's best and worst rank, if every strength is within its margin."""
    ranked = [one for one in contenders if one.is_ranked]
    lows = sorted(one.strength - one.margin for one in ranked)
    highs = sorted(one.strength + one.margin for one in ranked)
    return {
        one.player_id: (
            len(lows) - bisect_right(lows, one.strength + one.margin) + 1,
            len(highs) - bisect_left(highs, one.strength - one.margin),
        )
        for one in ranked
    }
