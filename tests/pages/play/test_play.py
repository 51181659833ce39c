import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from matchmaking.models import Ticket
from matchmaking.tasks import close_stale_matches, pair_queues
from ratings.models import Game, Player
from tests.factories import PlayerFactory, UserFactory, make_format, play, ratings_of
from tests.matchmaking.helpers import (
    NOW,
    abandon,
    configure,
    ending,
    join,
    later,
    let_members_report,
    make_match,
)

pytestmark = pytest.mark.usefixtures("clock")

PLAY = "/games/chess/blitz/play/"


def signed_in(external_id, name):
    client = Client()
    known = {"user": UserFactory(), "introduced_by": Game.objects.get(slug="chess")}
    client.force_login(PlayerFactory(external_id=external_id, name=name, **known).user)
    return client


@pytest.fixture
def ann(blitz):
    return signed_in("ann", "Ann")


@pytest.fixture
def bob(blitz):
    return signed_in("bob", "<b>Bob")


def press(client, **fields):
    return client.post(PLAY, fields, follow=True).text


def test_a_stranger_is_asked_to_sign_in_and_cannot_join(client, blitz):
    assert "Sign in to play" in client.get(PLAY).text
    assert client.post(PLAY, {"join": "ranked"}).url.startswith("/accounts/login/")
    assert not Ticket.objects.exists()


def test_an_account_gets_its_player_on_first_joining_and_chooses_no_pool(client, blitz):
    let_members_report(blitz)
    client.force_login(UserFactory(username="newcomer"))
    assert "Play ranked" in client.get(PLAY).text
    press(client, join="ranked", pool="friends", avoid="bob", player="ann")
    ticket = Ticket.objects.get()
    assert (ticket.player, ticket.pool, ticket.avoid) == (
        Player.objects.get(name="newcomer"),
        "",
        None,
    )


def test_the_search_widens_and_the_page_keeps_its_ticket_alive(ann, clock):
    assert "950–1050" in press(ann, join="ranked")
    clock.shift(60)
    assert "350–1650" in ann.get(PLAY, {"stage": "waiting"}).text
    clock.shift(60)
    pair_queues()
    assert "Any rating" in ann.get(PLAY).text
    assert "The search was cancelled." in press(ann, leave="")
    assert ending(Ticket.objects.get()) == ("cancelled", "left")


def test_a_poll_reloads_the_page_only_when_the_stage_changes(ann, blitz):
    make_match(blitz)
    assert ann.get(PLAY, {"stage": "waiting"})["HX-Refresh"] == "true"
    assert ann.get(PLAY + ann.get(PLAY).context["lobby"].poll).status_code == 204


def test_the_stakes_shown_are_what_the_result_then_does(ann, bob, blitz):
    for _ in range(3):
        play(blitz, "bob", "cat", at=later(-60))
    let_members_report(blitz)
    match_id = make_match(blitz)
    page = ann.get(PLAY)
    stakes = page.context["lobby"].stakes["changes"]
    assert stakes == {"win": 23, "draw": 3, "loss": -17}
    assert "&lt;b&gt;Bob" in page.text
    assert "<b>Bob" not in page.text
    assert "You reported that you won" in press(ann, match=match_id, claim="won")
    answering = bob.get(PLAY).text
    assert "says you lost" in answering
    assert "match is ready" not in answering
    assert "See why" in press(bob, match=match_id, confirm="")
    assert ratings_of(blitz)["ann"] == 1000 + stakes["win"]


def test_a_casual_match_has_no_stakes_and_no_reporting_unless_staff_allow_it(ann, blitz):
    match_id = make_match(blitz, mode="casual")
    page = ann.get(PLAY).text
    assert "No rating is at stake" in page
    assert "I won" not in page
    assert "results come from the game" in press(ann, match=match_id, claim="won")


def test_both_players_are_told_of_a_dispute(ann, bob, blitz):
    let_members_report(blitz)
    match_id = make_match(blitz)
    press(ann, match=match_id, claim="opponent_left")
    assert "at most 500" in press(bob, match=match_id, dispute="", objection="x" * 501)
    assert "staff will decide" in press(bob, match=match_id, dispute="", objection="I stayed.")
    assert "staff will decide" in ann.get(PLAY).text


def test_the_winner_can_dispute_a_loss_that_stood_at_once(ann, bob, blitz):
    let_members_report(blitz)
    match_id = make_match(blitz)
    assert "1000 → 980" in press(bob, match=match_id, claim="lost")
    assert "That is not what happened" in ann.get(PLAY).text
    assert "staff will decide" in press(ann, match=match_id, dispute="", objection="He left.")


def test_a_dismissed_result_can_still_be_disputed_from_its_match(ann, bob, blitz, client):
    let_members_report(blitz)
    match_id = make_match(blitz)
    press(bob, match=match_id, claim="lost")
    press(ann, match=match_id, dismiss="")
    page = f"/games/chess/blitz/matches/{match_id}/"
    assert "That is not what happened" not in client.get(page).text
    assert "That is not what happened" in ann.get(page).text


def test_a_player_queued_in_another_format_is_taken_there(ann):
    join(make_format("chess/rapid"), "ann")
    assert ann.post(PLAY, {"join": "ranked"}).url == "/games/chess/rapid/play/"


def test_a_warning_and_then_a_restriction_are_shown(ann, blitz):
    abandon(blitz, at=NOW)
    assert "would close its ranked queue to you for 10 min" in ann.get(PLAY).text
    abandon(blitz, at=NOW)
    page = ann.get(PLAY).text
    assert "closed to you until 31 January, 00:10 UTC" in page
    assert 'value="ranked" disabled' in page


@pytest.mark.parametrize(
    "fields", [{}, {"join": "bot"}, {"claim": "x"}, {"confirm": "", "match": "\0"}, {"dispute": ""}]
)
def test_a_nonsense_form_gets_a_message(ann, blitz, fields):
    let_members_report(blitz)
    assert 'class="notice error"' in press(ann, **fields)


def test_the_page_costs_no_more_queries_with_a_longer_queue(ann, blitz):
    def cost():
        with CaptureQueriesContext(connection) as queries:
            assert "Looking for a ranked match" in ann.get(PLAY).text
        return len(queries)

    press(ann, join="ranked")
    alone = cost()
    for number in range(5):
        join(blitz, str(number))
    assert cost() == alone


def test_where_a_server_runs_the_games_a_stranger_is_told_so(client, blitz):
    client.force_login(UserFactory())
    assert "does not know you yet" in client.get(PLAY).text
    press(client, join="ranked")
    assert not Ticket.objects.exists()


def test_players_can_call_off_a_servers_match_together(ann, bob, blitz):
    match_id = make_match(blitz)
    assert "has asked to call" in press(ann, match=match_id, call_off="")
    assert "Agree to call it off" in bob.get(PLAY).text
    assert "cancelled, with no rating change" in press(bob, match=match_id, call_off="")


def test_a_match_past_the_pair_limit_shows_no_stakes(ann, blitz):
    duel = make_format("chess/duel", "community")
    for _ in range(4):
        play(duel, "ann", "bob", at=later(-60))
    make_match(duel)
    assert "the 4 times that count" in ann.get("/games/chess/duel/play/").text


def test_a_poll_notices_a_pause_and_the_end_of_a_restriction(ann, blitz, clock):
    def reloads_after(change):
        poll = ann.get(PLAY).context["lobby"].poll
        assert ann.get(PLAY + poll).status_code == 204
        change()
        return "HX-Refresh" in ann.get(PLAY + poll)

    abandon(blitz), abandon(blitz)
    assert reloads_after(lambda: clock.shift(600))
    assert reloads_after(lambda: configure(blitz, paused=True))


def test_every_page_tells_of_a_report_and_then_that_it_stood(ann, bob, blitz):
    let_members_report(blitz)
    match_id = make_match(blitz)
    press(ann, match=match_id, claim="won")
    assert "Confirm or dispute it" in bob.get("/").text
    close_stale_matches(later(hours=1))
    assert "stood without an answer" in bob.get("/me/").text
    assert "stood without" not in press(bob, match=match_id, dismiss="", next="/me/")


def test_a_party_has_a_limit_a_leader_and_needs_its_members_present(ann, bob, clock):
    make_format("chess/doubles", team_size=2)
    doubles, cat = "/games/chess/doubles/play/", signed_in("cat", "Cat")

    def send(client, **fields):
        return client.post(doubles, fields, follow=True)

    token = send(ann, start_party="").context["lobby"].party[0].token
    send(bob, join_party=token)
    assert "no room" in send(cat, join_party=token).text
    assert "leads your party" in send(bob, join="ranked").text
    clock.shift(90)
    assert "does not have this page open" in send(ann, join="ranked").text
    send(ann, remove="bob")
    assert "broken up" in send(bob, join_party=token).text


def test_a_race_is_reported_by_places(ann, blitz):
    race, path = make_format("chess/race", "club", sides=3), "/games/chess/race/play/"
    for name in "ann", "x", "y":
        join(race, name)
    pair_queues()
    lobby = ann.get(path).context["lobby"]
    assert lobby.stakes["changes"]["first"] > 0 > lobby.stakes["changes"]["last"]
    places = {f"place-{side['number']}": n for n, side in enumerate(lobby.sides, 1)}
    form = {"match": lobby.match["id"], "places": "", **places}
    assert "You reported: 1. Ann, 2." in ann.post(path, form, follow=True).text
