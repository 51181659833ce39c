"""Celery supplies the clock and the workers. The work itself waits in the database.

Every task is an idempotent sweep, so a lost, late or doubled message changes nothing.
"""

import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

SWEEP_SECONDS = {
    "ratings.tasks.settle_ladders": 1,
    "ratings.tasks.charge_decay": 60,
    "seasons.tasks.turn_seasons": 10,
}

app = Celery("ladderhouse")
app.conf.update(
    broker_url=settings.BROKER_URL or "memory://localhost/",
    broker_connection_max_retries=None,
    beat_schedule={
        # A sweep that has waited past its successor has nothing left to do.
        task: {"task": task, "schedule": seconds, "options": {"expires": max(seconds, 10)}}
        for task, seconds in SWEEP_SECONDS.items()
    },
    beat_scheduler="celery.beat:Scheduler",  # keeps no file: there is nothing to remember
    task_ignore_result=True,
    # Each long sweep runs once at a time, so with this many slots the queue's tick finds one free.
    worker_concurrency=8,
    worker_prefetch_multiplier=1,
)
app.autodiscover_tasks()
