"""A report's seats, put into the words of `ratings.matches.wording`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _
from django.utils.translation import override

from ratings.engine.sides import Seat
from ratings.matches import wording
from ratings.models.fixtures import FixtureSeat


def seat_names(seats: Sequence[FixtureSeat]) -> list[str]:
    """Namesakes also get their IDs, so that nobody chooses the wrong one."""
    players = [seat.player for seat in seats]
    bearers = Counter(player.folded_name for player in set(players))
    return [p.name if bearers[p.folded_name] == 1 else p.name_and_id for p in players]


def named_sides(seats: Iterable[FixtureSeat]) -> list[tuple[str, list[int]]]:
    """Each side's name, and the numbers of its seats."""
    seats, sides = list(seats), defaultdict(list)
    names = dict(zip(seats, seat_names(seats), strict=True))
    for seat in seats:
        sides[seat.side].append(seat)
    return [
        (wording.side_name(names[seat] for seat in side), [seat.seat for seat in side])
        for side in sides.values()
    ]


def engine_seats(seats: Iterable[FixtureSeat]) -> list[Seat]:
    return [Seat(seat.result, team=str(seat.side), place=seat.place) for seat in seats]


def ending_in_words(seats: Sequence[FixtureSeat]) -> str:
    return wording.ending_in_words(seat_names(seats), engine_seats(seats))


def other_result(names: Sequence[str], seats: Sequence[Seat]) -> str:
    """The objection of a player who gave another result. Staff read it in admin, so in English."""
    with override("en"):
        return f"My result: {wording.ending_in_words(names, seats)}."


def awaited_in_words(seats: Iterable[FixtureSeat]) -> str:
    """The players of whom any one can confirm the report."""
    return f" {_('or')} ".join(seat.player.name for seat in seats if seat.is_awaited)
