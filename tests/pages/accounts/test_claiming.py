"""Both sign-ins from end to end. The providers are stand-ins, and no request leaves the process."""

from io import BytesIO
from urllib.parse import parse_qs, urlsplit

import orjson
import pytest
import requests
from django.contrib.auth import get_user
from django.urls import include, path

from ratings.models import Player
from tests.factories import UserFactory, play
from tests.pages.accounts import test_steam

pytestmark = pytest.mark.urls(__name__)
urlpatterns = [
    path("accounts/", include("allauth.socialaccount.providers.discord.urls")),
    *test_steam.urlpatterns,
]


class Providers(test_steam.Steam):
    """Discord's authorization code grant, beside Steam."""

    def send(self, request, timeout, **options):
        if request.url == "https://discord.com/api/oauth2/token":
            form = parse_qs(request.body)
            assert (form["grant_type"], form["code"]) == (["authorization_code"], ["granted"])
            answer = {"access_token": "t", "token_type": "Bearer", "expires_in": 604800}
        elif request.url == "https://discord.com/api/users/@me":
            assert request.headers["Authorization"] == "Bearer t"
            answer = {"id": "7656", "username": "mira", "discriminator": "0", "global_name": "Mira"}
        else:
            return super().send(request, timeout, **options)
        response = requests.Response()
        response.status_code, response.raw = 200, BytesIO(orjson.dumps(answer))
        response.headers["Content-Type"] = "application/json"
        return response


@pytest.fixture(params=["discord", "steam"])
def provider(request, settings, monkeypatch, db):
    name = request.param
    settings.SOCIALACCOUNT_PROVIDERS = {name: {"APP": {"client_id": name, "secret": "s"}}}
    settings.CLAIMING_PROVIDERS = [name]
    monkeypatch.setattr("requests.adapters.HTTPAdapter.send", Providers().send)
    return name


def sign_in(client, provider, process="login"):
    sent = client.post(f"/accounts/{provider}/login/?process={process}")
    asked = parse_qs(urlsplit(sent.url).query)
    if provider == "steam":
        test_steam.come_back(client, return_to=asked["openid.return_to"][0])
    else:
        client.get(asked["redirect_uri"][0], {"code": "granted", "state": asked["state"][0]})
    return Player.objects.get(user=get_user(client))


def test_a_first_sign_in_claims_the_player_with_that_id(client, blitz, provider):
    play(blitz, f"{provider}:7656")
    assert sign_in(client, provider).external_id == f"{provider}:7656"
    assert Player.objects.count() == 2


def test_results_that_come_after_the_sign_in_are_theirs(client, blitz, provider):
    player = sign_in(client, provider)
    play(blitz, f"{provider}:7656")
    assert player.standings.get().rating == 1020


@pytest.mark.parametrize("has_played", [False, True])
def test_nothing_is_claimed_until_it_is_turned_on(client, blitz, provider, settings, has_played):
    play(blitz, f"{provider}:7656")
    settings.CLAIMING_PROVIDERS = []
    own = sign_in(client, provider).external_id
    assert own.startswith("account:")
    if has_played:
        play(blitz, own)
    client.logout()
    settings.CLAIMING_PROVIDERS = [provider]
    assert sign_in(client, provider).external_id == (own if has_played else f"{provider}:7656")


def test_connecting_claims_too(client, blitz, provider):
    play(blitz, f"{provider}:7656")
    client.force_login(UserFactory(password=None))
    assert sign_in(client, provider, "connect").external_id == f"{provider}:7656"


def test_a_player_who_has_an_account_is_not_taken(client, blitz, provider):
    play(blitz, f"{provider}:7656")
    Player.objects.filter(external_id=f"{provider}:7656").update(user=UserFactory())
    assert sign_in(client, provider).external_id.startswith("account:")
