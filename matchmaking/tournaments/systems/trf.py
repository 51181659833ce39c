"""FIDE's Tournament Report File (TRF 2026), whose fields are found by their columns."""

import unicodedata
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from matchmaking.tournaments.systems import table
from matchmaking.tournaments.systems.fide import CODES
from matchmaking.tournaments.systems.sheet import MARKS, Mark, Points, Sheet, TieBreak

_RESULTS = {
    Mark.WIN: "1",
    Mark.DRAW: "=",
    Mark.LOSS: "0",
    Mark.FORFEIT_WIN: "+",
    Mark.FORFEIT_LOSS: "-",
}
_ABSENT = "0000 - Z"


class UnwritablePointsError(Exception):
    """The file has no way to give these points."""


class Heading(NamedTuple):
    name: str
    started: date
    ended: date | None
    rounds: int
    cycles: int  # of a round robin, or 0 for a Swiss
    tie_breaks: tuple[TieBreak, ...]
    apart: Mapping[int, Sequence[Sequence[int]]]  # by round


def write(sheet: Sheet, heading: Heading, entrants: Sequence[tuple[str, int]]) -> str:
    """`entrants` has each one's name and rating, in the order of their seeds."""
    is_swiss, points = not heading.cycles, sheet.points
    system = ("FIDE_DUTCH_2026", "BERGER_ROUNDROBIN", "BERGER_DOUBLEROUNDROBIN")[heading.cycles]
    # A round robin's rest is written as the pairing's bye, worth nothing.
    bye = points.win if is_swiss else Decimal(0)
    worth = {"W": points.win, "D": points.draw, "L": points.loss, "A": Decimal(0), "P": bye}
    records = [
        f"012 {_ascii(heading.name)}",
        f"042 {heading.started:%Y/%m/%d}",
        *([f"052 {heading.ended:%Y/%m/%d}"] if heading.ended else []),
        f"062 {sheet.size}",
        f"092 Individual: {'Swiss-System' if is_swiss else 'Round Robin'}",
        f"142 {heading.rounds}",
        "152 W",
        "162  " + "    ".join(letter + _points(value) for letter, value in worth.items()),
        f"192 {system}",
        "212 " + ",".join(["PTS", *(CODES[one] for one in heading.tie_breaks)]),
    ]
    cells, rounds = _cells(sheet), range(1, sheet.last_round + 1)
    placings = table.standings(sheet, heading.tie_breaks, is_swiss=is_swiss)
    for rank, seed, total, _ in sorted(placings, key=lambda placing: placing.entrant):
        name, rating = entrants[seed - 1]
        records.append(
            f"001 {seed:4}      {_ascii(name):33.33} {rating if 0 < rating < 10_000 else '':>4}"
            f"{'':28}{_points(total)} {rank:4}"
            + "".join(f"  {cells.get((seed, round), _ABSENT)}" for round in rounds)
        )
    for round, groups in heading.apart.items():
        records += [f"260 {round:3} {round:3}" + "".join(f" {n:4}" for n in one) for one in groups]
    return "".join(f"{record}\r\n" for record in records)


def _cells(sheet: Sheet) -> dict[tuple[int, int], str]:
    """By entrant and round: the opponent, the colour and the result, which is blank until known."""
    cells = {}
    for line in sheet.lines:
        marks = MARKS[line.outcome] if line.outcome else ()
        if line.second:
            (white,), (black,) = line.first, line.second
            results = [_RESULTS[mark] for mark in marks] or [" ", " "]
            cells[white, line.round] = f"{black:4} w {results[0]}"
            cells[black, line.round] = f"{white:4} b {results[1]}"
        elif marks == (Mark.REQUESTED_BYE,):
            cells[line.first[0], line.round] = f"0000 - {_requested_bye(sheet.points)}"
        else:
            cells[line.first[0], line.round] = "0000 - U"
    return cells


def _requested_bye(points: Points) -> str:
    letters = {points.win: "F", points.draw: "H", Decimal(0): "Z"}
    if points.requested_bye not in letters:
        raise UnwritablePointsError
    return letters[points.requested_bye]


def _points(value: Decimal) -> str:
    for written in (f"{value:4.1f}", f"{value.normalize():4f}"):
        if len(written) == 4 and Decimal(written) == value:
            return written
    raise UnwritablePointsError


def _ascii(text: str) -> str:
    """Readers count columns in bytes, so a letter must be one byte, and a name one line."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join("".join(letters).split()).encode("ascii", "replace").decode()
