"""A strike is a ranked match that a player left, or that was cancelled as they did not come.

Strikes are not stored. They are read from the match log and the rosters, so they follow voids,
corrections and merges.
"""

from collections import defaultdict
from datetime import datetime, timedelta
from operator import itemgetter
from typing import NamedTuple

from django.db.models import Exists, F, Min, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from matchmaking.conduct.penalties import HORIZON, MEMORY, penalty, strike_numbers
from matchmaking.models import Amnesty, Pardon, PlayerReport, Restriction
from ratings.engine.vocabulary import Kind, Result
from ratings.models import Participant
from ratings.models.fixtures import FixtureSeat, State

#: A ruling that takes longer than this may bring no strike.
LONGEST_DISPUTE = timedelta(days=30)


class Strike(NamedTuple):
    format_id: int
    match: str
    seat: int
    at: datetime  # the match's end, or when a player's report of it was decided
    is_lifted: bool
    number: int  # 1 for the first strike within a week, 2 for the second, and so on

    @property
    def closes_until(self) -> datetime:
        return self.at + penalty(self.number)

    def restricts(self, now: datetime) -> bool:
        return bool(penalty(self.number)) and not self.is_lifted and now < self.closes_until


class Conduct(NamedTuple):
    """Where a player stands in one game."""

    strikes: int = 0
    restricted_until: datetime | None = None
    clean_at: datetime | None = None  # when the last strike is forgotten

    @property
    def next_penalty(self) -> timedelta:
        return penalty(self.strikes + 1)


def _same_seat() -> Q:
    return Q(format=OuterRef("format_key"), match=OuterRef("match_name"), seat=OuterRef("seat"))


def _is_pardoned(moment: str) -> Q:
    """For seats with the names of `_placed_by`. An amnesty goes by their field `moment`."""
    amnesties = Amnesty.objects.filter(
        game=OuterRef("game_key"), starts_at__lte=OuterRef(moment), ends_at__gte=OuterRef(moment)
    )
    return Exists(Pardon.objects.filter(_same_seat())) | Exists(amnesties)


def _placed_by(format: str, match: str) -> dict[str, F]:
    """The same names for where a seat is, whether it is a match's or a fixture's."""
    return {
        "format_key": F(format),
        "game_key": F(f"{format}__game"),
        "match_name": F(f"{match}__external_id"),
        "match_key": F(match),
    }


def earliest_end(struck_after: datetime) -> datetime:
    """A match that gave a strike after this time ended no earlier than the one returned."""
    decided = PlayerReport.objects.filter(decided_at__gt=struck_after)
    return min(struck_after, decided.aggregate(end=Min("ended_at"))["end"] or struck_after)


def _left_lately(now: datetime) -> QuerySet[Participant]:
    since = now - HORIZON - LONGEST_DISPUTE
    return Participant.objects.filter(result=Result.ABANDONED.value, ended_at__gte=since)


def absent_since(since: datetime) -> QuerySet[FixtureSeat]:
    return FixtureSeat.objects.filter(no_show_at__isnull=False, no_show_at__gte=since)


def no_shows(now: datetime) -> QuerySet:
    """Like `abandonments`, for those who did not come. A late result replaces these strikes."""
    seats = absent_since(now - HORIZON).filter(
        fixture__kind=Kind.RANKED.value, fixture__state=State.CANCELLED
    )
    return seats.annotate(
        **_placed_by("fixture__format", "fixture"),
        struck_at=F("no_show_at"),
        is_pardoned=_is_pardoned("no_show_at"),
    )


def abandonments(now: datetime) -> QuerySet:
    """The seats left in ranked matches that still matter, each with `struck_at` and `is_pardoned`.

    Imported matches are history, whatever dates their file gave or lacked.
    """
    report = PlayerReport.objects.filter(fixture__match=OuterRef("match"))
    seats = _left_lately(now).filter(
        match__kind=Kind.RANKED.value,
        match__voided=False,
        match__imported_by=None,
    )
    return (
        seats.annotate(**_placed_by("format", "match"))
        .annotate(
            struck_at=Coalesce(Subquery(report.values("decided_at")), "ended_at"),
            is_pardoned=_is_pardoned("ended_at"),
        )
        .filter(struck_at__gt=now - HORIZON)
    )


def read_strikes(whose: Q, now: datetime) -> dict[tuple[int, int], list[Strike]]:
    """The strikes of the players that `whose` selects, in order, by player and game."""
    lifts = Restriction.objects.filter(_same_seat(), status=Restriction.Status.LIFTED)
    columns = "player", "game_key", "format_key", "match_name", "seat", "struck_at"
    rows = [
        row
        for seats in (abandonments(now), no_shows(now))
        for row in seats.filter(whose, is_pardoned=False)
        .order_by("struck_at", "match_key", "seat")
        .values_list(*columns, Exists(lifts))
    ]
    rows.sort(key=itemgetter(columns.index("struck_at")))
    # Keyed by match: a player who holds two seats after a merge gets one strike for leaving both.
    found: dict[tuple[int, int], dict[tuple[int, str], tuple]] = defaultdict(dict)
    for player_id, game_id, format_id, match, seat, at, is_lifted in rows:
        found[player_id, game_id][format_id, match] = (format_id, match, seat, at, is_lifted)
    return {key: _numbered(list(matches.values())) for key, matches in found.items()}


def _numbered(rows: list[tuple]) -> list[Strike]:
    numbers = strike_numbers([at for *_, at, _ in rows])
    return [Strike._make((*row, number)) for row, number in zip(rows, numbers, strict=True)]


def conduct_by_game(player_id: int, now: datetime) -> dict[int, Conduct]:
    """The games in which the player has a strike from the last week."""
    suspect = _left_lately(now), absent_since(now - HORIZON)
    if not any(seats.filter(player=player_id).exists() for seats in suspect):
        return {}  # This is the usual case, and the full query takes five times as long to build.
    return {
        game_id: Conduct(
            strikes=recent,
            restricted_until=max(
                (strike.closes_until for strike in strikes if strike.restricts(now)), default=None
            ),
            clean_at=strikes[-1].at + MEMORY,
        )
        for (_, game_id), strikes in read_strikes(Q(player=player_id), now).items()
        if (recent := sum(strike.at > now - MEMORY for strike in strikes))
    }


def conduct_in(game_id: int, player_id: int, now: datetime) -> Conduct:
    return conduct_by_game(player_id, now).get(game_id, Conduct())
