"""Account mail goes out on another thread, or a slow answer would show who has an account."""

import logging
from concurrent.futures import ThreadPoolExecutor

from django.core.mail import EmailMessage
from django.db import connection

from ratings.site.mail_delivery import deliver

logger = logging.getLogger(__name__)

_senders = ThreadPoolExecutor(4, "Mail")


def send_soon(message: EmailMessage) -> None:
    _senders.submit(_send, message)


def _send(message: EmailMessage) -> None:
    try:
        deliver(message)
    except Exception as error:  # nobody waits for this thread, so nobody else would tell
        logger.error("Sending an email failed: %s", type(error).__name__)
    finally:
        connection.close()
