import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import orjson
import pytest

from tests.factories import match_json
from tests.receiver import Receiver
from tests.system.processes import is_listening, wait_for
from tests.system.site import Site, game_server

MATCHES = "/api/v1/games/chess/formats/blitz/matches"
ASSET = re.compile(r"<(?:link|script)\b[^>]*\b(?:href|src)=\"([^\"]+)\"")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("served")) as site:
        yield site.start()


def survivors(process):
    listing = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat=,args="], text=True)
    rows = (line.split(maxsplit=2) for line in listing.splitlines())
    return [row for row in rows if int(row[0]) == process.pid and not row[1].startswith("Z")]


def oldest_other_thread(process):
    """Linux offers a signal for a process to the thread whose ID it was sent to."""
    threads = {int(entry.name) for entry in Path(f"/proc/{process.pid}/task").iterdir()}
    return min(threads - {process.pid})


def test_it_listens_on_loopback_alone(served):
    port = served.webs[0].port
    assert is_listening(port)
    # A listener on every address would hold this one too.
    socket.create_server(("127.0.0.2", port)).close()


def test_its_data_and_generated_key_are_private(served):
    key = served.data_dir / "secret_key"
    assert (served.data_dir.stat().st_mode & 0o777, key.stat().st_mode & 0o777) == (0o700, 0o600)
    assert len(key.read_text()) >= 50
    assert key.read_text() not in served.webs[0].log


def test_it_runs_its_own_worker_and_beat(served):
    wait_for(lambda: game_server().get(f"{served.url}/healthz").ok, "a tick")
    written = {path.name for path in served.folder.iterdir() if path.suffix != ".log"}
    assert written == {"data"}, "Nothing belongs in the working folder."


def test_the_staff_link_works_once(served):
    [link] = re.findall(r"http://\S+/setup/\S+", served.webs[0].log)
    browser = game_server()
    assert browser.get(f"{link[:-1]}x/").status_code == 404
    browser.get(link)
    password = "correct horse battery"
    form = {"username": "ann", "password1": password, "password2": password}
    landing = browser.post(link, {**form, "csrfmiddlewaretoken": browser.cookies["csrftoken"]})
    assert (landing.status_code, landing.url) == (200, f"{served.url}/admin/")
    assert game_server().get(link).status_code == 404


@pytest.mark.parametrize("page", ["/", "/api/v1/docs"])
def test_a_page_needs_nothing_but_this_server(served, page):
    browser = game_server()
    assets = ASSET.findall(browser.get(served.url + page).text)
    assert assets
    for asset in assets:
        assert asset.startswith("/static/")
        assert browser.get(served.url + asset).ok


def test_a_body_sent_in_chunks_is_read_up_to_the_limit(served):
    server = game_server(served.create_ladder())
    body = orjson.dumps(match_json())
    assert server.post(served.url + MATCHES, iter([body[:9], body[9:]])).status_code in (201, 202)
    assert server.post(served.url + MATCHES, iter([b" " * 2**22, body])).status_code == 413


def test_its_web_processes_and_its_worker_know_the_address_that_it_serves(served):
    served.run("create_format", "go/nine", "--preset", "tiered")
    key = served.run("create_api_key", "go", "--can", "report,sign-in").stdout.strip()
    server = game_server(key)
    with Receiver() as channel:
        served.python(
            "from ratings.models import Game, Webhook\n"
            "go = Game.objects.get(slug='go')\n"
            f"Webhook.objects.create(game=go, kind='discord', url='{channel.url}')"
        )
        server.post(f"{served.url}/api/v1/games/go/formats/nine/matches", json=match_json("ida"))
        [(headers, _), *_] = wait_for(lambda: channel.requests, "a post")
    assert f"({served.url}," in headers["user-agent"]
    link = server.post(f"{served.url}/api/v1/games/go/sign-in-links", json={"player": "ida"})
    assert link.json()["url"].startswith(f"{served.url}/accounts/link/")


def test_a_port_in_use_is_refused(served):
    second = served.run("serve", "--port", served.webs[0].port, check=False)
    assert second.returncode == 1
    assert "Cannot listen on 127.0.0.1" in second.stderr
    assert "Traceback" not in second.stderr


@pytest.mark.parametrize("ending", ["Ctrl-C", "SIGTERM", "SIGTERM, taken by a thread", "SIGKILL"])
def test_it_leaves_nothing_behind(served, ending):
    web = served.add_web("--workers", 2).wait_until_ready()
    assert len(survivors(web)) >= 3
    if ending == "Ctrl-C":
        web.press_ctrl_c()
        status = web.wait()
    elif ending == "SIGTERM, taken by a thread":
        os.kill(oldest_other_thread(web), signal.SIGTERM)
        status = web.wait()
    else:
        status = web.stop(signal.Signals[ending])
    assert status == (-signal.SIGKILL if ending == "SIGKILL" else 0)
    wait_for(lambda: not survivors(web), "its processes to end", seconds=20)
    assert not is_listening(web.port)
    assert "Traceback" not in web.log
