"""A cache of the site's settings, which saves every request a query.

Each process leases them for half a second. Whoever changes them waits that long after the commit,
so by the time a change is reported as made, no process on any host holds the old ones.
"""

import time
from typing import NamedTuple

from django.db import transaction

from ratings.models import SiteSettings

LEASE_SECONDS = 0.5


class Lease(NamedTuple):
    settings: SiteSettings
    ends: float


_lease: Lease | None = None


def current_site() -> SiteSettings:
    """Shared between threads, so only for reading."""
    global _lease
    lease, asked_at = _lease, time.monotonic()  # before the query, which may be slow to return
    if lease is None or lease.ends <= asked_at:
        lease = _lease = Lease(SiteSettings.load(), asked_at + LEASE_SECONDS)
    return lease.settings


def end_leases() -> None:
    """Call it in the transaction that changes the settings."""
    global _lease
    _lease = None
    transaction.on_commit(lambda: time.sleep(LEASE_SECONDS))
