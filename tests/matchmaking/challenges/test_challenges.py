import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from matchmaking.challenges import offers
from matchmaking.challenges.opponents import find_opponents, suggest_opponents
from matchmaking.challenges.reading import open_challenges
from matchmaking.conduct.bans import ban_player
from matchmaking.inbox.items import awaiting
from matchmaking.models import Challenge
from matchmaking.reporting.reports import report_own_match
from matchmaking.tasks import end_challenges
from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.players import hide_player
from ratings.exporting.player import all_about
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Player
from ratings.players import search
from ratings.site.site_settings import configure_site
from tests.factories import PlayerFactory, UserFactory, make_format, play, record
from tests.matchmaking.helpers import NOW, STAFF, later, make_match, merge, player
from tests.matchmaking.members import PAGE, challenge, make_club, members
from tests.pages.helpers import finish, links, rows, signed_in_as, start_at, text, void


@pytest.fixture(autouse=True)
def club(db, clock):
    return make_club()


def press(who, **fields):
    return text(signed_in_as(who).post(PAGE, fields, follow=True))


def kinds(who, at=NOW):
    return [item.kind for item in awaiting(player(who), at)]


def statuses():
    return list(Challenge.objects.order_by("pk").values_list("status", flat=True))


def test_a_challenge_is_offered_accepted_and_closed_by_a_game(club, clock):
    play(club, "ann", "bob", at=later(-60))
    for _ in range(2):
        assert "bob Has not answered yet" in press("ann", opponent="bob")
    assert "ann challenges you in" in text(signed_in_as("bob").get("/"))
    for _ in range(2):
        assert "ann Accepted" in press("bob", accept=Challenge.objects.get().pk)
    home = signed_in_as("ann").get("/")
    assert "bob accepted your challenge" in text(home)
    assert links(home)["Record the game"] == "/games/chess/blitz/record/?against=bob"
    clock.shift(60)
    play(club, "ann", "cat", at=later(30))
    assert kinds("ann") == ["answer"]
    play(club, "bob", "ann", at=later(60))
    assert (kinds("ann"), list(open_challenges(club, player("bob"), NOW))) == ([], [])
    end_challenges()
    assert "from ann Played" in text(signed_in_as("bob").get(PAGE))


def test_an_account_with_no_player_gets_one_only_by_asking(client):
    client.force_login(UserFactory(username="organiser"))
    assert "Join as a player" in text(client.get(PAGE))
    assert not Player.objects.filter(name="organiser").exists()
    assert len(rows(client.post(PAGE, {"join": ""}, follow=True), "opponents")) == 4
    assert "There is no player 'nobody'" in press("cat", opponent="nobody")


def test_a_report_closes_it_before_it_is_confirmed(club):
    challenge(club)
    match_id = make_match(club, at=later(1))
    assert kinds("bob") == ["challenge"]
    report_own_match(
        format=club, match_id=match_id, player=player("ann"), outcome="won", now=later(600)
    )
    assert kinds("bob") == ["report"]


def test_playing_as_partners_or_in_another_format_closes_nothing(club):
    doubles = make_format("chess/doubles", team_size=2, run_by="members")
    challenge(doubles)
    play(club, "ann", "bob", at=NOW)
    record(doubles, finish("ann bob", "cat dan", at=NOW))
    assert kinds("bob") == ["challenge"]
    record(doubles, finish("ann cat", "bob dan", at=NOW))
    assert kinds("bob") == []


def test_only_the_right_player_answers_and_an_old_page_changes_nothing(club):
    key = challenge(club).pk
    for who, button in ("ann", "accept"), ("cat", "decline"), ("bob", "withdraw"):
        assert "no such challenge" in press(who, **{button: key})
    assert "Use one of the buttons" in press("bob", accept="9" * 30)
    assert "to bob Withdrawn" in press("ann", withdraw=key)
    assert "no longer open" in press("bob", accept=key)
    assert (statuses(), kinds("ann"), kinds("bob")) == (["withdrawn"], [], [])


def test_a_refusal_is_news_and_holds_for_a_day(club):
    press("bob", decline=challenge(club).pk)
    assert "bob declined your challenge" in press("ann", opponent="bob")
    assert statuses() == ["declined"]
    assert challenge(club, at=later(days=1)).status == "offered"


def test_challenging_back_accepts(club):
    challenge(club)
    challenge(club, "bob", "ann")
    assert statuses() == ["accepted"]


def test_it_expires_and_is_later_forgotten(club, clock):
    key = challenge(club).pk
    clock.shift(offers.LASTS)
    assert kinds("bob", NOW + offers.LASTS) == []
    assert "no longer open" in press("bob", accept=key)
    end_challenges()
    assert statuses() == ["expired"]
    end_challenges(later(days=38))
    assert statuses() == []


@pytest.mark.parametrize(
    ("limit", "pair", "words"),
    [
        ("MOST_OFFERED", ("ann", "cat"), "withdraw one"),
        ("MOST_RECEIVED", ("cat", "bob"), "again later"),
        ("MOST_A_DAY", ("ann", "cat"), "in 24 hours"),
    ],
)
def test_challenges_are_limited(club, monkeypatch, limit, pair, words):
    monkeypatch.setattr(offers, limit, 1)
    challenge(club)
    with pytest.raises(Conflict, match=words):
        challenge(club, *pair)
    assert challenge(club, "bob", "dan").status == "offered"


@pytest.mark.parametrize("shut_out", ["hide", "ban"])
def test_hidden_and_banned_players_neither_give_nor_take(club, shut_out):
    key = challenge(club).pk
    if shut_out == "hide":
        hide_player(player=player("ann"), now=NOW, **STAFF)
    else:
        ban_player(player=player("ann"), game=club.game, until=None, now=NOW, **STAFF)
    assert kinds("bob") == []
    assert "no longer open" in press("bob", accept=key)
    assert "cannot play here" in press("cat", opponent="ann")
    assert "Suggested" not in press("ann", opponent="cat")
    assert player("ann") not in [o.player for o in suggest_opponents(club, player("cat"), NOW)]
    assert find_opponents(club, player("cat"), "ann", NOW) == []
    assert len(statuses()) == 1


def test_nobody_challenges_themselves_or_a_player_with_no_account(club):
    PlayerFactory(external_id="guest")
    for opponent, words in ("ann", "yourself"), ("guest", "no account"):
        with pytest.raises(Refusal, match=words):
            challenge(club, "ann", opponent)


def test_a_merge_moves_challenges_and_leaves_one_to_a_pair(club):
    for pair in ("ann", "bob"), ("ann", "cat"), ("bob", "cat"), ("bob", "dan"):
        challenge(club, *pair)
    Player.objects.filter(external_id="cat").update(user=None)
    merge("bob", "cat")
    pairs = Challenge.objects.values_list("challenger__name", "challenged__name")
    assert sorted(pairs) == [("ann", "cat"), ("cat", "dan")]
    assert kinds("cat") == ["challenge"]


def test_challenges_are_exported_and_erased(club):
    challenge(club)
    [row] = all_about(player("bob"))["records"]["challenges"]
    assert (row["challenger"], row["challenged"], row["status"]) == ("ann", "bob", "offered")
    assert b'"challenger"' in signed_in_as("bob").get("/accounts/data.json").getvalue()
    anonymise_player(player=player("bob"), now=NOW, **STAFF)
    assert statuses() == []


def test_only_formats_run_by_members_have_them_and_a_private_site_hides_them(club):
    served = make_format("chess/served")
    assert "No challenges here" in text(signed_in_as("ann").get("/games/chess/served/challenges/"))
    assert "Challenges" not in links(Client().get(served.get_absolute_url()))
    with pytest.raises(Refusal, match="a server runs"):
        challenge(served)
    assert links(Client().get(club.get_absolute_url()))["Challenges"] == PAGE
    assert "Sign in to challenge" in text(Client().get(PAGE))
    configure_site(visibility="members", actor="staff", now=NOW)
    assert Client().get(PAGE).status_code == 302


def test_suggestions_are_close_and_not_met_lately(club):
    members("eve", "new")
    start_at(club, ann=1500, bob=1500, cat=1400, dan=1900, eve=1550)
    play(club, "ann", "bob", "draw", at=NOW - timedelta(days=13))
    play(club, "ann", "cat", "draw", at=NOW - timedelta(days=15))
    play(club, "dan", "guest", "draw", at=NOW)
    play(club, "eve", "guest", "draw", at=NOW)
    challenge(club, "eve", "ann")
    shown = rows(signed_in_as("ann").get(PAGE), "opponents")
    assert [row.split()[0] for row in shown] == ["cat", "dan", "new"]


def test_search_finds_a_member_behind_many_guests(club, monkeypatch):
    monkeypatch.setattr(search, "_CANDIDATES", 2)
    for name in "al", "al1", "al2":
        PlayerFactory(external_id=name)
    members("alexandra")
    [row] = rows(signed_in_as("ann").get(PAGE, {"q": "AL"}), "opponents")
    assert row.startswith("alexandra")


def test_the_page_costs_no_more_for_more_members_or_challenges(club):
    def cost():
        client = signed_in_as("ann")
        with CaptureQueriesContext(connection) as queries:
            assert client.get(PAGE).status_code == 200
        return len(queries)

    challenge(club, "bob", "ann")
    few = cost()
    for name in members(*"uvwxyz")[:4]:
        challenge(club, name, "ann")
    assert cost() == few <= 26


@pytest.mark.parametrize("way", ["take_back", "void"])
def test_a_challenge_reopens_as_it_was_when_its_game_is_undone(club, way):
    challenge(club)
    sent = {"token": "t", "claim": "won" if way == "take_back" else "lost", "minutes": 10}
    signed_in_as("ann").post("/games/chess/blitz/record/?against=bob", sent)
    end_challenges()
    assert "to bob Played" in text(signed_in_as("ann").get(PAGE))
    match_id = Challenge.objects.get().fixture.external_id
    if way == "void":
        void(club, match_id)
    else:
        signed_in_as("ann").post("/games/chess/blitz/play/", {"match": match_id, way: ""})
    assert "bob Has not answered yet" in text(signed_in_as("ann").get(PAGE))
    assert "challenge" in kinds("bob")


@pytest.mark.parametrize(
    ("limit", "pair", "offered"),
    [
        ("MOST_OFFERED", ("ann", "dan"), []),
        ("MOST_A_DAY", ("ann", "dan"), []),
        ("MOST_RECEIVED", ("cat", "dan"), ["cat"]),
    ],
)
def test_only_buttons_that_work_are_shown(club, monkeypatch, limit, pair, offered):
    press("bob", decline=challenge(club).pk)
    challenge(club, *pair)
    monkeypatch.setattr(offers, limit, 1)
    assert (
        re.findall(r'name="opponent" value="(\w+)"', signed_in_as("ann").get(PAGE).text) == offered
    )
