"""A whole tournament as it now stands, read in two queries and worked out on demand."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import F
from django.utils.translation import gettext as _

from matchmaking.tournaments.models import Member, Status, System, Tournament
from matchmaking.tournaments.systems import knockout, round_robin, social, table
from matchmaking.tournaments.systems.brackets import bracket
from matchmaking.tournaments.systems.sheet import (
    MARKS,
    PLAYED,
    Figure,
    Line,
    Mark,
    Outcome,
    Sheet,
    TieBreak,
)
from ratings.messages.message import Who
from ratings.messages.refusals import NotFound
from ratings.models.fixtures import State

_OUTCOMES: dict[str | None, Outcome] = {outcome.value: outcome for outcome in Outcome}


class Person(NamedTuple):
    key: int
    id: str
    name: str


class EntrantRow(NamedTuple):
    id: int
    team_name: str | None
    rating: int
    seed: int | None
    is_present: bool
    is_withdrawn: bool
    byes: list[int]
    players: list[Person]

    @property
    def name(self) -> str:
        return self.team_name or " / ".join(player.name for player in self.players)

    @property
    def who(self) -> Who:
        """For a refusal."""
        return Who(" / ".join(player.id for player in self.players), self.name)


class PairingRow(NamedTuple):
    id: int
    round: int
    table: int | None
    series: str
    first: list[EntrantRow]
    second: list[EntrantRow]  # empty for a bye or a rest
    outcome: Outcome | None
    margin: float | None
    match: str | None  # the ID of its match, or of the fixture that awaits one
    state: str | None  # of that fixture

    @property
    def is_played(self) -> bool:
        """Whether there is a result, or a player's word of one."""
        return self.outcome in PLAYED or self.state in (State.REPORTED, State.DISPUTED)

    @property
    def has_result(self) -> bool:
        """A bye is none, nor is a forfeit that only follows from a withdrawal."""
        marks = MARKS[self.outcome] if self.outcome else ()
        sides = zip((self.first, self.second), marks, strict=False)
        stayed_away = (one for side, mark in sides if mark == Mark.FORFEIT_LOSS for one in side)
        return self.is_played or any(not one.is_withdrawn for one in stayed_away)


class StandingRow(NamedTuple):
    rank: int
    entrant: EntrantRow
    points: Decimal
    figures: tuple[Figure, ...]  # one for each of the scoreboard's `figure_names`


class Cell(NamedTuple):
    """One entrant's part in one pairing."""

    pairing: PairingRow
    is_first: bool
    mark: Mark | None

    @property
    def opponents(self) -> list[EntrantRow]:
        return self.pairing.second if self.is_first else self.pairing.first


class Scoreboard:
    def __init__(self, tournament: Tournament) -> None:
        self.tournament = tournament
        # Pairings are read first, so that none can name an entrant who came after the reading.
        own = ("id", "round", "table", "series", "first", "second", "outcome", "margin")
        rows = tournament.pairings.annotate(
            match=F("fixture__external_id"), state=F("fixture__state")
        )
        self._pairings = list(rows.order_by("pk").values_list(*own, "match", "state", named=True))
        self.entrants = entrants_of(tournament)

    def entrant(self, key: int) -> EntrantRow:
        if key not in self.entrants:
            raise no_such_entrant()
        return self.entrants[key]

    def pairing(self, key: int) -> PairingRow:
        if key not in self.pairings:
            raise NotFound(
                "no_such_pairing",
                _("That pairing is no longer in the tournament."),
                field="pairing",
            )
        return self.pairings[key]

    @cached_property
    def field(self) -> list[EntrantRow]:
        """Those who take part, by seed. Before the start, as they would be if it were now."""
        if self.tournament.status == Status.REGISTERING and not self._pairings:
            return [one for one in self.entrants.values() if one.is_present]
        return [one for one in self.entrants.values() if one.seed]

    @cached_property
    def seeds(self) -> dict[int, int]:
        return {one.id: seed for seed, one in enumerate(self.field, 1)}

    def seeded(self, seeds: Iterable[int]) -> list[EntrantRow]:
        return [self.field[seed - 1] for seed in seeds]

    @cached_property
    def pairings(self) -> dict[int, PairingRow]:
        """By key, in the order that they were made."""
        return {row.id: self._described(row) for row in self._pairings}

    def _described(self, row: Any) -> PairingRow:
        return PairingRow(
            row.id,
            row.round,
            row.table,
            row.series,
            [self.entrants[key] for key in row.first],
            [self.entrants[key] for key in row.second],
            _OUTCOMES.get(row.outcome),
            row.margin,
            row.match,
            row.state,
        )

    @property
    def last_round(self) -> int:
        """The latest that has a pairing. In a knockout it can be ahead of the tournament's own."""
        return max([self.tournament.round, *(row.round for row in self._pairings)])

    def in_round(self, round: int) -> list[PairingRow]:
        """By table, with byes last."""
        theirs = (self._described(row) for row in self._pairings if row.round == round)
        return sorted(theirs, key=lambda one: (one.table is None, one.table, one.id))

    @cached_property
    def sheet(self) -> Sheet:
        seed = self.seeds.__getitem__
        lines = (
            Line(
                row.round,
                tuple(map(seed, row.first)),
                tuple(map(seed, row.second)),
                _OUTCOMES.get(row.outcome),
                row.series,
                row.margin,
                row.id,
            )
            for row in self._pairings
        )
        return Sheet(len(self.field), tuple(lines), self.tournament.points)

    @cached_property
    def progress(self) -> knockout.Progress:
        """A knockout's bracket. Its entrants are seeds, and its lines' keys are pairings'."""
        return self.play_out(self.sheet)

    def play_out(self, sheet: Sheet) -> knockout.Progress:
        is_double = self.tournament.system == System.DOUBLE_KNOCKOUT
        slots = bracket(sheet.size, is_double=is_double, has_third=self.tournament.third_place)
        return knockout.play_out(sheet, slots, self.tournament.best_of)

    def to_undo(self, sheet: Sheet | None = None) -> list[PairingRow]:
        """A knockout's results that its earlier ones, or those of this sheet, do not lead to."""
        if not self.tournament.is_knockout:
            return []
        progress = self.play_out(sheet) if sheet else self.progress
        displaced = (self.pairings[line.key] for line in progress.displaced)
        return [one for one in displaced if one.has_result]

    @property
    def figure_names(self) -> Sequence[str]:
        if self.tournament.system == System.SOCIAL:
            return ("share", "score_difference")
        return self.tournament.tie_breaks

    @cached_property
    def standings(self) -> list[StandingRow]:
        tournament = self.tournament
        if tournament.is_knockout:
            placings = knockout.standings(self.sheet, self.progress)
        elif tournament.system == System.SOCIAL:
            placings = social.standings(self.sheet)
        else:
            order = tuple(map(TieBreak, tournament.tie_breaks))
            placings = table.standings(
                self.sheet, order, is_swiss=tournament.system == System.SWISS
            )
        return [
            StandingRow(it.rank, self.field[it.entrant - 1], it.points, it.figures)
            for it in placings
        ]

    @cached_property
    def cells(self) -> dict[int, list[Cell]]:
        """For a crosstable: by an entrant's key, their pairings in the order of the rounds."""
        cells = defaultdict(list)
        for pairing in sorted(self.pairings.values(), key=lambda one: one.round):
            marks = MARKS[pairing.outcome] if pairing.outcome else (None, None)
            for side, mark in zip((pairing.first, pairing.second), marks, strict=False):
                for entrant in side:
                    cells[entrant.id].append(Cell(pairing, side is pairing.first, mark))
        return cells

    @property
    def is_all_paired(self) -> bool:
        """Whether there is no round left for the organiser to pair."""
        tournament = self.tournament
        if tournament.status == Status.REGISTERING:
            return False
        if tournament.system == System.ROUND_ROBIN:
            return round_robin.is_all_paired(self.sheet, tournament.cycles)
        return tournament.is_knockout or tournament.round >= (tournament.rounds or float("inf"))


def entrants_of(tournament: Tournament, only: int | None = None) -> dict[int, EntrantRow]:
    """By key: the seeded in order, and then the rest by rating."""
    members = Member.objects.filter(entrant__tournament=tournament).order_by("pk")
    members = members.filter(entrant=only) if only else members
    own = ("id", "name", "rating", "seed", "is_present", "is_withdrawn", "byes")
    rows: dict[int, EntrantRow] = {}
    for row in members.values_list(
        "player", "player__external_id", "player__name", *(f"entrant__{name}" for name in own)
    ):
        rows.setdefault(row[3], EntrantRow._make((*row[3:], []))).players.append(Person(*row[:3]))
    order = sorted(rows.values(), key=lambda one: (not one.seed, one.seed, -one.rating, one.id))
    return {one.id: one for one in order}


def no_such_entrant() -> NotFound:
    return NotFound("no_such_entrant", _("There is no such entrant."), field="entrant")
