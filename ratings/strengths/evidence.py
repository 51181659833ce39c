"""Matches, reduced to what a fit needs: the sides, and how each two of them did when they met."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ratings.strengths import limits

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

_PAIRS_AT_ONCE = 500_000


class WeightedSide(NamedTuple):
    """Its strength is the weighted sum of its players' strengths, plus the offset."""

    players: Sequence[int]
    weights: Sequence[float]  # they add up to 1
    offset: float
    place: int  # lower is better


class Meetings(NamedTuple):
    """An entry for each two sides that have met, with totals from the first side's view."""

    first: Integers
    second: Integers
    played: Floats
    won: Floats
    drawn: Floats
    weight: Floats  # how much these meetings count: less than `played` among many sides
    points: Floats  # the weight won, a draw being half


class Evidence(NamedTuple):
    """Arrays over players are in the order of `players`, which holds their keys, ascending."""

    players: Integers
    played: Integers
    sides: csr_array  # a row of players' weights for each side
    offsets: Floats
    meetings: Meetings
    matches: int


def of_duels(players: Integers, scores: Floats, advantaged: NDArray, advantage: float) -> Evidence:
    """Matches of one against one, with no loop in Python.

    `players` and `advantaged` have two columns, and `scores` are the first player's.
    """
    keys, numbers = _numbered(players.ravel())
    _check_players(len(keys))
    played = np.bincount(numbers, minlength=len(keys))
    offsets, sides = [0.0], numbers.reshape(-1, 2)
    if advantage:
        # Each player makes two sides: one without the advantage, and one with it.
        offsets, sides = [0.0, advantage], sides + len(keys) * advantaged
    count = len(keys) * len(offsets)
    members = csr_array(
        (np.ones(count), np.tile(np.arange(len(keys)), len(offsets)), np.arange(count + 1)),
        shape=(count, len(keys)),
    )
    meetings = _met(sides[:, 0], sides[:, 1], scores, weight=1)
    _check_terms(members, meetings)
    return Evidence(keys, played, members, np.repeat(offsets, len(keys)), meetings, len(scores))


def of_matches(matches: Iterable[Sequence[WeightedSide]]) -> Evidence:
    """Matches of any shape."""
    players, weights, ends, offsets = array("q"), array("d"), array("i", [0]), array("d")
    # A lone player's meetings are added up under one side. Teams seldom recur, so each is new.
    lone: dict[tuple[int, float], int] = {}
    # By the number of sides in a match: each side's number, then its place.
    finishes: defaultdict[int, array] = defaultdict(lambda: array("i"))
    for match in matches:
        for side in match:
            number = len(offsets)
            if len(side.players) == 1:
                number = lone.setdefault((side.players[0], side.offset), number)
            if number == len(offsets):
                players.extend(side.players)
                weights.extend(side.weights)
                ends.append(len(players))
                offsets.append(side.offset)
            finishes[len(match)].extend((number, side.place))
        if len(players) > limits.MOST_TERMS:
            raise limits.TooLargeError

    keys, numbers = _numbered(np.asarray(players))
    _check_players(len(keys))
    members = csr_array(
        (np.asarray(weights), numbers.astype(np.int32), np.asarray(ends)),
        shape=(len(offsets), len(keys)),
    )
    meetings = _met(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0), weight=1)
    appearances, count = np.zeros(len(offsets)), 0
    for size, flat in sorted(finishes.items()):
        finished = np.asarray(flat).reshape(-1, size, 2)
        count += len(finished)
        appearances += np.bincount(finished[:, :, 0].ravel(), minlength=len(offsets))
        for more in _meetings_in(finished):
            meetings = _added_up(Meetings._make(map(np.hstack, zip(meetings, more, strict=True))))
            _check_terms(members, meetings)
    played = (appearances @ members.astype(bool)).astype(np.int64)
    return Evidence(keys, played, members, np.asarray(offsets), meetings, count)


def _meetings_in(finished: NDArray) -> Iterator[Meetings]:
    """Every pair of sides in matches of one size, some matches at a time."""
    size = finished.shape[1]
    one, other = np.triu_indices(size, 1)
    step = max(1, _PAIRS_AT_ONCE // len(one))
    for start in range(0, len(finished), step):
        sides, places = finished[start : start + step].astype(np.int64).transpose(2, 0, 1)
        scores = (np.sign(places[:, other] - places[:, one]) + 1) / 2
        yield _met(sides[:, one].ravel(), sides[:, other].ravel(), scores.ravel(), 3 / (size + 1))


def _met(one: Integers, other: Integers, scores: Floats, weight: float) -> Meetings:
    first, second, pair = _distinct_pairs(np.minimum(one, other), np.maximum(one, other))
    half_points = (2 * scores).astype(np.int8)
    half_points = np.where(one > other, 2 - half_points, half_points)
    tallies = np.bincount(3 * pair + half_points, minlength=3 * len(first)).astype(np.float64)
    lost, drawn, won = tallies.reshape(-1, 3).T
    played = lost + drawn + won
    return Meetings(first, second, played, won, drawn, weight * played, weight * (won + drawn / 2))


def _added_up(meetings: Meetings) -> Meetings:
    first, second, pair = _distinct_pairs(meetings.first, meetings.second)
    return Meetings._make([first, second, *(np.bincount(pair, totals) for totals in meetings[2:])])


def _distinct_pairs(first: Integers, second: Integers) -> tuple[Integers, Integers, Integers]:
    """The distinct pairs as two arrays, and the index among them of each pair that was given."""
    base = int(second.max(initial=0)) + 1
    pairs, indexes = _numbered(first * base + second)
    return *np.divmod(pairs, base), indexes


def _numbered(values: Integers) -> tuple[Integers, Integers]:
    """The distinct values, ascending, and the index among them of each value."""
    size = int(values.max(initial=0)) + 1
    if size > 4 * len(values):
        return np.unique(values, return_inverse=True)
    # Where the values lie close together, a table of them all is many times quicker than sorting.
    is_present = np.zeros(size, bool)
    is_present[values] = True
    distinct, indexes = np.flatnonzero(is_present), np.empty(size, np.int64)
    indexes[distinct] = np.arange(len(distinct))
    return distinct, indexes[values]


def _check_players(count: int) -> None:
    if count > limits.MOST_PLAYERS:
        raise limits.TooLargeError


def _check_terms(members: csr_array, meetings: Meetings) -> None:
    sizes = np.diff(members.indptr)
    if sizes[meetings.first].sum() + sizes[meetings.second].sum() > limits.MOST_TERMS:
        raise limits.TooLargeError
