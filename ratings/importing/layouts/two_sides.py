"""A row per match of two sides: a winner and a loser, or a first and a second with an outcome."""

import re
from collections.abc import Callable
from functools import cached_property

from ratings.engine.memo import Memo
from ratings.importing import cells, outcomes
from ratings.importing.columns import column_example
from ratings.importing.entries import NO_SHAPE, FiledStart, SeatShape
from ratings.importing.headers import ENTRY_NUMBERS, squash
from ratings.importing.mirrors import settle_mirrors
from ratings.importing.outcomes import DRAWN, FIRST_WON, SECOND_WON, Ending
from ratings.importing.tables import NO_NAME, BadCell, Seating, TableReader, blaming
from ratings.matches.checked import Entrant
from ratings.messages.message import Message, Setting
from ratings.messages.refusals import Refusal

_TEAMS = ("1", "2")
_BETWEEN_WINNERS = re.compile(r"[,;&+/]| and ")


class TwoSides(TableReader):
    def _prepare(self) -> None:
        layout, at = self._layout, self._at
        self._roles = layout.sides
        self._has_outcome = "player1" in self._roles
        self._sides = [layout.columns[role] for role in self._roles]
        self._first, self._second = (side[0] for side in self._sides)
        self._side_headers = tuple(layout.headers[side[0]].strip() for side in self._sides)
        self._separator = self._find_separator()
        self._has_teams = bool(self._separator) or any(side[1:] for side in self._sides)
        self._sets = layout.columns.get("result", [])[1:]
        titles = [layout.name(role) for role in self._roles]
        self._favoured = [bool(re.search("home|host|white", title)) for title in titles]
        self._is_chess = any("white" in title for title in titles)
        self._reading.newcomers_are_ais = all(title.startswith("model") for title in titles)
        if "handicap2" not in layout.columns and layout.name("handicap1") == "handicap":
            at["handicap2"] = at["handicap1"]

        self._winners = self._reading_words("winner", self._read_winner)
        self._results = self._reading_words("result", outcomes.read_result)
        self._remarks = self._reading_words("result", outcomes.read_remark)
        self._draws = self._reading_words("draw", outcomes.read_draw)
        self._neutrals = blaming(
            "neutral", lambda text: outcomes.read_neutral(self._words.in_english(text))
        )
        self._called_off = Memo[str, bool](
            lambda text: outcomes.is_called_off(self._words.in_english(text))
        )
        self._scores = [
            self._reading_words(role, self._read_score) for role in ("score1", "score2")
        ]
        self._handicaps = [blaming(r, cells.read_handicap) for r in ("handicap1", "handicap2")]
        self._is_draw_word = Memo[str, bool](
            lambda name: cells.tidy(self._words.in_english(name)) in ("draw", "tie")
        )
        self._starts: dict[str, FiledStart] = {}
        self._shown = Memo(self._read_shown)
        if self._options.starting_ratings and not layout.columns.keys() >= {"rating1", "rating2"}:
            raise Refusal(
                "no_rating_columns",
                "Found no columns of ratings. Name them by header or number, as in {example}.",
                example=column_example(rating1=5, rating2=6),
            )

    def _find_separator(self) -> str:
        if split := self._options.split:
            return "" if split == "none" else split
        for mark in cells.separators_in(self._sample(self._roles[0]), "+&/"):
            several = Setting("split", mark)
            if squash(self._layout.label(self._roles[0])).endswith("s"):
                raise Refusal(
                    "one_name_or_several",
                    "If each cell names several players, add {several}. "
                    "If it is one name, add {one}.",
                    several=several,
                    one=Setting("split", "none"),
                    field="split",
                )
            self._reading.notes.append(
                Message(
                    "perhaps_several_names",
                    "If each cell names several players, add {several}.",
                    several=several,
                )
            )
        return ""

    def _take(self, line: int, row: list[str]) -> None:
        if not (seating := self._seating(row)):
            self._reading.fixtures += 1
            return
        entry = self._add(line, row, seating)
        self._ignored.see(line, row, entry, entry.entrants[0].player)
        self._note_placeholders(line, row)
        if self._options.starting_ratings and len(entry.entrants) == 2:
            for entrant, role in zip(entry.entrants, ("rating1", "rating2"), strict=True):
                if rating := cells.rating_in(row[self._at[role]]):
                    start = FiledStart(line, entrant, rating, None, entry.ended_at)
                    known = self._starts.setdefault(entrant.player, start)
                    if (entry.ended_at or 0) < (known.seen_at or 0):
                        self._starts[entrant.player] = start

    def _finish(self) -> None:
        self._reading.starts = [s for n, s in self._starts.items() if not self._placeholders[n]]
        if self._options.mirrored or "opponent" in self._layout.name(self._roles[1]):
            self._drop(settle_mirrors(self._reading, self._options))
        if "winner" in self._layout.columns and not self._options.lowest_wins:
            self._note_winners_without_lead()

    def _note_winners_without_lead(self) -> None:
        """It may be a slip, or a draw that has no column. Penalties explain it too."""
        lines = [
            entry.line
            for entry in self._reading.entries
            if entry.shapes
            and (one := entry.shapes[0][3]) is not None
            and (other := entry.shapes[-1][3]) is not None
            and entry.entrants[0].result not in ("draw", outcomes.higher_wins(one, other)[0])
        ]
        if lines and "score1" in self._layout.columns:
            self._reading.notes.append(
                Message(
                    "winners_without_lead",
                    "Rows whose winner has no higher score: {count:,}, from line {line}. "
                    "The winner is taken as named.",
                    count=len(lines),
                    line=lines[0],
                )
            )

    def _refuse(self, line: int, row: list[str], bad: BadCell) -> None:
        super()._refuse(line, row, bad)
        self._note_placeholders(line, row)

    def _note_placeholders(self, line: int, row: list[str]) -> None:
        names = first, second = row[self._first], row[self._second]
        if self._placeholders[first] or self._placeholders[second]:
            self._reading.placeholders[line] = [n.strip() for n in names if self._placeholders[n]]

    def _seating(self, row: list[str]) -> Seating | None:
        at = self._at
        if self._has_teams:
            ours, theirs = (self._names_in(row, side, self._separator) for side in self._sides)
            first, second = ours[0] if ours else "", theirs[0] if theirs else ""
        else:
            first = self._names[self._first][row[self._first]]
            second = self._names[self._second][row[self._second]]
            ours, theirs = [first], [second]
        if not first or not second:
            if self._is_decoration(row) or not self._lacks_result(row) or not any(row[1:]):
                raise BadCell(self._roles[bool(first)], NO_NAME)
            return None
        if (first, second) == self._side_headers:
            raise BadCell(self._roles[0], Message("row_repeats_header", "repeats the header"))
        result = row[at["result"]]
        if self._sets:
            sets = (result, *(row[index] for index in self._sets))
            result = " ".join(text for text in sets if not self._unplayed[text])
        decide = self._outcome if self._has_outcome else self._win_unless_drawn
        if (ending := decide(row, result, ours, theirs)) is None:
            return None

        seating = self._seated(row, result, ending, ours, theirs)
        if self._has_teams and (sides := (self._once_each(ours), self._once_each(theirs))) != (
            ours,
            theirs,
        ):
            self._earlier_seating, seating = seating, self._seated(row, result, ending, *sides)
        return seating

    def _seated(
        self, row: list[str], result: str, ending: Ending, ours: list[str], theirs: list[str]
    ) -> Seating:
        at = self._at
        one = self._handicaps[0][row[at["handicap1"]]]
        other = self._handicaps[1][row[at["handicap2"]]]
        shown = (row[at["score1"]], row[at["score2"]], result, row[at["neutral"]])
        shapes, score_text = self._shown[*shown, len(ours), len(theirs)]
        entrants: tuple[Entrant, ...]
        if self._has_teams:
            entrants = (
                *[self._entrant(name, ending[0], one) for name in ours],
                *[self._entrant(name, ending[1], other) for name in theirs],
            )
        else:
            entrants = (
                self._entrant(ours[0], ending[0], one),
                self._entrant(theirs[0], ending[1], other),
            )
        return entrants, shapes, score_text

    def _win_unless_drawn(
        self, row: list[str], result: str, ours: list[str], theirs: list[str]
    ) -> Ending | None:
        if self._unplayed[ours[0]] and self._unplayed[theirs[0]]:
            return None
        if self._is_draw_word[ours[0]] or self._is_draw_word[theirs[0]]:
            raise BadCell(
                "winner", Message("draw_without_players", "does not say who played this draw")
            )
        if self._draws[row[self._at["draw"]]]:
            return DRAWN
        if not result or self._tidied[result] == self._tidied[ours[0]]:
            return FIRST_WON
        return self._remarks[result]

    def _outcome(
        self, row: list[str], result: str, ours: list[str], theirs: list[str]
    ) -> Ending | None:
        """A named winner outranks a result, and a result outranks the scores."""
        at = self._at
        if winner := row[at["winner"]]:
            ending = self._named(winner, row, ours, theirs)
            if not ending and winner.strip().isdecimal():
                ending = self._by_number(winner.strip(), row)
            if ending := ending or self._winners[winner]:
                return ending
        if self._called_off[winner] or self._called_off[row[at["result"]]]:
            return None  # whatever the scores say: a postponed match is often listed as 0-0
        if self._draws[row[at["draw"]]]:
            return DRAWN
        scores = row[at["score1"]], row[at["score2"]]
        if result:
            # A result of 1 is a win, even where players go by numbers.
            named = None if result.strip().isdecimal() else self._named(result, row, ours, theirs)
            try:
                if ending := named or self._results[result]:
                    return ending
            except BadCell:
                if not all(scores):
                    raise
                if outcomes.is_cut_short(result):
                    return self._results[f"{scores[0]}-{scores[1]} {result}"]
                if self._remarks[result] is DRAWN:
                    return DRAWN
        one, other = self._scores[0][scores[0]], self._scores[1][scores[1]]
        if one is None and other is None:
            return None
        if one is None or other is None:
            raise BadCell(
                "score1" if one is None else "score2",
                Message("one_score_missing", "has no score, but its rival has"),
            )
        return outcomes.higher_wins(*((other, one) if self._options.lowest_wins else (one, other)))

    def _named(
        self, text: str, row: list[str], ours: list[str], theirs: list[str]
    ) -> Ending | None:
        name = self._tidied[text]
        for names, index, ending in (
            (ours, self._first, FIRST_WON),
            (theirs, self._second, SECOND_WON),
        ):
            if any(self._tidied[written] == name for written in (*names, row[index])):
                return ending
        if len(name) > len(ours[0]) + len(theirs[0]):  # Two sides that both won have drawn.
            winners = {self._tidied[part] for part in _BETWEEN_WINNERS.split(text)}
            if winners == {self._tidied[written] for written in (*ours, *theirs)}:
                return DRAWN
        return None

    @cached_property
    def _winners_written(self) -> set[str]:
        return {cells.tidy(cell) for _, cell in self._column("winner")}

    @cached_property
    def _by_number(self) -> Callable[[str, list[str]], Ending]:
        """A winner of 2 is the second side, or the one entered as number 2: the column tells."""
        is_by_place = {n for n in self._winners_written if n.isdecimal()} <= {"0", "1", "2"}
        keys = [index for pattern in ENTRY_NUMBERS for index in self._layout.spare(pattern)[:1]]
        winner = self._at["winner"]
        is_by_key = len(keys) == 2 and all(
            row[winner].strip() in (row[key].strip() for key in keys)
            for _, row in self._rows()
            if len(row) > max(winner, *keys) and row[winner].strip().isdecimal()
        )

        def ending(number: str, row: list[str]) -> Ending:
            readings = {self._winners[number]} if is_by_place else set()
            if is_by_key:
                sides = zip(keys, (FIRST_WON, SECOND_WON), strict=True)
                readings |= {ending for key, ending in sides if row[key].strip() == number}
            if len(readings) != 1:
                cause = Message(
                    "ambiguous_winner_number",
                    "{cell!r} may be a side or a player's number: write the winner's name",
                    cell=number[:40],
                )
                raise BadCell("winner", cause)
            return readings.pop()

        return ending

    def _read_winner(self, text: str) -> Ending | None:
        for header, ending in zip(self._side_headers, (FIRST_WON, SECOND_WON), strict=True):
            # Of a side headed "Red attack", the winner is "Red".
            names = (header, header.rpartition(" ")[0]) if self._has_teams else (header,)
            if squash(text) and squash(text) in map(squash, names):
                return ending
        if squash(text) in ("h", "a") and "h" in self._winners_written:
            return outcomes.read_result(text)  # home or away
        return outcomes.read_winner(text)

    def _read_shown(self, written: tuple) -> tuple[tuple[SeatShape, ...], str | None]:
        """What a row knows besides who won: its seats' shapes, and its score as text."""
        *scored, result, neutral, ours, theirs = written
        scores = [cells.score_in(text) for text in scored]
        sets = outcomes.scores_in(result)
        is_points = self._is_chess and len(sets) == 1 and sum(sets[0]) == 1
        score_text = result if sets and not is_points else None
        if score_text and len(sets) == 1 and self._has_outcome and scores == [None, None]:
            scores = list(sets[0])
            score_text = result if re.search(r"[(\[a-z]", result, re.I) else None
        is_level = self._favoured[0] == self._favoured[1] or self._neutrals[neutral]
        teams = _TEAMS if ours + theirs > 2 else (None, None)
        sides = zip(teams, self._favoured, scores, (ours, theirs), strict=True)
        shapes = tuple(
            (team, None, (is_favoured and not is_level) or None, score)
            for team, is_favoured, score, size in sides
            for _ in range(size)
        )
        return (() if set(shapes) == {NO_SHAPE} else self._shared[shapes]), score_text

    def _lacks_result(self, row: list[str]) -> bool:
        outcome = ("result", "score1", "score2", "winner", "loser")
        return all(self._unplayed[row[self._at[role]]] for role in outcome)

    def _is_decoration(self, row: list[str]) -> bool:
        if super()._is_decoration(row):
            return True
        names = row[self._first].strip(), row[self._second].strip()
        if any(names):
            return names == self._side_headers
        return not row[self._at["date"]].strip() and self._lacks_result(row) and any(row[1:])
