from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from ratings.journal.audit import audit
from ratings.management import base
from ratings.models import Format
from ratings.settling.references import broken_references
from ratings.settling.verify import repair_ratings, verify_ratings


class Command(base.Command):
    help = "Replay every match from nothing, and exit 1 if any stored rating differs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="GAME/FORMAT", nargs="?", help="default: every format")
        parser.add_argument("--repair", action="store_true", help="rewrite whatever differs")

    def handle(self, path: str | None, repair: bool, **_: Any) -> None:
        formats = [base.format_at(path)] if path else Format.objects.select_related("game")
        wrong = [format.path for format in formats if not self._check(format, repair)]
        for fault, rows in (broken := broken_references()).items():
            self.stdout.write(f"{rows:,} {fault}")
        if broken:
            raise CommandError("The log is damaged, which --repair cannot mend. Restore a backup.")
        if wrong:
            raise CommandError(f"Ratings differ from the log in {', '.join(wrong)}. Try --repair.")

    def _check(self, format: Format, repair: bool) -> bool:
        now = timezone.now()
        findings = verify_ratings(format, now)
        for example in findings.examples:
            self.stdout.write(f"{format.path}: {example}")
        if not findings.count:
            self.say(f"{format.path}: every rating agrees with the log.")
            return True
        self.say(f"{format.path}: {findings.count:,} stored rows differ from the log.")
        if not repair:
            return False
        reason = f"{findings.count:,} stored rows differed from the log."
        audit("repair ratings", actor=self.actor, reason=reason, now=now, format=format)
        with self.progress(f"Repairing {format.path}") as progress:
            repair_ratings(format, now, progress)
        return self._check(format, repair=False)
