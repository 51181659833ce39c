"""How well the all-time ratings foretold the matches that they then rated."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from ratings.engine.eligibility import Ruling
from ratings.engine.moments import Moment
from ratings.engine.records import Record
from ratings.engine.systems.base import System, chances

_SUREST = 1e-15


@dataclass
class Forecasts:
    """Give a `Ladder` its `observe`."""

    matches: int = 0
    decisive: int = 0  # pairs of sides that did not tie
    _loss: float = 0
    _called: float = 0

    def observe(
        self, system: System, records: Sequence[Record], ruling: Ruling, at: Moment
    ) -> None:
        sides = ruling.sides
        pairs = chances(system, records, sides, at)
        self.matches += 1
        for (a, b), chance in pairs.items():
            chance = min(max(chance, _SUREST), 1 - _SUREST)
            lead = sides[b].place - sides[a].place
            scored = 0.5 if not lead else float(lead > 0)
            self._loss -= (scored * log(chance) + (1 - scored) * log(1 - chance)) / len(pairs)
            if lead:
                self.decisive += 1
                self._called += 0.5 if chance == 0.5 else (chance > 0.5) == (lead > 0)

    @property
    def log_loss(self) -> float | None:
        """Lower is better. Calling every match even scores 0.693."""
        return self._loss / self.matches if self.matches else None

    @property
    def accuracy(self) -> float | None:
        """The share of decisive meetings that the favourite won. An even one counts half."""
        return self._called / self.decisive if self.decisive else None
