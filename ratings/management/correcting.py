"""What the commands that correct matches share."""

from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from ratings.corrections.impact import Impact
from ratings.corrections.voiding import preview_void, select_matches, void_matches
from ratings.management import base
from ratings.players.identities import get_player


class CorrectionCommand(base.Command):
    usual_reason: str | None = None

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="GAME/FORMAT")
        parser.add_argument(
            "--reason",
            required=not self.usual_reason,
            default=self.usual_reason,
            help="for the audit log",
        )
        parser.add_argument("--dry-run", action="store_true", help="only show what would move")

    def show(self, impact: Impact) -> None:
        self.stdout.write(f"{impact.ratings_moved:,} ratings would move.")
        for player, scope, *ratings, change in impact.movers:
            before, after = ("unrated" if rating is None else rating for rating in ratings)
            self.stdout.write(f"{change:+6}  {player.external_id}, {scope}: {before} to {after}")


class VoidCommand(CorrectionCommand):
    voided: bool

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("--match", metavar="ID", action="append", help="may be repeated")
        which.add_argument("--player", metavar="ID", help="all their matches in the format")

    def handle(self, path: str, reason: str, dry_run: bool, **options: Any) -> None:
        format, now = base.format_at(path), timezone.now()
        player = None if options["player"] is None else get_player(options["player"])
        match_ids = select_matches(format, options["match"] or [], player)
        subject: dict[str, Any] = {
            "match_ids": match_ids,
            "voided": self.voided,
            "because_of": player,
        }
        if dry_run:
            self.show(preview_void(format=format, **subject, now=now))
            return
        done = void_matches(format=format, **subject, actor=self.actor, reason=reason, now=now)
        verb = "Voided" if self.voided else "Restored"
        self.say(f"{verb} {done.changed:,} of {len(match_ids):,} matches.{done}")
        self.rate_what_is_stored(format)
