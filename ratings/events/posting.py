"""One signed request to a receiver, after the Standard Webhooks specification."""

import time
from typing import NamedTuple

import requests
from django.utils import timezone
from django.utils.http import parse_http_date_safe
from standardwebhooks import Webhook as Signer

from ratings.events.deadline import DeadlineAdapter

TIMEOUT_SECONDS = 15


class Reply(NamedTuple):
    status: int | None
    summary: str  # for staff, so without the URL, which may hold a credential
    retry_seconds: float = 0  # the wait that the receiver asked for

    @property
    def is_accepted(self) -> bool:
        return self.status is not None and 200 <= self.status < 300


class _Session(requests.Session):
    def __init__(self) -> None:
        super().__init__()
        for scheme in ("http://", "https://"):
            self.mount(scheme, DeadlineAdapter())

    def get_redirect_target(self, resp: requests.Response) -> None:
        """Ignore redirects. With only `allow_redirects` off, their bodies would still be read."""


def post(
    *, url: str, secret: str, message_id: str, body: bytes, user_agent: str = "Ladderhouse"
) -> Reply:
    """It does not touch the database, so any thread may call it."""
    sent_at = timezone.now()  # the real time: receivers refuse a stale signature
    headers = {
        "content-type": "application/json",
        "user-agent": user_agent,
        "webhook-id": message_id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": Signer(secret).sign(message_id, sent_at, body.decode()),
    }
    try:
        # Streamed, so that the answer's body is never read, however long or slow it is.
        with (
            _Session() as session,
            session.post(url, body, headers=headers, timeout=TIMEOUT_SECONDS, stream=True) as got,
        ):
            asked = _seconds_until(got.headers.get("Retry-After", "").strip())
            return Reply(got.status_code, f"HTTP {got.status_code}", asked)
    except requests.Timeout:
        return Reply(None, f"No answer in {TIMEOUT_SECONDS} seconds")
    except requests.exceptions.SSLError:
        return Reply(None, "The TLS handshake or certificate failed")
    except (OSError, ValueError):
        return Reply(None, "Could not connect")


def _seconds_until(retry_after: str) -> float:
    """The header holds seconds or a date. Nonsense is the same as none."""
    if retry_after.isdecimal():
        return float(retry_after)
    return max((parse_http_date_safe(retry_after) or 0) - time.time(), 0)
