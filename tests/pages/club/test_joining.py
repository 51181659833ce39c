from datetime import timedelta
from unittest import mock

import orjson
import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from ratings.accounts.claim_requests import ask_to_claim
from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.players import hide_player, merge_players
from ratings.fixtures.opening import Seating, open_for_queue
from ratings.fixtures.states import cancel_open
from ratings.importing.namesakes import Namesakes, match_members
from ratings.messages.refusals import Conflict
from ratings.models import ClaimRequest, Player
from ratings.models.fixtures import Cancellation
from ratings.players.identities import get_player
from tests.admin_actions import choose, preview_and_apply
from tests.every_row import every_row
from tests.factories import PlayerFactory, day, make_format, play, ratings_of, record, report
from tests.pages.club.helpers import (
    PASSWORD,
    configure,
    member,
    organiser,
    share,
    sign_up,
    signed_in,
)
from tests.pages.helpers import staff_says

SHARE = "/games/chess/blitz/share/"


def ask(name, whose):
    user = member(name).user
    ask_to_claim(user=user, player=get_player(whose), now=timezone.now())
    return ClaimRequest.objects.get(user=user)


def approve(asked):
    staff = organiser()
    return preview_and_apply(lambda **fields: choose(staff, "approve", asked, **fields))[1]


@pytest.mark.parametrize("settings_", [{"visibility": "members"}, {"sign_up_open": False}])
def test_an_invitation_opens_sign_up_and_leads_to_its_ladder(blitz, client, settings_):
    play(blitz, "zanzibar")
    configure(**settings_)
    assert "zanzibar" not in sign_up(client, "eve").text
    assert not User.objects.exists()
    link = share(blitz, "invitation")
    for name in "mira", "noor":
        guest = Client()
        page = guest.get(link.path).url
        assert (
            guest.post(page, {"username": name, "password1": PASSWORD}).url == "/games/chess/blitz/"
        )
        assert guest.get(link.path).url == "/games/chess/blitz/"


@pytest.mark.parametrize("end", ["revoked", "expired"])
def test_a_dead_invitation_shuts_even_a_form_that_is_open(blitz, client, clock, end):
    configure(visibility="members")
    link = share(blitz, "invitation")
    clock.shift(timedelta(days=29))
    client.get(link.path)
    if end == "revoked":
        organiser().post(SHARE, {"revoke": link.token})
    else:
        clock.shift(timedelta(days=1))
    assert "Sign-up is closed" in sign_up(client, "mira").text
    assert client.get(link.path).status_code == 404
    assert share(blitz, "invitation").token != link.token


def test_the_share_page_survives_being_sent_twice_or_left_open(blitz):
    staff, old = organiser(), share(blitz, "screen")
    staff.post(SHARE, {"make": "screen"})
    assert share(blitz, "screen") == old
    staff.post(SHARE, {"revoke": old.token})
    new = share(blitz, "screen")
    assert new.path in staff.post(SHARE, {"revoke": old.token}, follow=True).text


def test_only_staff_see_the_invitation_on_the_ladder(blitz, client):
    token = share(blitz, "invitation").token
    assert token in organiser().get("/games/chess/blitz/?welcome").text
    for visitor in client, signed_in(member("mira").user):
        assert token not in visitor.get("/games/chess/blitz/?welcome").text


def test_this_is_me_gives_nothing_until_staff_approve_and_then_leaves_one_row(blitz, client):
    play(blitz)
    sign_up(client, "ann", record="ann")
    own = get_user(client).player
    assert own.external_id != "ann"
    assert "when staff approve" in client.get("/accounts/").text
    play(blitz, own.external_id, "bob")
    approve(ClaimRequest.objects.get())
    assert get_user(client).player == get_player("ann")
    assert set(ratings_of(blitz)) == {"ann", "bob"}
    assert not ClaimRequest.objects.exists()


def test_only_listed_humans_without_an_account_can_be_asked_for(blitz, client):
    play(blitz, "ann", {"player": "bot", "ai_level": 1})
    hide_player(player=PlayerFactory(external_id="shy"), **staff_says())
    for whose in "bot", "shy", member("mira").external_id, "nobody":
        assert "No player without an account" in sign_up(client, "eve", record=whose).text


def test_on_a_large_ladder_the_name_is_typed(blitz, client):
    play(blitz, {"player": "1", "name": "Ann Lee"}, {"player": "2", "name": "Bo"})
    PlayerFactory(name="Bo")
    with mock.patch("pages.accounts.forms._MOST_LISTED", 2):
        assert "Ann Lee" not in client.get("/accounts/signup/").text
        assert "Several players" in sign_up(client, "bo", record="bo").text
        sign_up(client, "ann", record="ann lee")
    assert ClaimRequest.objects.get().player.external_id == "1"


def test_of_two_who_ask_for_one_record_the_second_can_only_be_declined(blitz):
    play(blitz)
    first, second = ask("mira", "ann"), ask("eve", "ann")
    approve(first)
    assert "have an account" in approve(second).text
    choose(organiser(), "decline", second, step="apply", reason="Not hers")
    assert get_player("ann").user.username == "mira"
    assert not ClaimRequest.objects.exists()


def test_a_request_follows_a_merge_and_ends_with_an_erasure_or_its_account(blitz):
    play(blitz)
    ask("mira", "ann")
    merge_players(source=get_player("ann"), into=get_player("bob"), **staff_says())
    assert ClaimRequest.objects.get().player.external_id == "bob"
    anonymise_player(player=ask("eve", "bob").user.player, **staff_says())
    organiser().post(f"/admin/auth/user/{ask('noor', 'bob').user_id}/delete/", {"post": "yes"})
    assert ClaimRequest.objects.get().user.username == "mira"
    anonymise_player(player=get_player("bob"), **staff_says())
    assert not ClaimRequest.objects.exists()


def test_a_member_can_ask_later_and_withdraw(blitz):
    play(blitz)
    mira = signed_in(member("mira").user)
    for whose, expected in ("ann", ["ann"]), ("bob", ["bob"]), ("", []):
        mira.post("/accounts/this-is-me/", {"record": whose})
        assert [r.player.external_id for r in ClaimRequest.objects.all()] == expected


def test_claim_links_for_everyone_work_on_a_private_site_and_spoil_no_earlier_one(blitz, client):
    play(blitz)
    play(blitz, member("mira").external_id, {"player": "bot", "ai_level": 1})
    configure(visibility="members")
    staff = organiser()
    first, again = (dict(staff.post("/site/claim-links/").context["links"]) for _ in range(2))
    assert [player.external_id for player in first] == ["ann", "bob"]
    ann = get_player("ann")
    client.post(first[ann], {"username": "annie", "password1": PASSWORD})
    assert get_user(client).player == ann
    assert Client().get(again[ann]).status_code == 404


def test_claim_links_come_a_page_at_a_time(blitz):
    play(blitz)
    with mock.patch("pages.club.share.CLAIM_LINKS_A_PAGE", 1):
        last = organiser().post("/site/claim-links/").context["last"]
        rest = organiser().post(f"/site/claim-links/?after={last.pk}").context
    assert ([player.name for player, _ in rest["links"]], rest["last"]) == (["bob"], None)


def test_an_import_is_asked_about_a_members_name(db):
    mira = member("Mira")
    assert match_members(["Noor"], "") == match_members(["mira"], "different") == {}
    with pytest.raises(Namesakes, match="'MIRA '"):
        match_members(["MIRA ", "Noor"], "")
    assert match_members(["MIRA ", "Noor"], "same") == {"MIRA ": mira.external_id}
    (namesake := member("noor")).name = "mira"
    namesake.save()
    with pytest.raises(Conflict, match="Several members"):
        match_members(["mira"], "same")


def test_a_player_renames_themselves_for_good_but_not_to_anothers_name(blitz):
    play(blitz)
    Player.objects.filter(external_id="ann").update(user=User.objects.create_user("annie"))
    ann = signed_in(User.objects.get())
    for bad in "BOB", "anonymous", "\u200b", "a\x07", "x" * 101:
        assert ann.post("/accounts/name/", {"name": bad}).context["form"].errors
    ann.post("/accounts/name/", {"name": " Ann   Lee "})
    play(blitz, {"player": "ann", "name": "From the server"})
    assert get_player("ann").name == "Ann Lee"

    ann.post("/accounts/name/", {"name": "Rude"})
    form = {"name": "Ann", "keeps_name": "on", "user": User.objects.get().pk}
    organiser().post(f"/admin/ratings/player/{get_player('ann').pk}/change/", form)
    assert "Staff chose this name" in ann.post("/accounts/name/", {"name": "Rude"}).text
    assert get_player("ann").name == "Ann"


def test_the_download_has_every_match_of_theirs_in_every_game(blitz):
    mira = member("mira")
    record(blitz, *(report(mira.external_id) for _ in range(201)), report("cy", "di"))
    play(make_format("go/nine"), mira.external_id, metadata={"for": "staff"})
    data = orjson.loads(signed_in(mira.user).get("/accounts/data.json").getvalue())
    assert (data["records"]["account"][0]["username"], data["player"]) == ("mira", mira.external_id)
    matches = [match for history in data["formats"] for match in history["matches"]]
    assert len({match["id"] for match in matches}) == len(matches) == 202
    assert not any(match.get("metadata") for match in matches)
    assert organiser().get("/accounts/data.json").json().keys() == {"records"}


def test_a_player_erases_themselves_and_no_rating_moves(blitz, client):
    sign_up(client, "zanzibar")
    play(blitz, get_user(client).player.external_id)
    client.post("/accounts/name/", {"name": "Zanzibar Jones"})
    before = sorted(ratings_of(blitz).values())
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    assert client.post("/accounts/erase/", {"understood": ""}).context["form"].errors
    assert "are erased" in client.post("/accounts/erase/", {"understood": "on"}, follow=True).text
    assert "zanzibar" not in str(every_row()).lower()
    assert sorted(ratings_of(blitz).values()) == before
    assert not get_user(client).is_authenticated


def test_erasing_asks_for_the_password_of_a_session_that_is_not_fresh(db):
    answer = signed_in(member("mira").user).post("/accounts/erase/", {"understood": "on"})
    assert answer.url.startswith("/accounts/reauthenticate/")
    assert Player.objects.get().name == "mira"


def test_an_account_with_no_password_can_erase_itself_but_not_during_a_match(blitz):
    ann = PlayerFactory(user=User.objects.create_user("ann"))
    open_for_queue(format=blitz, kind="ranked", seatings=[Seating([ann.pk])], now=day(1))
    client = signed_in(ann.user)
    assert "Finish it first" in client.post("/accounts/erase/", {"understood": "on"}).text
    cancel_open(blitz.fixtures.all(), Cancellation.SERVER, day(1))
    client.post("/accounts/erase/", {"understood": "on"})
    assert Player.objects.get().name == "Anonymous"
