"""Tuning a format on its stored history."""

from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from typing import Any

from ratings import db
from ratings.engine.moments import BEGINNING, to_moment
from ratings.engine.records import Played
from ratings.engine.rules import Rules
from ratings.engine.sides import sides_of
from ratings.matches.uneven import uneven_matches_in_words
from ratings.models import Format, Match, Verdict
from ratings.settling.log import read_matches, read_pages
from ratings.settling.settle import OnProgress
from ratings.settling.stored import starts_of
from ratings.tuning.proposal import FEWEST_MATCHES, Tuning, tune
from ratings.tuning.trials import Sample, counted, effort_of

#: Of a longer history, the latest stand for the whole. Larger matches use up the effort sooner.
MOST_MATCHES = 50_000
_MOST_EFFORT = 10 * MOST_MATCHES
#: How far back to look, where most matches do not count.
_READ_PER_COUNTED = 10


def tune_format(format: Format, progress: OnProgress | None = None) -> Tuning:
    """It judges every match by today's rules, as a change from the beginning would."""
    rules = format.rules
    with db.snapshot():
        matches, is_whole = _latest_matches(format)
        advice, matches = _about_uneven_sides(matches, rules), counted(matches, rules)
        efforts = list(accumulate(map(effort_of, reversed(matches))))
        sample = matches[-max(FEWEST_MATCHES, bisect_right(efforts, _MOST_EFFORT)) :]
        starts = starts_of(format.pk, {player for match in sample for player in match.players})
    tuning = tune(Sample(sample, starts), rules, progress)
    return tuning._replace(
        verdict=tuning.verdict + advice, is_sample=not is_whole or len(sample) < len(matches)
    )


def _about_uneven_sides(matches: list[Played], rules: Rules) -> str:
    """Tuning never changes which matches count, so it says how to bring these in."""
    endings = Counter(match.conditions.seats for match in matches)
    shapes: Counter[tuple[int, ...]] = Counter()
    for seats, count in endings.items():
        shapes[tuple(side.starters for side in sides_of(seats))] += count
    said = uneven_matches_in_words(shapes, rules)
    return f" {said} Then tune again, to fit the size advantage." if said else ""


def _latest_matches(format: Format) -> tuple[list[Played], bool]:
    """Enough to hold a sample, and whether that is all of them."""
    log = Match.objects.filter(format=format, ended_at__gte=BEGINNING).order_by("-ended_at")
    # Large matches fill a sample sooner, and the latest few say how large they are.
    latest = read_matches(log.values_list("pk", flat=True)[:FEWEST_MATCHES])
    affordable = 2 * _MOST_EFFORT * len(latest) // max(1, sum(map(effort_of, latest)))
    wanted = max(FEWEST_MATCHES, min(MOST_MATCHES, affordable))
    ends: Any = log.values_list("ended_at", flat=True)
    counted = Verdict.objects.filter(scope=format.all_time_id, reasons__lt=1)
    limits = [
        *counted.order_by("-ended_at").values_list("ended_at", flat=True)[wanted : wanted + 1],
        *ends[_READ_PER_COUNTED * wanted : _READ_PER_COUNTED * wanted + 1],
    ]
    pages = read_pages(format.pk, to_moment(max(limits)) if limits else BEGINNING)
    return [match for page in pages for match in page.matches], not limits
