"""The geometry of the charts. Every position is a percentage, so text keeps its size on a phone."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import count, zip_longest
from typing import NamedTuple

from django.utils.translation import gettext

from pages.layout.markup import short_date, tier_classes
from ratings.engine.tiers import Badges, Division
from ratings.messages.words import grouped

_MOST_BARS = 36
_MOST_TICKS = 5
_ROOM_FOR_A_LABEL = 9


class Tick(NamedTuple):
    at: float
    label: str


class Bar(NamedTuple):
    x: float
    y: float
    height: float
    classes: str
    title: str


class Histogram(NamedTuple):
    bars: list[Bar]
    bar_width: float
    ticks: list[Tick]
    you: float | None
    lowest: int
    median: int
    highest: int


class Band(NamedTuple):
    y: float
    height: float
    classes: str
    label: str


class Point(NamedTuple):
    played: float  # how many matches; a fraction places decay between two of them
    rating: int
    when: datetime
    deviation: int | None = None  # in hundredths


class Graph(NamedTuple):
    line: str
    doubt: str  # the outline of one deviation either way; empty under Elo
    end_y: float
    bands: list[Band]
    ticks: list[Tick]
    dates: list[str]  # at the left, in the middle and at the right
    first: int
    last: int


def histogram(
    distribution: Sequence[tuple[int, int]], badges: Badges, you: int | None
) -> Histogram | None:
    """`distribution` is each rating held, ascending, with the number who hold it."""
    if not distribution:
        return None
    lowest, highest = distribution[0][0], distribution[-1][0]
    step = _round_step(max(highest - lowest, 100), _MOST_BARS)
    start, end = lowest // step * step, (highest // step + 1) * step
    bins: Counter[int] = Counter()
    for rating, players in distribution:
        bins[rating - rating % step] += players
    tallest = max(bins.values())

    def across(rating: int) -> float:
        return round(100 * (rating - start) / (end - start), 2)

    bars = []
    for low, players in bins.items():
        division = badges.earned(low + step // 2, badges.placement_matches)
        height = round(max(1.5, 100 * players / tallest), 2)
        classes = tier_classes(division.level) if division else ""
        title = gettext("{low} to {high}: {players}").format(
            low=low, high=low + step - 1, players=grouped(players)
        )
        bars.append(Bar(across(low), round(100 - height, 2), height, classes, title))
    return Histogram(
        bars,
        bar_width=round(0.85 * across(start + step), 2),
        ticks=[Tick(across(rating), str(rating)) for rating in _ticks(start, end)],
        you=None if you is None else across(you),
        lowest=lowest,
        median=_median(distribution),
        highest=highest,
    )


def rating_graph(points: Sequence[Point], divisions: Sequence[Division]) -> Graph:
    """A line through two points or more. Matches are evenly spaced, however far apart in time."""
    spreads = [(point, point.deviation // 100) for point in points if point.deviation]
    outline = [(point, point.rating + spread) for point, spread in spreads]
    outline += [(point, point.rating - spread) for point, spread in reversed(spreads)]
    course = [(point, point.rating) for point in points]
    ratings = [rating for _, rating in course + outline]
    margin = max(15, (max(ratings) - min(ratings)) // 8)
    bottom, top = max(0, min(ratings) - margin), max(ratings) + margin
    first, last = points[0], points[-1]

    def down(rating: int) -> float:
        return round(100 * (top - max(bottom, min(top, rating))) / (top - bottom), 2)

    bands = []
    for division, above in zip_longest(divisions, divisions[1:]):
        y = down(above.from_rating if above else top)
        if height := round(down(division.from_rating) - y, 2):
            classes = f"{tier_classes(division.level)} division-{division.number}"
            label = str(division) if height >= _ROOM_FOR_A_LABEL else ""
            bands.append(Band(y, height, classes, label))
    length = last.played - first.played
    middle = min(points, key=lambda point: abs(point.played - first.played - length / 2))

    def through(corners: list[tuple[Point, int]]) -> str:
        return " ".join(
            f"{100 * (p.played - first.played) / length:.2f},{down(r)}" for p, r in corners
        )

    return Graph(
        line=through(course),
        doubt=through(outline),
        end_y=down(last.rating),
        bands=bands,
        ticks=[Tick(down(rating), str(rating)) for rating in _ticks(bottom, top)],
        dates=[short_date(p.when) for p in (first, middle, last)],
        first=first.rating,
        last=last.rating,
    )


def _round_step(span: int, most: int) -> int:
    """The smallest of 1, 2, 5, 10, 20… that covers the span in `most` steps."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return next(step for step in steps if step * most >= span)


def _ticks(low: int, high: int) -> range:
    step = _round_step(high - low, _MOST_TICKS)
    return range(-(-low // step) * step, high + 1, step)


def _median(distribution: Sequence[tuple[int, int]]) -> int:
    left = sum(players for _, players in distribution) / 2
    return next(rating for rating, players in distribution if (left := left - players) <= 0)
