import hashlib
import math
import os
import shutil
import sys

import pytest
from django.db import connection
from django.test import Client
from hypothesis import HealthCheck, settings

from config.operations.garbage_collection import collect_garbage_rarely
from ratings.jobs import running, waiting
from ratings.models import AuditEntry, SiteSettings, site_lease
from ratings.site.api_keys import create_api_key
from tests.factories import make_format
from tests.matchmaking.helpers import NOW

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
collect_garbage_rarely()


def pytest_addoption(parser):
    parser.addoption("--histories", type=int, help="run each state machine this many times")


@pytest.fixture(scope="session")
def migrated_copy(pytestconfig):
    """Migrating takes seconds, so an empty SQLite database is kept until its sources change."""
    root = pytestconfig.rootpath
    patterns = "requirements.txt", "*/apps.py", "*/migrations/*.py", "*/*/migrations/*.py"
    sources = sorted(path for pattern in patterns for path in root.glob(pattern))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return pytestconfig.cache.mkdir("databases") / digest


@pytest.fixture(scope="session")
def django_db_keepdb(migrated_copy):
    is_kept = connection.vendor == "sqlite" and migrated_copy.exists()
    if is_kept:
        shutil.copy(migrated_copy, connection.settings_dict["TEST"]["NAME"])
    return is_kept


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker, migrated_copy):
    with django_db_blocker.unblock(), connection.cursor() as cursor:
        if connection.vendor == "sqlite" and not migrated_copy.exists():
            draft = migrated_copy.with_suffix(f".{os.getpid()}")
            cursor.execute("VACUUM INTO %s", [str(draft)])
            draft.replace(migrated_copy)
        elif connection.vendor == "postgresql":
            # Autovacuum sees no test's rows, and would tell the planner that every table is empty.
            for table in connection.introspection.table_names():
                cursor.execute(f"ALTER TABLE {table} SET (autovacuum_enabled = false)")


@pytest.fixture(autouse=True)
def _new_site(monkeypatch):
    """A test starts with a new site's settings, whose lease cannot end while it counts queries."""
    monkeypatch.setattr(site_lease, "_lease", site_lease.Lease(SiteSettings(pk=1), math.inf))


@pytest.fixture(autouse=True)
def _jobs_run_in_the_test(monkeypatch):
    """No other thread can see a test's transaction. A job that crashes fails the test."""

    def fail(*args):
        raise sys.exc_info()[1]

    monkeypatch.setattr(waiting, "start_here", running.run_job)
    monkeypatch.setattr(running.logger, "exception", fail)


@pytest.fixture
def blitz(db):
    """chess/blitz, under the `tiered` preset."""
    return make_format()


@pytest.fixture
def server(blitz):
    """A client that holds a key for chess."""
    _, secret = create_api_key(game=blitz.game, can=["read", "report", "queue", "correct"])
    AuditEntry.objects.filter(action="make key").delete()  # so that a test sees only its own
    return Client(headers={"Authorization": f"Bearer {secret}"})


def pytest_sessionfinish(session):
    """A skipped test is a test that cannot fail."""
    if session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def clock(time_machine):
    """Stopped at `NOW`, until the test shifts it."""
    time_machine.move_to(NOW, tick=False)
    return time_machine
