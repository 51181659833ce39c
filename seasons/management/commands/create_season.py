from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from ratings.formats.registry import get_game
from ratings.management import base
from seasons.schedule import create_season


class Command(base.Command):
    help = "Create a season for all of a game's formats, and rate any history inside it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("game", metavar="GAME")
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--start", required=True, type=base.time_argument, help="included")
        parser.add_argument("--end", required=True, type=base.time_argument, help="excluded")
        parser.add_argument("--name", default="", help="the name on pages")
        parser.add_argument("--repeat-months", type=int, metavar="N", help="repeat every N months")

    def handle(self, game: str, slug: str, **options: Any) -> None:
        season = create_season(
            game=get_game(game),
            slug=slug,
            name=options["name"],
            starts_at=options["start"],
            ends_at=options["end"],
            repeat_months=options["repeat_months"],
            now=timezone.now(),
        )
        for format in season.game.formats.all():
            self.settle(format)
        self.say(f"Created {season.name}.")
        if not season.closes_itself:
            which = "--ended" if season.repeat_months else slug  # its repeats may be over too
            self.say(f"It is over. Once its results are in, run: close_season {game} {which}")
