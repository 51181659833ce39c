import os
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection

from config.demo.history import ensure_demo_history
from config.listening import add_address_arguments
from config.operations.embedded_celery import start_embedded_celery
from config.operations.first_staff import first_staff_path
from config.server.web_server import run_web_server
from ratings.management import base
from ratings.messages.message import Named
from ratings.messages.refusals import Refusal


class Command(base.Command):
    help = "Serve the site. Without CELERY_BROKER_URL it also runs Celery's worker and beat."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="a sample site, apart from real data"
        )
        add_address_arguments(parser)
        parser.add_argument(
            "--workers", type=int, default=min(os.cpu_count() or 1, 4), help="web processes"
        )

    def handle(self, host: str, port: int, workers: int, **_: Any) -> None:
        if workers < 1:
            raise Refusal(
                "too_few_workers", "{option} must be at least 1.", option=Named("workers")
            )
        address = _free_address(host, port)
        if settings.DEMO:
            ensure_demo_history(self.say)
        url = settings.SITE_URL
        staff_path = first_staff_path()
        connection.close()

        def announce() -> None:
            if not settings.BROKER_URL:
                start_embedded_celery()
            self.say(f"Ladderhouse is at {url}/ with its data in {settings.DATA_DIR}")
            if staff_path:
                self.say(f"Create the first staff account at {url}{staff_path}")
            self.say("Ctrl-C stops it.")

        stopped_on_request = run_web_server(address, port, workers, when_ready=announce)
        if not stopped_on_request:
            self.say("The web server has failed.")
        # A normal exit would wait for any long job, which can as well resume next time.
        os._exit(0 if stopped_on_request else 1)


def _free_address(host: str, port: int) -> str:
    """Checked here, because the web server would silently share a port with a twin."""
    if not 0 < port < 2**16:
        raise Refusal("no_such_port", "{option} must be from 1 to 65535.", option=Named("port"))
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise Refusal(
            "cannot_listen",
            "Cannot listen on {host}:{port}: {cause}",
            host=host,
            port=port,
            cause=error,
        ) from None
    return str(address[0])
