"""Joining and leaving a queue."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from matchmaking.conduct.strikes import conduct_in
from matchmaking.models import Ending, Mode, QueueSettings, Ticket
from ratings import db
from ratings.audit import audit
from ratings.engine.moments import to_moment
from ratings.errors import Conflict, Forbidden, Refusal
from ratings.models import Format, Match, Participant, Player, Standing
from ratings.players import Newcomer, find_or_create_players, update_players

MAX_AVOIDED = 100
#: How long a ticket can be looked up after it has ended.
KEPT_FOR = timedelta(days=1)
_PRUNED_AT_ONCE = 5000


def join_queue(
    *,
    format: Format,
    player: str,
    now: datetime,
    mode: str = Mode.RANKED,
    name: str | None = None,
    pool: str = "",
    avoid: Collection[str] = (),
    from_browser: bool = False,
    already_waited: timedelta = timedelta(0),
) -> tuple[Ticket, bool]:
    """The player's ticket, and whether it is new. Asking again changes nothing about it."""

    def join() -> tuple[Ticket, bool]:
        known = find_or_create_players({player: Newcomer(name or player, None, format.game_id)})[
            player
        ]
        if known.kind_clash(player, False, format.game_id):
            raise Refusal(f"{player!r} is an AI that another game introduced.", field="player")
        if held := _held_ticket(format, known.id, mode):
            return held, False
        if name and known.game_id == format.game_id:
            update_players({known.renamed(name): to_moment(now)})
        ticket = Ticket.objects.create(
            game_id=format.game_id,
            format=format,
            player_id=known.id,
            mode=mode,
            pool=pool,
            avoid=sorted(avoid) or None,
            last_opponent_id=_last_opponent(format, known.id),
            rating=all_time_rating(format, known.id),
            joined_at=now,
            waiting_since=now - already_waited,
            seen_at=now if from_browser else None,
        )
        # Only now: the insert has waited for any pass that was matching an earlier ticket.
        _check_may_queue(format, known.id, mode, now)
        return ticket, True

    return db.atomic_with_retry(join)


def _held_ticket(format: Format, player_id: int, mode: str) -> Ticket | None:
    held = Ticket.objects.waiting().filter(player=player_id, game=format.game_id, mode=mode).first()
    if held and held.format_id != format.pk:
        message = f"The player is already waiting in {held.format.path}, with ticket {held.pk}."
        raise Conflict(message, field="player", ticket=held.pk, format=held.format.slug)
    return held


def _check_may_queue(format: Format, player_id: int, mode: str, now: datetime) -> None:
    if match := open_matches_of(player_id, format.game_id).filter(kind=mode).first():
        message = f"The player is still in the match {match.external_id} of {match.format.path}."
        raise Conflict(message, field="player", match=match.external_id, format=match.format.slug)
    if mode == Mode.RANKED and (
        until := conduct_in(format.game_id, player_id, now).restricted_until
    ):
        message = (
            f"The ranked queue is closed to the player until {until:%Y-%m-%d %H:%M:%S} UTC, "
            "for leaving matches. Casual play is open."
        )
        raise Forbidden(message, field="player", restricted_until=until)
    if QueueSettings.of(format).paused:
        raise Conflict(
            f"Staff have paused the queue of {format.path}.", field="format", paused=True
        )


def open_matches_of(player_id: int, game_id: int) -> QuerySet[Match]:
    formats = Format.objects.filter(game=game_id)
    seats = Participant.objects.filter(player=player_id, format__in=formats, ended_at=None)
    return Match.objects.filter(pk__in=seats.values("match"), status=Match.Status.OPEN)


def all_time_rating(format: Format, player_id: int) -> int:
    standing = Standing.objects.filter(scope=format.all_time_id, player=player_id)
    for source in standing, format.starting_ratings.filter(player=player_id):
        for rating in source.values_list("rating", flat=True):
            return rating
    return format.rules.start_rating


def _last_opponent(format: Format, player_id: int) -> int | None:
    played = Participant.objects.filter(player=player_id, format=format, ended_at__isnull=False)
    last = played.order_by("-ended_at", "-match_id").values("match")[:1]
    others = Participant.objects.filter(match=last).exclude(player=player_id)
    opponents = list(others.values_list("player", flat=True))
    return opponents[0] if len(opponents) == 1 else None


def current_ticket(format: Format, player: Player, mode: str | None = None) -> Ticket | None:
    """The ticket that waits or whose match is open, and failing that the latest."""
    tickets = Ticket.objects.filter(format=format, player__in=player.identities).order_by("-pk")
    if mode:
        tickets = tickets.filter(mode=mode)
    playing = open_matches_of(player.pk, format.game_id).values("external_id")
    return tickets.waiting().first() or tickets.filter(match__in=playing).first() or tickets.first()


def leave_queue(ticket: Ticket, *, now: datetime) -> Ticket:
    """The ticket as it is afterwards, which is matched if the pairing got there first."""
    Ticket.objects.filter(pk=ticket.pk).end(Ending.LEFT, now)
    ticket.refresh_from_db()
    return ticket


def keep_alive(ticket: Ticket, *, now: datetime) -> None:
    """Note that a browser's page has asked about its ticket."""
    if ticket.seen_at and ticket.status == Ticket.Status.WAITING:
        Ticket.objects.waiting().filter(pk=ticket.pk).update(seen_at=now)


@transaction.atomic
def remove_tickets(tickets: QuerySet[Ticket], *, actor: str, reason: str, now: datetime) -> int:
    removed = 0
    for ticket in tickets.select_related("format", "player").order_by("pk"):
        if Ticket.objects.filter(pk=ticket.pk).end(Ending.REMOVED, now):
            removed += 1
            format, player = ticket.format, ticket.player
            audit(
                "cancel ticket", actor=actor, reason=reason, now=now, format=format, player=player
            )
    return removed


def prune_ended_tickets(now: datetime) -> None:
    """A ticket whose match is still open stays, as its player may be put back."""
    playing = Match.objects.filter(status=Match.Status.OPEN).values("external_id")
    old = Ticket.objects.filter(ended_at__lt=now - KEPT_FOR).exclude(match__in=playing)
    while Ticket.objects.filter(pk__in=old.values("pk")[:_PRUNED_AT_ONCE]).delete()[0]:
        db.let_others_write()
