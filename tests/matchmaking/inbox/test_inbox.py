import html
import re
import socket
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from allauth.account.models import EmailAddress
from django.test import Client

from matchmaking.inbox.items import awaiting
from matchmaking.models import Inbox
from matchmaking.reporting.reports import close_due_reports, report_own_match
from matchmaking.tasks import send_inboxes
from ratings.corrections.anonymising import anonymise_player
from ratings.models import Player
from ratings.site.site_settings import configure_site
from tests.factories import PlayerFactory, play
from tests.matchmaking.helpers import NOW, STAFF, later, make_match, merge, player
from tests.matchmaking.members import PAGE, challenge, make_club
from tests.pages.helpers import signed_in_as, text, void

INBOX = "/accounts/inbox/"


@pytest.fixture(autouse=True)
def club(db, clock):
    return make_club()


def correct(format, who="bob"):
    void(format, play(format, who, "guest", at=later(-600)))


def report(format):
    match_id = make_match(format, at=later(-600))
    report_own_match(format=format, match_id=match_id, player=player("ann"), outcome="won", now=NOW)


def dismiss(client, page):
    [(url, form)] = re.findall(r'action="([^"]*)" class="notice(.*?)</form>', page.text, re.S)
    fields = {k: html.unescape(v) for k, v in re.findall(r'name="(\w+)" value="([^"]*)"', form)}
    return client.post(url, fields | {"dismiss": ""}, follow=True)


def test_every_kind_is_in_one_inbox_at_a_fixed_cost(club, django_assert_num_queries):
    bob = player("bob")
    with django_assert_num_queries(1):
        assert awaiting(bob, NOW) == []
    correct(club)
    report(club)
    for name in "cat", "dan":
        challenge(club, name)
    with django_assert_num_queries(5):
        kinds = [item.kind for item in awaiting(bob, NOW)]
    assert kinds == ["report", "challenge", "challenge", "correction"]
    client = signed_in_as("bob")
    home, whole = text(client.get("/")), text(client.get(INBOX))
    assert "1 more in your inbox" in home
    assert (home.count("was voided"), whole.count("was voided")) == (0, 1)
    assert "challenges you in" not in text(client.get(PAGE))


def test_dismissing_a_correction_leaves_a_newer_one(club, clock):
    client = signed_in_as("bob")
    correct(club)
    left_open = client.get("/ai/")
    clock.shift(5)
    correct(club)
    page = dismiss(client, left_open)
    assert "moved because a match was voided" in text(page)
    page = dismiss(client, page)
    assert (page.request["PATH_INFO"], "was voided" in text(page)) == ("/ai/", False)
    assert "was voided" not in text(dismiss(client, left_open))


def test_dismissing_an_answer_leaves_a_newer_one(club):
    ann, bob, key = signed_in_as("ann"), signed_in_as("bob"), challenge(club).pk
    bob.post(PAGE, {"accept": key})
    left_open = ann.get("/")
    bob.post(PAGE, {"decline": key})
    page = dismiss(ann, left_open)
    assert "bob declined" in text(page)
    assert "bob declined" not in text(dismiss(ann, page))


@pytest.mark.parametrize(
    "fields", [{}, {"corrections": "soon"}, {"mail": "on"}, {"challenge": "x"}]
)
def test_a_bad_button_is_refused(club, fields):
    response = signed_in_as("ann").post(INBOX, fields | {"next": "//example.com"}, follow=True)
    assert (response.redirect_chain, "notice error" in response.text) == ([(INBOX, 302)], True)
    assert not Inbox.objects.exists()


class Mailbox(list):
    """What a real SMTP server took. It gives `refusals`, by address or command."""

    def __init__(self):
        self.refusals, self.tries = {}, 0

    async def handle_MAIL(self, server, session, envelope, address, options):  # noqa: N802
        envelope.mail_from = address
        return self.refusals.get("MAIL", "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        self.tries += 1
        envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if "DATA" in self.refusals:
            return self.refusals["DATA"]
        self.raw = envelope.content.decode()
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def smtp(settings):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(Mailbox(), "127.0.0.1", port, server_hostname="localhost")
    server.start()
    settings.SENDS_EMAIL, settings.EMAIL_HOST, settings.EMAIL_PORT = True, "127.0.0.1", port
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.DEFAULT_FROM_EMAIL, settings.SITE_URL = "club@example.com", "https://club.example"
    yield server.handler
    server.stop()


def subscribe(who, verified=True):
    EmailAddress.objects.create(
        user=player(who).user, email=f"{who}@example.com", verified=verified
    )
    return text(signed_in_as(who).post(INBOX, {"mail": "on"}, follow=True))


def test_each_item_is_mailed_once(club, smtp, clock, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    assert "is sent once to bob@example.com" in subscribe("bob")
    report(club)
    challenge(club, "cat")
    correct(club)
    send_inboxes()
    send_inboxes()
    [mail] = smtp
    assert mail["To"] == "bob@example.com"
    assert mail["Subject"] == "[Ladderhouse] A result awaits your answer, and 2 more"
    for words in "31 January at 10:00 JST", f"https://club.example{PAGE}", "was voided":
        assert words in mail.get_content()
    clock.shift(3600)
    close_due_reports(later(3600))
    send_inboxes()
    assert smtp[1]["Subject"] == "[Ladderhouse] There is news of your match"
    assert "challenges you" not in smtp[1].get_content()
    signed_in_as("bob").post(INBOX, {"mail": "off"})
    challenge(club, "dan")
    send_inboxes()
    assert len(smtp) == 2


def test_mail_needs_a_choice_and_a_confirmed_address(club, smtp):
    assert "Confirm an email address first" in subscribe("bob", verified=False)
    subscribe("cat")
    EmailAddress.objects.filter(email="cat@example.com").update(verified=False)
    EmailAddress.objects.create(user=player("dan").user, email="dan@example.com", verified=True)
    for name in "bob", "cat", "dan":
        challenge(club, "ann", name)
    send_inboxes()
    assert smtp == []


@pytest.mark.parametrize(
    "name", ['Otters, "A" <b@c.example>', "Выдры " * 9 + "клуб", "=?utf-8?q?x?="]
)
def test_names_stay_text_in_headers(club, smtp, name):
    configure_site(name=name, actor="staff", now=NOW)
    Player.objects.filter(external_id="ann").update(name="Zoë\r\nBcc: x@example.com")
    subscribe("bob")
    challenge(club)
    send_inboxes()
    [mail], shown = smtp, name.replace("=?", "= ?")
    [sender] = mail["From"].addresses
    assert (sender.display_name, sender.addr_spec) == (shown, "club@example.com")
    assert (mail["Subject"].strip(), mail["Bcc"]) == (f"[{shown}] You have a challenge", None)
    assert (smtp.tries, mail.get_content()[:3]) == (1, "Zoë")


def test_a_passing_refusal_is_tried_again_and_stops_nobody_else(club, smtp, caplog):
    smtp.refusals = {
        "bob@example.com": "450 bob@example.com",
        "cat@example.com": "550 5.1.1 Unknown",
    }
    for name in "bob", "cat", "dan":
        subscribe(name)
        challenge(club, "ann", name)
    send_inboxes()
    smtp.refusals = {}
    send_inboxes()
    assert [mail["To"] for mail in smtp] == ["dan@example.com", "bob@example.com"]
    ours = [record.getMessage() for record in caplog.records if "mail_delivery" in record.name]
    assert (len(ours), "example.com" in str(ours)) == (2, False)


def test_an_unknown_mailbox_does_not_alarm_staff(club, smtp, admin_client):
    smtp.refusals = {"bob@example.com": "550 5.1.1 Unknown"}
    subscribe("bob")
    challenge(club)
    send_inboxes()
    assert (smtp.tries, "was not sent" in admin_client.get("/admin/").text) == (1, False)


@pytest.mark.parametrize(
    ("when", "refusal"),
    [
        ("MAIL", "550 5.7.1 Not your address"),
        ("bob@example.com", "553 5.7.1 <club@example.com>: Sender address rejected"),
        ("bob@example.com", "550 5.1.8 <club@example.com>: Sender address rejected"),
        ("bob@example.com", "550 Sender verify failed"),
        ("bob@example.com", "554 5.7.1 <bob@example.com>: Relay access denied"),
        ("DATA", "554 The sender is not verified"),
    ],
)
def test_when_our_sender_is_rejected_mail_waits_and_staff_are_told(
    club, smtp, clock, admin_client, when, refusal
):
    smtp.refusals = {when: refusal}
    subscribe("bob")
    challenge(club)
    send_inboxes()
    send_inboxes()
    assert smtp.tries <= 1
    told = text(admin_client.get("/admin/"))
    assert f"refused it ({refusal[:3]})" in told
    assert ("EMAIL_FROM" in told, "bob@" in told) == (True, False)
    smtp.refusals = {}
    clock.shift(16 * 60)
    send_inboxes()
    assert [mail["To"] for mail in smtp] == ["bob@example.com"]
    assert "was not sent" not in admin_client.get("/admin/").text


def unsubscribe_path(club, smtp):
    subscribe("bob")
    challenge(club)
    send_inboxes()
    # From the raw bytes, since a mail program decodes nothing in this header.
    [url] = re.findall(r"\nList-Unsubscribe:\s+<(\S+)>\r", smtp.raw)
    assert url in smtp[0].get_content()
    return url.partition("club.example")[2]


@pytest.mark.parametrize("visibility", ["public", "members"])
def test_one_click_stops_the_mail_of_that_account_alone(club, smtp, visibility):
    configure_site(visibility=visibility, actor="staff", now=NOW)
    subscribe("cat")
    path, stranger = unsubscribe_path(club, smtp), Client(enforce_csrf_checks=True)
    assert smtp[0]["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    assert "Stop these emails?" in stranger.get(path).text
    others = path.replace(f"/{player('bob').user_id}:", f"/{player('cat').user_id}:")
    assert stranger.post(others).status_code == 404
    assert Inbox.objects.filter(wants_mail=True).count() == 2
    for _ in range(2):
        answer = stranger.post(path, {"List-Unsubscribe": "One-Click"})
        assert (answer.status_code, "are stopped" in answer.text) == (200, True)
    challenge(club, "dan", "bob")
    challenge(club, "dan", "cat")
    send_inboxes()
    assert [mail["To"] for mail in smtp[1:]] == ["cat@example.com"]
    anonymise_player(player=player("bob"), now=NOW, **STAFF)
    assert stranger.post(path).status_code == 404


def test_without_https_there_is_a_link_but_no_one_click(club, smtp, settings):
    settings.SITE_URL = "http://club.example"
    assert Client().post(unsubscribe_path(club, smtp)).status_code == 200
    assert smtp[0]["List-Unsubscribe-Post"] is None


def test_mail_waits_while_the_server_is_down(club, smtp, settings):
    subscribe("bob")
    challenge(club)
    port = settings.EMAIL_PORT
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.EMAIL_PORT = deaf.getsockname()[1]
        send_inboxes()
    assert smtp == []
    settings.EMAIL_PORT = port
    send_inboxes()
    assert len(smtp) == 1


def test_the_choice_follows_a_merge_and_goes_with_an_erasure(club, smtp):
    subscribe("bob")
    challenge(club)
    send_inboxes()
    PlayerFactory(external_id="robert")
    merge("bob", "robert")
    challenge(club, "cat", "robert")
    send_inboxes()
    assert [mail.get_content().count("challenges you") for mail in smtp] == [1, 1]
    anonymise_player(player=player("robert"), now=NOW, **STAFF)
    assert not Inbox.objects.exists()
