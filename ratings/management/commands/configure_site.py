from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from ratings.formats.typed_rules import split_setting
from ratings.management import base
from ratings.messages.message import Named
from ratings.messages.refusals import Refusal
from ratings.models import SiteSettings
from ratings.site.branding import MAX_LOGO_BYTES
from ratings.site.site_settings import configure_site

_KEYS = ("name", "visibility", "colour", "logo", "sign_up_open", "language", "time_zone")
_SWITCH = {"yes": True, "true": True, "no": False, "false": False}


class Command(base.Command):
    help = "Change the site's name, visibility, look, language or zone, and print its settings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--set",
            dest="changes",
            metavar="KEY=VALUE",
            nargs="+",
            action="extend",
            default=[],
            help="name=TEXT, visibility=public|members, colour=#RRGGBB|none, logo=FILE|none, "
            "sign_up_open=yes|no, language=CODE or time_zone=AREA/CITY",
        )

    def handle(self, changes: list[str], **_: Any) -> None:
        if changes:
            configure_site(actor=self.actor, now=timezone.now(), **dict(map(_read, changes)))
        site = SiteSettings.load()
        self.stdout.write(
            f"name={site.name}\nvisibility={site.visibility}\ncolour={site.colour or 'none'}\n"
            f"logo={'own' if site.logo_version else 'none'}\n"
            f"sign_up_open={'yes' if site.sign_up_open else 'no'}\n"
            f"language={site.language}\ntime_zone={site.zone}"
        )


def _read(setting: str) -> tuple[str, Any]:
    key, text = split_setting(setting, _KEYS)
    is_none = text.lower() in ("", "none")
    if key == "logo":
        return key, b"" if is_none else _read_file(Path(text))
    if key == "sign_up_open":
        if text.lower() not in _SWITCH:
            raise Refusal(
                "setting_not_yes_or_no",
                "{setting} is yes or no, not {text!r}.",
                setting=Named(key),
                text=text,
            )
        return key, _SWITCH[text.lower()]
    return key, "" if key == "colour" and is_none else text


def _read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_LOGO_BYTES + 1)
    except OSError as error:
        raise Refusal(
            "logo_unreadable", "Cannot read {path}: {cause}.", path=path, cause=error.strerror
        ) from None
    if not content:
        raise Refusal("logo_file_empty", "{path} is empty.", path=path)
    return content
