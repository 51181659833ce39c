"""What members do for themselves: entering, finding their table and reporting."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from matchmaking.tournaments.rounds import exchange
from tests.factories import make_format
from tests.matchmaking.tournaments.helpers import (
    awaited,
    board,
    favourites_win,
    key,
    make_tournament,
    organiser,
    pair,
    person,
    points,
    row_of,
    signed,
    started,
)
from tests.pages.helpers import BLITZ, links, signed_in_as, text

OPEN = f"{BLITZ}tournaments/open/"


@pytest.fixture
def club(db):
    return make_format(preset="club")


def press(client, button, **fields):
    return text(client.post(OPEN, {"do": button, **fields}, follow=True))


def claim(client, match, outcome):
    fields = {"match": match, "claim": outcome, "next": OPEN}
    return text(client.post(f"{BLITZ}play/", fields, follow=True))


def test_a_member_signs_up_checks_in_and_withdraws(club):
    tournament = make_tournament(club, size=1, check_in=True)
    person("ann")
    ann = signed_in_as("ann")
    assert "Check in to be paired" in press(ann, "sign_up")
    assert "You are entered and checked in" in press(ann, "check_in")
    assert "You are not entered" in press(ann, "withdraw")
    assert tournament.entrants.count() == 1


def test_once_it_has_begun_a_member_cannot_come_in_alone(club):
    tournament = started(club)
    person("ann")
    assert "Ask the organiser to enter you" in press(signed_in_as("ann"), "sign_up")
    assert "It has begun, so tell the organiser" in press(signed_in_as("p1"), "sit_out")
    assert [one.is_present for one in board(tournament).entrants.values()] == [True] * 4


def test_a_pair_signs_up_under_a_name(db):
    tournament = make_tournament(make_format(preset="club", team_size=2), size=0)
    person("ann"), person("bob")
    press(signed_in_as("ann"), "sign_up", teammate="bob", team_name="The Rooks")
    [team] = board(tournament).entrants.values()
    assert (team.name, [one.id for one in team.players]) == ("The Rooks", ["ann", "bob"])


def test_every_page_shows_the_table_until_the_result_stands(club):
    tournament = started(club)
    one, three, match = signed_in_as("p1"), signed_in_as("p3"), row_of(tournament, "p1 p3").match
    for url in "/", "/me/", BLITZ, OPEN, "/accounts/":
        assert "Round 1: table 1, against p3" in text(one.get(url))
    shown = claim(one, match, "won")
    assert "awaits confirmation" in shown
    assert "p1 Said to have won" in shown
    assert "Report the result" not in shown
    assert "You are said to have won" in shown
    assert 'name="confirm"' not in one.get("/").text
    asked = three.get("/")
    assert "You are said to have lost" in text(asked)
    assert 'name="confirm"' in asked.text
    assert "Confirm or dispute it" not in text(asked)
    answering = links(asked)["That is not what happened"]
    assert 'name="confirm"' in three.get(answering).text
    confirmed = three.post(answering, {"match": match, "confirm": ""}, follow=True)
    assert "Round 1: table" not in text(confirmed)
    assert points(tournament)["p1"] == 1


def test_an_organiser_decides_a_disputed_game(client, club):
    tournament = started(club)
    row = row_of(tournament, "p1 p3")
    claim(signed_in_as("p1"), row.match, "won")
    objection = {"match": row.match, "dispute": "", "objection": "I won."}
    signed_in_as("p3").post(f"{BLITZ}play/", objection)
    client.force_login(organiser())
    assert "Disputed" in text(client.get(OPEN))
    assert "Disputed" not in text(
        client.post(f"{OPEN}organise/", {"result": f"{row.id}:second"}, follow=True)
    )
    assert points(tournament)["p3"] == 1


def test_doubles_name_the_partner_and_a_server_s_ladder_offers_no_report(db):
    tournament = started(make_format(team_size=2), "social")
    [row] = awaited(tournament)
    (me, partner), (one, other) = ([it.name for it in side] for side in (row.first, row.second))
    shown = text(signed_in_as(me).get("/"))
    assert f"against {one} & {other}" in shown
    assert f"You play with {partner}." in shown
    assert "Report the result" not in shown


def test_the_table_costs_no_query_for_someone_who_is_in_no_tournament(client, club):
    tournament = started(club)
    person("ann")

    def asked_of(visitor):
        with CaptureQueriesContext(connection) as queries:
            visitor.get(BLITZ)
        return [one["sql"] for one in queries if "tournaments_" in (one["sql"] or "")]

    assert not asked_of(client)
    [inbox] = asked_of(signed_in_as("ann"))
    assert "UNION" in inbox
    assert len(asked_of(signed_in_as(awaited(tournament)[0].first[0].name))) == 2


def test_the_next_game_takes_the_place_of_the_news_of_the_last(club):
    tournament = started(club, rounds=3)
    one = signed_in_as("p1")
    favourites_win(tournament)
    assert "has a result" in text(one.get("/"))
    pair(tournament)
    assert "has a result" not in text(one.get("/"))


def test_a_changed_table_is_not_told_as_a_cancelled_match(club):
    tournament = started(club)
    exchange(tournament, 1, key(tournament, "p3"), key(tournament, "p2"), **signed())
    shown = text(signed_in_as("p1").get("/"))
    assert "against p2" in shown
    assert "cancelled" not in shown


def test_a_report_that_someone_left_is_not_confirmed_unseen(club):
    match = row_of(started(club), "p1 p3").match
    signed_in_as("p1").post(f"{BLITZ}play/", {"match": match, "claim": "won", "left": 1})
    asked = signed_in_as("p3").get("/")
    assert "Confirm or dispute it" in links(asked)
    assert 'name="confirm"' not in asked.text
