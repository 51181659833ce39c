"""Finds the final standings that a correction has outdated.

Comparing a snapshot with the ratings is too slow for a page. So a write to a format's tables only
marks as doubted the closed seasons that it may reach. A sweep compares those, and pages read its
answer from `Freshness`.
"""

from datetime import datetime
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet

from ratings import db
from ratings.engine.moments import to_moment
from ratings.jobs.sweeps import isolated
from ratings.models import DirtyMark, Scope
from seasons.models import Freshness, Season
from seasons.snapshots import differences


def doubt_snapshots(format_id: int, **_: Any) -> None:
    """Every live result runs this, so it is one plain statement, which usually matches no row."""
    db.execute(
        """UPDATE seasons_freshness SET doubts = doubts + 1
           WHERE scope_id IN (SELECT s.id FROM ratings_scope s WHERE s.format_id = %s AND EXISTS (
               SELECT 1 FROM ratings_dirtymark d WHERE d.format_id = %s
                  AND (d.since <= s.ends_at OR d.player_id IS NOT NULL)))""",
        format_id,
        format_id,
    )


def mark_fresh(season: Season, scope: Scope) -> None:
    """Call it while the scope's ratings are locked and agree with its latest snapshot."""
    Freshness.objects.get_or_create(scope=scope, season=season)
    # Raising `doubts` discards any comparison that is under way with an earlier snapshot.
    following = F("doubts") + 1
    Freshness.objects.filter(scope=scope).update(
        doubts=following, answered=following, is_stale=False
    )


def compare_doubted_snapshots() -> None:
    _doubt_the_unknown()
    for doubted in Freshness.objects.exclude(answered=F("doubts")).select_related("scope"):
        with isolated(f"the snapshot of scope {doubted.scope_id}"):
            if _is_settled(doubted.scope, doubted.season.ends_at):
                differs = any(differences(doubted.scope))
                unchanged = Freshness.objects.filter(pk=doubted.pk, doubts=doubted.doubts)
                unchanged.update(answered=doubted.doubts, is_stale=differs)


def is_known_fresh(season: Season) -> bool:
    """Whether its snapshots agreed when last compared, and nothing has reached them since."""
    fresh = Freshness.objects.filter(season=season, is_stale=False, answered=F("doubts"))
    waiting = DirtyMark.objects.filter(format__game=season.game_id)
    return fresh.count() == len(season.scopes) and not waiting.exists()


def stale_seasons() -> QuerySet[Season]:
    return Season.objects.filter(is_stale()).select_related("game")


def is_stale() -> Exists:
    """For a query on seasons."""
    return Exists(Freshness.objects.filter(season=OuterRef("pk"), is_stale=True))


def _doubt_the_unknown() -> None:
    """Add the `Freshness` that a closed season lacks, as for a format added after it closed."""
    unknown = Scope.objects.filter(
        freshness=None,
        format__game__seasons__slug=F("slug"),
        format__game__seasons__closed_at__isnull=False,
    )
    for scope_id, season_id in unknown.values_list("pk", "format__game__seasons"):
        Freshness.objects.get_or_create(scope_id=scope_id, season_id=season_id)


def _is_settled(scope: Scope, until: datetime) -> bool:
    return not DirtyMark.objects.filter(
        format=scope.format_id, since__lte=to_moment(until)
    ).exists()
