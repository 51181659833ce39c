"""Steam is a stand-in here, and no request leaves the process."""

import logging
from io import BytesIO
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from django.contrib.auth import get_user
from django.urls import include, path
from openid.store.nonce import mkNonce

from config import urls

pytestmark = [pytest.mark.django_db, pytest.mark.urls(__name__)]
urlpatterns = [path("accounts/", include("pages.accounts.steam")), *urls.urlpatterns]

API_KEY = "0123456789ABCDEF"
OPENID, LOGIN = "https://steamcommunity.com/openid", "https://steamcommunity.com/openid/login"
IDENTITY = f"{OPENID}/id/7656"
SUMMARY = "https://api.steampowered.com/ISteamUser/GetPlayerSummaries/v0002/"


def service(kind):
    return f"""<xrds:XRDS xmlns:xrds="xri://$xrds" xmlns="xri://$xrd*($v*2.0)"><XRD><Service>
        <Type>http://specs.openid.net/auth/2.0/{kind}</Type><URI>{LOGIN}</URI>
        </Service></XRD></xrds:XRDS>"""


class Steam:
    BODIES = {
        OPENID: service("server"),
        IDENTITY: service("signon"),
        LOGIN: "ns:http://specs.openid.net/auth/2.0\nis_valid:true\n",
        SUMMARY: '{"response": {"players": [{"steamid": "7656", "personaname": "mira"}]}}',
    }

    def __init__(self):
        self.faults, self.headers, self.timeouts = {}, {}, {}

    def send(self, request, timeout, **_):
        url = request.url.partition("?")[0]
        self.timeouts[url] = timeout
        status = self.faults.get(url, 200)
        if status == "silence":
            raise requests.Timeout(f"No answer from {request.url}")
        response = requests.Response()
        response.status_code, response.url, response.request = status, request.url, request
        response.headers.update({"Content-Type": "application/xrds+xml"} | self.headers)
        response.raw = BytesIO(self.BODIES.get(url, "").encode())
        return response


@pytest.fixture
def steam(settings, monkeypatch):
    settings.SOCIALACCOUNT_PROVIDERS = {"steam": {"APP": {"client_id": "steam", "secret": API_KEY}}}
    steam = Steam()
    monkeypatch.setattr("requests.adapters.HTTPAdapter.send", steam.send)
    monkeypatch.setattr(
        "openid.fetchers.Urllib2Fetcher.urlopen",
        lambda _, request: steam.timeouts.update({request.full_url: None}),
    )
    return steam


def come_back(client, identity=IDENTITY, return_to="http://testserver/accounts/steam/callback/"):
    fields = {
        "ns": "http://specs.openid.net/auth/2.0",
        "mode": "id_res",
        "op_endpoint": LOGIN,
        "claimed_id": identity,
        "identity": identity,
        "return_to": return_to,
        "response_nonce": mkNonce(),
        "assoc_handle": "1234567890",
        "signed": "signed,op_endpoint,claimed_id,identity,return_to,response_nonce,assoc_handle",
        "sig": "c2ln",
    }
    query = parse_qs(urlsplit(return_to).query) | {f"openid.{k}": v for k, v in fields.items()}
    return client.get("/accounts/steam/callback/", query)


def sign_in(client):
    sent = client.post("/accounts/steam/login/")
    if sent.status_code != 302:
        return sent
    [return_to] = parse_qs(urlsplit(sent.url).query)["openid.return_to"]
    return come_back(client, return_to=return_to)


def test_a_player_signs_in_and_every_request_to_steam_has_a_timeout(client, steam):
    assert sign_in(client).url == "/me/"
    assert get_user(client).player.name == "mira"
    assert steam.timeouts == dict.fromkeys(Steam.BODIES, 5)


@pytest.mark.parametrize(
    "identity",
    [
        "https://elsewhere.example/openid/id/7656",
        "https://steamcommunity.com.elsewhere.example/openid/id/7656",
        "https://steamcommunity.com@elsewhere.example/openid/id/7656",
        "https://steamcommunity.com/openid/../id/a-profile",
        "http://steamcommunity.com/openid/id/7656",
        "=a.name",
    ],
)
def test_an_identity_that_is_not_steams_is_refused_unfetched(client, steam, identity):
    response = come_back(client, identity)
    assert not steam.timeouts
    assert response.status_code in (401, 403)


def test_a_redirect_away_from_steam_is_not_followed(client, steam):
    steam.faults, steam.headers = {IDENTITY: 302}, {"Location": "https://elsewhere.example/"}
    assert come_back(client).status_code == 403
    assert list(steam.timeouts) == [IDENTITY]


@pytest.mark.parametrize("url", Steam.BODIES)
@pytest.mark.parametrize("fault", [429, 502, "silence"])
def test_steam_failing_at_any_step_is_explained_and_logs_no_key(client, steam, caplog, url, fault):
    caplog.set_level(logging.DEBUG)
    steam.faults = {url: fault}
    response = sign_in(client)
    assert response.status_code == 503
    assert "Steam is not answering" in response.text
    assert "Steam failed" in caplog.text
    assert API_KEY not in caplog.text + response.text
    assert not get_user(client).is_authenticated
