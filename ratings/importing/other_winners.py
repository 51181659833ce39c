"""Ignored columns that point to another winner, though they hold no word for a result."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from math import factorial, prod

from ratings.importing import cells, outcomes
from ratings.importing.columns import Layout
from ratings.importing.options import Options, column_setting
from ratings.importing.questions import Question
from ratings.importing.seen_rows import Seen
from ratings.importing.words import Words
from ratings.messages.message import Joined, Message

_OF_WINNERS = re.compile(r".*(winner|victor|champion|whowon|wonby).*")
OF_DECIDERS = r".*(pens|penalties|penaltyscore|shootout|extratime|overtime).*"
_OF_AN_ORDER = re.compile(r".*(seat|order|start|grid|turn|lane|seed|id$|no$|number).*")
_WON = re.compile(r"(.{1,60}?) (?:won|wins)(?: (?:on|by|after) .*)?[.!]?")
#: A ranking is believed if chance would give it no more than once in this many files.
_UNLIKELY = 24


def ask_to_read(layout: Layout, index: int, seen: Seen, role: str, guess: Options) -> Question:
    message = Message(
        "ignored_result",
        "Column {column} would be ignored, but on line {line} it says {cell!r}, and the row "
        "was read otherwise. To read it, add {reading}. If it is no result, add {ignoring}.",
        column=layout.describe([index]),
        line=seen.line,
        cell=cells.excerpt(seen.row[index]),
        reading=column_setting(role, index + 1),
        ignoring=column_setting("ignore", index + 1),
    )
    return Question.guessing(message, guess)


def giving(**columns: Sequence[int]) -> Options:
    return Options(columns={role: [str(n + 1) for n in own] for role, own in columns.items()})


def each(role: str, indexes: Sequence[int]) -> Joined:
    return Joined([column_setting(role, index + 1) for index in indexes], " ")


class OtherWinners:
    """`indexes` are the ignored columns, and `sample` has only rows of sound matches."""

    def __init__(
        self, layout: Layout, words: Words, indexes: list[int], sample: list[Seen]
    ) -> None:
        self._layout, self._words, self._indexes, self._sample = layout, words, indexes, sample

    def questions(self) -> Iterator[Question]:
        has = self._layout.columns
        if self._layout.shape == "player_rows" and not has.keys() & {"place", "result"}:
            yield from self._places()
        if self._layout.shape == "two_sides" and "winner" not in has:
            yield from self._names()
            yield from self._deciders()
            yield from self._colours()

    def _places(self) -> Iterator[Question]:
        """Places that run against the points in every match, as they do in golf."""
        by_match = defaultdict(list)
        for seen in self._sample:
            by_match[seen.entry.line].append(seen)
        matches = list(by_match.values())[:20]
        if prod(factorial(min(len(rows), 5)) for rows in matches) < _UNLIKELY:
            return
        for index in self._indexes:
            if not _OF_AN_ORDER.fullmatch(self._layout.names[index]) and all(
                _is_reversed(rows, index) for rows in matches
            ):
                guess = giving(place=[index])
                yield ask_to_read(self._layout, index, matches[0][0], "place", guess)

    def _names(self) -> Iterator[Question]:
        """A column that is headed like the winners', or that only ever has the lower scorer."""
        for index in self._indexes:
            header = self._layout.names[index]
            named = [
                (seen, result)
                for seen in self._sample
                if (result := _result_of_named(seen, seen.row[index]))
            ]
            others = [seen for seen, result in named if result != "win"]
            if _OF_WINNERS.fullmatch(header):
                is_in_doubt = bool(others)
            else:
                results = [result for _, result in named if result != "draw"]
                is_in_doubt = (
                    results[1:] != []
                    and set(results) == {"loss"}
                    and 2 * len(named) > len(self._sample)
                    and not re.search("loo?s|by$", header)
                )
            if is_in_doubt:
                guess = giving(winner=[index])
                yield ask_to_read(self._layout, index, others[0], "winner", guess)

    def _deciders(self) -> Iterator[Question]:
        """Such as the penalties after a draw, or the note "Bob won on penalties"."""
        headed = [n for n in self._indexes if re.fullmatch(OF_DECIDERS, self._layout.names[n])]
        for seen in self._sample:
            written = [seen.row[index] for index in headed]
            pairs = (pair for cell in written for pair in outcomes.scores_in(cell))
            scores = {*map(cells.score_in, written), *chain.from_iterable(pairs)} - {None}
            if len(scores) > 1 and seen.result() == "draw":
                yield self._decider_question(headed, seen)
            for index in self._indexes:
                won = "w" in seen.row[index] and _WON.fullmatch(cells.tidy(seen.row[index]))
                if won and _result_of_named(seen, won[1]) in ("draw", "loss"):
                    yield self._decider_question([index], seen)

    def _decider_question(self, indexes: list[int], seen: Seen) -> Question:
        message = Message(
            "ignored_decider",
            "The match on line {line} seems to be decided otherwise in {columns}, which would be "
            "ignored. To rate it so, give the file a Winner column. If not, add {ignoring}.",
            line=seen.line,
            columns=self._layout.describe(indexes),
            ignoring=each("ignore", indexes),
        )
        return Question.guessing(message, giving(ignore=indexes))

    def _colours(self) -> Iterator[Question]:
        """In chess 0-1 is a win for Black, even where Black is the one who is named first."""
        layout = self._layout
        if "result" not in layout.columns or "white" in layout.name("player1"):
            return
        for index in self._indexes:
            if not re.fullmatch("(my|player)?(colou?r|pieces|side|as)", layout.names[index]):
                continue
            for seen in self._sample:
                scores = outcomes.scores_in(seen.row[layout.columns["result"][0]])
                colour = cells.tidy(self._words.in_english(seen.row[index]))
                if scores in ([(1, 0)], [(0, 1)]) and colour in ("black", "b", "p2"):
                    message = Message(
                        "ignored_colours",
                        "Column {column} would be ignored, but on line {line} the first player "
                        "has Black, so the result may be White's. If it is, write W or L "
                        "instead. If it is the first player's, add {ignoring}.",
                        column=layout.describe([index]),
                        line=seen.line,
                        ignoring=column_setting("ignore", index + 1),
                    )
                    yield Question.guessing(message, None)


def _result_of_named(seen: Seen, name: str) -> str:
    """Empty unless it is one of the row's players."""
    wanted = cells.tidy(name)
    players = (entrant.player for entrant in seen.entry.entrants)
    return next((seen.result(one) for one in players if cells.tidy(one) == wanted), "")


def _is_reversed(rows: list[Seen], index: int) -> bool:
    """Whether a match's rows have the places that its points give if the lowest wins."""
    places = rows[0].places()
    reversed_places = outcomes.places_by(list(places.values()), lowest_wins=False)
    by_player = dict(zip(places, reversed_places, strict=True))
    return all(seen.row[index].strip(" .=") == str(by_player[seen.player]) for seen in rows)
