"""What every table offers, whether it is live or a snapshot."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple, NotRequired

from typing_extensions import TypedDict

from ratings.engine.rounding import nearest, round_half_away
from ratings.engine.rules import Rules
from ratings.engine.tiers import Badges

PAGE_SIZE = 50


class Figures(NamedTuple):
    """What a row is made from: a standing's columns, then its player's."""

    rating: int
    change: int
    wins: int
    losses: int
    draws: int
    opponent_total: int
    played: int
    deviation: int | None
    external_id: str
    name: str
    ai_level: int | None


OF_PLAYER = ("external_id", "name", "ai_level")
#: `Figures` for the ORM, and for SQL that calls the standing `s` and its player `who`.
FIGURE_FIELDS = [f"player__{name}" if name in OF_PLAYER else name for name in Figures._fields]
STANDING_COLUMNS = ", ".join(f"s.{name}" for name in Figures._fields if name not in OF_PLAYER)
ROW_COLUMNS = ", ".join([STANDING_COLUMNS, *(f"who.{name}" for name in OF_PLAYER)])


class TableRow(TypedDict):
    """A player's line. `tier` is null during placement, and where the rules have no tiers.

    `rank` is null where the rules give none during placement, and `deviation` under Elo.
    `strength` and `margin` come where they decide the ranks, and are null until a player is fitted.
    """

    rank: int | None
    player: str
    rating: int
    change: int
    wins: int
    losses: int
    draws: int
    avg_opponent: int
    tier: str | None
    name: str
    tier_level: int | None
    placement: str | None
    ai_level: int | None
    deviation: float | None
    strength: NotRequired[int | None]
    margin: NotRequired[int | None]


def with_strength(row: TableRow, strength: float | None, margin: float | None) -> TableRow:
    row["strength"] = None if strength is None else nearest(strength)
    row["margin"] = None if margin is None else nearest(margin)
    return row


class Table(ABC):
    """Rows are ordered best first. A position counts from 0, and unlike a rank is never shared."""

    is_by_strength = False

    def __init__(self, rules: Rules) -> None:
        self.badges = Badges(rules)

    @abstractmethod
    def __iter__(self) -> Iterator[TableRow]: ...

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def rows(self, position: int, limit: int) -> list[TableRow]: ...

    @abstractmethod
    def rows_of(self, player_ids: Collection[int]) -> list[TableRow]:
        """The rows of those of these players who are listed, best first."""

    @abstractmethod
    def position_of(self, player_id: int) -> int | None: ...

    @abstractmethod
    def distribution(self) -> list[tuple[int, int]]:
        """Each rating held, ascending, with the number of players who hold it."""

    def listed_as(self, player_ids: Collection[int]) -> Collection[int]:
        """The keys under which these players may be listed."""
        return player_ids

    def page(self, number: int) -> list[TableRow]:
        return self.rows((number - 1) * PAGE_SIZE, PAGE_SIZE)

    def around(self, player_id: int) -> list[TableRow]:
        """A page with the player in its middle, or nothing if they are not listed."""
        position = self.position_of(player_id)
        return [] if position is None else self.rows(max(0, position - PAGE_SIZE // 2), PAGE_SIZE)

    def row(self, rank: int | None, row: Sequence[Any]) -> TableRow:
        rating, change, wins, losses, draws, opposition, played, deviation, id, name, ai_level = row
        division = self.badges.earned(rating, played)
        placement = self.badges.placement_matches
        return {
            "rank": rank,
            "player": id,
            "rating": rating,
            "change": change,
            "wins": wins,
            "losses": losses,
            "draws": draws,
            "avg_opponent": round_half_away(opposition, wins + losses + draws),
            "tier": str(division) if division else None,
            "name": name,
            "tier_level": division.level if division else None,
            "placement": f"{played}/{placement}" if played < placement else None,
            "ai_level": ai_level,
            "deviation": deviation and deviation / 100,
        }
