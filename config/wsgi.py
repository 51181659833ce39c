"""The site as a WSGI application, for gunicorn and its kind.

It does all that `serve` does, but more slowly: each request holds a thread from its first byte to
its last, and shares no commit or query with another.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import OperationalError, connection

from config.operations.connections import renew_broken_connection
from config.operations.garbage_collection import collect_garbage_rarely

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
collect_garbage_rarely()
_django = get_wsgi_application()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    renew_broken_connection()
    if environ.get("wsgi.input_terminated") and "HTTP_TRANSFER_ENCODING" in environ:
        # Django takes a body of unstated length for empty, and .NET and Node send such by default.
        # One byte past the limit is enough for the middleware to refuse it.
        body = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
        environ |= {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))}
    return _django(environ, start_response)


def _start_up() -> None:
    # These can be imported only once Django is set up.
    from config.operations.embedded_celery import start_embedded_celery
    from ratings.management.base import prepare_database

    with suppress(OperationalError):  # Requests get a 503 until the database is back.
        prepare_database()
    connection.close()
    if not settings.BROKER_URL:
        start_embedded_celery()


_start_up()
