"""A file's matches, held compactly enough that a million fit in memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ratings.engine.moments import Moment, to_datetime
from ratings.matches.reports import MatchReport

K = TypeVar("K")
V = TypeVar("V")

#: Past this many, values repeat too seldom to be worth their memory.
_MOST_REMEMBERED = 150_000

#: Told a stage's name, how much of it is done, and of how much.
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    pass


def in_chunks(items: Sequence[V], size: int = 5000) -> Iterator[Sequence[V]]:
    return (items[start : start + size] for start in range(0, len(items), size))


class Side(NamedTuple):
    player: str
    result: str
    handicap: float = 1.0
    name: str | None = None
    ai_level: int | None = None
    owner: str | None = None

    def as_reported(self) -> dict[str, Any]:
        if not self.name and not self.owner and self.ai_level is None:  # the usual case, quickly
            return {"player": self.player, "result": self.result, "handicap": self.handicap}
        return self._asdict()


@dataclass(slots=True)
class Entry:
    line: int
    id: str
    ended_at: Moment | None
    kind: str
    duration: float | None
    voided: bool
    sides: tuple[Side, ...]

    def report(self) -> MatchReport:
        return MatchReport.model_validate(
            {
                "id": self.id,
                "ended_at": None if self.ended_at is None else to_datetime(self.ended_at),
                "kind": self.kind,
                "duration": self.duration,
                "voided": self.voided,
                "participants": [side.as_reported() for side in self.sides],
            }
        )


class SharedSides(dict[tuple, Side]):
    """One `Side` for all the rows that have it, looked up by its fields."""

    def __missing__(self, fields: tuple) -> Side:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        side = Side._make(fields)
        self[side] = side
        return side


class BadRow(NamedTuple):
    line: int
    column: str
    cause: str

    def __str__(self) -> str:
        return f"line {self.line}{self.column and f', column {self.column}'}: {self.cause}"


@dataclass
class Reading:
    """What a file holds. Entries are in the order in which they are to arrive."""

    entries: list[Entry] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)
    fixtures: int = 0
    #: Sentences on how the file was understood.
    notes: list[str] = field(default_factory=list)
    #: Whether players are named as people type, rather than by exact ID.
    has_typed_names: bool = False
    #: Whether the IDs were made from the rows' content.
    has_made_ids: bool = False
    #: Checksums of the first rows as written, which no option for reading dates can change.
    opening: list[int] = field(default_factory=list)

    def reject(self, bad_rows: list[BadRow]) -> None:
        """Take out entries that have turned out to be bad."""
        if lines := {bad.line for bad in bad_rows}:
            self.bad_rows += bad_rows
            self.entries = [entry for entry in self.entries if entry.line not in lines]


class Memo(dict[K, V]):
    """Works a value out on first lookup. A file repeats its names, dates and scores endlessly."""

    def __init__(self, work_out: Callable[[K], V]) -> None:
        self._work_out = work_out

    def __missing__(self, key: K) -> V:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        value = self[key] = self._work_out(key)
        return value
