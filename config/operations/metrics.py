"""Prometheus metrics. They are read from the database, so any web process gives the same."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from django.conf import settings
from django.db.models import Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from config.operations.health import last_tick, rating_lag
from matchmaking.overview import queue_counts
from ratings.events.feed import current_feed
from ratings.models import DirtyMark, Game, RatingCount, Scope, Webhook


@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    offered = request.headers.get("Authorization", "")
    if not constant_time_compare(offered, f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(_Figures(timezone.now())), CONTENT_TYPE_LATEST)


class _Figures(Collector):
    def __init__(self, now: datetime) -> None:
        self.now = now

    def collect(self) -> Iterator[Metric]:
        tick = last_tick()
        yield _family(
            "last_tick_timestamp_seconds",
            "When a worker last ran a task from beat.",
            [(tick.timestamp() if tick else 0,)],
        )
        yield from self._ratings()
        yield from self._events()
        for name, count in queue_counts(self.now)._asdict().items():
            yield _family(name, f"{name.replace('_', ' ').capitalize()}, in all games.", [(count,)])

    def _ratings(self) -> Iterator[Metric]:
        lag = rating_lag(self.now).total_seconds()
        yield _family("rating_lag_seconds", "The wait of the oldest unrated change.", [(lag,)])
        waiting = DirtyMark.objects.count()
        yield _family("unrated_changes", "Reports and corrections not yet rated.", [(waiting,)])
        players = (
            RatingCount.objects.filter(scope__slug=Scope.ALL_TIME)
            .values_list("scope__format__game__slug", "scope__format__slug")
            .annotate(total=Sum("players"))
        )
        yield _family("rated_players", "Players with a rating.", players, ["game", "format"])

    def _events(self) -> Iterator[Metric]:
        ends = {game.slug: current_feed(game.pk).last_position for game in Game.objects.all()}
        yield _family("events_total", "Events in the feed, ever.", ends.items(), ["game"])
        webhooks = [(hook.game.slug, hook) for hook in Webhook.objects.select_related("game")]
        labels = ["game", "webhook"]
        yield _family(
            "webhook_backlog_events",
            "Events that the webhook has yet to take.",
            [(game, hook.pk, max(ends.get(game, 0) - hook.position, 0)) for game, hook in webhooks],
            labels,
        )
        yield _family(
            "webhook_failing",
            "1 if the webhook's last request failed.",
            [(game, hook.pk, hook.failing_since is not None) for game, hook in webhooks],
            labels,
        )


def _family(name: str, help: str, rows: Iterable[tuple], labels: Sequence[str] = ()) -> Metric:
    """Each row holds its labels' values and then its figure."""
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"ladderhouse_{name}", help, labels=labels)
    for *values, figure in rows:
        family.add_metric([str(value) for value in values], figure)
    return family
