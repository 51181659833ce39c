"""A report in words, for staff and players alike."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from matchmaking.models import ReportedSeat
from ratings.engine.vocabulary import Result


def named_sides(seats: Iterable[ReportedSeat]) -> list[tuple[str, list[int]]]:
    """Each side's names, and its seats."""
    sides = defaultdict(list)
    for seat in seats:
        sides[seat.side].append(seat)
    return [
        (" & ".join(seat.player.name for seat in side), [seat.seat for seat in side])
        for side in sides.values()
    ]


def ending_in_words(seats: Sequence[ReportedSeat]) -> str:
    stayed = [seat for seat in seats if seat.result != Result.ABANDONED]
    parts = []
    for name, members in named_sides(sorted(stayed, key=lambda seat: seat.place or 0)):
        first = seats[members[0]]
        if first.place:
            parts.append(f"{first.place}. {name}")
        elif first.result == Result.WIN:
            parts.append(f"{name} won")
    if not parts and stayed:
        parts.append("it was a draw")
    left = [f"{seat.player.name} left the match" for seat in seats if seat not in stayed]
    return ", ".join(parts + left)
