import base64
import hmac
import time
from datetime import timedelta

import orjson
import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone
from django.utils.http import http_date
from standardwebhooks import Webhook as Verifier

from ratings.events import posting
from ratings.events.feed import prune_events
from ratings.events.tasks import deliver_webhooks
from ratings.events.webhooks import add_webhook
from ratings.models import Delivery, Webhook
from tests.concurrency import all_at_once
from tests.factories import UserFactory, day, make_format, play
from tests.ratings.events.test_feed import announce
from tests.receiver import Receiver
from tests.system.processes import wait_for

WEBHOOKS = "/admin/ratings/webhook/"


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


def subscribe(format, receiver, **fields):
    webhook = Webhook(game=format.game, name="Lobby", url=receiver.url, **fields)
    return add_webhook(webhook, now=day(0))


def ids_at(receiver):
    return [event["id"] for event in receiver.accepted]


def test_a_receiver_gets_the_feeds_events_signed_to_the_standard(blitz, server, receiver):
    webhook = subscribe(blitz, receiver)
    play(blitz)
    deliver_webhooks(day(1))
    [(headers, body)] = receiver.requests
    items = server.get("/api/v1/games/chess/events").json()["items"]
    assert Verifier(webhook.secret).verify(body, headers)["data"] == {
        "game": "chess",
        "items": items,
    }
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    digest = hmac.digest(base64.b64decode(webhook.secret.removeprefix("whsec_")), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"


def test_idle_webhooks_cost_one_query_between_them(blitz, receiver, django_assert_num_queries):
    announce(blitz)
    for _ in range(5):
        subscribe(blitz, receiver)
    with django_assert_num_queries(1):
        deliver_webhooks(day(1))


def test_a_new_webhook_hears_only_what_comes_after_it_and_only_once(blitz, receiver):
    announce(blitz)
    subscribe(blitz, receiver)
    announce(blitz)
    announce(make_format("go/standard"))
    deliver_webhooks(day(1))
    deliver_webhooks(day(2))
    assert ids_at(receiver) == [2]


def test_one_sweep_clears_a_backlog_in_order_and_in_batches(blitz, receiver):
    subscribe(blitz, receiver, batch_size=3)
    for _ in range(7):
        announce(blitz)
    deliver_webhooks(day(1))
    assert ids_at(receiver) == [1, 2, 3, 4, 5, 6, 7]
    assert len(receiver.requests) == 3


def test_a_webhook_gets_only_the_types_it_asked_for(blitz, receiver):
    webhook = subscribe(blitz, receiver, types=["season.closed"])
    announce(blitz)
    play(blitz)
    announce(blitz)
    play(blitz)
    deliver_webhooks(day(1))
    deliver_webhooks(day(2))
    webhook.refresh_from_db()
    assert (ids_at(receiver), webhook.position) == ([1, 3], 4)


def test_a_failure_is_retried_under_the_same_id_with_growing_pauses(blitz, receiver):
    subscribe(blitz, receiver)
    announce(blitz)
    receiver.status = 500
    attempts = []
    for seconds in (0, 0.5, 4, 8, 14, 40):
        deliver_webhooks(day(1, seconds=seconds))
        attempts.append(len(receiver.requests))
    assert attempts == [1, 1, 2, 2, 3, 3]

    announce(blitz)
    receiver.status = 200
    deliver_webhooks(day(1, seconds=60))
    assert len({(headers["webhook-id"], body) for headers, body in receiver.requests[:4]}) == 1
    deliver_webhooks(day(1, seconds=70))
    assert ids_at(receiver) == [1, 2]
    assert Webhook.objects.get().failing_since is None


def pause_of(webhook):
    webhook.refresh_from_db()
    return (webhook.due_at - webhook.failing_since).total_seconds()


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("120", 120),
        (timedelta(minutes=10), 600),
        ("86400", 3600),
        pytest.param("9" * 5000, 3600, id="endless"),
        ("0", 1),
        ("-5", 1),
        ("soon", 1),
        ("Sun, 06 Nov 1994 08:49:37 GMT", 1),
    ],
)
def test_retry_after_lengthens_the_pause_to_at_most_an_hour(blitz, receiver, header, seconds):
    webhook = subscribe(blitz, receiver)
    announce(blitz)
    if isinstance(header, timedelta):
        header = http_date((timezone.now() + header).timestamp())
    receiver.status, receiver.headers = 429, {"Retry-After": header}
    deliver_webhooks(day(1))
    assert seconds * 0.99 <= pause_of(webhook) <= seconds * 1.25


def test_webhooks_that_fail_together_are_not_retried_together(blitz, receiver):
    webhooks = [subscribe(blitz, receiver) for _ in range(3)]
    announce(blitz)
    receiver.status = 500
    deliver_webhooks(day(1))
    assert len(set(map(pause_of, webhooks))) == 3


def test_a_receiver_that_drips_its_answer_is_cut_off(blitz, receiver, monkeypatch):
    monkeypatch.setattr(posting, "TIMEOUT_SECONDS", 0.3)
    subscribe(blitz, receiver)
    announce(blitz)
    receiver.drips = 100
    started = time.monotonic()
    deliver_webhooks(day(1))
    assert time.monotonic() - started < 3
    assert Delivery.objects.get().answer == "No answer in 0.3 seconds"


def test_a_redirect_is_a_failure_and_is_not_followed(blitz, receiver):
    subscribe(blitz, receiver)
    announce(blitz)
    with Receiver() as elsewhere:
        receiver.status, receiver.headers = 307, {"Location": elsewhere.url}
        deliver_webhooks(day(1))
    assert not elsewhere.requests
    assert Delivery.objects.values_list("answer", "delivered_at").get() == ("HTTP 307", None)


@pytest.mark.parametrize(("status", "days"), [(410, [1]), (500, [1, 5])])
def test_a_receiver_that_is_gone_or_fails_for_days_is_switched_off(blitz, receiver, status, days):
    subscribe(blitz, receiver)
    announce(blitz)
    receiver.status = status
    for sweep in (*days, 9):
        deliver_webhooks(day(sweep))
    assert len(receiver.requests) == len(days)
    assert not Webhook.objects.get().is_active


def test_a_failure_is_recorded_and_logged_without_the_url(blitz, receiver, caplog, monkeypatch):
    monkeypatch.setattr(posting, "TIMEOUT_SECONDS", 0.05)
    subscribe(blitz, receiver)
    receiver.may_answer.clear()
    with Receiver() as closed:
        subscribe(blitz, closed)
    announce(blitz)
    deliver_webhooks(day(1))
    answers = set(Delivery.objects.values_list("answer", flat=True))
    assert answers == {"No answer in 0.05 seconds", "Could not connect"}
    assert "Could not connect" in caplog.text
    assert "/hook" not in caplog.text


@pytest.mark.django_db(transaction=True)
def test_a_receiver_that_hangs_holds_up_neither_other_webhooks_nor_later_sweeps(receiver):
    blitz = make_format()
    with Receiver() as hanging:
        hanging.may_answer.clear()
        subscribe(blitz, hanging)
        subscribe(blitz, receiver)
        announce(blitz)

        def meanwhile():
            wait_for(lambda: hanging.requests and receiver.accepted)
            deliver_webhooks(day(1))
            play(blitz)
            wait_for(lambda: len(receiver.accepted) == 2)
            heard = len(hanging.requests), ids_at(hanging)
            hanging.may_answer.set()
            return heard

        _, heard = all_at_once(lambda: deliver_webhooks(day(1)), meanwhile)
    assert heard == (1, [])
    assert Delivery.objects.filter(delivered_at=None).count() == 0


def test_pruning_drops_old_deliveries_but_not_one_that_is_pending(blitz, receiver):
    subscribe(blitz, receiver)
    for receiver.status in (200, 500):
        announce(blitz)
        deliver_webhooks(day(receiver.status / 100))
    prune_events(before=day(9))
    assert Delivery.objects.get().answer == "HTTP 500"


def form_for(format, url, **fields):
    chosen = {"game": format.game_id, "name": "Lobby", "batch_size": 100, "is_active": "on"}
    return {**chosen, "url": url, **fields}


def test_a_superuser_adds_a_webhook_and_reads_its_secret(blitz, admin_client, receiver):
    announce(blitz)
    admin_client.post(f"{WEBHOOKS}add/", form_for(blitz, receiver.url, types=["season.closed"]))
    webhook = Webhook.objects.get()
    announce(blitz)
    deliver_webhooks(timezone.now())
    assert ids_at(receiver) == [2]
    assert webhook.secret in admin_client.get(f"{WEBHOOKS}{webhook.pk}/change/").text
    assert "Show deliveries" in admin_client.get(WEBHOOKS).text
    deliveries = admin_client.get("/admin/ratings/delivery/", {"webhook__id__exact": webhook.pk})
    assert "HTTP 204" in deliveries.text
    admin_client.post(f"{WEBHOOKS}{webhook.pk}/delete/", {"post": "yes"})
    assert not Webhook.objects.exists()


@pytest.mark.parametrize(("url", "is_taken"), [("http://lobby:9000/", True), ("lobby", False)])
def test_a_webhooks_url_must_be_http(blitz, admin_client, url, is_taken):
    page = admin_client.post(f"{WEBHOOKS}add/", form_for(blitz, url))
    assert is_taken or "url" in page.context["adminform"].form.errors
    assert Webhook.objects.exists() == is_taken


def test_staff_with_every_permission_see_deliveries_but_no_url_or_secret(blitz, client, receiver):
    webhook = subscribe(blitz, receiver)
    announce(blitz)
    deliver_webhooks(day(1))
    staff = UserFactory(is_staff=True)
    staff.user_permissions.set(Permission.objects.all())
    client.force_login(staff)
    for path in ("add/", f"{webhook.pk}/change/", f"{webhook.pk}/delete/", ""):
        assert client.get(WEBHOOKS + path).status_code == 403
        assert client.post(WEBHOOKS + path, form_for(blitz, receiver.url)).status_code == 403
    page = client.get(f"/admin/ratings/delivery/{Delivery.objects.get().pk}/change/").text
    assert "HTTP 204" in page
    assert receiver.url not in page


@pytest.mark.parametrize("how", ["action", "new URL"])
def test_a_failed_webhook_resumes_where_it_stopped(blitz, admin_client, receiver, how):
    webhook = subscribe(blitz, receiver)
    announce(blitz)
    receiver.status = 410
    deliver_webhooks(timezone.now() + timedelta(hours=1))
    receiver.status = 200
    if how == "action":
        admin_client.post(WEBHOOKS, {"action": "resume", "_selected_action": webhook.pk})
    else:
        admin_client.post(f"{WEBHOOKS}{webhook.pk}/change/", form_for(blitz, f"{receiver.url}2"))
    deliver_webhooks(timezone.now())
    assert [orjson.loads(body)["type"] for _, body in receiver.requests] == ["events", "events"]
    assert ids_at(receiver) == [1]
