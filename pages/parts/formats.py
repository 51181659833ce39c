"""Many formats on one page, in as few queries as one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import Q

from ratings import db
from ratings.engine.tiers import Badges, Division
from ratings.models import Board, Format, Scope

_UNION_TERMS = 400  # SQLite takes at most 500


class FormatScopes(NamedTuple):
    format: Format
    all_time: Scope
    season: Scope | None  # the one that is running

    @property
    def scopes(self) -> list[Scope]:
        return [self.season, self.all_time] if self.season else [self.all_time]


class Leader(NamedTuple):
    rank: int
    player: str
    name: str
    ai_level: int | None
    rating: int
    change: int
    division: Division | None


def scopes_of(formats: Iterable[Format], now: datetime) -> list[FormatScopes]:
    by_id = {format.pk: format for format in formats}
    current = Q(slug=Scope.ALL_TIME) | Q(starts_at__lte=now, ends_at__gt=now)
    scopes = {}
    for scope in Scope.objects.filter(current, format__in=by_id):
        scope.format = by_id[scope.format_id]
        scopes[scope.format_id, scope.is_all_time] = scope
    return [FormatScopes(f, scopes[pk, True], scopes.get((pk, False))) for pk, f in by_id.items()]


def query_each(sql: str, parameters: Sequence[Sequence[Any]]) -> list[db.Row]:
    """Run a query once for each set of parameters, in one statement. Each seeks on its own."""
    rows = []
    for start in range(0, len(parameters), _UNION_TERMS):
        some = parameters[start : start + _UNION_TERMS]
        union = " UNION ALL ".join([f"SELECT * FROM ({sql}) part"] * len(some))
        rows += db.query(union, *chain.from_iterable(some))
    return rows


def leaders_of(scopes: Collection[Scope], board: Board, limit: int) -> dict[int, list[Leader]]:
    """The first rows of each scope's table, by the scope's ID."""
    rows = query_each(
        """SELECT s.rating, s.player_id, s.scope_id, s.played, s.change,
                  who.external_id, who.name, who.ai_level
           FROM (SELECT * FROM ratings_standing WHERE scope_id = %s AND board = %s
                 ORDER BY rating DESC, player_id DESC LIMIT %s) s
           JOIN ratings_player who ON who.id = s.player_id""",
        [(scope.pk, board.value, limit) for scope in scopes],
    )
    badges = {scope.pk: Badges(scope.format.rules) for scope in scopes}
    tables: dict[int, list[Leader]] = defaultdict(list)
    for rating, _, scope_id, played, change, player, name, level in sorted(rows, reverse=True):
        table = tables[scope_id]
        rank = 1 + sum(leader.rating > rating for leader in table)
        division = badges[scope_id].earned(rating, played)
        table.append(Leader(rank, player, name, level, rating, change, division))
    return tables
