"""Offering, answering and ending challenges."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from matchmaking.challenges.reading import (
    available_players,
    current_challenges,
    involving,
    is_played,
    open_challenges,
    takes_challenges,
)
from matchmaking.conduct.bans import check_not_banned
from matchmaking.models import Challenge
from ratings.messages.refusals import Conflict, Forbidden, NotFound, Refusal
from ratings.models import Format, Player

Status = Challenge.Status

LASTS = timedelta(days=7)  # to be answered, and again to be played
KEPT_FOR = timedelta(days=30)  # from its expiry
MOST_OFFERED, MOST_RECEIVED = 5, 10  # of a player's open ones, in a format
MOST_A_DAY = 20  # on the whole site
_DAY = timedelta(days=1)


def check_takes_challenges(format: Format) -> None:
    if not takes_challenges(format):
        raise Conflict(
            "format_has_no_challenges",
            _("{format} has no challenges, since a server runs its matches."),
            format=str(format),
        )


def check_may_challenge(format: Format, player: Player, now: datetime) -> None:
    check_not_banned(format.game_id, player.pk, player, now)
    if not available_players(format, now).filter(pk=player.pk).exists():
        raise Forbidden(
            "hidden_cannot_challenge",
            _("You are hidden from the tables, so you cannot use challenges."),
        )


@transaction.atomic
def offer_challenge(
    *, format: Format, player: Player, opponent: Player, now: datetime
) -> Challenge:
    """Two players have one challenge at a time, and challenging back accepts it."""
    check_takes_challenges(format)
    if player.pk == opponent.pk:
        raise Refusal("challenged_self", _("You cannot challenge yourself."), field="opponent")
    # The lock stops two offers at once from passing the limits, and delays a merge or an erasure.
    both = Player.objects.filter(pk__in=[player.pk, opponent.pk])
    list(both.select_for_update(no_key=True).order_by("pk"))
    check_may_challenge(format, player, now)
    if not available_players(format, now).filter(pk=opponent.pk).exists():
        raise Refusal(
            "opponent_unavailable",
            _("{name} has no account, or cannot play here at present."),
            name=opponent,
            field="opponent",
        )
    own = list(open_challenges(format, player, now))
    for challenge in own:
        if challenge.challenger_id == opponent.pk:
            return _answer(challenge, Status.ACCEPTED, now)
        if challenge.challenged_id == opponent.pk:
            return challenge
    if refusal := limits_reached(format, player, [opponent], own, now).get(opponent.pk):
        raise refusal
    # A challenge counts as played once its match is reported. Close it now, or it would reopen
    # beside the new one if that report were taken back.
    close_challenges(now, Q(format=format), involving(player), involving(opponent))
    return Challenge.objects.create(
        format=format,
        challenger=player,
        challenged=opponent,
        offered_at=now,
        expires_at=now + LASTS,
    )


def limits_reached(
    format: Format, player: Player, opponents: Sequence[Player], own: list[Challenge], now: datetime
) -> dict[int, Conflict]:
    """By their keys, why the player cannot challenge these opponents. `own` are the open ones."""
    today = Challenge.objects.filter(challenger=player, offered_at__gt=now - _DAY)
    if refusal := _own_limit(sum(one.challenger_id == player.pk for one in own), today.count()):
        return {opponent.pk: refusal for opponent in opponents}
    under_way = current_challenges(now).filter(format=format, status__in=Challenge.UNDER_WAY)
    theirs = under_way.filter(challenged__in=opponents)
    received = Counter(theirs.values_list("challenged", flat=True))
    refused = today.filter(format=format, status__in=(Status.DECLINED, Status.WITHDRAWN))
    lately = set(refused.values_list("challenged", flat=True))
    refusals = {}
    for opponent in opponents:
        if received[opponent.pk] >= MOST_RECEIVED:
            refusals[opponent.pk] = Conflict(
                "too_many_challenges_received",
                ngettext(
                    "{name} has {count} challenge open. Try again later.",
                    "{name} has {count} challenges open. Try again later.",
                    MOST_RECEIVED,
                ),
                name=opponent,
                count=MOST_RECEIVED,
            )
        elif opponent.pk in lately:
            refusals[opponent.pk] = Conflict(
                "challenged_lately",
                _("You challenged {name} in the last 24 hours. Try tomorrow."),
                name=opponent,
            )
    return refusals


def _own_limit(offered: int, today: int) -> Conflict | None:
    if offered >= MOST_OFFERED:
        return Conflict(
            "too_many_challenges_offered",
            ngettext(
                "You have {count} challenge open. Play or withdraw one first.",
                "You have {count} challenges open. Play or withdraw one first.",
                MOST_OFFERED,
            ),
            count=MOST_OFFERED,
        )
    if today >= MOST_A_DAY:
        return Conflict(
            "too_many_challenges_today",
            ngettext(
                "You can offer {count} challenge in 24 hours.",
                "You can offer {count} challenges in 24 hours.",
                MOST_A_DAY,
            ),
            count=MOST_A_DAY,
        )
    return None


@transaction.atomic
def answer_challenge(
    *, format: Format, player: Player, challenge_id: int, answer: Challenge.Status, now: datetime
) -> Challenge:
    """The challenged accept or decline, and the challenger withdraws. Both can back out later."""
    check_takes_challenges(format)
    role = "challenger" if answer == Status.WITHDRAWN else "challenged"
    theirs = Challenge.objects.filter(Q((role, player)), format=format, pk=challenge_id)
    if not (challenge := theirs.select_for_update().first()):
        raise NotFound("no_such_challenge", _("You have no such challenge."))
    if challenge.status != answer and not open_challenges(format, player, now).contains(challenge):
        raise _no_longer_open()
    return _answer(challenge, answer, now)


def _answer(challenge: Challenge, answer: Challenge.Status, now: datetime) -> Challenge:
    if challenge.status != answer:
        challenge.status, challenge.has_news = answer, answer != Status.WITHDRAWN
        challenge.expires_at = now + LASTS
        under_way = Challenge.objects.filter(pk=challenge.pk, status__in=Challenge.UNDER_WAY)
        if not under_way.update(
            status=answer, has_news=challenge.has_news, expires_at=challenge.expires_at
        ):
            raise _no_longer_open()
    return challenge


def _no_longer_open() -> Conflict:
    return Conflict("challenge_not_open", _("That challenge is no longer open."))


def dismiss_answer(*, player: Player, challenge_id: int, status: str) -> None:
    """`status` is the answer that they saw, so that an old page cannot dismiss a newer one."""
    if status in Status.values:
        Challenge.objects.filter(pk=challenge_id, challenger=player, status=status).update(
            has_news=False
        )


def close_challenges(now: datetime, *only: Q) -> None:
    """Mark the challenges that were played or have expired. If there are none, write nothing."""
    under_way = Challenge.objects.filter(*only, status__in=Challenge.UNDER_WAY)
    for status, is_due in (Status.PLAYED, is_played()), (Status.EXPIRED, Q(expires_at__lte=now)):
        if due := list(under_way.filter(is_due).values_list("pk", flat=True)):
            under_way.filter(pk__among=due).update(status=status, has_news=False)


def close_expired_challenges(now: datetime) -> None:
    """One that was played is left as it is until then, so that it can follow its match."""
    close_challenges(now, Q(expires_at__lte=now))


def prune_challenges(now: datetime) -> None:
    old = Challenge.objects.filter(expires_at__lt=now - KEPT_FOR)
    if old.exists():
        old.delete()
