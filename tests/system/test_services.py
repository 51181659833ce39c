"""Which brokers and databases a site agrees to use."""

import subprocess
from contextlib import ExitStack

import psycopg
import pytest
from redis import Redis as RedisClient

from tests.system.processes import wait_for
from tests.system.servers import Redis, pgbouncer
from tests.system.site import Site, game_server


def await_tick(site):
    wait_for(lambda: game_server().get(f"{site.url}/healthz").ok, "a tick through the broker")


def certificate_for(name, folder):
    file = folder / "certificate.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    options = ["-addext", f"subjectAltName={name}", "-keyout", file, "-out", file]
    subprocess.run([*command.split(), *options], check=True, capture_output=True)
    return file


@pytest.mark.parametrize(
    ("name", "trust", "complaint"),
    [
        ("IP:127.0.0.1", None, "self-signed certificate"),
        ("DNS:other.example.com", "system", "IP address mismatch"),
        ("DNS:other.example.com", "url", "IP address mismatch"),
        ("IP:127.0.0.1", "system", None),
        ("IP:127.0.0.1", "url", None),
    ],
)
def test_rediss_checks_the_certificate(tmp_path, migrated_site, name, trust, complaint):
    certificate = certificate_for(name, tmp_path)
    with Redis(tmp_path, certificate) as redis:
        url = redis.url + (f"?ssl_ca_certs={certificate}" if trust == "url" else "")
        settings = {"SSL_CERT_FILE": str(certificate)} if trust == "system" else {}
        with Site(tmp_path, CELERY_BROKER_URL=url, **settings).start_from(migrated_site) as site:
            worker = site.add_worker()
            wait_for(lambda: " ready." in worker.log or "Cannot connect" in worker.log)
            assert (complaint or " ready.") in worker.log


@pytest.mark.parametrize(
    "settings",
    [
        {"pool_mode": "transaction"},
        {"pool_mode": "transaction", "server_round_robin": 1},
        {"pool_mode": "transaction", "default_pool_size": 1},
        {"pool_mode": "statement"},
    ],
    ids=str,
)
def test_a_pooler_that_shares_sessions_is_refused(tmp_path, database_url, settings):
    with pgbouncer(tmp_path, database_url, **settings) as url:
        if "server_round_robin" in settings:
            with ExitStack() as stack:  # Two transactions at once leave it two sessions.
                for _ in range(2):
                    stack.enter_context(psycopg.connect(url)).execute("SELECT 1")
        refused = Site(tmp_path, DATABASE_URL=url).run("verify_ratings", check=False)
        assert refused.returncode == 1
        assert "pool_mode = session" in refused.stderr
        assert "Traceback" not in refused.stderr
        with psycopg.connect(url, autocommit=True) as next_user:
            assert next_user.execute("SHOW enable_seqscan").fetchone() == ("on",)


def test_nothing_starts_behind_a_pooler_in_transaction_mode(tmp_path, database_url, redis):
    with (
        pgbouncer(tmp_path, database_url, pool_mode="transaction") as url,
        Site(tmp_path, DATABASE_URL=url, CELERY_BROKER_URL=redis.url) as site,
    ):
        for process in site.add_web(), site.add_worker():
            assert process.wait() == 1
            assert "pool_mode = session" in process.log
        assert "pool_mode = session" in site.run("migrate", check=False).stderr


def test_a_site_runs_behind_a_pooler_in_session_mode(tmp_path, database_url, redis):
    with (
        pgbouncer(tmp_path, database_url, pool_mode="session", default_pool_size=29) as url,
        Site(tmp_path, DATABASE_URL=url, CELERY_BROKER_URL=redis.url) as site,
    ):
        await_tick(site.start())


def connections_to(redis):
    """How many it has had, with the one that asks."""
    with RedisClient.from_url(redis.url) as client:
        return client.info()["total_connections_received"]


def test_an_embedded_site_joins_no_other_programs_broker(embedded, redis):
    names = "CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL", "CELERY_RESULT_BACKEND"
    embedded.environment |= dict.fromkeys(names, redis.url)
    before = connections_to(redis)
    await_tick(embedded.start())
    assert connections_to(redis) == before + 1


def test_the_demo_joins_no_service_of_the_real_site(tmp_path, postgres, redis):
    database = postgres.url(postgres.create_database())
    (tmp_path / ".env").write_text(f"DATABASE_URL={database}")
    with Site(tmp_path, CELERY_BROKER_URL=redis.url) as site:
        before = connections_to(redis)
        site.environment["LADDERHOUSE_DEMO"] = "true"
        site.run("create_format", "chess/blitz", "--preset", "tiered")  # It spares us the history.
        del site.environment["LADDERHOUSE_DEMO"]
        site.add_web("--demo").wait_until_ready()
        await_tick(site)
        assert connections_to(redis) == before + 1
    with psycopg.connect(database) as real:
        assert not real.execute("SELECT 1 FROM pg_tables WHERE schemaname = 'public'").fetchall()
