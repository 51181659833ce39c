"""A row per player, with their place, points or result, and perhaps their team and part in it."""

from collections import defaultdict
from dataclasses import replace
from operator import itemgetter

from ratings.engine.memo import Memo
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.engine.sides import Contradiction, Seat, contradictions_in
from ratings.importing import cells, outcomes
from ratings.importing.bad_rows import BadRow
from ratings.importing.entries import Entry, SeatShape
from ratings.importing.options import column_setting
from ratings.importing.tables import NO_NAME, BadCell, Seating, TableReader, blaming
from ratings.messages.message import Message

#: Rows are of one match if they agree in all of these.
_KEY = ("match", "id", "date", "time", "event", "round")
_ROSTER = ("substitute", "part", "party")


class PlayerRows(TableReader):
    def _prepare(self) -> None:
        has = self._layout.columns
        self._outcome = next(role for role in ("place", "result", "points") if role in has)
        self._key_columns = [has[role][0] for role in _KEY if role in has]
        self._key_of = itemgetter(*self._key_columns, -1)
        self._places = self._reading_words("place", outcomes.read_place)
        self._results = self._reading_words("result", outcomes.read_own_result)
        self._points = self._reading_words(
            "points", self._read_score if self._outcome == "points" else cells.score_in
        )
        self._labels = Memo(cells.read_label)
        self._has_roster = not has.keys().isdisjoint(_ROSTER)
        self._substitutes = blaming(
            "substitute", lambda text: outcomes.read_substitute(self._words.in_english(text))
        )
        self._parts = blaming("part", cells.read_part)
        self._endings = Memo(self._work_out_shapes)
        self._matches: dict[tuple, Entry] = {}
        self._left_out: set[tuple] = set()
        self._above: tuple = ("",) * (len(self._key_columns) + 1)
        #: The line of a bad row, by its match's key or, if the rest of that is in doubt, its name.
        self._spoilt: dict[tuple | str, int] = {}

    def _key(self, row: list[str]) -> tuple:
        """A match may be named only on its first row, as merged cells are."""
        key = self._key_of(row)
        if not all(key[:-1]) and key[0] in ("", self._above[0]):
            key = tuple(cell or above for cell, above in zip(key, self._above, strict=True))
            for index, cell in zip(self._key_columns, key, strict=False):
                row[index] = cell
        return key

    def _take(self, line: int, row: list[str]) -> None:
        seating = self._seating(row)
        self._above = key = self._key(row)
        if not (entry := self._matches.get(key)):
            self._matches[key] = self._add(line, row, seating)
        elif len(entry.entrants) <= MAX_PARTICIPANTS:  # one more is enough to have it refused
            entry.entrants += seating[0]
            entry.shapes += seating[1]
        self._ignored.see(line, row, self._matches[key], seating[0][0].player)

    def _leave_out(self, row: list[str]) -> None:
        """The status may stand on only one of its match's rows."""
        self._above = key = self._key(row)
        if key not in self._left_out:
            self._left_out.add(key)
            super()._leave_out(row)

    def _seating(self, row: list[str]) -> Seating:
        at = self._at
        name = self._names[at["player"]][row[at["player"]]]
        if not name or self._placeholders[name]:
            raise BadCell("player", NO_NAME)
        place = self._places[row[at["place"]]]
        result = self._results[row[at["result"]]] if self._outcome == "result" else ""
        if self._is_absent[row[at[self._outcome]]]:
            place, result = None, outcomes.ABSENT
        elif place == outcomes.LEFT:
            place, result = None, "abandoned"
        shape = (self._labels[row[at["team"]]], place, None, self._points[row[at["points"]]])
        entrant = self._entrant(name, result)
        if self._has_roster:
            entrant = self._entrants[
                entrant._replace(
                    substitute=self._substitutes[row[at["substitute"]]] or None,
                    part=self._parts[row[at["part"]]],
                    party=self._labels[row[at["party"]]],
                )
            ]
        return (entrant,), (self._shared[shape],), None

    def _refuse(self, line: int, row: list[str], bad: BadCell) -> None:
        super()._refuse(line, row, bad)
        self._above = key = self._key(row)
        is_sure = bad.column in (
            "player",
            "place",
            "result",
            "points",
            *_ROSTER,
            self._at["player"],
        )
        self._spoilt.setdefault(key if is_sure else key[0], line)

    def _finish(self) -> None:
        """A match is taken whole or not at all."""
        reading = self._reading
        dropped = {self._matches.pop(key).line for key in self._left_out & self._matches.keys()}
        keys = list(self._matches)
        for place, (key, entry) in enumerate(self._matches.items()):
            if len(entry.entrants) == 1 and key not in self._spoilt:
                # A slip in its date or in its match's name may have parted it from the others.
                self._spoilt.setdefault(key[0], entry.line)
                for neighbour in keys[max(0, place - 1) : place + 2]:
                    if len(key) > 2 and neighbour[1:] == key[1:]:
                        self._spoilt.setdefault(neighbour, entry.line)
        for key, entry in self._matches.items():
            shapes, cause = self._conclude(entry)
            if bad_line := self._spoilt.get(key) or self._spoilt.get(key[0]):
                is_alone = bad_line == entry.line
                cause = (
                    Message("only_row_of_match", "is its match's only row")
                    if is_alone
                    else Message(
                        "row_beside_bad_row", "may share a match with line {line}", line=bad_line
                    )
                )
            elif len({entrant.player for entrant in entry.entrants}) < len(entry.entrants):
                cause = Message(
                    "player_in_two_rows",
                    "starts a match that has a player twice: does a column tell matches apart?",
                )
            if cause:
                reading.bad_rows.append(BadRow(entry.line, "", cause))
            elif not shapes:
                reading.fixtures += 1
            if cause or not shapes:
                dropped.add(entry.line)
            entry.shapes = shapes
        self._drop(dropped)
        self._matches.clear()

    def _conclude(self, entry: Entry) -> tuple[tuple[SeatShape, ...], Message | None]:
        """Take out the absent, and make two sides that both won draw. Then work out the shapes."""
        listed, shapes_listed = entry.entrants, entry.shapes
        if has_absent := any(entrant.result == outcomes.ABSENT for entrant in listed):
            seats = [n for n, entrant in enumerate(listed) if entrant.result != outcomes.ABSENT]
            entry.entrants = tuple(listed[n] for n in seats)
            entry.shapes = tuple(shapes_listed[n] for n in seats)
        results = tuple([entrant.result for entrant in entry.entrants])
        if has_absent or set(results) == {"win"}:
            sides = len({shape[0] or seat for seat, shape in enumerate(entry.shapes)})
            if has_absent and sides < 2:
                return (), None
            if sides == 2 and set(results) == {"win"}:
                results = ("draw",) * len(results)
                entry.entrants = tuple(
                    self._entrants[e._replace(result="draw")] for e in entry.entrants
                )
        roster = tuple([(e.substitute, e.part) for e in entry.entrants]) if self._has_roster else ()
        shapes, cause = self._endings[results, entry.shapes, roster]
        earlier = self._reading.earlier
        if has_absent:
            as_left = (
                e._replace(result="abandoned") if e.result == outcomes.ABSENT else e for e in listed
            )
            before = earlier.get(entry.line, entry)
            earlier[entry.line] = replace(before, entrants=tuple(as_left), shapes=shapes_listed)
        elif entry.line in earlier:
            earlier[entry.line].entrants, earlier[entry.line].shapes = entry.entrants, shapes
        return shapes, cause

    def _work_out_shapes(self, ending: tuple) -> tuple[tuple[SeatShape, ...], Message | None]:
        """A match's shapes, which are none if it is not yet played, and what is wrong with it."""
        results, shapes, roster = ending
        if self._outcome == "points":
            if all(shape[3] is None for shape in shapes):
                return (), None
            totals: dict[str | int, list[float]] = defaultdict(list)
            for seat, (team, _, _, points) in enumerate(shapes):
                totals[team or seat] += [] if points is None else [points]
            if not all(totals.values()):
                return (), Message(
                    "only_some_have_points", "starts a match in which only some have points"
                )
            # Points that every teammate repeats are the team's. Otherwise each has their own.
            is_shared = all(len(set(points)) == 1 for points in totals.values())
            sums = [points[0] if is_shared else sum(points) for points in totals.values()]
            places = dict(
                zip(totals, outcomes.places_by(sums, self._options.lowest_wins), strict=True)
            )
            shapes = tuple((s[0], places[s[0] or n], None, s[3]) for n, s in enumerate(shapes))
        seats = [Seat(r, team=s[0], place=s[1]) for r, s in zip(results, shapes, strict=True)]
        for n, (substitute, part) in enumerate(roster):
            seats[n] = seats[n]._replace(substitute=substitute, part=part)
        if not any(seat.result or seat.place for seat in seats):
            return (), None
        for wrong in contradictions_in(seats):
            return (), _contradiction(wrong)
        return shapes, None


def _contradiction(wrong: Contradiction) -> Message:
    if wrong.seat is None:
        return Message("rows_contradict", "starts a match in which {cause}", cause=wrong.message)
    cause = Message(
        "row_contradicts",
        "starts a match in which the {role} of its row {row} {cause}",
        role=wrong.field,
        row=wrong.seat + 1,
        cause=wrong.message,
    )
    if wrong.message.code != "teammates_disagree":
        return cause
    return Message(
        "teammates_rows_differ",
        "{cause}. If each plays alone, add {ignoring}",
        cause=cause,
        ignoring=column_setting("team"),
    )
