"""What the ratings would be after a change, worked out without storing or locking anything."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ratings import db
from ratings.engine.fold import Outcome
from ratings.engine.forecasts import Forecasts
from ratings.engine.moments import Moment
from ratings.engine.records import Period, Played, Start
from ratings.engine.rulebook import Rulebook
from ratings.journal.dirty_marks import read_marks
from ratings.models import Cause
from ratings.settling import trace
from ratings.settling.log import (
    Page,
    best_start,
    count_matches,
    position_of,
    read_pages,
    read_setup,
)
from ratings.settling.memory import sparing_pages_from_collection
from ratings.settling.replay import Replay


@dataclass
class WhatIf:
    """A change to one format's log or rules, none of which is earlier than `since`."""

    format_id: int
    since: Moment
    #: Matches to add, or to put in place of the stored ones with the same IDs.
    matches: Sequence[Played] = ()
    removed_ids: frozenset[int] = frozenset()
    rulebook: Rulebook | None = None
    starts: Mapping[int, Start | None] = field(default_factory=dict)  # by player; none removes one
    season: Period | None = None  # other dates for one of its seasons


@dataclass
class Branch:
    """One version of history, played to its end."""

    replay: Replay
    forecasts: Forecasts = field(default_factory=Forecasts)


@db.snapshot()
@sparing_pages_from_collection()
def play_both_ways(
    what_if: WhatIf, on_outcome: Callable[[Outcome], None] | None = None
) -> tuple[Branch, Branch]:
    """History as it is, and as it would be. `on_outcome` sees each page of the second.

    Each branch holds the records of the players in either's matches from `since` on.
    """
    waiting = [mark.since for mark in read_marks(what_if.format_id)]
    since = best_start(what_if.format_id, min([what_if.since, *waiting]))
    setup = read_setup(what_if.format_id)
    actual = Branch(Replay(setup, since))
    redated = {what_if.season.scope_id: what_if.season} if what_if.season else {}
    seasons = [redated.get(season.scope_id, season) for season in setup.seasons]
    other_setup = setup._replace(rulebook=what_if.rulebook or setup.rulebook, seasons=seasons)
    changed = Branch(Replay(other_setup, since, what_if.starts))
    for branch in (actual, changed) if what_if.rulebook else ():
        branch.replay.ladder.observer = branch.forecasts.observe
    for page, amended in _amend(read_pages(what_if.format_id, since), what_if):
        actual.replay.play(page.matches)
        outcome = changed.replay.play(amended)
        if on_outcome:
            on_outcome(outcome)
    everyone = {
        *actual.replay.records[setup.all_time_id],
        *changed.replay.records[setup.all_time_id],
    }
    actual.replay.meet(everyone)
    changed.replay.meet(everyone)
    return actual, changed


@db.snapshot()
def trace_both_ways(what_if: WhatIf) -> tuple[Replay, Replay] | None:
    """The records that would change, as they are and as they would be. None if a scan is needed."""
    format_id = what_if.format_id
    if what_if.rulebook or what_if.season or what_if.starts:
        return None
    if any(mark.cause != Cause.RESULT for mark in read_marks(format_id)):
        return None
    instead = {
        **dict.fromkeys(what_if.removed_ids),
        **{match.id: match for match in what_if.matches},
    }
    traced = trace.Trace(read_setup(format_id), what_if.since)
    budget = count_matches(format_id, what_if.since) // trace.COST
    return (traced.as_stored(), traced) if traced.run(instead, budget, instead) else None


def _amend(pages: Iterable[Page], what_if: WhatIf) -> Iterator[tuple[Page, list[Played]]]:
    dropped = what_if.removed_ids | {match.id for match in what_if.matches}
    waiting = sorted(what_if.matches, key=position_of, reverse=True)
    for page in pages:
        due = []
        while waiting and position_of(waiting[-1]) <= page.ends:
            due.append(waiting.pop())
        kept = (match for match in page.matches if match.id not in dropped)
        yield page, list(heapq.merge(kept, due, key=position_of))
