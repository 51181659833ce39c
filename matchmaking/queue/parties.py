"""Parties on the Play page, which friends join by a link. A game's server needs none of this."""

import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.utils.translation import gettext as _

from matchmaking.conduct.bans import check_not_banned
from matchmaking.models import EndReason, PartyMember, QueueSettings, Ticket
from matchmaking.queue.admission import check_may_use_play
from matchmaking.queue.tickets import KEPT_FOR, check_roles, join_queue
from ratings.messages.refusals import Conflict, Forbidden, NotFound
from ratings.models import Format, Player


def members_of(format: Format, token: str) -> list[PartyMember]:
    """The leader, who has been there longest, comes first."""
    members = PartyMember.objects.filter(format=format, token=token)
    return list(members.select_related("player").order_by("pk"))


def party_of(format: Format, player: Player) -> list[PartyMember]:
    own = PartyMember.objects.filter(format=format, player=player).first()
    return members_of(format, own.token) if own else []


def start_party(*, format: Format, player: Player, now: datetime) -> None:
    _check_may_join(format, player, 1, now)
    new = {"token": secrets.token_urlsafe(16), "seen_at": now}
    PartyMember.objects.get_or_create(format=format, player=player, defaults=new)


@transaction.atomic
def join_party(*, format: Format, player: Player, token: str, now: datetime) -> None:
    """They leave any other party, and the searches of both end."""
    if members := members_of(format, token):
        # Lock the leader's row, so that two who join at once cannot both take the last place.
        PartyMember.objects.select_for_update().filter(pk=members[0].pk).first()
    if not (members := members_of(format, token)):
        raise NotFound("party_broken_up", _("This party has broken up. Ask for a new link."))
    if all(member.player_id != player.pk for member in members):
        _check_may_join(format, player, len(members), now)
        leave_party(format=format, player=player, now=now)
        PartyMember.objects.create(format=format, player=player, token=token, seen_at=now)
        theirs = Ticket.objects.filter(format=format, player__in=[player, members[0].player])
        theirs.waiting().end(EndReason.PARTY_CHANGED, now)


@transaction.atomic
def leave_party(*, format: Format, player: Player, now: datetime) -> None:
    if PartyMember.objects.filter(format=format, player=player).delete()[0]:
        Ticket.objects.waiting().filter(format=format, player=player).end(
            EndReason.PARTY_CHANGED, now
        )


@transaction.atomic
def remove_member(*, format: Format, leader: Player, member: str, now: datetime) -> None:
    """The link changes too, or they could come straight back."""
    party = party_of(format, leader)
    if not party or party[0].player != leader:
        raise Forbidden("only_leader_removes", _("Only a party's leader can remove a member."))
    for found in party[1:]:
        if found.player.external_id == member:
            leave_party(format=format, player=found.player, now=now)
            rest = PartyMember.objects.filter(format=format, token=found.token)
            rest.update(token=secrets.token_urlsafe(16))


def note_presence(format: Format, player: Player, now: datetime) -> None:
    own = PartyMember.objects.filter(format=format, player=player)
    if own.filter(seen_at__lt=now - timedelta(seconds=5)).exists():
        own.update(seen_at=now)


def choose_roles(*, format: Format, player: Player, roles: Sequence[str]) -> None:
    """Keep a member's roles for when their leader starts the search."""
    check_roles(QueueSettings.of(format).composition_under(format.rules), roles)
    PartyMember.objects.filter(format=format, player=player).update(roles=sorted({*roles}) or None)


def queue_from_page(
    *, format: Format, player: Player, mode: str, now: datetime, roles: Sequence[str] = ()
) -> Ticket:
    """Queue the player, with their party if they lead one and all of it is at the page."""
    check_may_use_play(format, player)
    party = party_of(format, player)
    if party and party[0].player != player:
        raise Forbidden(
            "only_leader_searches",
            _("{name} leads your party, and starts the search."),
            name=party[0].player,
        )
    _joined_by, seen_by = QueueSettings.of(format).stale_before(now)
    for member in party[1:]:
        check_may_use_play(format, member.player)
        if member.seen_at <= seen_by:
            raise Conflict(
                "party_member_absent",
                _("{name} does not have this page open."),
                name=member.player,
            )
    others = [member.player.external_id for member in party[1:]]
    who = player.external_id
    return join_queue(
        format=format,
        player=who,
        party=others,
        roles=roles,
        party_roles={m.player.external_id: m.roles for m in party[1:] if m.roles},
        mode=mode,
        from_browser=True,
        now=now,
    )[0]


def prune_parties(now: datetime) -> None:
    PartyMember.objects.filter(seen_at__lt=now - KEPT_FOR).delete()


def _check_may_join(format: Format, player: Player, present: int, now: datetime) -> None:
    check_may_use_play(format, player)
    check_not_banned(format.game_id, player.pk, player, now)
    if present >= (size := QueueSettings.of(format).shape_under(format.rules).team_size):
        raise Conflict("party_full", _("There is no room: a side here has {size}."), size=size)
