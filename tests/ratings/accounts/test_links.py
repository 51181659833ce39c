from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
import time_machine
from django.apps import apps
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from ratings.accounts.links import create_claim_link, use_sign_in_link
from ratings.accounts.players import ensure_player
from ratings.corrections.anonymising import anonymise_player
from ratings.fixtures.opening import Seating, open_for_queue
from ratings.fixtures.states import cancel_open
from ratings.messages.refusals import NotFound, Refusal
from ratings.models import ApiKey, LinkAccount, Player, PlayerLink, SiteSettings
from ratings.models.fixtures import Cancellation, Fixture
from ratings.players.identities import get_player
from ratings.site.api_keys import create_api_key, revoke_api_keys
from tests.concurrency import all_at_once
from tests.factories import UserFactory, make_format, play

NEW_ACCOUNT = {"username": "annie", "password1": "correct horse battery"}


@pytest.fixture
def ask(blitz):
    """Asks for a sign-in link, with a key that may."""
    play(blitz, "ann", {"player": "bot", "ai_level": 1})
    _, secret = create_api_key(game=blitz.game, can_sign_in_players=True)
    server = Client(headers={"Authorization": f"Bearer {secret}"})
    return lambda player="ann", game="chess": server.post(
        f"/api/v1/games/{game}/sign-in-links", {"player": player}, content_type="application/json"
    )


@pytest.fixture
def claim(blitz):
    play(blitz)
    return create_claim_link(get_player("ann"), timezone.now())


def test_a_link_survives_a_preview_and_signs_its_player_in_once(client, ask):
    url = ask().json()["url"]
    assert url.split("/")[-2] not in str(PlayerLink.objects.values().get())
    assert "Sign in as <bdi>ann" in client.get(url).text
    assert not get_user(client).is_authenticated
    assert client.post(url).url == "/me/"
    assert get_user(client).player.external_id == "ann"
    assert Client().post(url).status_code == 404


def test_a_link_leads_on_only_within_the_site(client, ask):
    assert client.post(ask().json()["url"] + "?next=/ai/").url == "/ai/"
    assert client.post(ask().json()["url"] + "?next=https://elsewhere.example/").url == "/me/"
    assert User.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_of_two_uses_at_once_only_one_succeeds(ask):
    token = ask().json()["url"].split("/")[-2]

    def use():
        try:
            return use_sign_in_link(token=token, now=timezone.now())
        except NotFound:
            return None

    assert set(all_at_once(use, use)) == {User.objects.get(), None}


def test_a_link_dies_in_five_minutes_or_with_its_key(client, ask):
    url = ask().json()["url"]
    with time_machine.travel(timezone.now() + timedelta(minutes=5)):
        assert client.post(url).status_code == 404
    revoke_api_keys(ApiKey.objects.all(), actor="kim", reason="Why", now=timezone.now())
    assert client.post(url).status_code == 404


def test_a_link_needs_the_permission_and_a_human_of_the_keys_own_game(ask, blitz):
    play(make_format("go/standard"), "gus", "hal")
    registered = ensure_player(UserFactory()).external_id
    play(blitz, registered, "ann")
    assert ask("nobody").status_code == 404
    assert ask("bot").status_code == 422
    assert "no match in this game" in ask("gus").json()["detail"]
    assert "another game" in ask("gus", game="go").json()["detail"]
    assert "signed up on the site" in ask(registered).json()["detail"]
    ApiKey.objects.update(can_sign_in_players=False)
    assert ask().status_code == 403
    assert not PlayerLink.objects.exists()


def test_a_match_gives_no_link_to_another_games_player_unless_the_key_is_trusted(ask, blitz):
    play(make_format("go/standard"), "gus", "hal")
    play(blitz, "gus", "ann")
    refused = ask("gus")
    assert (refused.status_code, "did not introduce" in refused.text) == (403, True)
    ApiKey.objects.update(is_trusted=True)
    assert Client().post(ask("gus").json()["url"]).url == "/me/"
    assert ask("hal").status_code == 403
    unused = ask("gus").json()["url"]
    ApiKey.objects.update(is_trusted=False)
    assert Client().post(unused).status_code == 403


def test_a_link_never_opens_an_account_that_was_made_another_way(client, ask):
    early = ask().json()["url"]
    lookalike = UserFactory(username="player-0123456789ab")
    Player.objects.filter(external_id="ann").update(user=lookalike)
    assert "not made by a sign-in link" in ask().json()["detail"]
    assert client.post(early).status_code == 403
    assert not get_user(client).is_authenticated


def test_an_erased_player_gets_no_link(ask):
    ann = get_player("ann")
    anonymise_player(player=ann, actor="staff", reason="Asked.", now=timezone.now())
    assert ask(ann.external_id).status_code == 409
    with pytest.raises(Refusal, match="erased"):
        create_claim_link(ann, timezone.now())


def test_the_migration_finds_the_accounts_that_links_made(client, ask):
    client.post(ask().json()["url"])
    LinkAccount.objects.all().delete()
    UserFactory(username="player-one")
    import_module("ratings.migrations.0017_trusted_keys").mark_link_accounts(apps, None)
    assert LinkAccount.objects.get().user == get_user(client)


@pytest.mark.parametrize(
    "change", [{"is_staff": True}, {"is_superuser": True}, {"is_active": False}]
)
def test_a_link_never_holds_a_staff_or_disabled_account(client, ask, change):
    client.post(ask().json()["url"])
    unused = ask().json()["url"]
    User.objects.update(**change)
    assert not get_user(client).is_authenticated
    assert Client().post(unused).status_code == 403
    assert ask().status_code == 403


def test_a_link_cannot_change_the_email_of_an_account_with_a_password(client, ask):
    Player.objects.filter(external_id="ann").update(user=UserFactory())
    ApiKey.objects.update(is_trusted=True)
    client.post(ask().json()["url"])
    response = client.post("/accounts/email/", {"action_add": "", "email": "new@example.com"})
    assert response.url.startswith("/accounts/reauthenticate/")


def test_an_account_made_by_a_link_sets_its_first_password(client, ask):
    client.post(ask().json()["url"])
    form = client.get("/accounts/password/change/", follow=True)
    assert form.status_code == 200
    client.post(form.wsgi_request.path, dict.fromkeys(["password1", "password2"], "a new phrase"))
    assert get_user(client).check_password("a new phrase")


def test_a_visitor_claims_a_record_even_while_sign_up_is_closed(client, claim):
    SiteSettings(pk=1, sign_up_open=False).save()
    assert "too common" in client.post(claim, NEW_ACCOUNT | {"password1": "password"}).text
    assert client.post(claim, NEW_ACCOUNT).url == "/me/"
    assert get_user(client).player.external_id == "ann"
    assert Player.objects.count() == 2
    assert Client().get(claim).status_code == 404


def test_a_new_account_trades_its_empty_record_for_the_claimed_one(client, claim):
    client.post("/accounts/signup/", NEW_ACCOUNT)
    assert "your account, annie" in client.get(claim).text
    client.post(claim)
    assert get_player("ann").user.username == "annie"


def test_an_account_that_has_played_is_sent_to_staff_and_the_link_is_kept(client, blitz, claim):
    user = UserFactory()
    play(blitz, ensure_player(user).external_id, "bob")
    client.force_login(user)
    assert "Ask staff to merge" in client.post(claim).text
    assert get_player("ann").user is None
    assert Client().get(claim).status_code == 200


@pytest.mark.parametrize(("is_cancelled", "status"), [(True, 302), (False, 409)])
def test_a_queue_match_stops_a_claim_only_until_it_is_cancelled(
    client, blitz, claim, is_cancelled, status
):
    own, now = ensure_player(UserFactory()), timezone.now()
    seating = [SimpleNamespace(id=player.pk, ai_level=None) for player in (own, get_player("bob"))]
    open_for_queue(
        format=blitz, kind="ranked", seatings=[Seating([p.id for p in seating])], now=now
    )
    if is_cancelled:
        cancel_open(Fixture.objects.all(), Cancellation.STAFF, now)
    client.force_login(own.user)
    assert client.post(claim).status_code == status
    assert get_player("ann").user == (own.user if is_cancelled else None)


def test_a_claim_link_is_no_sign_in_link_and_yields_to_a_newer_one(client, claim):
    assert client.post(claim.replace("/claim/", "/link/")).status_code == 404
    create_claim_link(get_player("ann"), timezone.now())
    assert client.get(claim).status_code == 404


def test_a_record_with_an_account_cannot_be_claimed(client, claim):
    Player.objects.filter(external_id="ann").update(user=UserFactory())
    assert client.post(claim, NEW_ACCOUNT).status_code == 409
    assert not User.objects.filter(username="annie").exists()
    with pytest.raises(Refusal, match="already has an account"):
        create_claim_link(get_player("ann"), timezone.now())


def test_anonymising_a_player_ends_their_links(client, claim):
    anonymise_player(player=get_player("ann"), actor="staff", reason="Asked.", now=timezone.now())
    assert client.get(claim).status_code == 404
