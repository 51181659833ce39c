"""Events that happen because a date has come: a season's start, or new badges."""

from datetime import datetime

from django.db import transaction

from ratings.engine.moments import to_moment
from ratings.jobs.sweeps import isolated
from ratings.journal.outbox import emit
from ratings.models import AnnouncedBadges, Cause, Event, Feed, Format, Scope
from ratings.settling.announcing import announce_correction, badge_rules, list_if_badges_changed
from ratings.settling.settle import ladder_lock


def announce_started_seasons(now: datetime) -> None:
    running = Scope.objects.filter(starts_at__lte=now, ends_at__gt=now, is_shown=True)
    told = set(Feed.objects.values_list("game", "started_season"))
    for game_id, slug in set(running.values_list("format__game", "slug")) - told:
        Feed.objects.get_or_create(game_id=game_id)
        with transaction.atomic():
            untold = Feed.objects.filter(game=game_id).exclude(started_season=slug)
            if untold.update(started_season=slug):
                emit(Event.Type.SEASON_STARTED, game_id=game_id, season=slug, now=now)


def announce_new_badges(now: datetime) -> None:
    """Announce the badges of scheduled rules that have now come into force."""
    told = dict(AnnouncedBadges.objects.values_list("format", "rules"))
    for format in Format.objects.all():
        with isolated(format):
            rules = badge_rules(format.rulebook.at(to_moment(now)))
            if format.pk not in told:
                if not format.dirty_marks.filter(cause=Cause.RULES).exists():
                    AnnouncedBadges.objects.get_or_create(format=format, defaults={"rules": rules})
            elif told[format.pk] != rules:
                _announce_badges(format, now)


def _announce_badges(format: Format, now: datetime) -> None:
    with ladder_lock(format, wait_seconds=1) as won:
        if not won:
            return
        with transaction.atomic():
            format.refresh_from_db()
            if list_if_badges_changed(format.pk, format.rulebook.at(to_moment(now))):
                announce_correction(format.pk, [Cause.RULES], 0, now)
