"""A report that has passed validation, small enough that a million fit in memory."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from ratings.engine.moments import Moment


class Entrant(NamedTuple):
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
    entrants: tuple[Entrant, ...]

    def fingerprint(self) -> int:
        """A digest of what happened. Names and the order of the entrants are no part of that."""
        entrants = sorted(
            [(s.player, s.result, s.handicap, s.ai_level or 0) for s in self.entrants]
        )
        content = orjson.dumps((self.ended_at, self.kind, self.duration, self.voided, entrants))
        return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)
