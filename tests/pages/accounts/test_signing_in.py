import re

import pytest
from allauth.core.context import request_context
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.helpers import complete_social_login
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.core.cache import caches
from django.core.cache.backends.db import DatabaseCache
from django.test import Client

from config.demo.cast import SAMPLE_PLAYER
from ratings.models import Player, SiteSettings
from ratings.players.identities import get_player
from tests.factories import UserFactory, play

pytestmark = pytest.mark.django_db

PASSWORD = "correct horse battery"


def sign_up(client, username):
    return client.post("/accounts/signup/", {"username": username, "password1": PASSWORD})


def sign_in(client, username, password=PASSWORD):
    return client.post("/accounts/login/", {"login": username, "password": password})


def test_signing_up_with_a_players_id_claims_nothing(client, blitz):
    play(blitz, {"player": "ann", "name": "Ann Lee"}, "bob")
    sign_up(client, "ann")
    player = get_user(client).player
    assert player.name == "ann"
    assert re.fullmatch("account:[0-9a-f]{32}", player.external_id)
    assert get_player("ann").user is None


def test_staff_close_sign_up_in_admin(client, admin_client):
    form = admin_client.get("/admin/ratings/sitesettings/").url
    assert "checked" in admin_client.get(form).text
    admin_client.post(form, {"name": "Ladderhouse", "visibility": "public"})
    assert "Sign-up is closed" in sign_up(client, "ann").text
    assert not User.objects.filter(username="ann").exists()
    assert "/accounts/signup/" not in client.get("/accounts/login/").text


def test_five_wrong_passwords_lock_the_name_for_every_process(client):
    UserFactory(username="ann")
    for _ in range(5):
        sign_in(client, "ann", "wrong")
    assert "Too many failed login attempts" in sign_in(Client(), "ann").text
    assert isinstance(caches["default"], DatabaseCache)


def test_admin_has_no_sign_in_of_its_own(client):
    UserFactory(username="boss", is_staff=True)
    response = client.post("/admin/login/?next=/admin/", {"username": "boss", "password": PASSWORD})
    assert response.url == "/accounts/login/?next=%2Fadmin%2F"
    assert not get_user(client).is_authenticated
    sign_in(client, "boss")
    assert client.get("/admin/").status_code == 200


def test_without_a_mail_server_a_reset_is_left_to_staff(client, mailoutbox):
    UserFactory(email="ann@example.com")
    assert (
        "Ask its staff"
        in client.post("/accounts/password/reset/", {"email": "ann@example.com"}).text
    )
    assert not mailoutbox


def test_the_throttle_counts_one_address_whatever_port_the_proxy_appends(settings):
    settings.TRUSTED_PROXIES = 1
    for n in range(10):
        sign_in(Client(HTTP_X_FORWARDED_FOR=f"192.0.2.1:{5000 + n}"), f"guess{n}")
    assert "Too many failed" in sign_in(Client(HTTP_X_FORWARDED_FOR="192.0.2.1"), "ann").text
    assert "Too many failed" not in sign_in(Client(HTTP_X_FORWARDED_FOR="192.0.2.2"), "ann").text


@pytest.mark.parametrize("callers", ["192.0.2.1", "unknown, unknown"])
def test_a_forwarded_address_that_is_missing_or_unreadable_stops_no_sign_in(settings, callers):
    settings.TRUSTED_PROXIES = 2
    UserFactory(username="ann")
    assert sign_in(Client(HTTP_X_FORWARDED_FOR=callers), "ann").url == "/me/"


def test_no_other_provider_is_offered_unless_it_is_configured(client):
    assert "Discord" not in client.get("/accounts/login/").text
    for provider in ("discord", "steam", "openid"):
        assert client.get(f"/accounts/{provider}/login/").status_code == 404


@pytest.mark.parametrize("is_open", [True, False])
def test_a_first_sign_in_through_discord_is_a_sign_up(client, settings, is_open):
    settings.SOCIALACCOUNT_PROVIDERS = {"discord": {"APP": {"client_id": "1", "secret": "s"}}}
    SiteSettings(pk=1, sign_up_open=is_open).save()
    request = client.get("/").wsgi_request
    identity = {"id": "42", "username": "mira", "email": "mira@example.com", "verified": True}
    with request_context(request):
        discord = get_adapter().get_provider(request, "discord")
        complete_social_login(request, discord.sociallogin_from_response(request, identity))
    names = Player.objects.filter(user__socialaccount__uid="42").values_list("name", flat=True)
    assert list(names) == (["mira"] if is_open else [])


def test_only_the_demo_has_a_sample_player(client, blitz, settings):
    play(blitz, SAMPLE_PLAYER.id)
    assert "sample player" not in client.get("/").text
    assert client.post("/demo/").status_code == 404
    settings.DEMO = True
    assert "sample player" in client.get("/").text
    client.post("/demo/")
    assert get_user(client).player.external_id == SAMPLE_PLAYER.id
