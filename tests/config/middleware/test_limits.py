import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection

from ratings.models import ApiKey
from ratings.site.api_keys import revoke_api_keys
from tests.factories import day, match_json

BLITZ = "/api/v1/games/chess/formats/blitz"
MATCHES = f"{BLITZ}/matches"
VISITOR, NEIGHBOUR = "192.0.2.1", "192.0.2.2"


@pytest.fixture
def clock(settings):
    settings.RATE_LIMIT, settings.SERVER_RATE_LIMIT = 2, 4
    with time_machine.travel(day(0, seconds=45), tick=False) as clock:
        yield clock


def statuses(client, count, path=MATCHES, **meta):
    return [client.get(path, **meta).status_code for _ in range(count)]


def assert_problem(response, status):
    assert response["Content-Type"] == "application/problem+json"
    assert response.status_code == response.json()["status"] == status
    assert int(response.get("Content-Length", len(response.content))) == len(response.content)


def test_an_address_past_its_rate_waits_for_the_next_minute(
    blitz, client, clock, django_assert_num_queries
):
    assert statuses(client, 2, REMOTE_ADDR=VISITOR) == [200, 200]
    with django_assert_num_queries(0):
        refused = client.get(MATCHES, REMOTE_ADDR=VISITOR)
        assert client.get("/admin/", REMOTE_ADDR=VISITOR).status_code == 429
    assert_problem(refused, 429)
    assert refused["Retry-After"] == "15"
    assert statuses(client, 1, REMOTE_ADDR=NEIGHBOUR) == [200]
    clock.shift(15)
    assert statuses(client, 1, REMOTE_ADDR=VISITOR) == [200]


def test_only_a_valid_key_earns_the_higher_rate(server, client, clock):
    feed = "/api/v1/games/chess/events"
    assert statuses(server, 5, feed, REMOTE_ADDR=VISITOR) == [200, 200, 200, 200, 429]
    wrong_key = {"REMOTE_ADDR": NEIGHBOUR, "HTTP_AUTHORIZATION": "Bearer wrong"}
    assert statuses(client, 3, feed, **wrong_key) == [401, 401, 429]


def test_a_key_is_served_from_an_address_whose_visitors_are_past_their_rate(server, client, clock):
    assert statuses(client, 5, REMOTE_ADDR=VISITOR)[-1] == 429
    assert statuses(client, 5, REMOTE_ADDR=VISITOR, **server.defaults) == [200] * 4 + [429]


def test_visitors_neither_inherit_a_keys_rate_nor_pay_for_its_requests(server, client, clock):
    feed = "/api/v1/games/chess/events"
    assert statuses(client, 3, feed, REMOTE_ADDR=VISITOR, **server.defaults) == [200] * 3
    assert statuses(client, 3, REMOTE_ADDR=VISITOR) == [200, 200, 429]


def test_counting_a_known_key_costs_no_query(server, django_assert_num_queries):
    server.get("/api/nothing")
    with django_assert_num_queries(0):
        server.get("/api/nothing")


def test_a_revoked_key_soon_counts_as_a_visitor(server, clock, monkeypatch):
    monkeypatch.setattr("config.middleware.limits._KEY_MEMORY_SECONDS", 0)
    server.get(MATCHES, REMOTE_ADDR=VISITOR)
    revoke_api_keys(ApiKey.objects.all(), actor="kim", reason="Why", now=day(0))
    assert statuses(server, 3, REMOTE_ADDR=VISITOR) == [200, 200, 429]


@pytest.mark.parametrize(
    "spellings",
    [
        ["192.0.2.1:5001", "192.0.2.1:5002", "192.0.2.1"],
        ["::ffff:192.0.2.1", "[::ffff:c000:201]:5001", "192.0.2.1"],
        ["[2001:db8::1]:5001", "2001:DB8:0::1", "2001:db8::2"],
        ["unknown", "_hidden", ""],
    ],
)
def test_an_address_has_one_count_however_it_is_written(blitz, client, clock, settings, spellings):
    settings.TRUSTED_PROXIES = 1
    answers = [
        client.get(MATCHES, REMOTE_ADDR=NEIGHBOUR, HTTP_X_FORWARDED_FOR=s) for s in spellings
    ]
    assert [answer.status_code for answer in answers] == [200, 200, 429]


def test_the_api_refuses_a_host_name_that_is_not_the_sites(server):
    response = server.get(MATCHES, HTTP_HOST="elsewhere.example")
    assert_problem(response, 400)
    assert "ALLOWED_HOSTS" in response.json()["detail"]


def test_a_rate_of_zero_is_no_limit(blitz, client, clock, settings):
    settings.RATE_LIMIT = 0
    assert statuses(client, 3, REMOTE_ADDR=VISITOR) == [200, 200, 200]


@pytest.mark.parametrize(("proxies", "neighbour_gets"), [(0, 429), (1, 200)])
def test_forwarded_addresses_count_only_from_our_own_proxy(
    blitz, client, clock, settings, proxies, neighbour_gets
):
    settings.TRUSTED_PROXIES = proxies

    def status(callers):
        return client.get(MATCHES, REMOTE_ADDR="10.0.0.1", HTTP_X_FORWARDED_FOR=callers).status_code

    assert [status(f"198.51.100.{n}, {VISITOR}") for n in range(3)] == [200, 200, 429]
    assert status(NEIGHBOUR) == neighbour_gets


def test_a_body_past_the_limit_is_refused_unread(server, settings, django_assert_num_queries):
    body = b" " * (settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
    server.get(MATCHES)  # so that its key is known
    with django_assert_num_queries(0):
        assert_problem(server.post(MATCHES, body, "application/json"), 413)


def test_only_staff_may_send_a_large_file(client, admin_client, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000

    def upload(sender):
        return sender.post("/admin/", {"file": SimpleUploadedFile("big.csv", b"x" * 2000)})

    assert (upload(client).status_code, upload(admin_client).status_code) == (413, 200)


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/batch", {"matches": [match_json()] * 1001}, "matches"),
        ("", match_json(participants=[{"player": "p", "result": "win"}] * 257), "participants"),
        ("", match_json({"player": "ann", "name": "n" * 201}), "participants[0].name"),
    ],
)
def test_a_report_past_a_stated_limit_is_refused_by_field(server, path, body, field):
    response = server.post(MATCHES + path, body, "application/json")
    assert_problem(response, 422)
    assert [error["field"] for error in response.json()["errors"]] == [field]


@pytest.mark.parametrize("path", [f"{MATCHES}?limit=201", "/api/v1/games/chess/events?limit=1001"])
def test_a_page_past_its_stated_size_is_refused(server, path):
    assert_problem(server.get(path), 422)


def test_a_wrong_method_is_a_problem_that_names_the_right_one(server):
    response = server.delete(f"{BLITZ}/standings")
    assert_problem(response, 405)
    assert response["Allow"] == "GET, HEAD"
    assert response.json()["detail"] == "This endpoint takes GET, HEAD, not DELETE."


@pytest.mark.parametrize(("error", "status"), [(OperationalError, 503), (ZeroDivisionError, 500)])
def test_a_failure_is_a_problem_that_gives_nothing_away(server, error, status):
    def fail(*_):
        raise error("internal detail")

    server.raise_request_exception = False
    with connection.execute_wrapper(fail):
        response = server.get(MATCHES)
    assert_problem(response, status)
    assert ("Retry-After" in response) == (status == 503)
    assert "internal detail" not in response.text
