"""The runner by itself, as any door uses it."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event
from unittest.mock import Mock

import psycopg
import pytest
from django.contrib.auth.models import Permission, User
from django.db import OperationalError, connection

from ratings.jobs import functions, running
from ratings.jobs.functions import job_function
from ratings.jobs.running import cancel_job, run_job
from ratings.jobs.waiting import wait_briefly
from ratings.messages.refusals import Refusal
from ratings.models import Game, Job
from tests.factories import UserFactory
from tests.jobs import run_jobs


@pytest.fixture(autouse=True)
def _own_functions(db):
    yield
    functions.FUNCTIONS.pop("test", None)


def test_a_job_is_called_with_its_arguments_and_actor():
    add = job_function("test")(lambda job, *, a, b: [job.actor, a + b])
    assert wait_briefly(add.enqueue({"a": 1, "b": 2}, actor="key:1")).outcome == ["key:1", 3]


@pytest.mark.parametrize(("deadlocks", "outcome"), [(2, "done"), (3, None)])
def test_a_job_that_loses_a_deadlock_is_run_again_at_once(deadlocks, outcome):
    lost = OperationalError()
    lost.__cause__ = psycopg.errors.DeadlockDetected()
    call = job_function("test")(Mock(side_effect=[lost] * deadlocks + ["done"]))
    finished = wait_briefly(call.enqueue({}, actor="kim"))
    assert (finished.outcome, bool(finished.error)) == (outcome, not outcome)


def test_a_long_job_is_left_to_a_worker():
    job = job_function("test")(lambda job: 1).enqueue({}, actor="kim", is_long=True)
    assert wait_briefly(job) is None
    assert Job.objects.get().attempts == 0
    run_jobs()
    assert Job.objects.get().outcome == 1


@pytest.mark.parametrize(
    ("meanwhile", "calls"),
    [
        (lambda user: None, 1),
        (lambda user: user.user_permissions.clear(), 0),
        (lambda user: User.objects.update(is_active=False), 0),
        (lambda user: user.delete(), 0),
    ],
)
def test_permission_is_checked_again_when_it_starts(meanwhile, calls):
    user, call = UserFactory(), Mock(return_value=1)
    user.user_permissions.add(Permission.objects.get(codename="add_game"))
    job_function("test")(call).enqueue({}, actor=user, permissions=["ratings.add_game"])
    meanwhile(user)
    run_jobs()
    assert (call.call_count, Job.objects.get().error) == (
        calls,
        "" if calls else "You may no longer do this.",
    )


@pytest.mark.parametrize(
    ("failure", "error"),
    [(Refusal("no", "Not today."), "Not today."), (Game.DoesNotExist, "gone"), (KeyError, "log")],
)
def test_a_failure_ends_the_job_with_a_word(failure, error, monkeypatch):
    monkeypatch.setattr(running.logger, "exception", Mock())
    told = Mock()
    job = job_function("test", on_error=told)(Mock(side_effect=failure)).enqueue({}, actor="kim")
    assert error in wait_briefly(job).error
    told.assert_called_once_with(job)


def test_a_running_job_is_not_taken_twice_and_holds_up_no_other(transactional_db):
    has_begun, may_end, calls = Event(), Event(), []

    @job_function("test", is_change=True)
    def work(job, *, is_slow):
        calls.append(job.pk)
        has_begun.set()
        return not is_slow or may_end.wait(30)

    slow, quick = (work.enqueue({"is_slow": each}, actor="kim") for each in (True, False))
    with ThreadPoolExecutor(1) as web:
        web.submit(lambda: (run_job(slow.pk), connection.close()))
        assert has_begun.wait(30)
        run_jobs()
        was_cancelled = cancel_job(slow)
        may_end.set()
    run_jobs()
    assert (calls, was_cancelled) == ([slow.pk, quick.pk], False)
    assert list(Job.objects.values_list("outcome", flat=True)) == [True, True]
