"""A report's seats, put into the words of `ratings.matches.wording`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _

from ratings.engine.sides import Seat
from ratings.matches import wording
from ratings.models.fixtures import FixtureSeat


def named_sides(seats: Iterable[FixtureSeat]) -> list[tuple[str, list[int]]]:
    """Each side's name, and the numbers of its seats."""
    sides = defaultdict(list)
    for seat in seats:
        sides[seat.side].append(seat)
    return [
        (wording.side_name(seat.player.name for seat in side), [seat.seat for seat in side])
        for side in sides.values()
    ]


def engine_seats(seats: Iterable[FixtureSeat]) -> list[Seat]:
    return [Seat(seat.result, team=str(seat.side), place=seat.place) for seat in seats]


def ending_in_words(seats: Sequence[FixtureSeat]) -> str:
    return wording.ending_in_words([seat.player.name for seat in seats], engine_seats(seats))


def awaited_in_words(seats: Iterable[FixtureSeat]) -> str:
    """The players of whom any one can confirm the report."""
    return f" {_('or')} ".join(seat.player.name for seat in seats if seat.is_awaited)
