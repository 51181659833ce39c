"""A file's matches, held compactly enough that a million fit in memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from ratings.engine.memo import MOST_REMEMBERED
from ratings.matches.checked import CheckedReport, Entrant

V = TypeVar("V")

#: Told a stage's name, how much of it is done, and of how much.
OnStage = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    pass


def in_chunks(items: Sequence[V], size: int = 5000) -> Iterator[Sequence[V]]:
    return (items[start : start + size] for start in range(0, len(items), size))


@dataclass(slots=True)
class Entry(CheckedReport):
    line: int


class UntimedEntry(Entry):
    """An exported match that was stored, with no duration, before its format required one."""

    __slots__ = ()


class SharedEntrants(dict[tuple, Entrant]):
    """One `Entrant` for all the rows that have it, looked up by its fields."""

    def __missing__(self, fields: tuple) -> Entrant:
        if len(self) >= MOST_REMEMBERED:
            self.clear()
        entrant = self[fields] = Entrant(*fields)
        return entrant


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
    #: By line, the names such as BYE, which stand for nobody unless the site has such a player.
    placeholders: dict[int, list[str]] = field(default_factory=dict)
    #: The IDs of the players whom an export says are hidden.
    hidden: set[str] = field(default_factory=set)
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
