"""Who can be named in a recorded match, and who records for others."""

import secrets
from collections.abc import Collection
from datetime import datetime

from django.contrib.auth.models import AnonymousUser, Permission, User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ratings import db
from ratings.accounts.players import ensure_player
from ratings.journal.audit import audit
from ratings.matches.reading import latest_match_ids
from ratings.matches.schema import has_control_characters
from ratings.messages.refusals import Forbidden, Refusal
from ratings.models import ClaimRequest, Format, Participant, Player
from ratings.models.names import searchable
from ratings.models.players import ANONYMOUS_ID, MAX_ID_LENGTH
from ratings.players.search import search_players

MOST_OFFERED = 30


def keeps_score(user: User | AnonymousUser) -> bool:
    return user.is_staff or user.has_perm("matchmaking.keep_score")


def nameable_players(recorder: Player | None) -> QuerySet[Player]:
    """A hidden player can still record their own matches."""
    humans = Player.objects.filter(
        Q(hidden=False) | Q(pk=recorder.pk if recorder else None), ai_level=None
    )
    return humans.filter(merged_into=None).exclude(external_id__startswith=ANONYMOUS_ID)


def players_to_offer(
    format: Format, recorder: Player, chosen: Collection[Player], search: str = ""
) -> list[Player]:
    """The search's results. Without one: recent opponents, recent players, then newcomers."""
    nameable = nameable_players(recorder).exclude(pk__among=[player.pk for player in chosen])
    if search:
        keys = search_players(search, 2 * MOST_OFFERED)
    else:
        # The record that they say is their own is no opponent.
        claimed = ClaimRequest.objects.filter(user__player=recorder)
        nameable = nameable.exclude(pk__in=claimed.values("player"))
        own = recorder.participations.filter(format=format)
        met = own.order_by("-ended_at").values_list("match", flat=True)[:MOST_OFFERED]
        keys = [recorder.pk, *_who_played(list(met))]
        keys += _who_played(latest_match_ids([format], MOST_OFFERED))
        keys += nameable.order_by("-pk").values_list("pk", flat=True)[:MOST_OFFERED]
    found = {player.pk: player for player in nameable.filter(pk__among=keys)}
    return [found[key] for key in dict.fromkeys(keys) if key in found][:MOST_OFFERED]


def _who_played(matches: list[int]) -> list[int]:
    seats = Participant.objects.filter(match__among=matches).order_by("-ended_at", "seat")
    return list(seats.values_list("player", flat=True))


def add_guest(*, format: Format, user: User, name: str, now: datetime) -> Player:
    """A player with no account. A name that is taken is refused, so that nobody gets two rows."""
    if not keeps_score(user):
        raise Forbidden("cannot_add_guests", _("Only staff and scorekeepers can add guests."))
    with db.lock("guests"), transaction.atomic():
        own = ensure_player(user)
        return create_guest(format=format, name=name, actor=user.username, now=now, adder=own)


def create_guest(
    *, format: Format, name: str, actor: str, now: datetime, adder: Player | None = None
) -> Player:
    """Call it in a transaction, under the lock `guests`."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_ID_LENGTH or has_control_characters(name):
        raise Refusal(
            "bad_guest_name",
            _("Give a name of 1 to {most} characters of text."),
            most=MAX_ID_LENGTH,
            field="name",
        )
    if nameable_players(adder).filter(folded_name=searchable(name)).exists():
        raise Refusal(
            "guest_name_taken",
            _("{name} is already a player. Choose them, or give the guest a fuller name."),
            name=name,
            field="name",
        )
    guest = Player.objects.create(external_id=f"guest:{secrets.token_hex(8)}", name=name)
    audit(
        "add guest", actor=actor, reason="To record a game.", now=now, format=format, player=guest
    )
    return guest


def may_appoint(user: User | AnonymousUser) -> bool:
    return user.has_perm("auth.change_user")


def scorekeepers() -> QuerySet[User]:
    return User.objects.filter(user_permissions=_permission()).order_by("username")


@transaction.atomic
def appoint_scorekeeper(*, user: User, username: str, appointed: bool, now: datetime) -> None:
    """For every ladder of the site. With `appointed=False` it ends the appointment."""
    if not may_appoint(user):
        raise Forbidden(
            "cannot_appoint_scorekeepers",
            _("Only staff who can change accounts appoint scorekeepers."),
        )
    action = "appoint scorekeeper" if appointed else "remove scorekeeper"
    reason = "From the Record page."
    grant_permission(
        _permission(), user, username, appointed, action=action, reason=reason, now=now
    )


def grant_permission(
    permission: Permission,
    user: User,
    username: str,
    is_granted: bool,
    *,
    action: str,
    reason: str,
    now: datetime,
) -> None:
    """Give it to an account or take it away, and log that `user` did."""
    accounts = User.objects.filter(username__iexact=username.strip())
    if not (member := accounts.first()):
        raise Refusal("no_account_to_appoint", _("No account has that username."), field="username")
    granted = member.user_permissions
    if granted.filter(pk=permission.pk).exists() != is_granted:
        (granted.add if is_granted else granted.remove)(permission)
        audit(action, actor=user.username, reason=reason, now=now, player=ensure_player(member))


def _permission() -> Permission:
    return Permission.objects.get(content_type__app_label="matchmaking", codename="keep_score")
