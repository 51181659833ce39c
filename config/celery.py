"""Celery supplies the clock and the workers. The work itself waits in the database.

Every task is an idempotent sweep, so a lost, late or doubled message changes nothing.
"""

import os
import ssl
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from celery import Celery, Task
from celery.signals import task_prerun, worker_init
from django.conf import settings
from django.core.management import CommandError
from django.db import OperationalError, connection

from config.operations.connections import renew_broken_connection
from config.operations.garbage_collection import collect_garbage_rarely
from config.operations.thread_switching import take_short_turns

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

SWEEP_SECONDS = {
    "config.operations.tasks.tick": 5,
    "config.operations.tasks.back_up": 600,
    "config.operations.tasks.prune_sessions": 24 * 3600,
    "ratings.exporting.tasks.prune_table_files": 60,
    "ratings.events.tasks.announce_calendar": 10,
    "ratings.events.tasks.deliver_webhooks": 1,
    "ratings.events.tasks.prune_feeds": 3600,
    "matchmaking.tasks.pair_queues": 1,
    "matchmaking.tasks.update_restrictions": 5,
    "matchmaking.tasks.close_stale_matches": 10,
    "matchmaking.tasks.prune_tickets": 600,
    "matchmaking.tasks.end_challenges": 60,
    "matchmaking.tasks.send_inboxes": 60,
    "matchmaking.tournaments.tasks.advance_tournaments": 10,
    "matchmaking.tournaments.tasks.end_club_nights": 3600,
    "ratings.importing.tasks.prune_uploads": 3600,
    "ratings.jobs.tasks.run_changes": 1,
    "ratings.jobs.tasks.run_previews": 1,
    "ratings.jobs.tasks.prune_jobs": 3600,
    "ratings.settling.tasks.settle_ladders": 1,
    "ratings.settling.tasks.charge_decay": 60,
    "ratings.settling.tasks.prune_notices": 24 * 3600,
    "seasons.tasks.fit_strengths": 1,
    "seasons.tasks.turn_seasons": 10,
}
if settings.DEMO:
    SWEEP_SECONDS["config.demo.live.play_on"] = 2

app = Celery("ladderhouse")
app.conf.update(
    broker_url=settings.BROKER_URL or "memory://localhost/",
    broker_connection_max_retries=None,
    beat_schedule={
        task: {
            "task": task,
            "schedule": seconds,
            "last_run_at": datetime.fromtimestamp(0, UTC),  # so that each runs as beat starts
        }
        for task, seconds in SWEEP_SECONDS.items()
    },
    beat_scheduler="config.operations.beat:PatientScheduler",  # keeps no file
    imports=[
        "config.operations.tasks",
        "ratings.events.tasks",
        "ratings.exporting.tasks",
        "ratings.importing.tasks",
        "ratings.jobs.tasks",
        "ratings.settling.tasks",
        *(["config.demo.live"] if settings.DEMO else []),
    ],
    task_ignore_result=True,
    # Otherwise Celery closes Django's connection before and after every task.
    CELERY_DB_REUSE_MAX=100_000,
    # Each long sweep runs once at a time, so with this many slots the queue's tick finds one free.
    worker_concurrency=20,
    # Most slots are idle or waiting, and a process for each would take ten times the memory.
    worker_pool="threads",
    worker_prefetch_multiplier=1,
)
if settings.BROKER_URL.lower().startswith("rediss://"):
    # Otherwise Celery accepts any certificate. Options in the URL take the place of these.
    app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
app.autodiscover_tasks()


@worker_init.connect
def _tune_the_worker(**_: Any) -> None:
    collect_garbage_rarely()
    take_short_turns()


@worker_init.connect
def _stop_if_the_database_is_unfit(**_: Any) -> None:
    """One that is only down is waited for."""
    try:
        with suppress(OperationalError):
            connection.ensure_connection()
    except CommandError as refusal:
        raise SystemExit(str(refusal)) from None  # Celery would log any other error, and go on.
    connection.close()


@task_prerun.connect
def _renew_broken_connection(task: Task, **_: Any) -> None:
    if not task.request.is_eager:
        renew_broken_connection()
