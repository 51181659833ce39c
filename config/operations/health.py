"""Whether the database answers, beat is ticking and ratings are keeping up."""

from datetime import datetime, timedelta

from django.db.models import Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from config.middleware.failures import DATABASE_DOWN, RETRY_SECONDS
from ratings.api.responses import respond
from ratings.live.lanes import Lane, in_lane
from ratings.models import DirtyMark, Heartbeat

MAX_TICK_AGE = timedelta(seconds=30)
#: Long enough to replay a few million matches.
MAX_RATING_LAG = timedelta(minutes=5)


def record_tick(now: datetime) -> None:
    Heartbeat.objects.update_or_create(pk=1, defaults={"ticked_at": now})


def last_tick() -> datetime | None:
    """When a worker last ran a task that beat had sent, which takes both, and the broker."""
    return Heartbeat.objects.values_list("ticked_at", flat=True).first()


def is_beat_ticking(now: datetime) -> bool:
    tick = last_tick()
    return tick is not None and now - tick <= MAX_TICK_AGE


def rating_lag(now: datetime) -> timedelta:
    """How long the oldest unrated change has waited."""
    oldest = DirtyMark.objects.aggregate(oldest=Min("created_at"))["oldest"]
    return max(now - (oldest or now), timedelta())


def check_health(now: datetime) -> dict[str, bool | None]:
    """Without the database, the rest is unknown."""
    try:
        is_keeping_up = rating_lag(now) <= MAX_RATING_LAG
        return {"database": True, "beat": is_beat_ticking(now), "ratings": is_keeping_up}
    except DATABASE_DOWN:
        return {"database": False, "beat": None, "ratings": None}


@in_lane(Lane.HEALTH)
@never_cache
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    """200 or 503. A load balancer asks `?only=database`: results are taken while beat is down."""
    checks = check_health(timezone.now())
    is_healthy = checks.get(request.GET.get("only", ""), all(checks.values()))
    response = respond({"ok": bool(is_healthy), **checks}, 200 if is_healthy else 503)
    if not is_healthy:
        response["Retry-After"] = RETRY_SECONDS
    return response
