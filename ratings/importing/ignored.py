"""Stops an import if a column that it would ignore seems to contradict what it has read.

A venue or a referee must cause no question, so a column is held against the rows' own results.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ratings.engine.memo import Memo
from ratings.importing import cells, outcomes, statuses
from ratings.importing.columns import Layout
from ratings.importing.entries import Entry
from ratings.importing.headers import SET, Recogniser
from ratings.importing.options import Options, column_setting
from ratings.importing.other_winners import OF_DECIDERS, OtherWinners, ask_to_read, each, giving
from ratings.importing.questions import Question
from ratings.importing.seen_rows import Seen
from ratings.importing.words import Words
from ratings.messages.message import Joined, Message

#: Every row is searched for result words. The other checks look at about this many cells.
_SAMPLE_CELLS = 20_000
#: Of the rows that have one result word in one column, this many are compared with their matches.
_MOST_COMPARED = 2000
_MOST_NAMED = 20

_HAS_WORD = re.compile(r"[^\W\d_]|½|1/2")
_RESULTS = {
    **dict.fromkeys(("w", "win", "won"), "win"),
    **dict.fromkeys(("l", "loss", "lost", "lose"), "loss"),
}
#: Notes that start or end with a word for a draw, and mean something else by it.
_NO_DRAW = re.compile(
    r".*\b(main|qualifying|consolation|lucky|tough|hard|easy|the|no|not a|of|cup) (draw|tie)"
    r"|(draw|tie)[- ](break|size|no|number|made|of|\d).*|both .*|.* both"
)
_CLOCK = re.compile(r"\d\d?:([0-5]0|15|45)(:00)?")

# Patterns over headers.
_OF_SOMETHING_ELSE = r".*(half|bracket|toss|form$|last|prev|predict|expect|record|odds).*|ht.*"
_OF_TIME = r".*(time|duration|length|start|end|clock|control|season|date).*"
_OF_DRAWS = (
    r".*((?<!with)(?<!main)draw|tied|stalemate).*|(.*(ita|wasa|isa|ina|game|match))?tie(game)?"
)
_OF_COUNTS = (
    r"(n|no|nr|num|number|total)?(of)?(wins?|games?|match(es)?|times)?(count|won|played)"
    r"|(n|no|nr|num|number|total)?(of)?(wins|games|matches|times)"
    r"|n|cnt|tally|freq(uency)?|qty|quantity|repeats|occurrences"
)


class IgnoredColumns:
    """Show it each row that is read, and then have it `ask`."""

    def __init__(self, layout: Layout, options: Options, words: Words) -> None:
        self._layout, self._options, self._words = layout, options, words
        self._indexes = [
            index
            for index in layout.ignored
            if index not in layout.declined and not self._is_headed(index, _OF_SOMETHING_ELSE)
        ]
        self._flags = {index for index in self._indexes if self._is_headed(index, _OF_DRAWS)}
        self._statuses = {index for index in self._indexes if statuses.is_flag(layout.names[index])}
        self._room = max(20, _SAMPLE_CELLS // len(layout.headers))
        self._sample: list[Seen] = []
        self._meanings = Memo(self._meaning_of)
        self._is_draw = Memo[str, bool](lambda word: outcomes.says_draw(words.in_english(word)))
        self._is_left_out = Memo[tuple[int, str], bool](self._leaves_out)
        self._stated: dict[tuple[int, str], list[Seen]] = defaultdict(list)

    def see(self, line: int, row: list[str], entry: Entry, player: str) -> None:
        if len(self._sample) < self._room:
            self._sample.append(Seen(line, row, entry, player))
        for index in self._indexes:
            if cell := row[index]:
                is_flag = index in self._flags and outcomes.says_yes(self._words.in_english(cell))
                meaning = "draw" if is_flag else self._meanings[cell]
                if not meaning and index in self._statuses and self._is_left_out[index, cell]:
                    meaning = "unplayed"
                if meaning and len(rows := self._stated[index, meaning]) < _MOST_COMPARED:
                    rows.append(Seen(line, row, entry, player))

    def ask(self, entries: Sequence[Entry]) -> None:
        """`entries` are those that turned out to be sound."""
        sound = {entry.line for entry in entries} if self._indexes else set()
        questions = [self._other_results(sound)]
        if self._layout.shape == "two_sides":
            questions += [self._other_sides(), self._further_sets(), self._counts()]
        sample = [seen for seen in self._sample if seen.entry.line in sound]
        questions.append(OtherWinners(self._layout, self._words, self._indexes, sample).questions())
        for kind in questions:
            for question in kind:
                raise question

    def _is_headed(self, index: int, pattern: str) -> bool:
        return bool(re.fullmatch(pattern, self._layout.names[index]))

    def _filled(self, index: int) -> list[str]:
        column = (seen.row[index].strip() for seen in self._sample)
        return [cell for cell in column if cells.simplified(cell) not in cells.BLANKS]

    def _leaves_out(self, written: tuple[int, str]) -> bool:
        index, cell = written
        return statuses.leaves_out(self._layout.names[index], self._words.in_english(cell))

    def _meaning_of(self, cell: str) -> str:
        if len(cell) > 80 or not _HAS_WORD.search(cell):
            return ""
        plain = cells.simplified(self._words.in_english(cell)).rstrip(".!")
        if plain == "d":
            return plain  # It is a group or a division, unless it stands among W and L.
        if plain != "1/2" and (outcomes.says_draw(plain) or self._notes_a_draw(plain)):
            return "draw"
        if plain in ("postponed", "scheduled", "tbd", "tba"):
            return "postponed"
        if plain != outcomes.ABSENT and statuses.is_struck_out(plain):
            return "unplayed"  # A note of an absence may be about anyone.
        return _RESULTS.get(plain, "")

    def _notes_a_draw(self, note: str) -> bool:
        """Such as "Split draw" or "Remis durch Dauerschach"."""
        words = re.findall(r"[^\W\d_]+", note)
        ends = (word for word in words[:1] + words[-1:] if len(word) > 2)
        return any(self._is_draw[word] for word in ends) and not _NO_DRAW.fullmatch(note)

    def _other_results(self, sound: set[int]) -> Iterator[Question]:
        for (index, meaning), rows in self._stated.items():
            if meaning in ("win", "loss", "d") and not self._holds_results(index):
                continue
            for seen in rows:
                if seen.entry.line in sound and _contradicts(meaning, seen):
                    yield self._result_question(index, meaning, seen)

    def _holds_results(self, index: int) -> bool:
        meanings = [self._meanings[cell] for cell in self._filled(index)]
        is_varied = len(set(meanings) - {""}) > 1
        return self._layout.shape != "field" and is_varied and _mostly(list(map(bool, meanings)))

    def _result_question(self, index: int, meaning: str, seen: Seen) -> Question:
        has, shape = self._layout.columns, self._layout.shape
        is_draws = index in self._flags or all(
            self._meanings[cell] == "draw" for cell in self._filled(index)
        )
        role = "draw" if is_draws and shape == "two_sides" else "result"
        if meaning in ("postponed", "unplayed"):
            role = "status"
        if role not in has and (role == "status" or shape != "field"):
            guess = giving(**{role: [index]})
        elif role == "result" and self._holds_results(index):
            # Beside W and L, a score is often written from the winner's side.
            guess = giving(result=[index], ignore=has["result"])
        else:
            guess = giving(ignore=[index])
        return ask_to_read(self._layout, index, seen, role, guess)

    def _other_sides(self) -> Iterator[Question]:
        """Such as the persons beside their teams, or partners under headers that say nothing."""
        layout = self._layout
        read = [index for role in layout.sides for index in layout.columns[role]]
        if len(read) > 2:
            return
        is_chosen = self._options.columns.keys() >= set(layout.sides)
        for roles, pair in () if is_chosen else self._pairs_by_header(read):
            if all(self._names_others(index, read) for index in pair):
                guess = giving(**{role: [n] for role, n in zip(roles, pair, strict=True)})
                yield self._sides_question(read, roles, pair, guess)
        players = {cells.tidy(row[index]) for row in layout.rows for index in read}
        partners = [
            index
            for index in self._indexes
            if self._names_others(index, read)
            and not self._is_headed(index, ".*(ref|umpire|judge|marker|scorer|witness|by$).*")
            and _mostly([cells.tidy(cell) in players for cell in self._filled(index)], 0.5)
        ]
        if len(partners) == 2:
            teams = [sorted(side) for side in zip(read, partners, strict=True)]
            if max(read) < min(partners):
                teams = [read, partners]
            guess = giving(**dict(zip(layout.sides, teams, strict=True)))
            yield self._sides_question(read, layout.sides, partners, guess)

    def _pairs_by_header(self, read: list[int]) -> Iterator[tuple[tuple[str, str], list[int]]]:
        layout = self._layout
        answered = {*read, *layout.declined, *layout.columns.get("ignore", ())}
        headers = ["" if n in answered else name for n, name in enumerate(layout.names)]
        for roles in [("winner", "loser"), ("player1", "player2")] * 3:
            found = Recogniser(headers, {}, []).two_sides()
            if found.keys() >= set(roles):
                pair = [found[role][0] for role in roles]
                if not any(self._is_headed(index, r".*id|(home|away)[1-9]") for index in pair):
                    yield roles, pair
                headers[pair[0]] = headers[pair[1]] = ""

    def _names_others(self, index: int, read: list[int]) -> bool:
        """Whether a column mostly holds names, and not those of the row's own sides."""
        return _mostly(
            [
                bool(re.search(r"[^\W\d]{2}", cell))
                and not self._meanings[cell]
                and not self._says_side(cell)
                and all(cells.tidy(row[n]) != cells.tidy(cell) for n in read)
                for row in self._layout.rows
                if (cell := row[index].strip()) and not cells.is_unplayed(cell)
            ],
            0.5,
        )

    def _says_side(self, cell: str) -> bool:
        with suppress(ValueError):
            return bool(outcomes.read_winner(self._words.in_english(cell)))
        return cells.says_no(cell) or outcomes.says_yes(cell)

    def _sides_question(
        self, read: list[int], roles: Sequence[str], pair: list[int], guess: Options
    ) -> Question:
        message = Message(
            "ignored_sides",
            "Columns {others} would be ignored, but look like another pair of sides beside "
            "{read}. Say who is to be rated: for the first pair, add {reading}; for the second, "
            "add {ignoring}. Partners share a role.",
            others=self._layout.describe(pair),
            read=self._layout.describe(read),
            reading=Joined(
                [column_setting(role, n + 1) for role, n in zip(roles, pair, strict=True)], " "
            ),
            ignoring=each("ignore", pair),
        )
        return Question.guessing(message, guess)

    def _further_sets(self) -> Iterator[Question]:
        has = self._layout.columns
        if "winner" in has:
            return
        read = has.get("result") or [*has.get("score1", ()), *has.get("score2", ())]
        # "Set 2 home" goes with "Set 1 home", in any language.
        stems = {re.sub(r"\d+", "#", self._layout.names[index]) for index in read}
        siblings = [
            index
            for index in self._indexes
            if "#" in (stem := re.sub(r"\d+", "#", self._layout.names[index]))
            and stem in stems
            and any(re.match(r"\d", cell) for cell in self._filled(index))
        ]
        scored = [index for index in self._indexes if self._holds_scores(index)]
        is_a_set = any(self._is_headed(index, SET) for index in read)
        if not is_a_set and not any(self._changes_result(seen, scored) for seen in self._sample):
            scored = []
        if further := sorted({*siblings, *scored})[:_MOST_NAMED]:
            sets = sorted([*has.get("result", ()), *further])
            message = Message(
                "ignored_sets",
                "Columns {columns} would be ignored, but look like further sets, which may change "
                "who won. If each holds a score such as 6-4, add {reading}. If they decide "
                "nothing, add {ignoring}.",
                columns=self._layout.describe(further),
                reading=each("result", sets),
                ignoring=each("ignore", further),
            )
            yield Question.guessing(message, giving(result=sets) if scored else None)

    def _holds_scores(self, index: int) -> bool:
        filled = self._filled(index)
        return (
            _mostly([bool(outcomes.scores_in(cell)) for cell in filled])
            and not any(re.search(r"\d{4}", cell) for cell in filled)  # a season, or a date
            and not all(map(_CLOCK.fullmatch, filled))
            and not self._is_headed(index, f"{_OF_TIME}|{OF_DECIDERS}")
        )

    def _changes_result(self, seen: Seen, indexes: list[int]) -> bool:
        """Not if the scores are the sets of the result that was read, or its state at half time."""
        sets = [score for index in indexes for score in outcomes.scores_in(seen.row[index])]
        one, other = (entrant.score for entrant in _first_and_last(seen.entry))
        if not sets or one is None or other is None:
            return bool(sets) and _lead(sets) * _LEADS[seen.result()] < 0
        is_partial = all(ours <= one and theirs <= other for ours, theirs in sets)
        return not is_partial and _lead([(one, other)]) not in (
            _lead(sets),
            _lead([(one, other), *sets]),
        )

    def _counts(self) -> Iterator[Question]:
        """A tally has a row for several matches. Beside a score, "Games" is only a detail."""
        is_scored = self._layout.columns.keys() & {"score1", "result"}
        for index in self._indexes:
            if self._is_headed(index, "count|times|tally|frequency" if is_scored else _OF_COUNTS):
                counts = self._filled(index)
                if all(map(str.isdecimal, counts)) and set(counts) - {"1"}:
                    message = Message(
                        "ignored_count",
                        "Column {column} would be ignored, but looks like a count of matches, and "
                        "each row is rated once. Import a table with a row for each match or, if "
                        "this is one, add {ignoring}.",
                        column=self._layout.describe([index]),
                        ignoring=column_setting("ignore", index + 1),
                    )
                    yield Question.guessing(message, None)


_LEADS = {"win": 1, "draw": 0, "loss": -1}


def _first_and_last(entry: Entry) -> tuple:
    entrants = entry.whole().entrants
    return entrants[0], entrants[-1]


def _lead(sets: Sequence[tuple[float, float]]) -> int:
    """1 if the first side won more of these, -1 if the second did, and otherwise 0."""
    lead = sum((ours > theirs) - (ours < theirs) for ours, theirs in sets)
    return (lead > 0) - (lead < 0)


def _contradicts(meaning: str, seen: Seen) -> bool:
    result = seen.result()
    if meaning == "postponed":
        return result == "draw"  # It is often listed as 0-0. With a winner, it was played later.
    if meaning == "win" and result == "draw" and len(seen.entry.entrants) > 2:
        return False
    return result != ("draw" if meaning == "d" else meaning)


def _mostly(truths: Sequence[bool], share: float = 0.8) -> bool:
    return sum(truths) > share * len(truths)
