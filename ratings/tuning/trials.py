"""Playing a history under some rules, through the one fold, to see how well they predict it."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from ratings.engine.eligibility import Ruling
from ratings.engine.fold import Ladder, Observer
from ratings.engine.forecasts import Forecasts
from ratings.engine.moments import BEGINNING, Moment
from ratings.engine.records import Played, Record, Start, VerdictFields, fields_of
from ratings.engine.rulebook import Rulebook
from ratings.engine.rules import Rules
from ratings.engine.systems.base import System, chances

FITTED_PERCENT = 70
BANDS = 10
_ALL_TIME = 1
_reasons = fields_of(VerdictFields, "reasons")
_AT_ONCE = 500  # nobody reads the changes, so they are dropped as they come


class Sample(NamedTuple):
    """Counted matches in order, and starting ratings by player."""

    matches: Sequence[Played]
    starts: dict[int, Start]

    @property
    def fitted(self) -> Sequence[Played]:
        return self.matches[: len(self.matches) * FITTED_PERCENT // 100]

    @property
    def unseen(self) -> Sequence[Played]:
        return self.matches[len(self.matches) * FITTED_PERCENT // 100 :]


class Band(NamedTuple):
    """Meetings whose favourites had a like chance: its mean, and what they really scored."""

    predicted: float
    scored: float
    meetings: int


class Score(NamedTuple):
    """How a ruleset did on the matches that no search saw."""

    losses: list[float]  # by match
    calibration: list[Band]

    @property
    def log_loss(self) -> float | None:
        return fmean(self.losses) if self.losses else None


def counted(matches: Sequence[Played], rules: Rules) -> list[Played]:
    verdicts = _ladder(rules, {}).play(matches)[_ALL_TIME]
    return [match for match, one in zip(matches, verdicts, strict=True) if not _reasons(one)]


def effort_of(match: Played) -> int:
    """Roughly what it costs to play and predict, where a 1v1 is 10."""
    seats = match.conditions.seats
    sides = len({index if seat.team is None else seat.team for index, seat in enumerate(seats)})
    return 4 * len(seats) + (len(seats) + sides) * sides // 3


def fitted_loss(history: Sample, rules: Rules) -> float:
    forecasts = Forecasts()
    _play(_ladder(rules, history.starts), history.fitted, forecasts.observe)
    return forecasts.log_loss or 0


def score(history: Sample, rules: Rules) -> Score:
    losses: list[float] = []
    bands: list[list[tuple[float, float]]] = [[] for _ in range(BANDS)]

    def observe(system: System, records: Sequence[Record], ruling: Ruling, at: Moment) -> None:
        forecast = Forecasts()
        forecast.observe(system, records, ruling, at)
        losses.append(forecast.log_loss or 0)
        for (a, b), chance in chances(system, records, ruling.sides, at).items():
            lead = ruling.sides[b].place - ruling.sides[a].place
            # Between equals there is no favourite, and the order of seats must not make one.
            scored = 0.5 if not lead or chance == 0.5 else float((lead > 0) == (chance > 0.5))
            favoured = max(chance, 1 - chance)
            bands[min(BANDS - 1, int((2 * favoured - 1) * BANDS))].append((favoured, scored))

    ladder = _ladder(rules, history.starts)
    _play(ladder, history.fitted, None)
    _play(ladder, history.unseen, observe)
    columns = (zip(*band, strict=True) for band in bands if band)
    return Score(losses, [Band(fmean(said), fmean(got), len(got)) for said, got in columns])


def _ladder(rules: Rules, starts: dict[int, Start]) -> Ladder:
    ladder = Ladder(Rulebook([(BEGINNING, rules)]), _ALL_TIME, seasons=[])
    ladder.starts = starts
    return ladder


def _play(ladder: Ladder, matches: Sequence[Played], observer: Observer | None) -> None:
    ladder.observer = observer
    for first in range(0, len(matches), _AT_ONCE):
        ladder.play(matches[first : first + _AT_ONCE])
