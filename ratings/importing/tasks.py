from datetime import datetime

from celery import shared_task
from django.utils import timezone

from ratings.importing.uploads import forget_old_uploads, run_waiting_uploads


@shared_task
def run_uploads(now: datetime | None = None) -> None:
    run_waiting_uploads(now or timezone.now())


@shared_task
def prune_uploads(now: datetime | None = None) -> None:
    forget_old_uploads(now or timezone.now())
