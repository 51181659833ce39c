from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from ratings.formats.registry import get_game
from ratings.management import base
from seasons.closing import close_ended_seasons, close_season, early_closing_warning, ended_seasons
from seasons.schedule import get_season


class Command(base.Command):
    help = "Close a season and snapshot its standings. One that is still running ends now."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("game", metavar="GAME")
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("slug", metavar="SLUG", nargs="?")
        which.add_argument("--ended", action="store_true", help="every season that is over")
        parser.add_argument("--reason", default="Closed by command.", help="for the audit log")

    def handle(self, game: str, slug: str | None, reason: str, **_: Any) -> None:
        now = timezone.now()
        if slug is None:
            ended = ended_seasons(get_game(game), now)
            for season in close_ended_seasons(ended, now=now, actor=self.actor, reason=reason):
                self.say(f"Closed {season.name}.")
            return
        season = get_season(get_game(game), slug)
        warning = early_closing_warning(season, now)
        close_season(season, now=now, actor=self.actor, reason=reason)
        self.say(f"Closed {season.name}.")
        if warning:
            self.say(warning)
