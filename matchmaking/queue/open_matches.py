"""Cancelling open fixtures, and putting their players back in the queue."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from matchmaking.models import QueueSettings, Ticket
from matchmaking.queue.tickets import join_queue
from ratings.fixtures.origins import TIMING_OUT
from ratings.fixtures.states import cancel_open
from ratings.journal.audit import audit
from ratings.matches.reading import get_fixture
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Format
from ratings.models.fixtures import OPEN_STATES, Cancellation, Fixture, State
from ratings.players.identities import find_players


@transaction.atomic
def cancel_match(
    *,
    format: Format,
    match_id: str,
    now: datetime,
    requeue: bool | Collection[str] = False,
    why: Cancellation = Cancellation.SERVER,
) -> list[Ticket]:
    """Cancel without blame, and put back everyone, or those named, with the time they waited.

    A party goes back only if all of it is named.
    Returns the tickets that those players now hold. A repeat puts nobody back a second time.
    """
    was_open = cancel_open(Fixture.objects.filter(format=format, external_id=match_id), why, now)
    if not was_open and format.matches.filter(external_id=match_id).exists():
        raise Conflict(
            "too_late_to_cancel", "The match {id} already has a result.", id=match_id, field="id"
        )

    fixture = get_fixture(format, match_id)
    players = set(fixture.seats.values_list("player", flat=True))
    if not isinstance(requeue, bool):
        named = find_players(requeue)
        if strangers := [id for id in requeue if id not in named or named[id].id not in players]:
            raise Refusal(
                "requeued_stranger",
                "{player!r} is not in this match.",
                player=strangers[0],
                field="requeue",
            )
        players = {player.id for player in named.values()}
    if not requeue:
        return []
    if was_open:
        for ticket in Ticket.objects.filter(fixture=fixture, leader=None).order_by("pk"):
            rows = list(ticket.rows.select_related("player").order_by("pk"))
            if all((row.player.merged_into_id or row.player_id) in players for row in rows):
                _put_back(format, rows, now)
    waiting = Ticket.objects.active().filter(format=format, mode=fixture.kind, player__in=players)
    return list(waiting.filter(leader=None).order_by("pk"))


def _put_back(format: Format, rows: list[Ticket], now: datetime) -> None:
    ticket, party = rows[0], [row.player.external_id for row in rows]
    with suppress(Refusal):  # the queue has been paused or reshaped, or a player shut out
        join_queue(
            format=format,
            player=party[0],
            party=party[1:],
            mode=ticket.mode,
            pool=ticket.pool,
            avoid=ticket.avoid or (),
            regions=ticket.regions,
            roles=ticket.roles or (),
            party_roles={row.player.external_id: row.roles for row in rows[1:] if row.roles},
            attributes=ticket.attributes,
            backfill=ticket.takes_backfill,
            from_browser=ticket.seen_at is not None,
            already_waited=timedelta(seconds=ticket.waited_seconds(now)),
            now=now,
        )


@transaction.atomic
def cancel_for_staff(
    fixtures: QuerySet[Any], *, requeue: bool, actor: str, reason: str, now: datetime
) -> int:
    still_open = list(fixtures.filter(state__in=OPEN_STATES).select_related("format"))
    for fixture in still_open:
        format, match_id = fixture.format, fixture.external_id
        cancel_match(
            format=format, match_id=match_id, requeue=requeue, now=now, why=Cancellation.STAFF
        )
        audit("cancel match", actor=actor, reason=reason, now=now, format=format, match=match_id)
    return len(still_open)


def time_out_matches(now: datetime) -> None:
    """Cancel the fixtures that nobody has reported in time."""
    unreported = Fixture.objects.filter(state=State.ARRANGED, origin__in=TIMING_OUT)
    for format in Format.objects.filter(pk__in=unreported.values("format")):
        timeout = timedelta(seconds=QueueSettings.of(format).match_timeout_seconds)
        if (old := unreported.filter(format=format, started_at__lte=now - timeout)).exists():
            cancel_open(old, Cancellation.TIMED_OUT, now)
