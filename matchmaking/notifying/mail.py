"""Sending an inbox's new items to the players who asked for that."""

import logging
from datetime import datetime
from functools import reduce
from operator import or_
from smtplib import SMTPDataError, SMTPRecipientsRefused

from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.urls import reverse
from django.utils import dateformat, timezone

from matchmaking.models import Inbox
from matchmaking.notifying.lines import Line, line_for
from matchmaking.reporting.inbox import Item, awaiting, sources
from ratings.accounts.mail_headers import sender, with_site_name
from ratings.accounts.site import current_site
from ratings.errors import Conflict
from ratings.sweeps import isolated

logger = logging.getLogger(__name__)

_REMEMBERED = 200  # keys, beyond those of the items that still wait
# No player's words go into a header.
_SUBJECTS = {
    "report": "A result awaits your answer",
    "challenge": "You have a challenge",
    "answer": "Your challenge was answered",
    "decision": "Your match was decided",
    "correction": "Your rating was corrected",
}


def verified_addresses(user: User | OuterRef) -> QuerySet:
    """The first is the one that gets the mail."""
    addresses = EmailAddress.objects.filter(user=user, verified=True)
    return addresses.order_by("-primary", "pk").values_list("email", flat=True)


def choose_mail(*, user: User, wanted: bool) -> None:
    if wanted and not settings.SENDS_EMAIL:
        raise Conflict("This site sends no email.")
    if wanted and not verified_addresses(user).exists():
        raise Conflict("Confirm an email address first.")
    Inbox.objects.update_or_create(user=user, defaults={"wants_mail": wanted})


def mail_inboxes(now: datetime) -> None:
    """One email for each player with new items. While nothing awaits anyone, it is one query."""
    if not settings.SENDS_EMAIL:
        return
    theirs = (rows.filter(recipient=OuterRef("user__player")) for rows in sources(now).values())
    inboxes = (
        Inbox.objects.filter(wants_mail=True, user__is_active=True)
        .filter(reduce(or_, (Q(Exists(rows)) for rows in theirs)))
        .annotate(address=Subquery(verified_addresses(OuterRef("user"))[:1]))
        .filter(address__isnull=False)
    )
    for inbox in inboxes.select_related("user__player"):
        with isolated(inbox):
            try:
                _mail_inbox(inbox, inbox.address, now)
            except OSError as error:  # the mail server's, so the others would fare no better
                _log(error)
                return


def _mail_inbox(inbox: Inbox, address: str, now: datetime) -> None:
    player = inbox.user.player
    # A ready check is over before an email could arrive.
    lines = [(i, line_for(i, player)) for i in awaiting(player, now) if i.kind in _SUBJECTS]
    new = [(item, line) for item, line in lines if line.key not in inbox.mailed]
    if new and _deliver(_message(new, address)):
        keys = [line.key for _, line in lines]
        earlier = [key for key in inbox.mailed if key not in keys]
        Inbox.objects.filter(pk=inbox.pk).update(mailed=earlier[-_REMEMBERED:] + keys)


def _deliver(message: EmailMessage) -> bool:
    """Whether it is done with: taken, or refused for good."""
    try:
        message.send()
    except SMTPRecipientsRefused as error:
        _log(error)
        return all(code >= 500 for code, _ in error.recipients.values())
    except SMTPDataError as error:
        _log(error)
        return error.smtp_code >= 500
    return True


def _log(error: OSError) -> None:
    # Only its kind: a mail server's own words may quote the address.
    logger.error("An inbox's email was not sent: %s", type(error).__name__)


def _message(new: list[tuple[Item, Line]], address: str) -> EmailMessage:
    subject = _SUBJECTS[new[0][0].kind] + (f", and {len(new) - 1} more" if new[1:] else "")
    footer = (
        f"You asked {current_site().name} for these emails. To stop them:\n"
        f"{settings.SITE_URL}{reverse('inbox')}\n"
    )
    body = "\n\n".join([*(_paragraph(item, line) for item, line in new), footer])
    headers = {"Auto-Submitted": "auto-generated"}
    return EmailMessage(with_site_name(subject), body, sender(), [address], headers=headers)


def _paragraph(item: Item, line: Line) -> str:
    text = f"{line.who} {line.text}".strip()
    if item.due_at:
        due = dateformat.format(timezone.localtime(item.due_at), r"j F \a\t H:i T")
        text += f" {line.deadline} on {due}."
    return f"{text}\n{line.action}: {settings.SITE_URL}{line.url}" if line.url else text
