"""Where players stand in live scopes, and how far they have to go."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery, Sum

from pages.parts.formats import query_each
from ratings.engine.tiers import Badges, Division
from ratings.engine.vocabulary import DREW, LOST, WON, Result
from ratings.models import Board, Player, RatingCount, Scope, Standing

FORM_LENGTH = 10
_RESULTS = {WON: Result.WIN, DREW: Result.DRAW, LOST: Result.LOSS}


class TierProgress(NamedTuple):
    """A badge, and the way to the next one. `done` is out of `length`."""

    division: Division | None
    is_placing: bool = False
    next: Division | None = None
    done: int = 0
    length: int = 0

    @property
    def left(self) -> int:
        return self.length - self.done


class Place(NamedTuple):
    scope: Scope
    standing: Standing
    rank: int | None  # none for a hidden player
    total: int
    progress: TierProgress

    @property
    def decayed(self) -> int:
        return self.standing.undecayed_rating - self.standing.rating


def progress_of(badges: Badges, rating: int, played: int) -> TierProgress:
    if played < badges.placement_matches:
        return TierProgress(None, is_placing=True, done=played, length=badges.placement_matches)
    division, above = badges.earned(rating, played), badges.next_above(rating)
    if not (division and above):
        return TierProgress(division)
    start = min(rating, division.from_rating)
    return TierProgress(division, next=above, done=rating - start, length=above.from_rating - start)


def places_of(
    players: Collection[Player], scopes: Collection[Scope]
) -> dict[tuple[int, int], Place]:
    """By player's and scope's ID."""
    by_id = {scope.pk: scope for scope in scopes}
    table = RatingCount.objects.filter(scope=OuterRef("scope"), board=OuterRef("board"))
    standings = Standing.objects.filter(scope__in=by_id, player__in=players).annotate(
        above=_players_in(table.filter(rating__gt=OuterRef("rating"))), total=_players_in(table)
    )
    places = {}
    for standing in standings:
        scope = by_id[standing.scope_id]
        places[standing.player_id, scope.pk] = Place(
            scope,
            standing,
            rank=None if standing.board == Board.HIDDEN else (standing.above or 0) + 1,
            total=standing.total or 0,
            progress=progress_of(Badges(scope.format.rules), standing.rating, standing.played),
        )
    return places


def recent_form(standings: Collection[Standing]) -> dict[int, list[Result]]:
    """One player's latest results, oldest first, by the scope's ID."""
    rows = query_each(
        """SELECT scope_id, played, half_points FROM ratings_ratingchange
           WHERE scope_id = %s AND player_id = %s AND played > %s""",
        [(s.scope_id, s.player_id, s.played - FORM_LENGTH) for s in standings],
    )
    form = defaultdict(list)
    for scope_id, _, half_points in sorted(rows):
        form[scope_id].append(_RESULTS[half_points])
    return form


def _players_in(counts: QuerySet[RatingCount]) -> Subquery:
    return Subquery(counts.values("scope").annotate(sum=Sum("players")).values("sum"))
