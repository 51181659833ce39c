"""The most even sides that some players can make."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from ratings.engine.rules import Rules
from ratings.messages.refusals import Refusal
from ratings.messages.words import plural
from ratings.models import Format
from ratings.predicting.contenders import Contender, contenders_in
from ratings.predicting.predictions import shape_in_words

MOST_LINED_UP = 32
#: Up to this many players, every split into three sides or more is tried.
_EXHAUSTIVE = 12

Split = list[list[int]]  # indexes of ratings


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
        raise Refusal(f"A line-up takes at most {MOST_LINED_UP} players.", field="players")
    return contenders_in(format, players, "players")


def _misfit(rules: Rules, players: int, sides: int | None = None) -> Refusal:
    wanted = f"a match of {sides} sides" if sides else "a match"
    message = (
        f"{plural(players, 'player')} cannot make {wanted}: one here has {shape_in_words(rules)}."
    )
    return Refusal(message, field="players")


def _side_counts(rules: Rules, players: int) -> list[int]:
    counts = range(rules.sides.least, rules.sides.most + 1)
    return [n for n in counts if players % n == 0 and rules.team_size.holds(players // n)]


def _line_up(present: Sequence[Contender], sides: int) -> list[list[Contender]]:
    split = even_split([one.record.rating for one in present], sides)
    return [[present[n] for n in side] for side in sorted(map(sorted, split))]


def even_split(ratings: Sequence[int], sides: int) -> Split:
    """Equal sides, with the least gap from the strongest to the weakest.

    It is exact for two sides, for sides of two, and for few players. Otherwise it stops when no
    two sides could be made more even between themselves.
    """

    def gap(split: Sequence[Sequence[int]]) -> int:
        totals = [sum(ratings[n] for n in side) for side in split]
        return max(totals) - min(totals)

    order = sorted(range(len(ratings)), key=ratings.__getitem__)
    if sides == 2:
        return _halves(ratings, order)
    if len(ratings) <= _EXHAUSTIVE:
        return min(_every_split(order, len(ratings) // sides), key=gap)
    split = [order[n :: 2 * sides] + order[2 * sides - 1 - n :: 2 * sides] for n in range(sides)]
    # Each step lowers the sum of the squared totals, so it ends.
    is_improving = True
    while is_improving:
        is_improving = False
        for a, b in combinations(range(sides), 2):
            halves = _halves(ratings, split[a] + split[b])
            if gap(halves) < gap([split[a], split[b]]):
                (split[a], split[b]), is_improving = halves, True
    return split


def _every_split(players: list[int], size: int) -> Iterator[Split]:
    if len(players) == size:
        yield [players]
        return
    first, *others = players
    for mates in combinations(others, size - 1):
        for rest in _every_split([n for n in others if n not in mates], size):
            yield [[first, *mates], *rest]


def _halves(ratings: Sequence[int], players: list[int]) -> Split:
    """Meets in the middle: each choice from one half looks up its best fit from the other."""
    size, total = len(players) // 2, sum(ratings[n] for n in players)

    def choices(among: list[int], how_many: int) -> dict[int, tuple[int, ...]]:
        sums = map(sum, combinations([ratings[n] for n in among], how_many))
        return dict(zip(sums, combinations(among, how_many), strict=True))

    def candidates() -> Iterator[tuple[int, tuple[int, ...]]]:
        for taken in range(size + 1):
            fits = choices(players[size:], size - taken)
            sums = sorted(fits)
            for own, chosen in choices(players[:size], taken).items():
                # Only from above: a side that falls short has an opposite that does not.
                if (at := bisect_left(sums, total / 2 - own)) < len(sums):
                    yield own + sums[at], chosen + fits[sums[at]]

    _, side = min(candidates())
    return [list(side), [n for n in players if n not in side]]
