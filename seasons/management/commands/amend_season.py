from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from ratings.formats import get_game
from ratings.management import base
from seasons.closing import amend_season
from seasons.schedule import get_season


class Command(base.Command):
    help = "Publish a closed season's corrected standings, beside its earlier snapshots."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("game", metavar="GAME")
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--reason", required=True, help="shown to players")

    def handle(self, game: str, slug: str, reason: str, **_: Any) -> None:
        season = get_season(get_game(game), slug)
        for snapshot in amend_season(season, now=timezone.now(), actor=self.actor, reason=reason):
            self.say(f"Published {snapshot} for {snapshot.scope.format.path}.")
