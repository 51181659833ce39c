"""From the wire to what Django reads: the headers, and a body that has arrived whole."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings

from config.server.pace import Pace
from ratings.live.deferred import CAN_DEFER

Environ = dict[str, Any]
Receive = Callable[[], Awaitable[dict[str, Any]]]

_MAX_BYTES_IN_MEMORY = 256 * 1024
_UNPREFIXED = {"content-length": "CONTENT_LENGTH", "content-type": "CONTENT_TYPE"}


class ClientGoneError(Exception):
    pass


def environ_of(scope: dict[str, Any]) -> Environ:
    host, port = scope["server"]
    environ = {
        "REQUEST_METHOD": scope["method"],
        # WSGI spells bytes as Latin-1.
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": BytesIO(),
        CAN_DEFER: True,
    }
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        # `X_Forwarded_For`, which a proxy passes on from anyone, would read as `X-Forwarded-For`.
        if "_" in name:
            continue
        key = _UNPREFIXED.get(name) or f"HTTP_{name.upper().replace('-', '_')}"
        if key in environ and key != "CONTENT_LENGTH":
            value = f"{environ[key]}{'; ' if name == 'cookie' else ','}{value}"
        environ[key] = value
    return environ


def stated_length(environ: Environ) -> int:
    return int(environ.get("CONTENT_LENGTH", 0))


def has_body(environ: Environ) -> bool:
    return "HTTP_TRANSFER_ENCODING" in environ or stated_length(environ) > 0


async def receive_body(receive: Receive, environ: Environ, limit: int) -> None:
    """Stops once past the limit, with a length that Django will refuse."""
    if stated_length(environ) > limit:
        return
    body = environ["wsgi.input"] = SpooledTemporaryFile(  # noqa: SIM115 (the front closes it)
        _MAX_BYTES_IN_MEMORY, dir=str(settings.DATA_DIR)
    )
    pace, size, has_more = Pace(), 0, True
    while has_more and size <= limit:
        message = await pace.wait(receive())
        if message["type"] == "http.disconnect":
            raise ClientGoneError
        has_more = message["more_body"]
        size += body.write(message["body"])
        pace.moved(len(message["body"]))
    if size < stated_length(environ):
        raise ClientGoneError
    body.seek(0)
    # Django takes a body of unstated length for empty, and .NET and Node send such by default.
    environ["CONTENT_LENGTH"] = str(size)


async def discard_body(receive: Receive) -> None:
    """Let the sender of a refused body finish, for a while.

    Hanging up would fail its next write, which a proxy reports as a 502 in place of our 413.
    """
    with suppress(TimeoutError):
        async with asyncio.timeout(settings.CLIENT_TIMEOUT):
            while (await receive()).get("more_body"):
                pass
