"""A file's matches, held compactly enough that a million fit in memory."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ratings.engine.memo import MOST_REMEMBERED
from ratings.engine.moments import Moment
from ratings.engine.records import Start
from ratings.engine.rounding import nearest
from ratings.importing.bad_rows import BadRow
from ratings.matches.checked import CheckedReport, Entrant
from ratings.messages.message import Message

V = TypeVar("V")

#: Told a stage's name, how much of it is done, and of how much.
OnStage = Callable[[str, int, int], None]


#: A line's number, and its cells.
Row = tuple[int, list[str]]
#: As `Entrant.shape`: a team, a place, an advantage and a score.
SeatShape = tuple[str | None, int | None, bool | None, float | None]
NO_SHAPE: SeatShape = (None, None, None, None)
_BEFORE_SHAPE = len(Entrant._fields) - len(NO_SHAPE)


class Grid(NamedTuple):
    """Rows of cells. `rows` starts from the top on every call."""

    description: Message
    rows: Callable[[], Iterator[Row]]
    is_workbook: bool = False
    #: Whether earlier releases ignored its times of day, other than those in UTC.
    has_new_local_times: bool = False


class JsonItems(NamedTuple):
    """JSON values by line or place in their list. A broken line comes as an `Invalid`."""

    description: Message
    values: Callable[[], Iterator[tuple[int, Any]]]


def no_progress(stage: str, done: int, total: int) -> None:
    pass


def in_chunks(items: Sequence[V], size: int = 5000) -> Iterator[Sequence[V]]:
    return (items[start : start + size] for start in range(0, len(items), size))


class Origin(NamedTuple):
    """When and where the queue made an exported match."""

    started_at: Moment | None = None
    pool: str | None = None
    region: str | None = None


NO_ORIGIN = Origin()


@dataclass(slots=True)
class Entry(CheckedReport):
    """A match that a file gives."""

    line: int
    #: By seat, or empty. Kept apart from the entrants, so that rows can share either.
    shapes: tuple[SeatShape, ...] = ()
    origin: Origin = field(default=NO_ORIGIN, kw_only=True)

    def whole(self) -> CheckedReport:
        """The match as it is stored, with each shape on its entrant."""
        if not self.shapes:
            return self
        seats = zip(self.entrants, self.shapes, strict=True)
        entrants = tuple([Entrant._make(e[:_BEFORE_SHAPE] + shape) for e, shape in seats])
        return CheckedReport(
            self.id,
            self.ended_at,
            self.kind,
            self.duration,
            self.voided,
            entrants,
            details=self.details,
        )

    def bare(self) -> CheckedReport:
        """The match without its shapes and details."""
        return CheckedReport(
            self.id, self.ended_at, self.kind, self.duration, self.voided, self.entrants
        )

    def teams(self) -> tuple[str | None, ...]:
        return tuple([shape[0] for shape in self.shapes] or [e.team for e in self.entrants])

    def starters_teams(self) -> tuple[str | None, ...]:
        seats = zip(self.teams(), self.entrants, strict=True)
        return tuple([team for team, entrant in seats if not entrant.substitute])


class FiledStart(NamedTuple):
    """A starting rating that a file gives."""

    line: int
    entrant: Entrant
    rating: int
    deviation: float | None
    #: When the match ended, if the rating was read from a match's row.
    seen_at: Moment | None = None

    @property
    def start(self) -> Start:
        return Start(self.rating, nearest(self.deviation * 100) if self.deviation else None)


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


@dataclass
class Reading:
    """What a file holds. Entries are in the order in which they are to arrive."""

    entries: list[Entry] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)
    starts: list[FiledStart] = field(default_factory=list)
    fixtures: int = 0
    #: Byes, forfeits and the like, by a noun to count and the words that follow it.
    skipped: Counter[tuple[str, str]] = field(default_factory=Counter)
    #: By line, the names such as BYE, which stand for nobody unless the site has such a player.
    placeholders: dict[int, list[str]] = field(default_factory=dict)
    #: The IDs of the players whom an export says are hidden.
    hidden: set[str] = field(default_factory=set)
    #: The tags that an export gives, by the player's ID.
    tags: dict[str, dict[str, str]] = field(default_factory=dict)
    #: How the file was understood.
    notes: list[Message] = field(default_factory=list)
    #: Whether players are named as people type, rather than by exact ID.
    has_typed_names: bool = False
    #: Whether the file is an arena's log, in which any player whom the site lacks is an AI.
    newcomers_are_ais: bool = False
    #: Whether the IDs were made from the rows' content.
    has_made_ids: bool = False
    #: Whether rounds or match numbers have changed the order of the rows.
    was_sorted: bool = False
    #: Checksums of the first rows as written, which no option for reading dates can change.
    opening: list[int] = field(default_factory=list)
    #: By line, a row as earlier releases read it, if that was otherwise: see `earlier_readings`.
    earlier: dict[int, Entry] = field(default_factory=dict)
    #: For the import to keep: by the key of its table, the options that say how to read it.
    answers: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def has_rows(self) -> bool:
        return any((self.entries, self.starts, self.bad_rows, self.fixtures, self.skipped))

    def side_sizes(self) -> Counter[tuple[int, ...]]:
        """The matches of more than two players, counted by how many starters each side has."""
        lineups = Counter(e.starters_teams() for e in self.entries if len(e.entrants) > 2)
        sizes: Counter[tuple[int, ...]] = Counter()
        for teams, count in lineups.items():
            sizes[tuple(Counter(team or seat for seat, team in enumerate(teams)).values())] += count
        return sizes

    def reject(self, bad_rows: list[BadRow]) -> None:
        """Take out entries that have turned out to be bad."""
        if lines := {bad.line for bad in bad_rows}:
            self.bad_rows += bad_rows
            self.entries = [entry for entry in self.entries if entry.line not in lines]
