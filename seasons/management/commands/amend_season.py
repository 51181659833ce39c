from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from ratings.formats.registry import get_game
from ratings.management import base
from ratings.messages.message import Named
from ratings.messages.refusals import Refusal
from seasons.closing import amend_season, preview_amendments
from seasons.schedule import get_season


class Command(base.Command):
    help = "Publish a closed season's corrected standings, beside its earlier snapshots."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("game", metavar="GAME")
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--reason", help="shown to players")
        parser.add_argument("--dry-run", action="store_true", help="only show what would change")

    def handle(self, game: str, slug: str, reason: str | None, dry_run: bool, **_: Any) -> None:
        season = get_season(get_game(game), slug)
        if dry_run:
            for amendment in preview_amendments(season, now=timezone.now()):
                self.stdout.write(f"{amendment}.")
                for player, before, after in amendment.highest:
                    self.stdout.write(f"  {player.external_id}: {before} to {after}")
            return
        if not reason:
            raise Refusal(
                "amendment_needs_reason",
                "Give a {reason}, which players will see, or ask for a {dry_run}.",
                reason=Named("reason"),
                dry_run=Named("dry_run"),
            )
        for snapshot in amend_season(season, now=timezone.now(), actor=self.actor, reason=reason):
            self.say(f"Published {snapshot} for {snapshot.scope.format.path}.")
