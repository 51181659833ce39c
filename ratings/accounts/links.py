"""Single-use links: a game's server signs its player in, and staff let a member claim theirs."""

import secrets
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from ratings.accounts.backends import check_linkable
from ratings.accounts.players import ensure_account
from ratings.corrections.players import merge_players
from ratings.fixtures.reading import has_played
from ratings.journal.audit import audit
from ratings.messages.refusals import Conflict, Forbidden, NotFound, Refusal
from ratings.models import ApiKey, ClaimRequest, LinkAccount, Player, PlayerLink
from ratings.models.players import ANONYMOUS_ID, SELF_REGISTERED
from ratings.players.identities import check_not_merged
from ratings.site.api_keys import digest_of

Purpose = PlayerLink.Purpose

LIFETIMES = {Purpose.SIGN_IN: timedelta(minutes=5), Purpose.CLAIM: timedelta(days=7)}


def create_sign_in_link(*, key: ApiKey, player: Player, now: datetime) -> str:
    if not key.can_sign_in_players:
        raise Forbidden(
            "key_cannot_sign_in",
            "This key may not sign players in. Staff can allow it in admin.",
            field="Authorization",
        )
    _check_may_sign_in(key, player)
    return _create(Purpose.SIGN_IN, player, now, key)


def _check_may_sign_in(key: ApiKey, player: Player) -> None:
    # Any server can name any ID in a match, so a match alone must not hand it an account.
    if player.external_id.startswith(SELF_REGISTERED):
        raise Forbidden(
            "player_signed_up",
            "This player signed up on the site, not through a game.",
            field="player",
        )
    formats = key.game.formats.all()
    if not (
        player.participations.filter(format__in=formats).exists()
        or player.fixture_seats.filter(fixture__format__in=formats).exists()
    ):
        raise Forbidden(
            "player_has_no_match", "This player has no match in this game.", field="player"
        )
    if not key.is_trusted and player.introduced_by_id != key.game_id:
        raise Forbidden(
            "key_not_trusted_with_player",
            "This game did not introduce this player. "
            "A superuser can trust this key with all who play its game.",
            field="player",
        )
    _check_may_have_account(player)
    if player.user:
        check_linkable(player.user)
        if not key.is_trusted and not LinkAccount.objects.filter(user=player.user).exists():
            raise Forbidden(
                "key_not_trusted_with_account",
                "This player's account was not made by a sign-in link. "
                "A superuser can trust this key with all who play its game.",
                field="player",
            )


@transaction.atomic
def create_claim_link(player: Player, now: datetime) -> str:
    """The link's whole address. It replaces any earlier one for this player."""
    check_claimable(player)
    player.links.filter(purpose=Purpose.CLAIM).delete()
    return _create(Purpose.CLAIM, player, now)


def unclaimed_players() -> QuerySet[Player]:
    """The humans on the tables who have no account."""
    humans = Player.objects.filter(user=None, ai_level=None, merged_into=None, hidden=False)
    return humans.exclude(external_id__startswith=ANONYMOUS_ID)


@transaction.atomic
def create_claim_links(players: list[Player], *, actor: str, now: datetime) -> dict[Player, str]:
    """Earlier links keep working, so that asking twice spoils none that has been sent."""
    tokens = {player: secrets.token_urlsafe(32) for player in players}
    PlayerLink.objects.filter(expires_at__lte=now).delete()
    expires_at = now + LIFETIMES[Purpose.CLAIM]
    PlayerLink.objects.bulk_create(
        PlayerLink(player=p, digest=digest_of(token), purpose=Purpose.CLAIM, expires_at=expires_at)
        for p, token in tokens.items()
    )
    reason = "For the players to claim their records."
    audit("make claim links", actor=actor, reason=reason, now=now, links=len(tokens))
    return {player: _address(Purpose.CLAIM, token) for player, token in tokens.items()}


def find_link(purpose: Purpose, token: str, now: datetime) -> PlayerLink:
    """Looking does not use it up: chat programs fetch links to preview them."""
    link = PlayerLink.objects.filter(
        Q(key=None) | Q(key__revoked_at=None, key__can_sign_in_players=True),
        digest=digest_of(token),
        purpose=purpose,
        expires_at__gt=now,
        player__merged_into=None,
    ).first()
    if link is None:
        raise _dead_link()
    return link


@transaction.atomic
def use_sign_in_link(*, token: str, now: datetime) -> User:
    link = _use(Purpose.SIGN_IN, token, now)
    if link.key is None:
        raise _dead_link()
    # Since the link was made, the player may have gained an account, or the key lost its trust.
    _check_may_sign_in(link.key, link.player)
    user = ensure_account(link.player)
    if link.player.user_id is None:
        LinkAccount.objects.create(user=user)
    return user


@transaction.atomic
def use_claim_link(*, token: str, user: User, now: datetime) -> None:
    player = _use(Purpose.CLAIM, token, now).player
    check_claimable(player)
    own = Player.objects.select_for_update().filter(user=user).first()
    if own is None:
        player.user = user
        player.save(update_fields=["user"])
    elif own.external_id.startswith(SELF_REGISTERED) and not has_played(own):
        reason = "A new account claimed this record."
        merge_players(source=own, into=player, actor="claim link", reason=reason, now=now)
    else:
        raise already_has_a_player()
    close_claims(player, user)


def already_has_a_player() -> Conflict:
    return Conflict(
        "account_has_a_player", _("Your account already has a record. Ask staff to merge the two.")
    )


def _dead_link() -> NotFound:
    return NotFound("dead_link", _("This link has been used or has expired. Ask for a new one."))


def close_claims(player: Player, user: User) -> None:
    """Once an account has its player, end the player's claim links and the account's request."""
    player.links.filter(purpose=Purpose.CLAIM).delete()
    ClaimRequest.objects.filter(user=user).delete()


def _create(purpose: Purpose, player: Player, now: datetime, key: ApiKey | None = None) -> str:
    PlayerLink.objects.filter(expires_at__lte=now).delete()
    token = secrets.token_urlsafe(32)
    expires_at = now + LIFETIMES[purpose]
    player.links.create(digest=digest_of(token), purpose=purpose, key=key, expires_at=expires_at)
    return _address(purpose, token)


def _address(purpose: Purpose, token: str) -> str:
    return settings.SITE_URL + reverse(f"{purpose}-link", args=[token])


def _use(purpose: Purpose, token: str, now: datetime) -> PlayerLink:
    """The link, with its player locked and as they are now."""
    link = find_link(purpose, token, now)
    link.player = Player.objects.select_for_update(no_key=True).get(pk=link.player_id)
    # Of two requests that found the link, only one deletes it.
    if not link.delete()[0]:
        raise _dead_link()
    return link


def _check_may_have_account(player: Player) -> None:
    if player.is_ai:
        raise Refusal(
            "ai_has_no_account",
            _("This player is an AI, and cannot have an account."),
            field="player",
        )
    if player.is_erased:
        raise Conflict(
            "erased_has_no_account",
            _("This player was erased, and cannot have an account."),
            field="player",
        )


def check_claimable(player: Player) -> None:
    _check_may_have_account(player)
    check_not_merged(player)
    if player.user_id:
        raise Conflict("player_has_an_account", _("{name} already has an account."), name=player)
