"""Sending an inbox's new items to the members who asked for that."""

from datetime import datetime
from functools import reduce
from operator import or_

from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.mail import EmailMessage
from django.core.signing import BadSignature, Signer
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.urls import reverse
from django.utils import dateformat, timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from matchmaking.inbox.entries import DUTIES, AccountItem, Entry, entries_for
from matchmaking.inbox.items import Item, sources
from matchmaking.inbox.lines import InboxLine
from matchmaking.models import Inbox
from ratings.jobs.sweeps import isolated
from ratings.messages.refusals import Conflict
from ratings.models.site_lease import current_site
from ratings.site.languages import language_of
from ratings.site.mail_delivery import Outcome, deliver
from ratings.site.mail_headers import sender, with_site_name

_REMEMBERED = 200  # keys, beyond those of the items that still wait
_REFUSAL_PAUSE_SECONDS = 15 * 60
_UNSUBSCRIBE_SALT = "unsubscribe"
# Subjects are fixed, so that nothing a player typed goes into a header.
_SUBJECTS = {
    "report": gettext_lazy("A result awaits your answer"),
    "challenge": gettext_lazy("You have a challenge"),
    "answer": gettext_lazy("Your challenge was answered"),
    "decision": gettext_lazy("There is news of your match"),
    "duty": gettext_lazy("Something awaits your decision"),
    "claim_answer": gettext_lazy("Your request was answered"),
    "correction": gettext_lazy("Your rating was corrected"),
    "note": gettext_lazy("Your tournament needs a look"),
}


def verified_addresses(user: User | OuterRef) -> QuerySet:
    """The first is the one that gets the mail."""
    addresses = EmailAddress.objects.filter(user=user, verified=True)
    return addresses.order_by("-primary", "pk").values_list("email", flat=True)


def choose_mail(*, user: User, wanted: bool) -> None:
    if wanted and not settings.SENDS_EMAIL:
        raise Conflict("inbox_mail_unavailable", _("This site sends no email."))
    if wanted and not verified_addresses(user).exists():
        raise Conflict("inbox_mail_needs_address", _("Confirm an email address first."))
    Inbox.objects.update_or_create(user=user, defaults={"wants_mail": wanted})


def inbox_to_unsubscribe(token: str) -> Inbox | None:
    """None for a false link, or once the account is gone."""
    try:
        return Inbox.objects.filter(pk=int(Signer(salt=_UNSUBSCRIBE_SALT).unsign(token))).first()
    except BadSignature:
        return None


def _unsubscribe_url(inbox: Inbox) -> str:
    token = Signer(salt=_UNSUBSCRIBE_SALT).sign(str(inbox.pk))
    return settings.SITE_URL + reverse("unsubscribe", args=[token])


def mail_inboxes(now: datetime) -> None:
    """One email for each account with new items. While nothing awaits anyone, it is one query."""
    if not settings.SENDS_EMAIL:
        return
    theirs = (rows.filter(recipient=OuterRef("user__player")) for rows in sources(now).values())
    may_have_items = [Q(Exists(rows)) for rows in theirs] + [Q(claim_answered_at__isnull=False)]
    may_have_items += (Q(Exists(duty.rows), user__is_staff=True) for duty in DUTIES)
    inboxes = (
        Inbox.objects.filter(wants_mail=True, user__is_active=True)
        .filter(reduce(or_, may_have_items))
        .annotate(address=Subquery(verified_addresses(OuterRef("user"))[:1]))
        .filter(address__isnull=False)
    )
    for inbox in inboxes.select_related("user__player"):
        with isolated(inbox), translation.override(language_of(inbox.user), deactivate=True):
            if _mail_inbox(inbox, inbox.address, now) == Outcome.CANNOT_SEND:
                return


def _mail_inbox(inbox: Inbox, address: str, now: datetime) -> Outcome | None:
    # A ready check is over before an email could arrive.
    lines = [(item, line) for item, line in entries_for(inbox.user, now) if item.kind in _SUBJECTS]
    new = [(item, line) for item, line in lines if line.key not in inbox.mailed]
    pause = f"inbox-mail-refused-{inbox.pk}"
    if not new or cache.get(pause):
        return None
    outcome = deliver(_message(new, address, _unsubscribe_url(inbox)))
    if outcome == Outcome.REFUSED:
        cache.set(pause, True, _REFUSAL_PAUSE_SECONDS)
    elif outcome in (Outcome.SENT, Outcome.BAD_MAILBOX):
        keys = [line.key for _item, line in lines]
        earlier = [key for key in inbox.mailed if key not in keys]
        Inbox.objects.filter(pk=inbox.pk).update(mailed=earlier[-_REMEMBERED:] + keys)
    return outcome


def _message(new: list[Entry], address: str, unsubscribe_url: str) -> EmailMessage:
    subject = str(_SUBJECTS[new[0][0].kind])
    if more := len(new) - 1:
        subject = ngettext(
            "{subject}, and {count} more", "{subject}, and {count} more", more
        ).format(subject=subject, count=more)
    why = _("You asked {site} for these emails. To stop them:").format(site=current_site().name)
    paragraphs = [_paragraph(item, line) for item, line in new]
    body = "\n\n".join([*paragraphs, f"{why}\n{unsubscribe_url}\n"])
    headers = {"Auto-Submitted": "auto-generated", "List-Unsubscribe": f"<{unsubscribe_url}>"}
    if unsubscribe_url.startswith("https:"):  # RFC 8058 allows one click only over HTTPS
        headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    return EmailMessage(with_site_name(subject), body, sender(), [address], headers=headers)


def _paragraph(item: Item | AccountItem, line: InboxLine) -> str:
    text = f"{line.text} {_deadline(item, item.due_at)}" if item.due_at else line.text
    text = f"{text}\n{line.players}" if line.players else text
    return f"{text}\n{line.action}: {settings.SITE_URL}{line.url}" if line.url else text


def _deadline(item: Item | AccountItem, due_at: datetime) -> str:
    if item.challenge:
        sentence = _("The offer ends on {day} at {time}.")
    else:
        sentence = _("Without your answer, that stands on {day} at {time}.")
    due = timezone.localtime(due_at)
    return sentence.format(
        day=dateformat.format(due, _("j F")), time=dateformat.format(due, "H:i T")
    )
