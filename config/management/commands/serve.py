import os
import signal
import socket
import subprocess
import sys
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from config.demo.history import ensure_demo_history
from config.embedded import start_embedded_celery
from config.first_staff import first_staff_path
from ratings.errors import Refusal
from ratings.management import base

_STOP_SECONDS = 5
_EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(base.Command):
    help = "Serve the site. Without CELERY_BROKER_URL it also runs Celery's worker and beat."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="a sample site, apart from real data"
        )
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--workers", type=int, default=min(os.cpu_count() or 1, 4), help="web processes"
        )

    def handle(self, host: str, port: int, workers: int, **_: Any) -> None:
        address = _free_address(host, port)
        if settings.DEMO:
            ensure_demo_history(self.say)
        shown_host = socket.gethostname() if host in _EVERY_ADDRESS else host
        shown_host = f"[{shown_host}]" if ":" in shown_host else shown_host
        url = os.environ.get("LADDERHOUSE_URL", f"http://{shown_host}:{port}").rstrip("/")

        signal.signal(signal.SIGTERM, signal.default_int_handler)
        web = _start_web_server(address, port, workers, url)
        try:
            _wait_until_listening(web, address, port)
            if not settings.BROKER_URL:
                start_embedded_celery()
            self.say(f"Ladderhouse is at {url}/ with its data in {settings.DATA_DIR}")
            if path := first_staff_path():
                self.say(f"Create the first staff account at {url}{path}")
            self.say("Ctrl-C stops it.")
            status = web.wait()
        except KeyboardInterrupt:
            status = 0
        finally:
            _stop(web)
        # A normal exit would wait for any long job, which can as well resume next time.
        os._exit(status)


def _free_address(host: str, port: int) -> str:
    """Checked here, because the web server would silently share a port with a twin."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise Refusal(f"Cannot listen on {host}:{port}: {error}") from None
    return str(address[0])


def _start_web_server(address: str, port: int, workers: int, url: str) -> subprocess.Popen:
    options = {
        "interface": "wsgi",
        "host": address,
        "port": port,
        "workers": workers,
        "blocking-threads": 8,
        "workers-kill-timeout": _STOP_SECONDS - 2,
        "log-level": "error",
    }
    command = [sys.executable, "-m", "granian", "--respawn-failed-workers", "--no-ws"]
    command += [f"--{name}={value}" for name, value in options.items()]
    python_path = os.pathsep.join(filter(None, sys.path))
    environment = os.environ | {"LADDERHOUSE_URL": url, "PYTHONPATH": python_path}
    return subprocess.Popen([*command, "config.wsgi:application"], env=environment)


def _wait_until_listening(web: subprocess.Popen, address: str, port: int) -> None:
    host = "localhost" if address in _EVERY_ADDRESS else address
    while web.poll() is None:
        try:
            return socket.create_connection((host, port)).close()
        except ConnectionError:
            time.sleep(0.05)
    raise Refusal("The web server stopped as it started.")


def _stop(web: subprocess.Popen) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    web.terminate()
    try:
        web.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        web.kill()
