"""From the wire to what Django reads: the headers, and a body that has arrived whole."""

from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings
from granian.rsgi import RSGIReadError, Scope

from config.server.pace import Pace
from ratings.live.deferred import CAN_DEFER

Environ = dict[str, Any]

_MAX_BYTES_IN_MEMORY = 256 * 1024
_UNPREFIXED = {"content-length": "CONTENT_LENGTH", "content-type": "CONTENT_TYPE"}


def environ_of(scope: Scope) -> Environ:
    host, _, port = scope.server.rpartition(":")
    environ = {
        "REQUEST_METHOD": scope.method,
        # WSGI spells bytes as Latin-1.
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string.encode().decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": port,
        "REMOTE_ADDR": scope.client.rpartition(":")[0].strip("[]"),
        "wsgi.url_scheme": scope.scheme,
        "wsgi.input": BytesIO(),
        CAN_DEFER: True,
    }
    for name, value in scope.headers.items():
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


async def receive_body(protocol: Any, environ: Environ, limit: int) -> None:
    """Stops once past the limit, with a length that Django will refuse."""
    if stated_length(environ) > limit:
        return
    body = environ["wsgi.input"] = SpooledTemporaryFile(  # noqa: SIM115 (the front closes it)
        _MAX_BYTES_IN_MEMORY, dir=str(settings.DATA_DIR)
    )
    reader, pace, size, is_whole = protocol.reader(), Pace(), 0, False
    while not is_whole and size <= limit:
        piece, is_whole = await pace.wait(reader.read())
        size += body.write(piece)
        pace.moved(len(piece))
    if size < stated_length(environ):
        raise RSGIReadError
    body.seek(0)
    # Django takes a body of unstated length for empty, and .NET and Node send such by default.
    environ["CONTENT_LENGTH"] = str(size)
