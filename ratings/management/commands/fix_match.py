from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from django.utils import timezone

from ratings.corrections.fixing import Fix, fix_match, preview_fix, results_by_seat
from ratings.corrections.voiding import finished_match
from ratings.engine.vocabulary import Result
from ratings.management import base
from ratings.management.correcting import CorrectionCommand
from ratings.matches.schema import MAX_DURATION_SECONDS


class Command(CorrectionCommand):
    help = "Fix a match's results, end or duration, and recompute every rating."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--match", metavar="ID", required=True)
        parser.add_argument(
            "--result",
            metavar="PLAYER=RESULT",
            type=_result,
            nargs="+",
            action="extend",
            default=[],
        )
        parser.add_argument("--ended-at", metavar="TIME", type=base.time_argument)
        parser.add_argument("--duration", metavar="SECONDS", type=_seconds)

    def handle(self, path: str, reason: str, dry_run: bool, **options: Any) -> None:
        format, now = base.format_at(path), timezone.now()
        match = finished_match(format, options["match"])
        results = results_by_seat(match, dict(options["result"]))
        fix = Fix(results, options["ended_at"], options["duration"])
        if dry_run:
            self.show(preview_fix(match=match, fix=fix, now=now))
            return
        changed = fix_match(match=match, fix=fix, actor=self.actor, reason=reason, now=now)
        self.say("Fixed." if changed else "The match already says that.")
        self.rate_what_is_stored(format)


def _result(text: str) -> tuple[str, str]:
    player, _, result = text.rpartition("=")
    if result not in list(Result):
        raise ArgumentTypeError(f"{text!r} must end in = and one of {', '.join(Result)}")
    return player, result


def _seconds(text: str) -> float:
    if not 0 <= float(text) <= MAX_DURATION_SECONDS:
        raise ArgumentTypeError(f"must be from 0 to {MAX_DURATION_SECONDS:,} seconds")
    return float(text)
