"""Joining and leaving a queue."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet
from django.utils.translation import gettext as _

from matchmaking.models import (
    Answer,
    BackfillRequest,
    Challenge,
    EndReason,
    Mode,
    PlayerReport,
    QueueSettings,
    Ticket,
)
from matchmaking.queue.admission import check_may_queue, fixtures_holding
from matchmaking.queue.ready_check import answer_check, conclude_check
from matchmaking.queue.roles import Composition
from ratings import db
from ratings.engine.moments import to_moment
from ratings.fixtures.origins import FOR_SERVERS
from ratings.fixtures.reading import open_fixtures_of
from ratings.journal.audit import audit
from ratings.messages.message import Who
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Format, Participant, Player, Standing
from ratings.models.fixtures import Fixture, FixtureSeat, State
from ratings.players.identities import (
    Newcomer,
    StoredPlayer,
    find_or_create_players,
    update_players,
)

MAX_AVOIDED = 100
MAX_REGIONS = 32
MAX_ATTRIBUTE_VALUES = 32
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
    party: Sequence[str] = (),
    regions: Mapping[str, int] | None = None,
    roles: Sequence[str] = (),
    party_roles: Mapping[str, Sequence[str]] | None = None,
    attributes: Mapping[str, str | Sequence[str]] | None = None,
    backfill: bool = True,
    ai_level: int | None = None,
    from_browser: bool = False,
    already_waited: timedelta = timedelta(0),
) -> tuple[Ticket, bool]:
    """The player's ticket, and whether it is new. Asking again changes nothing about it.

    `party` holds the other members. `name`, `roles` and `ai_level` are the player's own.
    """
    settings, ids = QueueSettings.of(format), [player, *party]
    if len(ids) > (size := settings.shape_under(format.rules).team_size):
        raise Refusal(
            "party_too_large",
            _("A party of {members} does not fit on a side of {size}."),
            members=len(ids),
            size=size,
            field="party",
        )
    if party and (avoided := set(avoid) & set(party)):
        raise Refusal(
            "party_member_avoided",
            "{player!r} is both in the party and avoided.",
            player=min(avoided),
            field="avoid",
        )
    wishes = _checked_roles(format, roles, party, party_roles or {})
    listed = {
        name: [values] if isinstance(values, str) else list(dict.fromkeys(values))
        for name, values in (attributes or {}).items()
        if values
    }

    def join() -> tuple[Ticket, bool]:
        members = _members(format, ids, name, ai_level)
        # This waits for any pass that is matching them, so that the checks see its match.
        Ticket.objects.hold_for([member.id for member in members])
        called = [Who(sent, member.name) for sent, member in zip(ids, members, strict=True)]
        if held := _held_ticket(format, members, called, mode):
            return held, False
        _update_name_and_level(format, members[0], name, ai_level, now)
        rows: list[Ticket] = []
        for member, who, wish in zip(members, called, wishes, strict=True):
            row = Ticket.objects.create(
                game_id=format.game_id,
                format=format,
                player_id=member.id,
                leader=rows[0] if rows else None,
                mode=mode,
                pool=pool,
                avoid=None if rows else sorted(avoid) or None,
                regions=None if rows else regions or None,
                roles=wish or None,
                attributes=None if rows else listed or None,
                takes_backfill=backfill,
                last_opponents=_last_opponents(format, member.id) or None,
                rating=all_time_rating(format, member.id),
                joined_at=now,
                waiting_since=now - already_waited,
                seen_at=now if from_browser else None,
            )
            rows.append(row)
            check_may_queue(format, member.id, who, mode, now)
        if settings.paused:
            raise Conflict(
                "queue_paused",
                _("Staff have paused the queue of {format}."),
                format=format.path,
                field="format",
                extra={"paused": True},
            )
        return rows[0], True

    return db.atomic_with_retry(join)


def _checked_roles(
    format: Format,
    own: Sequence[str],
    party: Sequence[str],
    party_roles: Mapping[str, Sequence[str]],
) -> list[list[str]]:
    """The roles of each member, the leader first. A queue without roles only keeps them."""
    if strangers := party_roles.keys() - set(party):
        raise Refusal(
            "roles_for_stranger",
            "{player!r} is not one of the party's other members.",
            player=min(strangers),
            field="party_roles",
        )
    wishes = [list(dict.fromkeys(r)) for r in (own, *(party_roles.get(id, ()) for id in party))]
    composition = QueueSettings.of(format).composition_under(format.rules)
    if composition.has_roles:
        for number, wish in enumerate(wishes):
            check_roles(composition, wish, field="party_roles" if number else "roles")
        if not composition.casts(tuple(map(composition.wish, wishes))):
            raise Refusal(
                "party_roles_do_not_fit",
                _("The party's roles do not fit on one side. Someone must take another role."),
                field="party_roles",
            )
    return wishes


def check_roles(composition: Composition, roles: Collection[str], field: str = "roles") -> None:
    if unknown := set(roles) - set(composition.names):
        raise Refusal(
            "no_such_role",
            _("This queue has no role {role!r}. Its roles are: {roles}."),
            role=min(unknown),
            roles=", ".join(filter(None, composition.names)),
            field=field,
        )


def _members(
    format: Format, ids: Sequence[str], name: str | None, ai_level: int | None
) -> list[StoredPlayer]:
    game_id, player = format.game_id, ids[0]
    wanted = {id: Newcomer(id, None, game_id) for id in ids}
    known = find_or_create_players(wanted | {player: Newcomer(name or player, ai_level, game_id)})
    for id, member in known.items():
        is_ai = id == player and ai_level is not None
        field = "ai_level" if is_ai else "player" if id == player else "party"
        if clash := member.kind_clash(id, is_ai, game_id):
            raise Refusal.saying(clash, field=field)
        if member.ai_level is not None and not format.rules.rate_ai:
            raise Refusal(
                "ai_cannot_queue",
                "{player!r} is an AI, and {format} does not rate AIs.",
                player=id,
                format=format.path,
                field=field,
            )
    if len({member.id for member in known.values()}) < len(ids):
        raise Refusal(
            "party_member_repeated", "List each of the other members once.", field="party"
        )
    return [known[id] for id in ids]


def _update_name_and_level(
    format: Format, player: StoredPlayer, name: str | None, ai_level: int | None, now: datetime
) -> None:
    if (name or ai_level is not None) and player.game_id == format.game_id:
        level = player.ai_level if ai_level is None else ai_level
        described = player.renamed(name)._replace(ai_level=level)
        update_players({described: to_moment(now)}, before=[player])


def _held_ticket(
    format: Format, members: Sequence[StoredPlayer], called: Sequence[Who], mode: str
) -> Ticket | None:
    """Any member who asks again, alone or with the same party, gets the party's ticket."""
    active = Ticket.objects.active().filter(game=format.game_id, mode=mode)
    asking = {member.id for member in members}
    for member, who in zip(members, called, strict=True):
        if row := active.filter(player=member.id).first():
            held = row.leader or row
            if held.format_id == format.pk and (
                len(asking) == 1 or asking == set(held.rows.values_list("player", flat=True))
            ):
                return held
            field = "player" if member is members[0] else "party"
            raise Conflict(
                "already_waiting",
                _("{name} is already waiting in {format}, with ticket {ticket}."),
                name=who,
                format=held.format.path,
                ticket=held.pk,
                field=field,
                extra={"ticket": held.pk, "format": held.format.slug},
            )
    return None


def all_time_rating(format: Format, player_id: int) -> int:
    standing = Standing.objects.filter(scope=format.all_time_id, player=player_id)
    for source in standing, format.starting_ratings.filter(player=player_id):
        for rating in source.values_list("rating", flat=True):
            return rating
    return format.rules.start_rating


def _last_opponents(format: Format, player_id: int) -> list[int]:
    played = Participant.objects.filter(player=player_id, format=format)
    last = played.order_by("-ended_at", "-match_id").values("match")[:1]
    teams = dict(Participant.objects.filter(match=last).values_list("player", "team"))
    own = teams.pop(player_id, None)
    return [player for player, team in teams.items() if team is None or team != own]


def current_ticket(format: Format, player: Player, mode: str | None = None) -> Ticket | None:
    """The player's row of the ticket that is active or whose match is open, or else the latest."""
    tickets = Ticket.objects.filter(format=format, player__in=player.identities).order_by("-pk")
    if mode:
        tickets = tickets.filter(mode=mode)
    if active := tickets.active().order_by("status", "-pk").first():  # a ready check comes first
        return active
    if not (latest := tickets.first()):
        return None
    released = player.fixture_seats.filter(released_at__isnull=False).values("fixture")
    still_in = open_fixtures_of(player.pk).exclude(pk__in=released)
    for fixtures in fixtures_holding(player.pk, format.game_id), still_in:
        if matched := tickets.filter(fixture__in=fixtures).first():
            return matched
    return latest


def leave_queue(ticket: Ticket, *, now: datetime) -> Ticket:
    """The ticket as it is afterwards, which is matched if the pairing got there first.

    To leave during a ready check is to decline it.
    """
    answer_check(ticket, Answer.DECLINED, now=now)
    ticket.rows.end(EndReason.LEFT, now)
    ticket.refresh_from_db()
    if ticket.proposal:
        conclude_check(ticket.format, ticket.proposal, now)
    return ticket


def keep_alive(ticket: Ticket, *, now: datetime) -> None:
    """Note that a browser's page has asked about its ticket. Any member's keeps a party's."""
    if ticket.seen_at and not ticket.ended_at:
        Ticket.objects.active().filter(pk=ticket.leader_id or ticket.pk).update(seen_at=now)


@transaction.atomic
def remove_tickets(tickets: QuerySet[Ticket], *, actor: str, reason: str, now: datetime) -> int:
    removed = 0
    for ticket in tickets.select_related("format", "player").order_by("pk"):
        if Ticket.objects.filter(pk=ticket.pk).end(EndReason.REMOVED, now):
            removed += 1
            format, player = ticket.format, ticket.player
            audit(
                "cancel ticket", actor=actor, reason=reason, now=now, format=format, player=player
            )
    return removed


def prune_ended_tickets(now: datetime) -> None:
    """Delete old tickets. One whose match is still open stays, as its player may be put back."""
    old = Ticket.objects.filter(ended_at__lt=now - KEPT_FOR)
    old = old.exclude(fixture__in=Fixture.objects.open())
    members_first = old.order_by("-pk").values("pk")
    while Ticket.objects.filter(pk__in=members_first[:_PRUNED_AT_ONCE]).delete()[0]:
        db.let_others_write()


def prune_finished_fixtures(now: datetime) -> None:
    """Delete the queue's and servers' old fixtures that say nothing more than their matches do."""
    # The newest stays. A restore carries on from the highest key, and cursors must not go back.
    newest = Fixture.objects.aggregate(key=Max("pk"))["key"] or 0
    spent = Fixture.objects.filter(
        *(
            ~Exists(model.objects.filter(fixture=OuterRef("pk")))
            for model in (Ticket, PlayerReport, Challenge, BackfillRequest)
        ),
        state=State.FINISHED,
        origin__in=FOR_SERVERS,
        match__isnull=False,
        changed_at__lt=now - KEPT_FOR,
        pk__lt=newest,
    )
    while keys := list(spent.values_list("pk", flat=True)[:_PRUNED_AT_ONCE]):
        with transaction.atomic():
            # One that has been disputed meanwhile no longer passes the filter once it is locked.
            keys = list(spent.filter(pk__among=keys).locked().values_list("pk", flat=True))
            db.delete_rows(FixtureSeat.objects.filter(fixture__among=keys))
            db.delete_rows(Fixture.objects.filter(pk__among=keys))
        db.let_others_write()
