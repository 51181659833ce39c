"""A report that has passed validation, small enough that a million fit in memory."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from ratings.engine.moments import Moment


class Side(NamedTuple):
    player: str
    result: str
    handicap: float = 1.0
    name: str | None = None
    ai_level: int | None = None
    owner: str | None = None


@dataclass(slots=True)
class CheckedReport:
    id: str
    ended_at: Moment | None
    kind: str
    duration: float | None
    voided: bool
    sides: tuple[Side, ...]

    def fingerprint(self) -> int:
        """A digest of what happened. Names and the order of the sides are no part of that."""
        sides = sorted([(s.player, s.result, s.handicap, s.ai_level or 0) for s in self.sides])
        content = orjson.dumps((self.ended_at, self.kind, self.duration, self.voided, sides))
        return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)
