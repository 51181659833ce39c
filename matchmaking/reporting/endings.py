"""How a match ended, seat by seat, from the few words that a form asks for."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

from django.utils.translation import gettext as _

from ratings.engine.sides import Seat, sides_of
from ratings.engine.vocabulary import Result
from ratings.messages.refusals import Refusal

#: What a player can say where there are two sides, as their own place and their opponents'.
OUTCOMES = {"won": (1, 2), "lost": (2, 1), "drew": (1, 1), "opponent_left": (1, 2)}


class SeatEnding(NamedTuple):
    """How a match ended for one seat. An ending is a list of these, in seat order."""

    result: str  # may be empty beside a place
    place: int | None = None
    score: float | None = None


#: The seats of each side.
Sides: TypeAlias = Sequence[Sequence[int]]


def sides_from(teams: Sequence[str | None]) -> Sides:
    return [side.seats for side in sides_of([Seat("", team=team) for team in teams])]


def without_scores(ending: Sequence[SeatEnding]) -> list[SeatEnding]:
    return [one._replace(score=None) for one in ending]


def concedes(ending: Sequence[SeatEnding], seat: int) -> bool:
    """Whether the ending is of a 1v1 that this seat's opponent won."""
    return len(ending) == 2 and ending[1 - seat].result == Result.WIN


def ending_by_outcome(
    sides: Sides, seat: int, outcome: str, leavers: Collection[int] = ()
) -> list[SeatEnding]:
    if len(sides) != 2:
        raise Refusal("places_needed", _("Give each side its place."), field="places")
    if outcome not in OUTCOMES:
        raise Refusal(
            "unknown_outcome",
            _("Say how the match ended: {choices}."),
            choices=", ".join(OUTCOMES),
            field="claim",
        )
    is_first = seat in sides[0]
    if outcome == "opponent_left":
        leavers = {*leavers, *sides[is_first]}
    return ending_by_places(sides, OUTCOMES[outcome][:: 1 if is_first else -1], leavers)


def ending_by_places(
    sides: Sides, places: Sequence[int], leavers: Collection[int] = ()
) -> list[SeatEnding]:
    """Two sides get results. More get places, without gaps, so that equal endings compare equal."""
    if len(places) != len(sides) or not all(1 <= place <= len(sides) for place in places):
        raise Refusal(
            "place_out_of_range",
            _("Give each side a place from 1 to {last}."),
            last=len(sides),
            field="places",
        )
    stayed = [p for side, p in zip(sides, places, strict=True) if set(side) - set(leavers)]
    ending: dict[int, SeatEnding] = {}
    for side, place in zip(sides, places, strict=True):
        ahead = sum(other < place for other in stayed)
        result = Result.LOSS if ahead else Result.DRAW if stayed.count(place) > 1 else Result.WIN
        stayer = SeatEnding(result.value) if len(sides) == 2 else SeatEnding("", ahead + 1)
        ending |= {s: SeatEnding(Result.ABANDONED.value) if s in leavers else stayer for s in side}
    return [ending[seat] for seat in sorted(ending)]
