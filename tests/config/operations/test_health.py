from contextlib import nullcontext
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from config.celery import SWEEP_SECONDS, app
from config.operations.health import last_tick
from config.operations.tasks import tick
from matchmaking.queue.tickets import join_queue
from ratings.matches.storing import store_results
from ratings.models import Webhook
from tests.factories import day, play, report

pytestmark = pytest.mark.django_db


def ago(**span):
    return timezone.now() - timedelta(**span)


def test_every_scheduled_task_exists():
    app.loader.import_default_modules()
    assert set(SWEEP_SECONDS) <= set(app.tasks)


def test_long_sweeps_leave_slots_for_the_queue(monkeypatch):
    """Each lock that a sweep takes can keep one slot busy."""
    # These are taken only if there is work.
    locks = {"long-replays-1", "long-replays-2", "decay", "webhooks"}
    monkeypatch.setattr("ratings.db.lock", lambda name, **_: nullcontext(locks.add(name)))
    app.loader.import_default_modules()
    for name in SWEEP_SECONDS:
        app.tasks[name]()
    assert app.conf.worker_concurrency - len(locks) >= 2
    assert f"Long sweeps take at most {len(locks)} " in Path("docs/operating.md").read_text()


def test_the_last_tick_is_remembered():
    assert last_tick() is None
    tick(day(1))
    tick(day(2))
    assert last_tick() == day(2)


def test_a_ticking_site_is_healthy(client):
    tick()
    response = client.get("/healthz")
    assert response.status_code == 200
    assert response.json() == {"ok": True, "database": True, "beat": True, "ratings": True}


def test_a_silent_beat_is_unhealthy_but_no_concern_of_a_load_balancer(client):
    tick(ago(minutes=1))
    response = client.get("/healthz")
    assert (response.status_code, response.json()["beat"]) == (503, False)
    assert client.get("/healthz?only=database").status_code == 200


@pytest.mark.parametrize(("minutes", "status"), [(1, 200), (6, 503)])
def test_ratings_are_behind_once_a_result_has_waited_five_minutes(blitz, client, minutes, status):
    tick()
    store_results(format=blitz, reports=[report()], now=ago(minutes=minutes))
    assert client.get("/healthz").status_code == status


def test_metrics_do_not_exist_without_a_token(client):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


def test_metrics_need_their_own_token(client, server, settings):
    settings.METRICS_TOKEN = "scraper"
    assert client.get("/metrics").status_code == server.get("/metrics").status_code == 401


def test_metrics_count_what_has_happened(blitz, client, settings):
    settings.METRICS_TOKEN = "scraper"
    tick(day(1))
    play(blitz)
    store_results(format=blitz, reports=[report()], now=ago(seconds=100))
    join_queue(format=blitz, player="cy", now=timezone.now())
    webhook = Webhook.objects.create(game=blitz.game, failing_since=day(0))
    text = client.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
    figures = {
        (sample.name.removeprefix("ladderhouse_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert figures.pop(("rating_lag_seconds",)) >= 100
    assert figures == {
        ("last_tick_timestamp_seconds",): day(1).timestamp(),
        ("unrated_changes",): 1,
        ("rated_players", "blitz", "chess"): 2,
        ("waiting_tickets",): 1,
        ("open_matches",): 0,
        ("open_disputes",): 0,
        ("active_restrictions",): 0,
        ("events_total", "chess"): 1,
        ("webhook_backlog_events", "chess", str(webhook.pk)): 1,
        ("webhook_failing", "chess", str(webhook.pk)): 1,
    }
