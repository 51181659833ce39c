import shlex
from argparse import ArgumentParser
from typing import Any

import orjson
from django.db import transaction
from django.utils import timezone

from ratings.corrections.rules import change_rules
from ratings.management import base
from ratings.messages.message import Named
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Format
from ratings.tuning.formats import tune_format
from ratings.tuning.proposal import Proposal, Tuning


class Command(base.Command):
    help = "Find the rule values that predict a format's own history best."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="GAME/FORMAT")
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--apply", action="store_true", help="use them from the beginning")
        parser.add_argument("--reason", default="", help="for the audit log, with --apply")

    def handle(self, path: str, json: bool, apply: bool, reason: str, **options: Any) -> None:
        if apply and not reason.strip():
            raise Refusal(
                "apply_needs_reason",
                "{apply} needs {reason} TEXT, for the audit log.",
                apply=Named("apply"),
                reason=Named("reason"),
            )
        format = base.format_at(path)
        with self.progress(f"Tuning {format.path}") as progress:
            tuning = tune_format(format, progress)
        if tuning.is_sample:
            self.say(f"The latest {tuning.matches:,} counted matches stand for the whole history.")
        self.stdout.write(_as_json(tuning) if json else _as_text(tuning))
        if json:
            self.say(tuning.verdict)
        if apply and tuning.best:
            self._apply(format, tuning.best, reason)
        elif apply:
            self.say("The rules stay as they are.")

    def _apply(self, format: Format, best: Proposal, reason: str) -> None:
        now = timezone.now()
        with transaction.atomic():
            stored = Format.objects.select_for_update(no_key=True).get(pk=format.pk)
            if stored.rule_history != format.rule_history:
                raise Conflict(
                    "rules_changed_while_tuning",
                    "The rules were changed during the search. Tune them again.",
                )
            change_rules(
                format=stored,
                values=best.changes,
                since=None,
                actor=self.actor,
                reason=reason,
                now=now,
            )
        self.say("The rules are changed from the beginning.")
        if len(format.rulebook.eras) > 1:
            self.say("Dated changes to these values are replaced. Those to other rules stay.")
        self.rate_what_is_stored(stored)


def _as_json(tuning: Tuning) -> str:
    best = tuning.best and {"log_loss": tuning.best.score.log_loss, "set": tuning.best.changes}
    current = {"log_loss": tuning.current.log_loss}
    return orjson.dumps({"matches": tuning.matches, "current": current, "best": best}).decode()


def _as_text(tuning: Tuning) -> str:
    lines = [tuning.verdict]
    if tuning.current.losses:
        scored = f"the last {len(tuning.current.losses):,} of {tuning.matches:,} counted matches"
        lines += [f"Log loss on {scored}:", f"  today  {tuning.current.log_loss:.4f}"]
    if best := tuning.best:
        lines.append(f"  tuned  {best.score.log_loss:.4f}  with {shlex.join(best.settings)}")
    return "\n".join(lines)
