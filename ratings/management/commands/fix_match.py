from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from django.utils import timezone

from ratings.corrections.fixing import SEAT_FIELDS, fix_match, preview_fix
from ratings.corrections.schema import MatchChanges
from ratings.corrections.voiding import finished_match
from ratings.management import base
from ratings.management.correcting import CorrectionCommand
from ratings.matches.json_input import NotJson, read_json
from ratings.messages.validation import validated


class Command(CorrectionCommand):
    help = "Fix a match, and recompute every rating. An empty value clears what was there."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--match", metavar="ID", required=True)
        for field, name in {"player": "players", **SEAT_FIELDS}.items():
            add(
                f"--{field}",
                dest=name,
                metavar="WRONG=RIGHT" if field == "player" else f"PLAYER={field.upper()}",
                type=_json_assignment if field == "stats" else _assignment,
                nargs="+",
                action="extend",
            )
        add("--ended-at", metavar="TIME", type=base.time_argument)
        add("--duration", metavar="SECONDS")
        add("--score-text", metavar="TEXT")
        add("--event", metavar="TEXT")
        add("--metadata", metavar="JSON", type=_json)

    def handle(self, path: str, reason: str, dry_run: bool, **options: Any) -> None:
        format, now = base.format_at(path), timezone.now()
        given = {
            name: dict(value) if name in ("players", *SEAT_FIELDS.values()) else value or None
            for name in MatchChanges.model_fields
            if (value := options[name]) is not None
        }
        changes = validated(MatchChanges, given)
        match = finished_match(format, options["match"])
        fix = changes.fix_for(match)
        if dry_run:
            self.show(preview_fix(match=match, fix=fix, now=now))
            return
        changed = fix_match(match=match, fix=fix, actor=self.actor, reason=reason, now=now)
        self.say("Fixed." if changed else "The match already says that.")
        self.rate_what_is_stored(format)


def _assignment(text: str) -> tuple[str, str | None]:
    player, equals, value = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} must be a player's ID, = and a value")
    return player, value or None


def _json_assignment(text: str) -> tuple[str, Any]:
    player, value = _assignment(text)
    return player, value and _json(value)


def _json(text: str) -> Any:
    try:
        return text and read_json(text)
    except NotJson as error:
        raise ArgumentTypeError(f"is not JSON: {error}") from None
