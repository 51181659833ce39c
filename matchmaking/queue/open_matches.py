"""Cancelling open fixtures, and putting their players back in the queue."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from matchmaking.models import QueueSettings, Ticket
from matchmaking.queue.rosters import not_in_roster
from matchmaking.queue.tickets import join_queue
from ratings.fixtures.origins import TIMING_OUT
from ratings.fixtures.states import cancel_open
from ratings.journal.audit import audit
from ratings.matches.reading import get_fixture
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Format, Player
from ratings.models.fixtures import OPEN_STATES, Cancellation, Fixture, FixtureSeat, State
from ratings.players.identities import find_players


@transaction.atomic
def cancel_match(
    *,
    format: Format,
    match_id: str,
    now: datetime,
    requeue: bool | Collection[str] = False,
    no_shows: Collection[str] = (),
    why: Cancellation = Cancellation.SERVER,
) -> list[Ticket]:
    """Cancel, and put back everyone, or those named, with the time they waited.

    Only the `no_shows` are blamed. They are never put back, and nor is anyone who was released.
    A party goes back only if all the rest of it is named.
    Returns the tickets that those players now hold. A repeat changes nothing.
    """
    chosen = Fixture.objects.filter(format=format, external_id=match_id)
    if requeue:
        _lock_players_in(chosen)
    was_open = cancel_open(chosen, why, now)
    if not was_open and format.matches.filter(external_id=match_id).exists():
        raise Conflict(
            "too_late_to_cancel", "The match {id} already has a result.", id=match_id, field="id"
        )

    fixture = get_fixture(format, match_id)
    released_at = dict(fixture.seats.values_list("player", "released_at"))
    absent = _players_among(released_at, no_shows, "no_shows")
    present = {player for player, when in released_at.items() if not when} - absent
    players = present
    if not isinstance(requeue, bool):
        named = _players_among(released_at, requeue, "requeue")
        if named & absent:
            raise Refusal("no_show_requeued", "A no-show cannot be put back.", field="requeue")
        players = named & present
    if was_open and absent:
        fixture.seats.filter(player__in=absent).update(no_show_at=now)
    if not requeue:
        return []
    if was_open:
        for ticket in Ticket.objects.filter(fixture=fixture, leader=None).order_by("pk"):
            party = ticket.rows.select_related("player").order_by("pk")
            rows = {
                key: r for r in party if (key := r.player.merged_into_id or r.player_id) in present
            }
            if rows and rows.keys() <= players:
                _put_back(format, ticket, list(rows.values()), now)
    waiting = Ticket.objects.active().filter(format=format, mode=fixture.kind, player__in=players)
    return list(waiting.filter(leader=None).order_by("pk"))


def _lock_players_in(fixtures: QuerySet[Any]) -> None:
    """A new ticket locks its players. A ban, a merge and a result lock them before the fixture."""
    seats = FixtureSeat.objects.filter(fixture__in=fixtures.values("pk"))
    players = Player.objects.filter(pk__in=seats.values("player"))
    list(players.select_for_update().order_by("pk").values_list("pk"))


def _players_among(roster: Collection[int], ids: Collection[str], field: str) -> set[int]:
    named = find_players(ids) if ids else {}
    if strangers := [id for id in ids if id not in named or named[id].id not in roster]:
        raise Refusal.saying(not_in_roster(strangers[0]), field=field)
    return {player.id for player in named.values()}


def _put_back(format: Format, ticket: Ticket, rows: list[Ticket], now: datetime) -> None:
    """`rows` are those of the ticket's members who go back. The first of them leads."""
    party = [row.player.external_id for row in rows]
    with suppress(Refusal):  # the queue has been paused or reshaped, or a player shut out
        join_queue(
            format=format,
            player=party[0],
            party=party[1:],
            mode=ticket.mode,
            pool=ticket.pool,
            avoid=ticket.avoid or (),
            regions=ticket.regions,
            roles=rows[0].roles or (),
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
    if requeue:
        _lock_players_in(fixtures)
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
