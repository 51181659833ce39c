import pytest

from tests.system.servers import Postgres, Redis
from tests.system.site import Site


def pytest_addoption(parser):
    options = parser.getgroup("the fault run")
    options.addoption("--results", type=int, default=900, help="how many results to report")
    options.addoption("--faults", type=int, default=8, help="how many faults to inject")
    options.addoption("--fault-seed", type=int, default=1)
    parser.addoption("--every-upgrade", action="store_true", help="on each database, in each way")
    parser.addoption("--examples", type=int, default=6, help="for Schemathesis, per endpoint")


@pytest.fixture(scope="session")
def cluster():
    with Postgres() as postgres:
        yield postgres


@pytest.fixture(scope="session")
def migrated_template(cluster, tmp_path_factory):
    """Copying a database is much quicker than migrating another."""
    name = cluster.create_database()
    Site(tmp_path_factory.mktemp("template"), DATABASE_URL=cluster.url(name)).run("migrate")
    return name


@pytest.fixture(scope="session")
def migrated_site(tmp_path_factory):
    """The same on SQLite."""
    site = Site(tmp_path_factory.mktemp("migrated"))
    site.run("migrate")
    return site


@pytest.fixture
def postgres(cluster):
    """The tests' own cluster. A test may leave it crashed."""
    yield cluster
    cluster.start()


@pytest.fixture
def database_url(postgres, migrated_template):
    """A new, migrated database."""
    return postgres.url(postgres.create_database(migrated_template))


@pytest.fixture
def redis(tmp_path):
    with Redis(tmp_path) as server:
        yield server


@pytest.fixture
def production(tmp_path, database_url, redis):
    """A site on PostgreSQL and Redis. Its processes run once the test calls `start`."""
    settings = {"DATABASE_URL": database_url, "CELERY_BROKER_URL": redis.url}
    with Site(tmp_path / "production", **settings) as site:
        yield site


@pytest.fixture
def embedded(tmp_path, migrated_site):
    """A site on SQLite, with no broker. `serve` runs once the test calls `start`."""
    with Site(tmp_path / "embedded").start_from(migrated_site) as site:
        yield site
