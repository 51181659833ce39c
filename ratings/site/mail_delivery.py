"""Handing an email to the mail server, and remembering for staff why that last failed."""

import logging
import re
import smtplib
import ssl
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from django.core.cache import cache
from django.core.mail import EmailMessage
from django.utils import timezone

logger = logging.getLogger(__name__)

_FAILURE_KEY = "mail-failure"
_FAILURE_SECONDS = 7 * 24 * 3600
#: The codes of RFC 3463 and RFC 7505 for a mailbox that is unknown, moved, disabled or full.
_BAD_MAILBOX = re.compile(rb"5\.(1\.(1|2|3|6|10)|2\.[12])\b")


class Outcome(Enum):
    SENT = auto()
    BAD_MAILBOX = auto()  # so no later try can help
    DEFERRED = auto()  # the server asked for a later try
    REFUSED = auto()  # perhaps for a reason that staff can put right
    CANNOT_SEND = auto()  # no other email would fare better


class MailFailure(NamedTuple):
    at: datetime
    cause: str  # never the server's own words, which may quote an address


def mail_failure() -> MailFailure | None:
    """The latest, unless an email has been sent since."""
    stored = cache.get(_FAILURE_KEY)
    return MailFailure(*stored) if stored else None


def deliver(message: EmailMessage) -> Outcome:
    try:
        message.send()
    except (OSError, ValueError) as error:
        outcome, cause = diagnose(error)
        logger.error("An email was not sent (%s). %s", type(error).__name__, cause)
        if outcome != Outcome.BAD_MAILBOX:
            cache.set(_FAILURE_KEY, (timezone.now(), cause), _FAILURE_SECONDS)
        return outcome
    if mail_failure():
        cache.delete(_FAILURE_KEY)
    return Outcome.SENT


def diagnose(error: Exception) -> tuple[Outcome, str]:
    match error:
        case smtplib.SMTPRecipientsRefused():
            # Postfix and Exim report a bad sender here too, so only the detail tells them apart.
            code, words = next(iter(error.recipients.values()))
            if _BAD_MAILBOX.match(words):
                return Outcome.BAD_MAILBOX, "The recipient's mailbox takes no mail."
            return _refusal(code)
        case smtplib.SMTPDataError():
            return _refusal(error.smtp_code)
        case smtplib.SMTPSenderRefused():
            return Outcome.CANNOT_SEND, _refusal(error.smtp_code)[1]
        case smtplib.SMTPAuthenticationError():
            return Outcome.CANNOT_SEND, "The mail server refused the login in EMAIL_URL."
        case ssl.SSLError():
            return Outcome.CANNOT_SEND, "TLS failed. Check EMAIL_URL's scheme, host and port."
        case OSError():
            return Outcome.CANNOT_SEND, "The mail server could not be reached. Check EMAIL_URL."
    return Outcome.REFUSED, "An address is malformed. Check EMAIL_FROM."


def _refusal(code: int) -> tuple[Outcome, str]:
    if code < 500:
        return Outcome.DEFERRED, f"The mail server asked for a later try ({code})."
    advice = "Check that the login in EMAIL_URL may send as EMAIL_FROM."
    return Outcome.REFUSED, f"The mail server refused it ({code}). {advice}"
