"""The most even sides that some players can make."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from ratings.engine.balancing import Shape, even_sides
from ratings.engine.rules import Rules
from ratings.messages.refusals import Refusal
from ratings.models import Format
from ratings.predicting.contenders import Contender, contenders_in
from ratings.predicting.predictions import shape_in_words

MOST_LINED_UP = 32
#: Up to this many players, every split into three sides or more is tried.
_EXHAUSTIVE = 12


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
        raise _misfit(format.rules, len(present), sides)
    return _line_up(present, allowed[0])


def even_round(*, format: Format, players: Sequence[str]) -> Round:
    """As many full matches as they make, each of neighbours in rating. The last named wait."""
    present, rules = _present(format, players), format.rules
    size = next((n for n in range(len(present), 1, -1) if _side_counts(rules, n)), None)
    if not size:
        raise _misfit(rules, len(present))
    seated = len(present) // size * size
    playing = sorted(present[:seated], key=lambda one: -one.record.rating)
    sides = _side_counts(rules, size)[0]
    matches = [_line_up(playing[n : n + size], sides) for n in range(0, seated, size)]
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
    return [n for n in counts if players % n == 0 and rules.allows_shape([players // n] * n)]


def _line_up(present: Sequence[Contender], sides: int) -> list[list[Contender]]:
    split = even_split([one.record.rating for one in present], sides)
    return [[present[n] for n in side] for side in sorted(map(sorted, split))]


def even_split(ratings: Sequence[int], sides: int) -> list[list[int]]:
    """The indexes of each side's players, where everyone comes alone."""
    players = len(ratings)
    shape = Shape(sides, players // sides)
    return even_sides([1] * players, ratings, shape, tries_every_layout=players <= _EXHAUSTIVE)
