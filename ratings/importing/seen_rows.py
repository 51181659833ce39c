"""A row beside the match that was read from it, to compare its other cells with."""

from typing import NamedTuple

from ratings.engine.sides import sides_of
from ratings.importing.entries import Entry


class Seen(NamedTuple):
    line: int
    row: list[str]
    entry: Entry
    #: Whose result the row gives: its one player, or the first of its first side.
    player: str

    def places(self) -> dict[str, int]:
        """By player."""
        entrants = self.entry.whole().entrants
        sides = sides_of([entrant.seat(None) for entrant in entrants])
        return {entrants[seat].player: side.place for side in sides for seat in side.seats}

    def result(self, player: str = "") -> str:
        """A win, a draw or a loss, by default for the row's own player."""
        if self.places().get(player or self.player) != 1:
            return "loss"
        sides = sides_of([entrant.seat(None) for entrant in self.entry.whole().entrants])
        return "draw" if sum(side.place == 1 for side in sides) > 1 else "win"
