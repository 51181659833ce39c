"""The most even sides that some players can make."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from ratings.engine.balancing import Shape, even_sides
from ratings.engine.rules import Rules
from ratings.engine.systems.base import points_for_size
from ratings.messages.refusals import Refusal
from ratings.models import Format
from ratings.predicting.contenders import Contender, contenders_in
from ratings.predicting.predictions import check_even_enough, shape_in_words

MOST_LINED_UP = 32
#: Up to this many players, every split into three sides or more is tried.
_EXHAUSTIVE = 12
#: In points. A smaller gain is only a float's rounding, and following it might never end.
_LEAST_GAIN = 1e-6


class Round(NamedTuple):
    matches: list[list[list[Contender]]]  # each as its sides
    waiting: list[Contender]


def even_lineup(
    *, format: Format, players: Sequence[str], sides: int | None = None
) -> list[list[Contender]]:
    """One match for all of them, by default with the fewest sides that the format allows."""
    present = _present(format, players)
    allowed = [n for n in _side_counts(format.rules, len(present)) if sides in (None, n)]
    if not allowed:
        if format.rules.team_size.most > 1:
            sizes = _sizes(len(present), sides or format.rules.sides.least)
            check_even_enough(sizes, format.rules, "players")
        raise _misfit(format.rules, len(present), sides)
    return _line_up(present, allowed[0], format.rules)


def even_round(*, format: Format, players: Sequence[str]) -> Round:
    """As many full matches as they make, each of neighbours in rating. The last named wait."""
    present, rules = _present(format, players), format.rules
    size = next((n for n in range(len(present), 1, -1) if _side_counts(rules, n)), None)
    if not size:
        raise _misfit(rules, len(present))
    seated = len(present) // size * size
    playing = sorted(present[:seated], key=lambda one: -one.record.rating)
    sides = _side_counts(rules, size)[0]
    matches = [_line_up(playing[n : n + size], sides, rules) for n in range(0, seated, size)]
    return Round(matches, present[seated:])


def _present(format: Format, players: Sequence[str]) -> list[Contender]:
    if len(players) > MOST_LINED_UP:
        raise Refusal(
            "too_many_to_line_up",
            _("A line-up takes at most {most} players."),
            most=MOST_LINED_UP,
            field="players",
        )
    return contenders_in(format, players, "players")


def _misfit(rules: Rules, players: int, sides: int | None = None) -> Refusal:
    shape = shape_in_words(rules)
    if sides:
        return Refusal(
            "players_misfit_sides",
            ngettext(
                "{count} player cannot make a match of {sides} sides: one here has {shape}.",
                "{count} players cannot make a match of {sides} sides: one here has {shape}.",
                players,
            ),
            count=players,
            sides=sides,
            shape=shape,
            field="players",
        )
    return Refusal(
        "players_misfit",
        ngettext(
            "{count} player cannot make a match: one here has {shape}.",
            "{count} players cannot make a match: one here has {shape}.",
            players,
        ),
        count=players,
        shape=shape,
        field="players",
    )


def _side_counts(rules: Rules, players: int) -> list[int]:
    counts = range(rules.sides.least, rules.sides.most + 1)
    return [n for n in counts if n <= players and rules.allows_shape(_sizes(players, n))]


def _sizes(players: int, sides: int) -> list[int]:
    """Sizes that differ by at most one. If the players are too few, there are fewer sides."""
    return [len(range(first, players, sides)) for first in range(min(sides, players))]


def _line_up(present: Sequence[Contender], sides: int, rules: Rules) -> list[list[Contender]]:
    ratings = [one.record.rating for one in present]
    is_uneven = len(present) % sides
    split = uneven_split(ratings, sides, rules) if is_uneven else even_split(ratings, sides)
    return [[present[n] for n in side] for side in sorted(map(sorted, split))]


def even_split(ratings: Sequence[int], sides: int) -> list[list[int]]:
    """The indexes of each side's players, where everyone comes alone."""
    players = len(ratings)
    shape = Shape(sides, players // sides)
    return even_sides([1] * players, ratings, shape, tries_every_layout=players <= _EXHAUSTIVE)


def uneven_split(ratings: Sequence[int], sides: int, rules: Rules) -> list[list[int]]:
    """Like `even_split`, where some sides have one player more.

    Each two sides are dealt again between themselves, until none can be made more even."""

    def gap(one: Sequence[int], other: Sequence[int]) -> float:
        ours, theirs = (
            fmean(ratings[n] for n in side) + points_for_size(len(side), rules)
            for side in (one, other)
        )
        return abs(ours - theirs)

    split = [list(range(first, len(ratings), sides)) for first in range(sides)]
    is_improving = True
    while is_improving:
        is_improving = False
        for a, b in combinations(range(sides), 2):
            both = split[a] + split[b]
            halves = [[both[n] for n in half] for half in _halve([ratings[n] for n in both], rules)]
            if gap(*halves) < gap(split[a], split[b]) - _LEAST_GAIN:
                (split[a], split[b]), is_improving = halves, True
    return split


def _halve(ratings: Sequence[int], rules: Rules) -> list[list[int]]:
    """An odd number of players is made even by a stand-in, who then leaves the smaller side.

    The stand-in is rated so that the sides have equal totals just when, without the stand-in, they
    are equally strong."""
    fewer, players, total = len(ratings) // 2, len(ratings), sum(ratings)
    if (more := players - fewer) == fewer:
        return even_split(ratings, 2)
    lead = points_for_size(more, rules) - points_for_size(fewer, rules)
    ideal_total = fewer * (total + lead * more) / players  # of the smaller side
    halves = even_split([*ratings, round(total - 2 * ideal_total)], 2)
    return [[n for n in half if n < players] for half in halves]
