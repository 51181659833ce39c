"""A stored fit as the doors show it: humans and AIs together, and without anyone hidden today."""

from collections.abc import Collection, Container, Iterator
from typing import NamedTuple

import orjson
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from typing_extensions import TypedDict

from ratings.engine.rounding import nearest
from ratings.messages.refusals import Conflict
from ratings.messages.words import grouped
from ratings.models import Fit, Player, Strength
from ratings.strengths import limits

#: A record is an upset when it is this many standard deviations from what is expected.
_SURPRISING = 2


class StrengthRow(TypedDict):
    """The ranks are null during placement, where the rules give none then.

    Strengths can be compared only within a `group`: no chain of matches joins two of those.
    """

    rank: int | None
    player: str
    strength: int
    margin: int
    played: int
    name: str
    ai_level: int | None
    group: int
    best_rank: int | None
    worst_rank: int | None


class Matchup(TypedDict):
    """A record against the opponent `player`. `expected` is a score, in which a draw is a half."""

    player: str
    name: str
    strength: int
    played: int
    won: int
    drawn: int
    expected: float
    is_upset: bool


class Tally(NamedTuple):
    played: int
    won: int
    drawn: int
    expected: float

    @property
    def lost(self) -> int:
        return self.played - self.won - self.drawn

    @property
    def score(self) -> float:
        return self.won + self.drawn / 2

    @property
    def is_upset(self) -> bool:
        """Whether the one who was expected to score less scored more, by more than chance."""
        half, variance = self.played / 2, self.expected * (1 - self.expected / self.played)
        is_reversed = (self.score - half) * (self.expected - half) < 0
        return is_reversed and (self.score - self.expected) ** 2 > _SURPRISING**2 * variance


def too_large() -> Conflict:
    return Conflict(
        "too_large_for_strengths",
        _(
            "This ladder is too large for strengths, so its tables rank by rating. A fit takes up "
            "to {players} players, and up to {terms} seats in all the different pairings of sides."
        ),
        players=grouped(limits.MOST_PLAYERS),
        terms=grouped(limits.MOST_TERMS),
    )


def listed_rows(
    fit: Fit, start: int = 0, limit: int = limits.MOST_PLAYERS
) -> dict[int, StrengthRow]:
    """In order, by the players' keys."""
    some = fit.rows.filter(overall_position__gte=start, overall_position__lt=start + limit)
    return _described(_shown(some).order_by("overall_position"))


def rows_of(fit: Fit, player_ids: Collection[int]) -> dict[int, StrengthRow]:
    return _described(_shown(fit.rows.filter(player__among=list(player_ids))))


def count_opponents(fit: Fit, player_id: int) -> int:
    return sum(_shown(fit.rows.filter(player=player_id)).values_list("opponents", flat=True))


def tallies_of(
    fit: Fit, player_ids: Collection[int], against: Container[int] | None = None
) -> dict[int, dict[int, Tally]]:
    """By player and then by opponent, the most met first."""
    stored = _shown(fit.rows.filter(player__among=list(player_ids))).values_list(
        "player", "matchups"
    )
    return {
        player: {
            opponent: Tally(played, won, drawn, hundredths / 100)
            for opponent, played, won, drawn, hundredths in orjson.loads(rows)
            if against is None or opponent in against
        }
        for player, rows in stored
    }


def describe_matchups(fit: Fit, tallies: dict[int, Tally]) -> Iterator[Matchup]:
    opponents = rows_of(fit, tallies)
    for key, tally in tallies.items():
        if opponent := opponents.get(key):
            yield {
                "player": opponent["player"],
                "name": opponent["name"],
                "strength": opponent["strength"],
                "played": tally.played,
                "won": tally.won,
                "drawn": tally.drawn,
                "expected": tally.expected,
                "is_upset": tally.is_upset,
            }


def matrix_of(fit: Fit, size: int) -> list[tuple[StrengthRow, list[Tally | None]]]:
    """The first players, each with their record against each of the others."""
    top = listed_rows(fit, 0, size)
    tallies = tallies_of(fit, top, against=top)
    return [(row, list(map(tallies.get(key, {}).get, top))) for key, row in top.items()]


def proposed_pairs(fit: Fit, count: int) -> list[tuple[Player, Player]]:
    keys = {key for pair in fit.next_pairs for key in pair}
    players = Player.objects.filter(hidden=False, merged_into=None).in_bulk(keys)
    pairs = [pair for pair in fit.next_pairs if players.keys() >= set(pair)]
    return [(players[one], players[other]) for one, other in pairs[:count]]


def _shown(rows: QuerySet[Strength]) -> QuerySet[Strength]:
    return rows.filter(player__hidden=False, player__merged_into=None)


def _described(rows: QuerySet[Strength]) -> dict[int, StrengthRow]:
    of_player = ("player__external_id", "player__name", "player__ai_level")
    figures = ("strength", "margin", "played", "group_number")
    ranks = ("overall_rank", "best_rank", "worst_rank")
    return {
        row.player: {
            "rank": row.overall_rank,
            "player": row.player__external_id,
            "strength": nearest(row.strength),
            "margin": nearest(row.margin),
            "played": row.played,
            "name": row.player__name,
            "ai_level": row.player__ai_level,
            "group": row.group_number,
            "best_rank": row.best_rank,
            "worst_rank": row.worst_rank,
        }
        for row in rows.values_list("player", *of_player, *figures, *ranks, named=True)
    }
