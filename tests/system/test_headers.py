"""Headers as they are on the wire, which Django's test client never shows."""

import pytest

from tests.system.site import Site, game_server

_USER = """
from django.contrib.auth.models import User
User.objects.create_superuser("ann", password="a long password")
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, migrated_site):
    settings = {"LADDERHOUSE_METRICS_TOKEN": "token", "LADDERHOUSE_PROXIES": "1"}
    with Site(tmp_path_factory.mktemp("headers"), **settings).start_from(migrated_site) as site:
        site.create_ladder()
        site.python(_USER)
        yield site.start()


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_another_applications_cookie_does_not_stop_signing_in(site, encoding):
    browser, login = game_server(), f"{site.url}/accounts/login/"
    browser.cookies["town"] = "Zürich".encode(encoding).decode("latin-1")
    browser.get(login)
    form = {"login": "ann", "password": "a long password"}
    browser.post(login, form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
    admin = browser.get(f"{site.url}/admin/", allow_redirects=False)
    assert not admin.request.headers["Cookie"].isascii()
    assert admin.status_code == 200


@pytest.mark.parametrize(
    "header",
    [
        "Authorization",
        "Content-Type",
        "Host",
        "If-None-Match",
        "Origin",
        "Range",
        "Referer",
        "X-CSRFToken",
        "X-Forwarded-For",
    ],
)
def test_no_header_that_is_not_ascii_is_a_server_error(site, header):
    headers = {header: "Bearer Zürich²".encode()}
    for path in "/", "/accounts/login/", "/api/v1/games", "/metrics", "/static/logo.svg":
        for method in "GET", "POST":
            answer = game_server().request(method, site.url + path, headers=headers)
            assert answer.status_code < 500, (method, path)


@pytest.mark.parametrize(
    "path", ["/api/v1/games", "/api/v1/games/chess/formats/blitz/standings?player=a"]
)
def test_head_has_the_headers_of_get_and_no_body(site, path):
    server = game_server()  # one connection, on which a stray body would spoil the next answer
    head, whole = server.head(site.url + path), server.get(site.url + path)
    assert (head.status_code, whole.status_code) == (200, 200)
    assert int(head.headers["Content-Length"]) == len(whole.content)
