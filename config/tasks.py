from datetime import datetime

from celery import shared_task
from django.core.management import call_command
from django.utils import timezone

from config.health import record_tick


@shared_task
def tick(now: datetime | None = None) -> None:
    record_tick(now or timezone.now())


@shared_task
def prune_sessions() -> None:
    call_command("clearsessions")
