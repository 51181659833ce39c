"""Letting quick jobs feel immediate.

A worker looks for jobs only once a second, and may not be running at all. So a web process starts
the job on one of its own threads, and the request waits a little for the outcome.
"""

import time
from functools import cache
from queue import SimpleQueue
from threading import Thread
from typing import NoReturn

from django.db import connection

from ratings.jobs.running import logger, run_job
from ratings.models import Job

WAIT_SECONDS = 2.0
_POLL_SECONDS = 0.02
_THREADS = 2


def wait_briefly(job: Job) -> Job | None:
    """Return the finished job and delete its row, or return None if it goes on.

    Call it outside transactions, or no other thread could see the job.
    """
    if job.is_long:
        return None
    deadline = time.monotonic() + WAIT_SECONDS
    start_here(job.pk)
    while not (finished := Job.objects.filter(pk=job.pk, finished_at__isnull=False).first()):
        if time.monotonic() >= deadline:
            return None
        time.sleep(_POLL_SECONDS)
    Job.objects.filter(pk=job.pk).delete()
    return finished


def start_here(pk: int) -> None:
    _threads_queue().put(pk)


@cache
def _threads_queue() -> SimpleQueue[int]:
    """They are daemons, so that no job holds up a restart. A worker finishes what they leave."""
    queue: SimpleQueue[int] = SimpleQueue()
    for _ in range(_THREADS):
        Thread(target=_serve, args=[queue], name="jobs", daemon=True).start()
    return queue


def _serve(queue: SimpleQueue[int]) -> NoReturn:
    while True:
        pk = queue.get()
        try:
            run_job(pk)
        except Exception:
            logger.exception("Job %s is left to a worker", pk)
        connection.close()
