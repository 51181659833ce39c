"""A row per match of any number of players, who each play alone."""

from collections.abc import Sequence

from ratings.importing import cells, outcomes
from ratings.importing.tables import NO_NAME, BadCell, Seating, TableReader
from ratings.messages.message import Message, Setting
from ratings.messages.refusals import Refusal


class Field(TableReader):
    def _prepare(self) -> None:
        has = self._layout.columns
        self._players = has.get("finishers") or has.get("players", [])
        self._ranking = "place" if "place" in has else "points"
        read = outcomes.read_place if "place" in has else self._read_score
        self._values = {
            index: self._reading_words(index, read) for index in has.get(self._ranking, ())
        }
        self._separator = "" if self._options.split == "none" else self._options.split
        if len(self._players) == 1 and not self._separator:
            marks = cells.separators_in(self._sample("players") or self._sample("finishers"))
            if len(marks) != 1:
                raise Refusal(
                    "name_separator_unknown",
                    "Cannot tell what separates the names in a cell. Give it, as in {example}.",
                    example=Setting("split", "+"),
                    field="split",
                )
            self._separator = marks[0]

    def _seating(self, row: list[str]) -> Seating | None:
        if self._is_decoration(row):
            raise BadCell("", Message("row_is_no_match", "is no match"))
        if "finishers" in self._layout.columns:
            return self._by_column(row)
        return self._by_value(row) if self._values else self._by_winner(row)

    def _by_column(self, row: list[str]) -> Seating | None:
        """A column per place, or one cell that lists them all. Several in one place are a team."""
        sides = [self._names_in(row, [index], self._separator) for index in self._players]
        if len(sides) == 1:
            sides = [[name] for name in sides[0]]
        if not any(sides):
            return None
        if not sides[0]:
            raise BadCell(self._players[0], NO_NAME)
        return self._placed([(side, place, None) for place, side in enumerate(sides, 1) if side])

    def _by_value(self, row: list[str]) -> Seating | None:
        """Points or places, beside each name or under it."""
        values = [read[row[index]] for index, read in self._values.items()]
        if all(value is None for value in values):
            return None
        named = [(row, n) for n in self._players] or [
            (self._layout.headers, n) for n in self._values
        ]
        sides, absent = [], False
        for (names, index), column, value in zip(named, self._values, values, strict=True):
            side = self._names_in(names, [index], self._separator)
            if self._is_absent[row[column]]:
                absent = True
                if value is None or not side:
                    continue
            if value is not None and not side:
                raise BadCell(index, NO_NAME)
            if value is None and side and self._players:
                raise BadCell(
                    column,
                    Message(
                        "cell_without_ranking",
                        "has no {ranking}, but others have",
                        ranking=self._ranking,
                    ),
                )
            if value is not None:
                sides.append((side, value))
        if (
            absent
            and sum(self._ranking == "points" or n != outcomes.NO_PLACE for _, n in sides) < 2
        ):
            return None  # Nobody came to play against.
        if self._ranking == "place":
            return self._placed([(side, place, None) for side, place in sides])
        places = outcomes.places_by([points for _, points in sides], self._options.lowest_wins)
        return self._placed([(s, place, n) for (s, n), place in zip(sides, places, strict=True)])

    def _by_winner(self, row: list[str]) -> Seating | None:
        """The winners share first place, and the others tie behind them."""
        names = self._names_in(row, self._players, self._separator)
        written = row[self._at["winner"]]
        if self._unplayed[self._words.in_english(written)]:
            return None
        everyone = {self._tidied[name] for name in names}
        named = self._names_in(row, self._layout.columns["winner"], self._separator)
        winners = {self._tidied[name] for name in named}
        if not winners or not winners <= everyone:
            if not outcomes.says_draw(self._words.in_english(written)):
                cause = Message(
                    "winner_not_in_row",
                    "{cell!r} is not one of this row's players, or draw",
                    cell=written[:40],
                )
                raise BadCell("winner", cause)
            winners = everyone
        return self._placed([([n], 1 if self._tidied[n] in winners else 2, None) for n in names])

    def _placed(self, sides: Sequence[tuple[list[str], int, float | None]]) -> Seating:
        """Without the absent, and with each name once in its side."""
        present = [
            (self._once_each(s), place, n) for s, place, n in sides if place != outcomes.NO_PLACE
        ]
        if present != list(sides):
            self._earlier_seating = self._seated(sides)
        return self._seated(present)

    def _seated(self, sides: Sequence[tuple[list[str], int, float | None]]) -> Seating:
        entrants, shapes = [], []
        for number, (names, place, score) in enumerate(sides, 1):
            has_left = place in (outcomes.LEFT, outcomes.NO_PLACE)
            shape = (str(number) if names[1:] else None, None if has_left else place, None, score)
            entrants += [self._entrant(name, "abandoned" if has_left else "") for name in names]
            shapes += [self._shared[shape]] * len(names)
        if len(sides) < 2:
            raise BadCell("", Message("row_with_one_player", "has only one player"))
        return tuple(entrants), self._shared[tuple(shapes)], None
