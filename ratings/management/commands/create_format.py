from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from ratings.engine.presets import PRESETS
from ratings.formats.registry import create_format, split_path
from ratings.formats.typed_rules import get_preset, with_settings
from ratings.management import base


class Command(base.Command):
    help = "Create a format, and its game if that is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="GAME/FORMAT")
        parser.add_argument("--preset", required=True, help=", ".join(PRESETS))
        parser.add_argument("--name", default="", help="the name on pages")
        parser.add_argument(
            "--set",
            dest="rules",
            metavar="KEY=VALUE",
            nargs="+",
            action="extend",
            default=[],
            help="a rule that differs from the preset",
        )

    def handle(self, path: str, preset: str, name: str, rules: list[str], **_: Any) -> None:
        game, slug = split_path(path)
        ruleset = with_settings(get_preset(preset), rules)
        format = create_format(game=game, slug=slug, rules=ruleset, name=name, now=timezone.now())
        self.say(f"Created {format.path}.")
