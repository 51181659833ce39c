"""Derived rows whose scope is gone. No foreign key removes them, and no replay reads them."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import QuerySet

from ratings.models import (
    Format,
    Match,
    RatingCount,
    Scope,
    Standing,
    StatTotal,
    SummedStats,
    TieCount,
    Verdict,
)
from ratings.tables.tag_lines import tag_rows


@transaction.atomic
def forget_scope(scope_id: int) -> None:
    """Remove all that was derived for a scope."""
    for rows in _derived():
        rows.filter(scope=scope_id).delete()


def lost_scopes(format: Format) -> list[int]:
    """Deleted scopes that left rows behind, except those known to have been another format's."""
    named = {scope_id for rows in _derived() for scope_id in _scopes_in(rows)}
    lost = named - set(Scope.objects.values_list("pk", flat=True))
    return [scope_id for scope_id in sorted(lost) if _format_of(scope_id) in (None, format.pk)]


def count_orphans(scope_id: int) -> int:
    """The rows left in a deleted scope, apart from counts of zero, which are harmless."""
    left = (rows.filter(scope=scope_id) for rows in _derived())
    return sum((r.exclude(players=0) if hasattr(r.model, "players") else r).count() for r in left)


def _derived() -> list[QuerySet]:
    # The condition lets PostgreSQL use the partial index: see `IndexFor`.
    return [
        Verdict.objects.all(),
        Standing.objects.filter(board__isnull=False),
        RatingCount.objects.all(),
        TieCount.objects.all(),
        StatTotal.objects.all(),
        SummedStats.objects.all(),
        *tag_rows(),
    ]


def _scopes_in(rows: QuerySet) -> Iterator[int]:
    """One seek for each scope, where DISTINCT would read every row."""
    scope_ids = rows.order_by("scope_id").values_list("scope_id", flat=True)
    found = scope_ids.first()
    while found is not None:
        yield found
        found = scope_ids.filter(scope_id__gt=found).first()


def _format_of(scope_id: int) -> int | None:
    verdicts = Verdict.objects.filter(scope=scope_id)
    matches = Match.objects.filter(pk__in=verdicts.values("match")[:1])
    return matches.values_list("format", flat=True).first()
