"""Who played with whom, and how the sides finished."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from ratings.engine.vocabulary import DREW, HALF_POINTS, LOST, WON, Result, is_duel_ending
from ratings.messages.message import Message

#: How far a side's parts may add up past its starters, since a game may round each of them up.
PARTS_LEEWAY = 0.05


class Seat(NamedTuple):
    """How one participant took part."""

    result: str  # may be empty beside a place
    handicap: float = 1
    ai_level: int | None = None  # none for a human
    team: str | None = None
    place: int | None = None
    advantage: bool | None = None
    substitute: bool | None = None
    part: float | None = None  # of the match that they played; none for all of it
    party: str | None = None

    @property
    def has_left(self) -> bool:
        return self.result == Result.ABANDONED

    @property
    def rated_part(self) -> float:
        """Leaving early does not make the loss any smaller."""
        return 1.0 if self.part is None or self.has_left else self.part


class Side(NamedTuple):
    seats: tuple[int, ...]  # of all its members, substitutes included
    has_advantage: bool = False
    place: int = 1  # one more than the sides that finished ahead
    tied_with: int = 0
    share: float = 0  # of the other sides that it beat, a tie being half
    starters: int = 1  # the members who are not substitutes, which `team_size` is about
    #: Each member's part, over the sum of the side's parts. It is empty where all the players of
    #: the match weigh the same, so that those matches are rated by shorter sums.
    weights: tuple[float, ...] = ()

    def weight_by_seat(self) -> dict[int, float]:
        weights = self.weights or [1 / len(self.seats)] * len(self.seats)
        return dict(zip(self.seats, weights, strict=True))

    def outcome_for(self, member: Seat) -> int:
        """A win, a draw or a loss, in half points."""
        if member.has_left or self.place > 1:
            return LOST
        return DREW if self.tied_with else WON

    def share_for(self, member: Seat) -> float:
        return 0.0 if member.has_left else self.share


class Contradiction(NamedTuple):
    """What is wrong with an ending: in one seat's field or, with no seat, in the whole."""

    seat: int | None
    field: str
    message: Message

    def about(self, player: str) -> Message:
        """The message, with the ID of the player in that seat."""
        return Message(
            "seat_contradicts_ending", "for {player!r} {cause}", player=player, cause=self.message
        )


def sides_of(seats: Sequence[Seat]) -> list[Side]:
    """In the order of their first members."""
    teams = _teams(seats)
    finishes = [_finish(seats, team) for team in teams]
    order, others = sorted(finishes), max(1, len(teams) - 1)
    sides = []
    for team, finish, weights in zip(teams, finishes, _weights(seats, teams), strict=True):
        ahead, level_or_ahead = bisect_left(order, finish), bisect_right(order, finish)
        tied, behind = level_or_ahead - ahead - 1, len(teams) - level_or_ahead
        has_advantage = any(seats[seat].advantage for seat in team)
        share, starters = (behind + tied / 2) / others, _starters(seats, team)
        sides.append(Side(team, has_advantage, ahead + 1, tied, share, starters, weights))
    return sides


def _starters(seats: Sequence[Seat], team: Sequence[int]) -> int:
    return sum([not seats[index].substitute for index in team])


def _weights(seats: Sequence[Seat], teams: Sequence[Sequence[int]]) -> list[tuple[float, ...]]:
    has_parts = any(seat.part and not seat.has_left for seat in seats)
    if len(set(map(len, teams))) == 1 and not has_parts:
        return [()] * len(teams)
    weights = []
    for team in teams:
        parts = [seats[index].rated_part for index in team]
        total = sum(parts)
        weights.append(tuple([part / total for part in parts]))
    return weights


def spared_in(seats: Sequence[Seat], side: Side) -> list[int]:
    """The members whom `leaver_relief` can spare: a starter left them, and none of their party."""
    leavers = [seats[index] for index in side.seats if seats[index].has_left]
    if all(leaver.substitute for leaver in leavers):
        return []
    parties = {leaver.party for leaver in leavers} - {None}
    return [n for n in side.seats if not seats[n].has_left and seats[n].party not in parties]


def _teams(seats: Sequence[Seat]) -> list[tuple[int, ...]]:
    teams: dict[str | int, list[int]] = {}
    for index, seat in enumerate(seats):
        teams.setdefault(index if seat.team is None else seat.team, []).append(index)
    return list(map(tuple, teams.values()))


def _finish(seats: Sequence[Seat], team: Sequence[int]) -> float:
    """Lower is better. Any member who stayed speaks for the side."""
    for index in team:
        if not (seat := seats[index]).has_left:
            return -HALF_POINTS.get(seat.result, LOST) if seat.place is None else seat.place
    return inf


def contradictions_in(seats: Sequence[Seat]) -> Iterator[Contradiction]:
    """What is inconsistent in an ending. Use only the first: later checks assume earlier ones."""
    stayed = {index: seat for index, seat in enumerate(seats) if not seat.has_left}
    has_places = any(seat.place is not None for seat in stayed.values())
    for index, seat in stayed.items():
        if has_places and seat.place is None:
            message = Message("place_required", "is required, as others in this match have places")
            yield Contradiction(index, "place", message)
        elif not has_places and not seat.result:
            message = Message("result_required", "is required, unless everyone has a place")
            yield Contradiction(index, "result", message)
    teams = _teams(seats)
    for team in teams:
        yield from _impossible_roster(seats, team)
        for field in "place", "result":
            said = [(i, value) for i in team if i in stayed and (value := getattr(seats[i], field))]
            for (_, one), (index, other) in pairwise(said):
                if one != other:
                    message = Message(
                        "teammates_disagree",
                        "is {own}, but a teammate's is {theirs}",
                        own=other,
                        theirs=one,
                    )
                    yield Contradiction(index, field, message)
    if has_places:
        yield from _results_against_places(stayed)
    elif len(teams) == 2:
        first, second = (
            next((seats[i].result for i in team if i in stayed), Result.ABANDONED) for team in teams
        )
        if not is_duel_ending(first, second):
            message = Message(
                "results_disagree",
                "the results {first}/{second} do not agree: two sides end "
                "win/loss, draw/draw, win/abandoned or abandoned/abandoned",
                first=first,
                second=second,
            )
            yield Contradiction(None, "result", message)


def _impossible_roster(seats: Sequence[Seat], team: Sequence[int]) -> Iterator[Contradiction]:
    if not (starters := _starters(seats, team)):
        message = Message(
            "side_has_only_substitutes",
            "leaves their side with only substitutes: give them the team of whoever they replaced",
        )
        yield Contradiction(team[0], "substitute", message)
    stayed = [index for index in team if not seats[index].has_left]
    total = round(sum(seats[index].rated_part for index in stayed), 9)
    if total > starters + PARTS_LEEWAY:
        message = Message(
            "parts_exceed_seats",
            "brings the parts of those who stayed on their side to {total:g}, but it has seats for "
            "{seats}: give a part to each substitute, and to whoever they replaced",
            total=total,
            seats=starters,
        )
        yield Contradiction([n for n in stayed if seats[n].substitute][-1], "part", message)


def _results_against_places(stayed: dict[int, Seat]) -> Iterator[Contradiction]:
    # Within a place the better results come first, so only a worse place can show a rise.
    placed = sorted((s.place, -HALF_POINTS[s.result], i) for i, s in stayed.items() if s.result)
    for (place, finish, ahead), (_, next_finish, index) in pairwise(placed):
        if next_finish < finish:
            own, theirs = stayed[index], stayed[ahead]
            message = Message(
                "result_contradicts_place",
                "is {result} in place {place}, behind a {their_result} in place {their_place}",
                result=own.result,
                place=own.place,
                their_result=theirs.result,
                their_place=place,
            )
            yield Contradiction(index, "result", message)
