"""Which scopes a worker fits."""

from datetime import datetime

from django.db.models import Q

from ratings.engine.moments import to_moment
from ratings.jobs.sweeps import isolated
from ratings.models import Fit, Format, Scope
from ratings.strengths.publishing import is_being_replayed, refit


def fit_due_scopes(now: datetime) -> None:
    """The stale ones that someone has viewed, and those whose live table ranks by strength."""
    due = {fit.scope: fit for fit in Fit.objects.filter(is_wanted=True).select_related("scope")}
    ranking = _ranking_by_strength(now)
    begun = Q(starts_at=None) | Q(starts_at__lte=now, is_shown=True)
    for scope in Scope.objects.filter(begun, format__in=ranking, snapshots=None).select_related(
        "fit"
    ):
        fit = getattr(scope, "fit", Fit())
        if not fit.is_fresh(ranking[scope.format_id], now):
            due[scope] = fit
    for scope, fit in sorted(due.items(), key=lambda item: item[1].matches):
        with isolated(scope):
            if (fit.rests_until or now) <= now and not is_being_replayed(scope.format_id):
                refit(scope.pk, now, wait_seconds=0)


def _ranking_by_strength(now: datetime) -> dict[int, Format]:
    formats = {}
    for format in Format.objects.filter(rule_history__contains='"strength"').select_related(
        "settlement"
    ):
        with isolated(format):
            if format.rulebook.at(to_moment(now)).rank_by == "strength":
                formats[format.pk] = format
    return formats
