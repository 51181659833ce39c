"""Scores: whether they fit the result, and a text turned to the order in which sides are shown."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from django.utils.translation import gettext

from ratings.engine.sides import Seat, Side, sides_of
from ratings.matches.reading import seats_in
from ratings.matches.shapes import MatchView

_PAIR = re.compile(r"(\d+)([-–:/])(\d+)")
_ASIDE = re.compile(r"\([^()]*\)")  # a tie-break or a half-time score
_ONLY_PAIRS = re.compile(r"\d+[-–:/]\d+([ ,;\[]+\d+[-–:/]\d+\]?)*")
#: Larger numbers are no sets, but may be cricket's runs and wickets.
_MOST_IN_A_SET = 99


class Scored(NamedTuple):
    name: str  # of a side
    place: int
    score: float


def first_upset(scored: Sequence[Scored]) -> tuple[Scored, Scored] | None:
    """A side that finished ahead of another with a lower score, and that other."""
    in_order = sorted(scored, key=lambda one: one.place)
    pairs = [(one, other) for one, other in combinations(in_order, 2) if one.place < other.place]
    # Three or more scores that rise with the places are times or strokes, where the lowest wins.
    if len(scored) > 2 and all(one.score <= other.score for one, other in pairs):
        return None
    return next(((one, other) for one, other in pairs if one.score < other.score), None)


def text_contradicts(text: str, seats: Sequence[Seat]) -> bool:
    """Whether it fits the result neither with the first side's figures first, nor the winner's."""
    if not (sets := _sets_in(text, seats)):
        return False
    first, second = sides_of(seats)
    if first.place == second.place:
        return len(sets) == 1 and _lead_in(sets) != 0
    return first.place < second.place and _lead_in(sets) < 0


def score_text_of(match: MatchView, first: Side) -> str:
    return score_text_for(match["score_text"] or "", seats_in(match), first)


def score_text_for(text: str, seats: Sequence[Seat], first: Side) -> str:
    """The score with the figures of `first` in front. If whose they are is unclear, as typed."""
    if not any(map(str.isdigit, text)):
        return text
    if (written_first := _side_written_first(text, seats)) is None:
        return gettext("reported as {score}").format(score=text)
    return text if written_first.seats == first.seats else _PAIR.sub(r"\3\2\1", text)


def _side_written_first(text: str, seats: Sequence[Seat]) -> Side | None:
    """People write either the first side's figures first, or the winner's."""
    if not (sets := _sets_in(text, seats)):
        return None
    sides, lead = sides_of(seats), _lead_in(sets)
    result = _sign(sides[1].place - sides[0].place)
    if lead == result:
        return sides[0]
    # The higher figure wins a set, but a single score may be like golf's, where the lowest wins.
    return sides[1] if sets[1:] and lead == -result else None


def _sets_in(text: str, seats: Sequence[Seat]) -> list[tuple[int, int]]:
    """Nothing, unless the text is plainly two sides' figures in a match that was played out."""
    plain = _ASIDE.sub("", text).strip()
    # The leader may be the one who retired.
    is_played_out = len(sides_of(seats)) == 2 and not any(seat.has_left for seat in seats)
    if not is_played_out or not _ONLY_PAIRS.fullmatch(plain):
        return []
    sets = [(int(one), int(other)) for one, _, other in _PAIR.findall(plain)]
    return [] if sets[1:] and max(map(max, sets)) > _MOST_IN_A_SET else sets


def _lead_in(sets: Sequence[tuple[int, int]]) -> int:
    return _sign(sum(_sign(one - other) for one, other in sets))


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
