from datetime import datetime

from celery import shared_task
from django.db.models import Exists, OuterRef
from django.utils import timezone

from matchmaking.models import Ticket
from matchmaking.open_matches import time_out_matches
from matchmaking.passes import run_pass
from matchmaking.player_reports import close_due_reports
from matchmaking.restrictions import follow_strikes
from matchmaking.tickets import prune_ended_tickets
from ratings import db
from ratings.models import Format
from ratings.sweeps import isolated


@shared_task
def pair_queues(now: datetime | None = None) -> None:
    """The queue's tick: one query while nobody waits."""
    waiting = Ticket.objects.waiting().filter(format=OuterRef("pk"))
    for format in Format.objects.filter(Exists(waiting)).order_by("pk"):
        # One pass at a time wastes no work, and commits matches in the order of their cursor.
        with isolated(format), db.lock(f"queue-{format.pk}", wait_seconds=0) as won:
            if won:
                run_pass(format, now or timezone.now())


@shared_task
def update_restrictions(now: datetime | None = None) -> None:
    with db.lock("restrictions", wait_seconds=0) as won:
        if won:
            follow_strikes(now or timezone.now())


@shared_task
def close_stale_matches(now: datetime | None = None) -> None:
    """Let unanswered reports stand, and cancel the matches that nobody has reported."""
    now = now or timezone.now()
    with db.lock("stale-matches", wait_seconds=0) as won:
        if won:
            close_due_reports(now)
            time_out_matches(now)


@shared_task
def prune_tickets(now: datetime | None = None) -> None:
    with db.lock("prune-tickets", wait_seconds=0) as won:
        if won:
            prune_ended_tickets(now or timezone.now())
