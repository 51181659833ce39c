"""What the ratings would be after a change, worked out without storing or locking anything."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import log

from ratings import db
from ratings.dirty_marks import read_marks
from ratings.engine.fold import Outcome
from ratings.engine.moments import Moment
from ratings.engine.records import ChangeFields, Period, Played
from ratings.engine.rulebook import Rulebook
from ratings.engine.systems.elo import expected_score
from ratings.engine.vocabulary import DREW, WON
from ratings.settling.log import Page, best_start, position_of, read_pages, read_setup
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
    season: Period | None = None  # other dates for one of its seasons


@dataclass
class Forecasts:
    """How well all-time ratings foretold the matches that they then rated."""

    matches: int = 0
    decisive: int = 0
    _loss: float = 0
    _called: float = 0

    def score(self, outcome: Outcome, rulebook: Rulebook, scope_id: int) -> None:
        for change in map(ChangeFields._make, outcome.changes[::2]):  # one side of each match
            if change.scope_id != scope_id:
                continue
            deficit = change.opponent_rating - change.rating_before
            expected = float(expected_score(deficit, rulebook.at(change.ended_at).divisor))
            expected = min(max(expected, 1e-15), 1 - 1e-15)
            scored = change.half_points / 2
            self.matches += 1
            self._loss -= scored * log(expected) + (1 - scored) * log(1 - expected)
            if change.half_points != DREW:
                self.decisive += 1
                self._called += 0.5 if not deficit else (deficit < 0) == (change.half_points == WON)

    @property
    def log_loss(self) -> float | None:
        """Lower is better. Calling every match even scores 0.693."""
        return self._loss / self.matches if self.matches else None

    @property
    def accuracy(self) -> float | None:
        """The share of decisive matches that the favourite won. An even match counts half."""
        return self._called / self.decisive if self.decisive else None


@dataclass
class Branch:
    """One version of history, played to its end."""

    replay: Replay
    forecasts: Forecasts = field(default_factory=Forecasts)

    def play(self, matches: Sequence[Played], scored: bool) -> Outcome:
        outcome = self.replay.play(matches)
        if scored:
            setup = self.replay.setup
            self.forecasts.score(outcome, setup.rulebook, setup.all_time_id)
        return outcome


@db.snapshot()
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
    changed = Branch(Replay(other_setup, since))
    scored = what_if.rulebook is not None
    for page, amended in _amend(read_pages(what_if.format_id, since), what_if):
        actual.play(page.matches, scored)
        outcome = changed.play(amended, scored)
        if on_outcome:
            on_outcome(outcome)
    everyone = {
        *actual.replay.records[setup.all_time_id],
        *changed.replay.records[setup.all_time_id],
    }
    actual.replay.meet(everyone)
    changed.replay.meet(everyone)
    return actual, changed


def _amend(pages: Iterable[Page], what_if: WhatIf) -> Iterator[tuple[Page, list[Played]]]:
    dropped = what_if.removed_ids | {match.id for match in what_if.matches}
    waiting = sorted(what_if.matches, key=position_of, reverse=True)
    for page in pages:
        due = []
        while waiting and position_of(waiting[-1]) <= page.ends:
            due.append(waiting.pop())
        kept = (match for match in page.matches if match.id not in dropped)
        yield page, list(heapq.merge(kept, due, key=position_of))
