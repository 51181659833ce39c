from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from ratings.formats import get_game
from ratings.management import base
from seasons.closing import close_season
from seasons.schedule import get_season


class Command(base.Command):
    help = "Close a season and snapshot its standings. One that is still running ends now."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("game", metavar="GAME")
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--reason", default="Closed by command.", help="for the audit log")

    def handle(self, game: str, slug: str, reason: str, **_: Any) -> None:
        season = get_season(get_game(game), slug)
        close_season(season, now=timezone.now(), actor=self.actor, reason=reason)
        self.say(f"Closed {season.name}.")
