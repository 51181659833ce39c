"""Beat and a worker on a real Redis, when one is missing or has the wrong time."""

import sys
import time

import pytest
from redis import Redis

from tests.system.processes import Process, wait_for
from tests.system.site import CHECKOUT


def has_ticked(site):
    return site.query("SELECT 1 FROM ratings_heartbeat")


def test_with_no_worker_beat_stops_at_fifty_messages_and_goes_on_when_one_comes(production, redis):
    production.add_beat().wait_until_ready()
    with Redis.from_url(redis.url) as client:
        wait_for(lambda: client.llen("celery") >= 50, "a backlog")
        time.sleep(2)
        assert client.llen("celery") == 50
    production.add_worker().wait_until_ready()
    wait_for(lambda: has_ticked(production), "a tick from the backlog")
    ticks = "SELECT ticked_at FROM ratings_heartbeat"
    time.sleep(2)
    [before] = production.query(ticks)
    wait_for(lambda: production.query(ticks) != [before], "a new tick")


@pytest.mark.parametrize("seconds", [10, 3600])
def test_a_worker_whose_clock_is_ahead_runs_the_sweeps(production, seconds):
    script = f"""
import time, time_machine
from celery.__main__ import main
time_machine.travel(time.time() + {seconds}).start()
time.time()  # its clock runs from the first reading
main()
"""
    worker = Process(
        [sys.executable, "-c", script, "-A", "config", "worker", "--concurrency=1"],
        production.folder / "worker.log",
        env=production.environment | {"PYTHONPATH": str(CHECKOUT)},
        cwd=production.folder,
    )
    production.workers.append(worker.start())
    production.add_beat().wait_until_ready()
    wait_for(lambda: has_ticked(production), "a tick", seconds=30)
