"""The current scopes of many formats, read in one query for the pages that list formats."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from ratings.models import Format, Scope


class FormatScopes(NamedTuple):
    format: Format
    all_time: Scope
    season: Scope | None  # the one that is running

    @property
    def scopes(self) -> list[Scope]:
        return [self.season, self.all_time] if self.season else [self.all_time]


def scopes_of(formats: Iterable[Format], now: datetime) -> list[FormatScopes]:
    by_id = {format.pk: format for format in formats}
    current = Q(slug=Scope.ALL_TIME) | Q(starts_at__lte=now, ends_at__gt=now, is_shown=True)
    scopes = {}
    for scope in Scope.objects.filter(current, format__in=by_id):
        scope.format = by_id[scope.format_id]
        scopes[scope.format_id, scope.is_all_time] = scope
    return [FormatScopes(f, scopes[pk, True], scopes.get((pk, False))) for pk, f in by_id.items()]
