"""A score that was given as text, turned to agree with the order in which sides are shown."""

import re
from collections.abc import Sequence

from django.utils.translation import gettext

from ratings.engine.sides import Seat, Side, sides_of
from ratings.matches.reading import MatchView, seats_in

_PAIR = re.compile(r"(\d+)([-–:/])(\d+)")
_ASIDE = re.compile(r"\([^()]*\)")  # a tie-break or a half-time score
_ONLY_PAIRS = re.compile(r"\d+[-–:/]\d+([ ,;\[]+\d+[-–:/]\d+\]?)*")
#: Larger numbers are no sets, but may be cricket's runs and wickets.
_MOST_IN_A_SET = 99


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
    sides, plain = sides_of(seats), _ASIDE.sub("", text).strip()
    # The leader may be the one who retired.
    if len(sides) != 2 or any(seat.has_left for seat in seats) or not _ONLY_PAIRS.fullmatch(plain):
        return None
    sets = [(int(one), int(other)) for one, _, other in _PAIR.findall(plain)]
    if sets[1:] and max(map(max, sets)) > _MOST_IN_A_SET:
        return None
    lead = _sign(sum(_sign(one - other) for one, other in sets))
    result = _sign(sides[1].place - sides[0].place)
    if lead == result:
        return sides[0]
    # The higher figure wins a set, but a single score may be like golf's, where the lowest wins.
    return sides[1] if sets[1:] and lead == -result else None


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
