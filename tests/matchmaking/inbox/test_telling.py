"""Whoever did not cause a change hears of it."""

import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth.models import Group, User
from django.test import Client

from matchmaking.inbox.entries import entries_for
from matchmaking.inbox.mail import choose_mail, mail_inboxes
from matchmaking.models import PlayerReport
from matchmaking.queue.open_matches import cancel_match, time_out_matches
from matchmaking.queue.passes import run_pass
from matchmaking.reporting.reports import close_due_reports
from matchmaking.reporting.rulings import resolve_dispute
from ratings.accounts.claim_requests import approve_request, ask_to_claim, decline_request
from ratings.corrections.voiding import void_matches
from ratings.fixtures.states import move_one
from ratings.models import ClaimRequest, Player
from ratings.models.fixtures import Cancellation, Fixture, State
from tests.factories import PlayerFactory, UserFactory, make_format, play
from tests.matchmaking.helpers import NOW, STAFF, join, later, make_match, player
from tests.matchmaking.members import make_club, members
from tests.pages.helpers import signed_in_as, text

pytestmark = pytest.mark.usefixtures("db", "clock")

PLAY = "/games/chess/blitz/play/"


@pytest.fixture
def fixture():
    make_match(make_club(), at=later(-600))
    return Fixture.objects.get()


@pytest.fixture
def moderator():
    user = UserFactory(is_staff=True)
    user.groups.add(Group.objects.get(name="Moderator"))
    return user


def press(who, **fields):
    match = Fixture.objects.get().external_id
    return signed_in_as(who).post(PLAY, {"match": match, **fields}, follow=True)


def told(who, at=NOW):
    user = who if isinstance(who, User) else player(who).user
    return " ".join(line.text for _, line in entries_for(user, at))


@pytest.mark.parametrize(
    ("first", "second", "news"),
    [
        ({"claim": "won"}, {"confirm": ""}, "was confirmed"),
        ({"claim": "won"}, {"dispute": ""}, "is disputed"),
        ({"claim": "won"}, {"claim": "won"}, "is disputed"),
        ({"call_off": ""}, {"call_off": ""}, "was called off"),
    ],
)
def test_the_other_player_hears_of_an_answer_until_they_dismiss_it(fixture, first, second, news):
    press("ann", **first)
    press("bob", **second)
    assert (news in text(signed_in_as("ann").get("/")), told("bob")) == (True, "")
    press("ann", dismiss="")
    assert told("ann") == ""


def test_news_of_a_confirmation_goes_when_they_play_on(fixture):
    press("ann", claim="won")
    press("bob", confirm="")
    signed_in_as("ann").post(PLAY, {"join": "ranked"})
    assert told("ann") == ""


@pytest.mark.parametrize("why", Cancellation)
def test_both_hear_of_every_cancellation_for_a_month(fixture, why):
    move_one(fixture, State.CANCELLED, why=why, now=NOW)
    for name in "ann", "bob":
        assert "match in Chess · Blitz" in told(name)
        assert told(name, later(days=31)) == ""


def test_both_hear_of_a_timeout_and_then_of_a_late_result(fixture):
    time_out_matches(later(days=2))
    assert "nobody reported it in time" in told("ann")
    press("ann", dismiss="")
    play(fixture.format, "ann", "bob", id=fixture.external_id, at=NOW, now=NOW)
    press("bob", dismiss="", state="cancelled")  # from a page that was left open
    assert told("ann") == told("bob") == "Your match in Chess · Blitz has a result."


def test_both_hear_of_a_report_that_stood(fixture):
    press("ann", claim="won")
    close_due_reports(later(days=2))
    assert "stood without" in told("ann") == told("bob")


def test_the_reporters_teammate_hears_of_the_report():
    club = make_format(team_size=2, run_by="members")
    for name in members("ann", "bob", "cat", "dan"):
        join(club, name)
    run_pass(club, NOW)
    press("ann", claim="won")
    assert told("ann") == ""
    assert {told(name) for name in ("bob", "cat", "dan")} == {
        "Your match in Chess · Blitz has been reported."
    }


@pytest.mark.parametrize(("claim", "was_rated"), [("lost", True), ("won", False)])
def test_a_ruling_of_no_result_says_whether_a_rating_changed(fixture, claim, was_rated):
    press("ann", claim=claim)
    press("bob", dispute="")
    resolve_dispute(PlayerReport.objects.get(), ending=None, now=NOW, **STAFF)
    for name in "ann", "bob":
        page = text(signed_in_as(name).get(PLAY))
        assert ("is undone" in page, "no rating change" in page) == (was_rated, not was_rated)


def test_organisers_hear_of_a_dispute_until_it_is_decided(fixture, moderator, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    bystander, client = UserFactory(is_staff=True), Client()
    for user in moderator, bystander:
        EmailAddress.objects.create(user=user, email=f"{user.pk}@example.com", verified=True)
        choose_mail(user=user, wanted=True)
    press("ann", claim="won")
    press("bob", dispute="")
    client.force_login(moderator)
    [(_, line)] = client.get("/").context["entries"]
    assert "Resolve ann vs bob" in client.get(line.url).text
    mail_inboxes(NOW)
    mail_inboxes(NOW)
    [mail] = mailoutbox
    assert (mail.to, line.url in mail.body) == ([f"{moderator.pk}@example.com"], True)
    cancel = {"format": fixture.format, "match_id": fixture.external_id, "now": NOW}
    cancel_match(**cancel)
    assert told(moderator) == "A result in Chess · Blitz is disputed."
    resolve_dispute(PlayerReport.objects.get(), ending=None, now=NOW, **STAFF)
    assert told(moderator) == ""


@pytest.mark.parametrize(
    ("answer", "word"), [(approve_request, "approved"), (decline_request, "declined")]
)
def test_organisers_hear_of_a_claim_and_the_member_of_its_answer(
    admin_user, settings, mailoutbox, answer, word
):
    settings.SENDS_EMAIL = True
    member, client = UserFactory(username="mira"), Client()
    EmailAddress.objects.create(user=member, email="mira@example.com", verified=True)
    choose_mail(user=member, wanted=True)
    ask_to_claim(user=member, player=PlayerFactory(external_id="7", name="Mira"), now=NOW)
    assert (told(admin_user), told(member)) == ("mira says “this is me” of Mira (7).", "")
    answer(ClaimRequest.objects.get(), now=NOW, **STAFF)
    mail_inboxes(NOW)
    client.force_login(member)
    assert (told(admin_user), word in text(client.get("/"))) == ("", True)
    assert [word in mail.body for mail in mailoutbox] == [True]
    client.post("/accounts/inbox/", {"claim_answer": "on"})
    assert word not in text(client.get("/"))


def test_the_dispute_that_a_line_leads_to_tells_namesakes_apart(fixture, admin_client):
    Player.objects.update(name="Sam", folded_name="sam")
    press("ann", claim="won")
    press("bob", dispute="")
    [(_, line)] = admin_client.get("/").context["entries"]
    page = admin_client.get(line.url).text
    for words in "Sam (ann) says", "Sam (bob) disputes", "Sam (ann) won", "Sam (bob) won":
        assert words in page


def test_a_void_ends_a_dispute(fixture, moderator):
    press("ann", claim="lost")
    press("bob", dispute="")
    fixture.refresh_from_db()
    void_matches(format=fixture.format, match_ids=[fixture.match_id], now=NOW, **STAFF)
    assert told(moderator) == ""
    for name in "ann", "bob":
        page = text(signed_in_as(name).get(PLAY))
        assert "was voided" in page
        assert "dispute" not in page.lower()


def test_a_line_about_a_match_names_its_players(fixture, admin_client):
    press("ann", claim="won")
    assert "Confirm or dispute it ann vs bob" in text(signed_in_as("bob").get("/"))
    press("bob", dispute="")
    assert "See the match ann vs bob" in text(signed_in_as("ann").get("/"))
    assert "Decide it ann vs bob" in text(admin_client.get("/"))


def test_staff_see_the_result_that_an_objector_gave(fixture, admin_client):
    press("ann", claim="won")
    press("bob", claim="won")
    [(_, line)] = admin_client.get("/").context["entries"]
    assert (
        "ann says: ann won. bob objects: “My result: bob won.”" in admin_client.get(line.url).text
    )


def test_old_news_waits_while_play_shows_a_search(fixture):
    move_one(fixture, State.CANCELLED, why=Cancellation.STAFF, now=NOW)
    ann = signed_in_as("ann")
    assert "Staff cancelled" not in text(ann.post(PLAY, {"join": "ranked"}, follow=True))
    assert "Staff cancelled" in text(ann.post(PLAY, {"leave": ""}, follow=True))
