"""An account's whole inbox: its player's items, what it must decide as an organiser, and answers.

To tell organisers of something more, add to `DUTIES`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from matchmaking.inbox.items import ROSTERS, Item, awaiting, sources_awaiting
from matchmaking.inbox.lines import InboxLine, line_for, players_in
from matchmaking.models import Inbox, PlayerReport
from ratings.models import ClaimRequest
from ratings.models.fixtures import State

_MOST_OF_A_DUTY = 50


@dataclass(frozen=True)
class AccountItem:
    """Unlike a player's `Item`, it belongs to no format and has no deadline."""

    kind: Literal["duty", "claim_answer"]
    format = due_at = challenge = fixture = None

    @property
    def is_news(self) -> bool:
        return self.kind == "claim_answer"


class Duty(NamedTuple):
    """Staff with the `permission` have a line for each of the `rows`, until someone decides it."""

    permission: str
    rows: QuerySet
    line_for: Callable[[Any], InboxLine]


Entry = tuple[Item | AccountItem, InboxLine]


def _dispute(report: PlayerReport) -> InboxLine:
    return InboxLine(
        f"dispute {report.pk} {report.fixture.changed_at.isoformat()}",
        _("A result in {format} is disputed."),
        {"format": str(report.fixture.format)},
        _("Decide it"),
        reverse("admin:matchmaking_playerreport_change", args=[report.pk]),
        players_in(report.fixture),
    )


def _claim_request(asked: ClaimRequest) -> InboxLine:
    return InboxLine(
        f"claim request {asked.pk} {asked.player_id}",
        _("{account} says “this is me” of {player}."),
        {"account": asked.user.username, "player": asked.player.name_and_id},
        _("Approve or decline"),
        reverse("admin:ratings_claimrequest_change", args=[asked.pk]),
    )


_disputed = PlayerReport.objects.filter(fixture__state=State.DISPUTED).prefetch_related(ROSTERS)
DUTIES = [
    Duty(
        "matchmaking.resolve_dispute", _disputed.select_related("fixture__format__game"), _dispute
    ),
    Duty(
        "ratings.change_player",
        ClaimRequest.objects.select_related("user", "player"),
        _claim_request,
    ),
]


def entries_for(user: User, now: datetime, own: dict[str, QuerySet] | None = None) -> list[Entry]:
    """Whatever has a deadline comes first, then an organiser's duties, and then news.

    A caller who has their player's `own` sources already saves a query.
    """
    entries: list[Entry] = []
    answers = Inbox.objects.filter(user=user, claim_answered_at__isnull=False)
    if player := getattr(user, "player", None):
        own = sources_awaiting(player, now) if own is None else own
        entries += ((item, line_for(item, player)) for item in awaiting(player, now, own))
        answers = own.get("claim_answers", answers.none())
    for duty in DUTIES:
        if user.is_staff and user.has_perm(duty.permission):
            oldest = duty.rows.order_by("pk")[:_MOST_OF_A_DUTY]
            entries += ((AccountItem("duty"), duty.line_for(row)) for row in oldest)
    entries += ((AccountItem("claim_answer"), _claim_answer(inbox)) for inbox in answers)
    return sorted(entries, key=lambda entry: (entry[0].due_at is None, entry[0].is_news))


def _claim_answer(inbox: Inbox) -> InboxLine:
    key = f"claim answer {inbox.claim_answered_at}"
    if not inbox.claim_was_approved:
        return InboxLine(key, _("Staff declined your “this is me” request."), {})
    sentence = _("Staff approved your “this is me” request, so those games are now yours.")
    return InboxLine(key, sentence, {}, _("See your ratings"), reverse("me"))


def dismiss_claim_answer(user: User) -> None:
    Inbox.objects.filter(user=user).update(claim_answered_at=None)
