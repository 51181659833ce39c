import getpass
import re
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import DomainNameValidator
from django.template.loader import render_to_string

from ratings.management import base
from ratings.messages.message import Named
from ratings.messages.refusals import Refusal

_NEXT_STEPS = """\
Wrote ladderhouse.service and Caddyfile, and put the address and data folder in .env. Now run:

    sudo cp ladderhouse.service /etc/systemd/system/
    sudo systemctl enable --now ladderhouse
    sudo cp -b Caddyfile /etc/caddy/Caddyfile
    sudo systemctl reload caddy

Then `ladderhouse doctor`, in this folder, checks it all. A new site's log has the link for its
first staff account: sudo journalctl -u ladderhouse"""


class Command(base.Command):
    help = "Write a systemd unit and a Caddyfile into this folder, to serve a domain over HTTPS."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("domain", metavar="DOMAIN", help="such as ladder.example.com")
        parser.add_argument("--port", type=int, default=8000, help="behind Caddy, on loopback")

    def handle(self, domain: str, port: int, **_: Any) -> None:
        if not 0 < port < 2**16:
            raise Refusal("no_such_port", "{option} must be from 1 to 65535.", option=Named("port"))
        domain = _read_domain(domain)
        command = [sys.executable, Path(sys.argv[0]).absolute(), "serve", "--port", port]
        context = {
            "domain": domain,
            "port": port,
            "user": getpass.getuser(),
            "folder": str(Path.cwd()).replace("%", "%%"),
            "data": _quoted(f"LADDERHOUSE_DATA_DIR={settings.DATA_DIR}"),
            "command": " ".join(map(_quoted, command)).replace("$", "$$"),
        }
        for name in "ladderhouse.service", "Caddyfile":
            Path(name).write_text(render_to_string(f"hosting/{name}", context), encoding="utf-8")
        _store("LADDERHOUSE_URL", f"https://{domain}")
        _store("LADDERHOUSE_DATA_DIR", str(settings.DATA_DIR))
        self.say(_NEXT_STEPS)


def _read_domain(typed: str) -> str:
    domain = typed.lower().removeprefix("https://").removeprefix("http://").rstrip("/.")
    try:
        DomainNameValidator()(domain)
        return domain.encode("idna").decode()
    except (ValidationError, UnicodeError):
        raise Refusal(
            "not_a_domain", "{given!r} is not a domain like ladder.example.com.", given=typed
        ) from None


def _quoted(word: object) -> str:
    """One word in a unit file, where `%` would begin a specifier."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", str(word)).replace("%", "%%") + '"'


def _store(name: str, value: str) -> None:
    """In `.env`, so that the service and the commands run from this folder agree on it."""
    file = Path(".env")
    file.touch(mode=0o600)
    lines = file.read_text(encoding="utf-8").splitlines()
    others = [line for line in lines if not re.match(f"(export )?{name}=", line)]
    file.write_text("\n".join([*others, f"{name}={value}", ""]), encoding="utf-8")
