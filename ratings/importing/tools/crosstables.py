"""A table with a line per player and a cell per round, in which each match is written twice."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ratings.importing.bad_rows import BadRow
from ratings.importing.cells import excerpt
from ratings.importing.decoding import MAX_LINE_LENGTH
from ratings.importing.tools.items import DRAW, SharedNames, Skipped, unlisted
from ratings.messages.message import Message

#: A player's points from one match.
POINTS_FOR_WIN, POINTS_FOR_DRAW = 2, 1


class LineAndRound(int):
    """An import tells matches apart by their lines, but here a line holds one for each round."""

    __slots__ = ()

    @classmethod
    def of(cls, line: int, round_: int) -> "LineAndRound":
        return cls(line * MAX_LINE_LENGTH + round_)

    def __str__(self) -> str:
        return "{}, round {}".format(*divmod(self, MAX_LINE_LENGTH))


class Cell(NamedTuple):
    #: The opponent's number, or 0 for nobody.
    opponent: int
    #: Points, or why the match does not count.
    outcome: int | Skipped
    #: "w", "b" or empty.
    colour: str = ""


class Competitor(NamedTuple):
    line: int
    name: str
    #: By round. A cell that cannot be read is left as text.
    cells: dict[int, Cell | str]
    rating: str = ""


class Pairing(NamedTuple):
    line: int
    round: int
    #: White is first, if the colours are known.
    first: Competitor
    second: Competitor
    has_colours: bool
    winner: str


def pairings(table: Mapping[int, Competitor]) -> Iterator[Pairing | Skipped | BadRow]:
    """Each match once, round by round. What its two players' cells say must agree."""
    namesakes = SharedNames(player.name for player in table.values())
    for round_, number in sorted((r, n) for n, player in table.items() for r in player.cells):
        player = table[number]
        cell, line = player.cells[round_], LineAndRound.of(player.line, round_)
        if isinstance(cell, str):
            cause = Message(
                "cell_not_a_pairing", "{cell!r} is not an opponent and a result", cell=excerpt(cell)
            )
            yield BadRow(line, "", cause)
        elif not cell.opponent:
            yield Skipped.BYE
        elif not (rival := table.get(cell.opponent)):
            yield unlisted(line, cell.opponent)
        elif (
            rival is player
            or not isinstance(reply := rival.cells.get(round_), Cell)
            or reply.opponent != number
        ):
            yield _disagreement(line, rival)
        elif number < cell.opponent:
            if not isinstance(outcome := _agreed(cell, reply), int):
                yield outcome or _disagreement(line, rival)
                continue
            winner = (rival.name, DRAW, player.name)[outcome]
            sides = (rival, player) if cell.colour == "b" else (player, rival)
            has_colours = {cell.colour, reply.colour} == {"w", "b"}
            yield namesakes.among((player.name, rival.name), line) or Pairing(
                line, round_, *sides, has_colours, winner
            )


def _agreed(cell: Cell, reply: Cell) -> int | Skipped | None:
    one, other = cell.outcome, reply.outcome
    if Skipped.FORFEIT in (one, other):
        return Skipped.FORFEIT
    if isinstance(one, Skipped) or isinstance(other, Skipped):
        return one if one == other else None
    if one == other == 0:
        return Skipped.BOTH_ALIKE
    return one if one + other == POINTS_FOR_WIN else None


def _disagreement(line: int, rival: Competitor) -> BadRow:
    cause = Message(
        "pairing_cells_disagree",
        "does not agree with the opponent's result on line {line}",
        line=rival.line,
    )
    return BadRow(line, "", cause)
