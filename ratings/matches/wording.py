"""The words for how a match ended, which pages, reports, chat posts and admin all take from here.

Callers bring the players' names, escaped and shortened as their own medium needs.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from ratings.engine.sides import Seat, Side, sides_of
from ratings.engine.vocabulary import Result


def side_name(names: Iterable[str]) -> str:
    return " & ".join(names)


def versus(sides: Sequence[str]) -> str:
    pair = _("{one} vs {other}")
    return reduce(lambda one, other: pair.format(one=one, other=other), sides) if sides else ""


def result_in_words(sides: Sequence[tuple[Side, str]], most: int) -> str:
    """Such as "Ann beat Bob", or the first `most` places of a race. Give the best side first."""
    if len(sides) == 2:
        (best, first), (_side, second) = sides
        size = len(best.seats)
        if best.tied_with:
            sentence = ngettext("{first} drew with {second}", "{first} drew with {second}", size)
        else:
            sentence = ngettext("{first} beat {second}", "{first} beat {second}", size)
        return sentence.format(first=first, second=second)
    places = ", ".join(_placed(side.place, name) for side, name in sides[:most])
    if not (rest := len(sides[most:])):
        return places
    sentence = ngettext("{places}, and {count} more", "{places}, and {count} more", rest)
    return sentence.format(places=places, count=rest)


def result_between(ours: Side) -> str:
    """The same result as the label between two columns of names, with `ours` on the left."""
    if ours.tied_with:
        # Translators: "drew", "beat" and "lost to" must each be one short word, for a phone,
        # and must suit both one player and a team. A noun will do.
        return pgettext("between two teams", "drew")
    if ours.place == 1:
        return pgettext("between two teams", "beat")
    return pgettext("between two teams", "lost to")


def everyone_left(names: str, count: int) -> str:
    if count == 2:
        return _("{names} both left").format(names=names)
    return ngettext("{names} left", "{names} all left", count).format(names=names)


def ending_in_words(names: Sequence[str], seats: Sequence[Seat]) -> str:
    """Such as "Ann won, Bob left the match", for where the sides have been named already."""
    parts = []
    stayed = [[n for n in side.seats if not seats[n].has_left] for side in sides_of(seats)]
    for members in sorted(filter(None, stayed), key=lambda side: (seats[side[0]].place or 0, side)):
        first, name = seats[members[0]], side_name(names[n] for n in members)
        if first.place:
            parts.append(_placed(first.place, name))
        elif first.result == Result.WIN:
            parts.append(ngettext("{name} won", "{name} won", len(members)).format(name=name))
    if not parts and any(stayed):
        parts.append(_("it was a draw"))
    leavers = [name for name, seat in zip(names, seats, strict=True) if seat.has_left]
    return ", ".join(parts + [_("{name} left the match").format(name=name) for name in leavers])


def seats_in_words(names: Sequence[str], seats: Sequence[Seat]) -> str:
    """Such as "Ann (win) vs Bob (loss)". It shows staff each seat as stored, so is in English."""

    def stored(seat: Seat) -> str:
        return seat.result or (f"place {seat.place}" if seat.place else "playing")

    def described(side: Side) -> str:
        if len(results := {stored(seats[n]) for n in side.seats}) == 1:
            return f"{side_name(names[n] for n in side.seats)} ({results.pop()})"
        return side_name(f"{names[n]} ({stored(seats[n])})" for n in side.seats)

    return versus([described(side) for side in sides_of(seats)])


def _placed(place: int, name: str) -> str:
    return _("{place}. {name}").format(place=place, name=name)
