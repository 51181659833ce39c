"""A report that has passed validation, small enough that a million fit in memory."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from ratings.engine.moments import Moment
from ratings.engine.sides import Seat


class Entrant(NamedTuple):
    """A participant as reported, before their player is looked up."""

    player: str
    result: str  # may be empty beside a place
    handicap: float = 1.0
    name: str | None = None
    ai_level: int | None = None
    owner: str | None = None
    substitute: bool | None = None  # true or none
    part: float | None = None  # none for the whole match
    party: str | None = None
    stats: str | None = None  # as JSON
    # An import keeps the rest apart, as a `shape`, and puts it back at the end.
    team: str | None = None
    place: int | None = None
    advantage: bool | None = None  # true or none
    score: float | None = None

    @property
    def shape(self) -> tuple:
        """The fields that a plain 1v1 leaves empty."""
        return self.team, self.place, self.advantage, self.score

    @property
    def extras(self) -> tuple:
        """The fields that most matches leave empty, whatever their shape."""
        return self.substitute, self.part, self.party, self.stats

    def seat(self, ai_level: int | None) -> Seat:
        return Seat(
            self.result, self.handicap, ai_level, self.team, self.place, self.advantage,
            self.substitute, self.part, self.party,
        )  # fmt: skip


class Details(NamedTuple):
    """What is shown of a match, and never rated."""

    score_text: str | None = None
    event: str | None = None
    metadata: str | None = None  # as JSON


NO_DETAILS = Details()
_NO_SHAPE = Entrant("", "").shape
NO_EXTRAS = Entrant("", "").extras


@dataclass(slots=True)
class CheckedReport:
    id: str
    ended_at: Moment | None
    kind: str
    duration: float | None
    voided: bool
    entrants: tuple[Entrant, ...]
    details: Details = field(default=NO_DETAILS, kw_only=True)
    regroups: bool = field(default=False, kw_only=True)  # its teams replace its fixture's

    def fingerprint(self) -> int:
        """A digest of what happened. Names and the order of the entrants are no part of that."""
        entrants = sorted(
            [(e.player, e.result, e.handicap, e.ai_level or 0) for e in self.entrants]
        )
        content = orjson.dumps((self.ended_at, self.kind, self.duration, self.voided, entrants))
        # These join the digest only when given, so that digests stored without them still match.
        if shapes := [
            orjson.dumps((e.player, e.shape)) for e in self.entrants if e.shape != _NO_SHAPE
        ]:
            content += b"".join(sorted(shapes))
        if extras := [
            orjson.dumps((e.player, *e.extras)) for e in self.entrants if e.extras != NO_EXTRAS
        ]:
            content += b"".join(sorted(extras))
        if self.details != NO_DETAILS:
            content += orjson.dumps(tuple(self.details))
        return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)
