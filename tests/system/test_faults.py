"""Short by default. `--results 100000 --faults 100 -s` makes a long run and prints its figures."""

import pytest

from tests.system.faults.run import (
    kill_an_import_into,
    kill_one_of,
    run_with_faults,
    stall_clients_of,
)


@pytest.fixture
def plan(pytestconfig):
    option = pytestconfig.option
    return {"result_count": option.results, "fault_count": option.faults, "seed": option.fault_seed}


def test_production_loses_nothing_whatever_dies(production, postgres, redis, plan):
    faults = {
        "web killed": kill_one_of(production.webs),
        "worker killed": kill_one_of(production.workers),
        "beat killed": kill_one_of(production.beats),
        "Redis flushed": lambda _: redis.flush(),
        "Redis restarted": lambda _: redis.restart(),
        "PostgreSQL crashed": lambda _: postgres.restart(),
        "clients stalled": stall_clients_of(production.webs),
        "import killed": kill_an_import_into(production),
    }
    print(run_with_faults(production, faults, webs=2, workers=2, **plan))


def test_embedded_serve_loses_nothing_when_it_is_killed(embedded, plan):
    faults = {
        "serve killed": kill_one_of(embedded.webs),
        "clients stalled": stall_clients_of(embedded.webs),
        "import killed": kill_an_import_into(embedded),
    }
    plan["fault_count"] //= 2  # each of these stops everything
    print(run_with_faults(embedded, faults, webs=1, workers=0, **plan))
