from io import BytesIO

import psycopg
import pytest
from django.db import OperationalError
from django.http import HttpResponse

from config.middleware.failures import FailureMiddleware


@pytest.mark.parametrize(
    ("deadlocks", "form", "expected"),
    [(3, {}, (200, 4)), (4, {}, (503, 4)), (1, {"file": BytesIO(b"rows")}, (503, 1))],
)
def test_a_request_that_loses_a_deadlock_is_served_again(rf, deadlocks, form, expected):
    lost, attempts = OperationalError(), []
    lost.__cause__ = psycopg.errors.DeadlockDetected()

    def view(request):
        attempts.append(request)
        if len(attempts) > deadlocks:
            return HttpResponse()
        return middleware.process_exception(request, lost)

    middleware = FailureMiddleware(view)
    assert (middleware(rf.post("/", form)).status_code, len(attempts)) == expected
