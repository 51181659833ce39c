from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from ratings.corrections.schema import StartingItem
from ratings.corrections.starting import preview_starting_ratings, set_starting_ratings
from ratings.management import base
from ratings.management.correcting import CorrectionCommand
from ratings.messages.refusals import Refusal
from ratings.messages.validation import validated


class Command(CorrectionCommand):
    help = "Set the rating from which a player starts, and recompute any that follow from it."
    usual_reason = "Set by command."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--player", metavar="ID", required=True, help="created if new")
        either = parser.add_mutually_exclusive_group(required=True)
        either.add_argument("--rating", metavar="N")
        either.add_argument("--remove", action="store_true", help="start them like anyone else")
        parser.add_argument("--deviation", metavar="D", help="how unsure it is, under Glicko")
        parser.add_argument("--name", help="for a new player")
        parser.add_argument("--ai-level", metavar="N", help="makes a new player an AI")

    def handle(self, path: str, reason: str, dry_run: bool, **options: Any) -> None:
        format, now = base.format_at(path), timezone.now()
        items = [
            validated(StartingItem, {name: options[name] for name in StartingItem.model_fields})
        ]
        try:
            if dry_run:
                self.show(preview_starting_ratings(format=format, items=items, now=now))
                return
            changed = set_starting_ratings(
                format=format, items=items, actor=self.actor, reason=reason, now=now
            )
        except Refusal as refusal:
            raise Refusal.of(f._replace(path=f.path[-1:]) for f in refusal.faults) from None
        self.say("Set." if changed else "That is their starting rating already.")
        self.rate_what_is_stored(format)
