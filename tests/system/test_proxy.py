"""`serve` behind the real Caddy, with the Caddyfile that we ship, and the Compose file's wiring."""

import re
import time
from contextlib import closing
from http.client import HTTPConnection

import pytest
import yaml

from tests.factories import match_json
from tests.system.processes import Process, free_port, is_listening
from tests.system.site import CHECKOUT, Site, game_server
from tests.system.test_serve import MATCHES

TIMEOUT = 1
ON_LOOPBACK_ALONE = "{\n admin off\n auto_https off\n default_bind 127.0.0.1\n}\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory, migrated_site):
    folder, port = tmp_path_factory.mktemp("caddy"), free_port()
    settings = {"LADDERHOUSE_PROXIES": "1", "LADDERHOUSE_CLIENT_TIMEOUT": str(TIMEOUT)}
    with Site(folder, **settings).start_from(migrated_site) as site:
        site.key, site.proxy = site.create_ladder(), f"http://127.0.0.1:{port}"
        upstream = f"127.0.0.1:{site.start().webs[0].port}"
        shipped = (CHECKOUT / "deploy/Caddyfile").read_text()
        assert "web:8000" in shipped
        (folder / "Caddyfile").write_text(ON_LOOPBACK_ALONE + shipped.replace("web:8000", upstream))
        caddy = Process(
            ["caddy", "run", "--config", "Caddyfile"],
            folder / "caddy.log",
            lambda _: is_listening(port),
            cwd=folder,
            env={"PATH": site.environment["PATH"], "HOME": str(folder), "DOMAIN": site.proxy},
        )
        try:
            caddy.start().wait_until_ready()
            yield site
        finally:
            caddy.kill()
        assert "Traceback" not in site.webs[0].log


@pytest.mark.parametrize("in_chunks", [False, True])
@pytest.mark.parametrize("path", [MATCHES, "/accounts/login/"])
def test_an_oversize_body_gets_our_413(site, path, in_chunks):
    body = b" " * 12 * 2**20
    answers = [
        game_server(site.key).post(site.proxy + path, iter([body]) if in_chunks else body)
        for _ in range(15)
    ]
    assert {answer.status_code for answer in answers} == {413}
    assert all("The body is over 4 MiB." in answer.text for answer in answers)
    assert game_server(site.key).post(site.proxy + MATCHES, json=match_json()).ok


def test_closing_an_idle_connection_is_left_to_the_proxy(site):
    with closing(HTTPConnection("127.0.0.1", site.webs[0].port)) as connection:
        for pause in 0, 2 * TIMEOUT:
            time.sleep(pause)
            connection.request("GET", "/api/v1/games")
            assert b"chess" in connection.getresponse().read()


def test_compose_passes_settings_as_written_and_opens_the_port_for_http3():
    text = (CHECKOUT / "deploy/compose.yaml").read_text()
    services = yaml.safe_load(text)["services"]
    assert "443:443/udp" in services["proxy"]["ports"]
    for name in "web", "worker", "beat", "migrate":
        assert services[name]["env_file"] == [{"path": ".env", "format": "raw"}]
        assert "$" not in services[name]["environment"]["DATABASE_URL"]
    assert set(re.findall(r"\$\{(\w+)", text)) == {"DOMAIN", "POSTGRES_PASSWORD"}
