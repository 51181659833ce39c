"""Whether what the search found is better than today's rules, on matches that it never saw."""

from collections.abc import Callable
from math import sqrt
from statistics import fmean, stdev
from typing import Any, NamedTuple

import orjson

from ratings.engine.rules import Rules
from ratings.messages.words import plural
from ratings.tuning.search import best_fit
from ratings.tuning.trials import Sample, Score, score

FEWEST_MATCHES = 100
#: In standard errors of the gain, match by match. Luck does this about one time in a hundred.
_SURE_ENOUGH = 2.33
#: Less than this is not worth changing everybody's rating for, however sure.
_LEAST_GAIN = 0.001


class Proposal(NamedTuple):
    rules: Rules
    changes: dict[str, Any]  # the values that differ from today's
    score: Score

    @property
    def settings(self) -> list[str]:
        """The changes as `--set` takes them."""
        return [
            f"{key}={value if isinstance(value, str) else orjson.dumps(value).decode()}"
            for key, value in self.changes.items()
        ]


class Tuning(NamedTuple):
    matches: int
    current: Score
    best: Proposal | None
    verdict: str  # in a sentence
    is_sample: bool = False


def tune(
    history: Sample, rules: Rules, progress: Callable[[int, int], None] | None = None
) -> Tuning:
    matches, current = len(history.matches), score(history, rules)
    if matches < FEWEST_MATCHES:
        verdict = (
            f"Too few to tell: {plural(matches, 'counted match')}, of {FEWEST_MATCHES} needed."
        )
        return Tuning(matches, current, None, verdict)
    found = best_fit(history, rules, progress or (lambda done, total: None))
    scored = score(history, found)
    gains = [ours - theirs for ours, theirs in zip(current.losses, scored.losses, strict=True)]
    gain, error = fmean(gains), stdev(gains) / sqrt(len(gains))
    if gain < max(_LEAST_GAIN, _SURE_ENOUGH * error):
        verdict = "No real gain: nothing that was tried predicts clearly better than today's rules."
        return Tuning(matches, current, None, verdict)
    values = found.model_dump(mode="json", exclude_none=True)
    changes = {key: values[key] for key in found.unlike(rules)}
    verdict = f"Other values predict better: log loss falls by {gain:.4f} ± {1.96 * error:.4f}."
    return Tuning(matches, current, Proposal(found, changes, scored), verdict)
