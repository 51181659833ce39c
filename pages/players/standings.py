"""Players' live ranks, their progress to the next division, and their recent form."""

from collections.abc import Collection
from typing import NamedTuple

from django.utils import timezone
from django.utils.http import urlencode

from pages.layout.deviations import deviation_today
from ratings.engine.records import Record
from ratings.engine.rules import Rules
from ratings.engine.tiers import Badges, Division
from ratings.engine.vocabulary import DREW, LOST, WON, Result
from ratings.matches.verdicts import Career, latest_changes
from ratings.models import Board, Player, Scope, Standing, StartingRating
from ratings.models.derived import PLACING
from ratings.predicting.contenders import record_of
from ratings.tables.by_strength import FittedPlace, fitted_places, ranking_fits
from ratings.tables.ranks import players_on_board, rank_on_board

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


class RankedStanding(NamedTuple):
    scope: Scope
    standing: Standing
    rank: int | None  # none for a hidden player, or one who is not ranked in placement
    total: int
    progress: TierProgress
    deviation_today: int | None  # in hundredths
    fitted: FittedPlace | None  # where the format ranks by strength

    @property
    def decayed(self) -> int:
        return self.standing.undecayed_rating - self.standing.rating

    @property
    def is_hidden(self) -> bool:
        return self.standing.board == Board.HIDDEN

    @property
    def deviation(self) -> float | None:
        return self.deviation_today and self.deviation_today / 100

    @property
    def row_url(self) -> str:
        """The player's row, on its page of the table."""
        player = self.standing.player
        query = {"season": self.scope.slug, "ai": int(player.is_ai), "player": player.external_id}
        given = urlencode({name: value for name, value in query.items() if value})
        return f"{self.scope.format.get_absolute_url()}?{given}#row"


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
) -> dict[tuple[int, int], RankedStanding]:
    """By player's and scope's ID."""
    by_id = {scope.pk: scope for scope in scopes}
    standings = Standing.objects.filter(scope__in=by_id, player__in=players).annotate(
        rank=rank_on_board(), total=players_on_board()
    )
    places, by_key = {}, {player.pk: player for player in players}
    fits = ranking_fits({scope.pk: scope.format for scope in scopes})
    by_strength = fitted_places(fits.values(), by_key)
    for standing in standings:
        standing.player = by_key[standing.player_id]
        standing.scope = scope = by_id[standing.scope_id]
        rank, total, fitted = standing.rank, standing.total, None
        if scope.pk in fits and standing.board != Board.HIDDEN:
            fitted = by_strength.get((scope.pk, standing.player_id, standing.board), FittedPlace())
            rank, total = fitted.rank, fitted.total
        places[standing.player_id, scope.pk] = RankedStanding(
            scope,
            standing,
            rank=rank if standing.board in PLACING else None,
            total=total,
            progress=progress_of(Badges(scope.format.rules), standing.rating, standing.played),
            deviation_today=deviation_today(record_of(standing), scope, timezone.now()),
            fitted=fitted,
        )
    return places


def starts_by_format(players: Collection[Player]) -> dict[tuple[int, int], Record]:
    """Starting ratings, by player's and format's ID."""
    return {
        (start.player_id, start.format_id): Record(start.rating, deviation=start.deviation)
        for start in StartingRating.objects.filter(player__in=players)
    }


def entering_season(all_time: Record, rules: Rules) -> Record:
    return all_time if rules.season_carry == 1 else Record(rules.carried(all_time.rating))


def recent_form(standings: Collection[Standing]) -> dict[int, list[Result]]:
    """One player's latest results, oldest first, by the scope's ID."""
    careers = [Career.of(standing.player_id, standing.scope) for standing in standings]
    return {
        career.scope_id: [_RESULTS[own.change.half_points] for own in latest]
        for career, latest in latest_changes(careers, FORM_LENGTH).items()
    }
