"""Mail is sent beside the request, whose delay or failure would show who has an account."""

import logging
from concurrent.futures import ThreadPoolExecutor

from django.core.mail import EmailMessage

logger = logging.getLogger(__name__)

_senders = ThreadPoolExecutor(4, "Mail")


def send_soon(message: EmailMessage) -> None:
    _senders.submit(_send, message)


def _send(message: EmailMessage) -> None:
    try:
        message.send()
    except Exception as error:  # nobody waits for this thread, so nobody else would tell
        # Only its kind: a mail server's own words may quote the address.
        logger.error("An email was not sent: %s", type(error).__name__)
