"""Matchmaking's sweeps."""

from datetime import datetime

from matchmaking.challenges.offers import close_expired_challenges, prune_challenges
from matchmaking.conduct.restrictions import follow_strikes
from matchmaking.inbox.mail import mail_inboxes
from matchmaking.queue.backfill import expire_requests
from matchmaking.queue.due import formats_due
from matchmaking.queue.open_matches import time_out_matches
from matchmaking.queue.parties import prune_parties
from matchmaking.queue.passes import run_pass
from matchmaking.queue.ready_check import conclude_checks
from matchmaking.queue.tickets import prune_ended_tickets, prune_finished_fixtures
from matchmaking.reporting.reports import close_due_reports
from ratings import db
from ratings.jobs.sweeps import isolated, sweep


@sweep()
def pair_queues(now: datetime) -> None:
    """Make matches. It costs one query while nobody waits, and two while nobody can be matched."""
    for format, has_checks in formats_due(now):
        # With one pass at a time, matches commit in the order of their keys. So a server that
        # pages through the open matches by key misses none. A server that opens a match holds
        # the lock too, for a moment, which is why the pass waits a little.
        with isolated(format), db.lock(f"queue-{format.pk}", wait_seconds=0.2) as won:
            if won and has_checks:
                conclude_checks(format, now)
            if won:
                run_pass(format, now)


@sweep(lock="restrictions")
def update_restrictions(now: datetime) -> None:
    follow_strikes(now)


@sweep(lock="stale-matches")
def close_stale_matches(now: datetime) -> None:
    """Let unanswered reports stand, and end unreported matches and unfilled backfill requests."""
    close_due_reports(now)
    time_out_matches(now)
    expire_requests(now)


@sweep(lock="prune-tickets")
def prune_tickets(now: datetime) -> None:
    prune_ended_tickets(now)
    prune_finished_fixtures(now)
    prune_parties(now)


@sweep(lock="challenges")
def end_challenges(now: datetime) -> None:
    close_expired_challenges(now)
    prune_challenges(now)


@sweep(lock="inbox-mail")
def send_inboxes(now: datetime) -> None:
    mail_inboxes(now)
