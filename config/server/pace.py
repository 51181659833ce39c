"""Deadlines for clients that send or read too slowly."""

import asyncio
import time
from collections.abc import Awaitable
from typing import TypeVar

from django.conf import settings

T = TypeVar("T")

MIN_BYTES_PER_SECOND = 4096


class Pace:
    """How long a client may keep us waiting: the timeout, which it earns back by moving bytes.

    So one that stops is dropped, and so is one that trickles.
    """

    def __init__(self) -> None:
        self._seconds_left: float = settings.CLIENT_TIMEOUT

    async def wait(self, transfer: Awaitable[T]) -> T:
        """Raises `TimeoutError`."""
        started = time.monotonic()
        async with asyncio.timeout(self._seconds_left):
            outcome = await transfer
        self._seconds_left -= time.monotonic() - started
        return outcome

    def moved(self, size: int) -> None:
        earned = size / MIN_BYTES_PER_SECOND
        self._seconds_left = min(self._seconds_left + earned, settings.CLIENT_TIMEOUT)
