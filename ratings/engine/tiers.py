"""Tiers, each split into three divisions of equal width."""

from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ratings.engine.rules import Rules, Tier

DIVISIONS = 3


class Division(NamedTuple):
    tier: str
    level: int  # the tier's place, from 0 for the lowest
    number: int  # 1 is a tier's highest division
    from_rating: int

    def __str__(self) -> str:
        return f"{self.tier} {self.number}"


@lru_cache(maxsize=256)
def _split(tiers: tuple[Tier, ...]) -> tuple[Division, ...]:
    widths = [higher.from_rating - lower.from_rating for lower, higher in pairwise(tiers)]
    widths += widths[-1:]  # the top tier has no ceiling, so it splits like the one below
    return tuple(
        Division(
            tier.name, level, DIVISIONS - part, tier.from_rating - (-width * part // DIVISIONS)
        )
        for level, (tier, width) in enumerate(zip(tiers, widths, strict=True))
        for part in range(DIVISIONS)
    )


class Badges:
    """Answers which division a rating is in, under one ruleset."""

    def __init__(self, rules: Rules) -> None:
        self.divisions = _split(rules.tiers)
        self.placement_matches = rules.placement_matches
        self._promotions = [division.from_rating for division in self.divisions[1:]]

    def earned(self, rating: int, played: int) -> Division | None:
        """The player's division: none during placement, or where the rules have no tiers."""
        if not self.divisions or played < self.placement_matches:
            return None
        return self.divisions[bisect_right(self._promotions, rating)]

    def name_of(self, rating: int, played: int) -> str | None:
        division = self.earned(rating, played)
        return str(division) if division else None

    def next_above(self, rating: int) -> Division | None:
        index = bisect_right(self._promotions, rating) + 1
        return self.divisions[index] if index < len(self.divisions) else None
