"""Web, worker and beat as separate processes, behind a proxy that ends TLS."""

import secrets
import time

import psycopg
import pytest

from tests.factories import match_json
from tests.receiver import Receiver
from tests.system.processes import wait_for
from tests.system.servers import Redis
from tests.system.site import Site, game_server
from tests.system.test_serve import MATCHES, survivors

HOST = "ladder.example.com"
PROXIED = {"Host": HOST, "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"}


@pytest.fixture(scope="module")
def site(cluster, migrated_template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("proxied")
    with Redis(folder) as redis:
        settings = {
            "DATABASE_URL": cluster.url(cluster.create_database(migrated_template)),
            "CELERY_BROKER_URL": redis.url,
            "LADDERHOUSE_URL": f"https://{HOST}",
            "SECRET_KEY": secrets.token_urlsafe(50),
            "LOG_LEVEL": "INFO",
        }
        with Site(folder, **settings) as site:
            site.key, site.redis = site.create_ladder(), redis
            yield site.start()


@pytest.fixture
def server(site):
    session = game_server(site.key)
    session.headers.update(PROXIED)
    return session


def pair(site, server, *players):
    """Queue two players and wait for their match, which takes beat, Redis and a worker."""
    url = f"{site.url}/api/v1/games/chess/formats/blitz/tickets"
    tickets = [server.post(url, json={"player": player}).json() for player in players]
    url = f"{site.url}/api/v1/tickets/{tickets[0]['id']}"
    return wait_for(lambda: server.get(url).json()["match"], "a match")


def test_the_deployment_check_is_clean(site):
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_plain_http_is_redirected_except_for_probes(site):
    answer = game_server().get(site.url, headers={"Host": HOST}, allow_redirects=False)
    assert (answer.status_code, answer.headers["Location"]) == (301, f"https://{HOST}/")
    probe = game_server().get(f"{site.url}/healthz?only=database", allow_redirects=False)
    assert probe.status_code == 200


def test_a_proxied_page_sets_hsts_and_secure_cookies(site, server):
    page = server.get(f"{site.url}/accounts/login/", allow_redirects=False)
    assert page.headers["Strict-Transport-Security"] == "max-age=31536000"
    assert "Secure" in page.headers["Set-Cookie"]
    assert server.get(site.url, headers={"Host": "other.example.com"}).status_code == 400


def test_a_header_with_an_underscore_cannot_pass_for_the_proxys(site):
    def status(name):
        headers = {"Host": HOST, name: "https"}
        return game_server().get(site.url, headers=headers, allow_redirects=False).status_code

    assert (status("X-Forwarded-Proto"), status("X_Forwarded_Proto")) == (200, 301)


def test_a_worker_is_one_process(site):
    assert len(survivors(site.workers[0])) == 1


def test_the_queue_ticks_while_a_replay_and_a_webhook_are_stuck(site, server):
    with Receiver() as receiver, psycopg.connect(site.environment["DATABASE_URL"]) as blocker:
        receiver.may_answer.clear()
        site.python(f"""
from ratings.models import Game, Webhook
Webhook.objects.create(game=Game.objects.get(), name="Stuck", url={receiver.url!r})
""")
        server.post(site.url + MATCHES, json=match_json())
        wait_for(lambda: receiver.requests, "the webhook")
        blocker.execute("LOCK ratings_ratingcount")  # no replay can finish while this is held
        site.python("""
from django.utils import timezone
from ratings.engine.moments import BEGINNING
from ratings.models import Cause, Format
from ratings.journal.dirty_marks import mark_dirty
mark_dirty(Format.objects.get().pk, BEGINNING, Cause.REPAIR, timezone.now())
""")
        wait_for(lambda: site.query("SELECT 1 FROM pg_locks WHERE NOT granted"), "the replay")
        assert pair(site, server, "cy", "dee")
        assert site.query("SELECT 1 FROM pg_locks WHERE NOT granted")
    wait_for(lambda: not site.query("SELECT 1 FROM ratings_dirtymark"), "the replay to finish")


def test_workers_keep_their_connections_between_ticks(site):
    # No request is made meanwhile, so an old connection that was just used is a worker's.
    kept = """SELECT 1 FROM pg_stat_activity
              WHERE datname = current_database() AND backend_type = 'client backend'
                AND state_change > now() - interval '1 s'
                AND backend_start < now() - interval '4 s'"""
    time.sleep(1)
    wait_for(lambda: site.query(kept), "a connection used twice")


def test_an_outage_is_a_503_and_everything_recovers_by_itself(site, server, postgres):
    result = match_json()
    postgres.crash()
    site.redis.crash()
    answers = [server.post(site.url + MATCHES, json=result), server.get(site.url)]
    answers.append(server.get(f"{site.url}/healthz"))
    assert [(a.status_code, a.headers["Retry-After"]) for a in answers] == [(503, "2")] * 3
    assert answers[0].headers["Content-Type"] == "application/problem+json"
    assert answers[2].json()["database"] is False

    postgres.start()
    assert server.post(site.url + MATCHES, json=result).status_code in (201, 202)
    postgres.restart()  # unnoticed, this time, until a connection is next used
    assert {server.get(site.url + MATCHES).status_code for _ in range(10)} == {200}
    wait_for(lambda: "Couldn't apply" in site.beats[0].log, "beat to give up on a message")
    site.redis.start()
    assert pair(site, server, "eve", "fay")
    site.redis.flush()
    assert pair(site, server, "gus", "hal")


def test_requests_are_logged_and_secrets_are_not(site, server):
    server.get(site.url + MATCHES)
    wait_for(lambda: f"GET {MATCHES} 200" in site.webs[0].log, "the log")
    server.post(site.url + MATCHES, json=match_json() | {"ended_at": "2999-01-01"})
    wait_for(lambda: f"POST {MATCHES} 422" in site.webs[0].log, "a deferred answer's status")
    logs = "".join(process.log for process in site.processes)
    assert site.key not in logs
    assert site.environment["SECRET_KEY"] not in logs
