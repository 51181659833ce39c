import os
from collections.abc import Iterable
from io import BytesIO
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.signals import request_started
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from config.server.connections import drop_connection_if_hung_up
from config.server.memory import collect_garbage_rarely

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
collect_garbage_rarely()
_django = get_wsgi_application()
request_started.connect(drop_connection_if_hung_up)
get_resolver().url_patterns  # noqa: B018 (imports the views now, not in the first request)


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    # Django takes a body of unstated length for empty, and .NET and Node send such by default.
    if "HTTP_TRANSFER_ENCODING" in environ and environ["PATH_INFO"].startswith("/api/"):
        body = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
        environ |= {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))}
    return _django(environ, start_response)
