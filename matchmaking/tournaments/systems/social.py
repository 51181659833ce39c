"""A club night: who plays with and against whom, among those who are present.

Those who have sat out most get the places. A round then has a cost, which counts, in this order:
people kept apart who share a court, repeated partners, repeated opponents, and the gaps between
the sides' ratings. The search exchanges two people at a time, and keeps what costs no more.
"""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import combinations, permutations, product

from matchmaking.tournaments.systems.sheet import (
    ZERO,
    Figure,
    Line,
    Mark,
    NoPairingError,
    Outcome,
    Placing,
    Sheet,
    kept_apart,
    ranked,
)

#: A small group is searched from many starts, and a large one for longer from one.
_EXCHANGES, _EXCHANGES_PER_PERSON = 12_000, 60
#: A cost is one number, in which each kind outweighs any sum of the lesser kinds.
_APART, _PARTNERS, _OPPONENTS, _GAP = (10**power for power in (36, 26, 16, 4))


def pair(
    sheet: Sheet,
    *,
    round: int,
    ratings: Mapping[int, int],
    team_size: int,
    courts: int | None = None,
    apart: Sequence[Sequence[int]] = (),
) -> list[Line]:
    """`ratings` has everyone who is present. The same sheet always gives the same round."""
    search = _Search(sheet, ratings, team_size, courts, apart)
    if not search.places:
        raise NoPairingError
    each = _EXCHANGES_PER_PERSON * len(ratings)
    cost, order = min(search.run(each) for _ in range(max(_EXCHANGES // each, 1)))
    if cost >= _APART:
        raise NoPairingError
    sides = [tuple(sorted(order[n : n + team_size])) for n in range(0, search.places, team_size)]
    firsts = Counter(one for line in sheet.lines if line.second for one in line.first)
    matches = [
        sorted(both, key=lambda side: (sum(firsts[one] for one in side), side))
        for both in zip(sides[::2], sides[1::2], strict=True)
    ]
    matches.sort(key=lambda both: min(both[0] + both[1]))
    return [Line(round, first, second) for first, second in matches] + [
        Line(round, (one,), outcome=Outcome.REST) for one in sorted(order[search.places :])
    ]


class _Search:
    """An order lists the first court's two sides, then the next court's, and last the bench."""

    def __init__(
        self,
        sheet: Sheet,
        ratings: Mapping[int, int],
        team_size: int,
        courts: int | None,
        apart: Sequence[Sequence[int]],
    ) -> None:
        self.ratings, self.team_size, self.per_court = ratings, team_size, 2 * team_size
        self.places = min(len(ratings) // self.per_court, courts or len(ratings)) * self.per_court
        self.random = random.Random(len(sheet.lines))
        rests = [line for line in sheet.lines if line.outcome == Outcome.REST]
        self.rests = Counter(line.first[0] for line in rests)
        last_round = sheet.last_round
        self.just_rested = {line.first[0] for line in rests if line.round == last_round}
        self.together = Counter(dict.fromkeys(kept_apart(apart), _APART))
        self.against = self.together.copy()
        for line in sheet.lines:
            for pair in (*permutations(line.first, 2), *permutations(line.second, 2)):
                self.together[pair] += _PARTNERS
            for pair in (*product(line.first, line.second), *product(line.second, line.first)):
                self.against[pair] += _OPPONENTS

    def run(self, exchanges: int) -> tuple[int, list[int]]:
        order = sorted(self.ratings, key=lambda one: (-self.rests[one], self.random.random()))
        costs = [self.cost(order, place) for place in range(0, self.places, self.per_court)]
        for _ in range(exchanges):
            here, there = self.random.randrange(self.places), self.random.randrange(len(order))
            one, other = order[here], order[there]
            is_benched = there >= self.places
            if is_benched and self.rests[one] != self.rests[other]:
                continue
            order[here], order[there] = other, one
            places = [here] if is_benched else [here, there]
            changed = {place // self.per_court: self.cost(order, place) for place in places}
            if sum(cost - costs[court] for court, cost in changed.items()) > 0:
                order[here], order[there] = one, other
                continue
            for court, cost in changed.items():
                costs[court] = cost
        return sum(costs), order

    def cost(self, order: Sequence[int], place: int) -> int:
        """The cost of the court that has this place."""
        start = place - place % self.per_court
        middle = start + self.team_size
        first, second = order[start:middle], order[middle : start + self.per_court]
        cost = gap = 0
        for one, other in zip(first, second, strict=True):
            gap += self.ratings[one] - self.ratings[other]
            # All else being equal, nobody sits out twice running.
            cost += (one not in self.just_rested) + (other not in self.just_rested)
        for pair in product(first, second):
            cost += self.against.get(pair, 0)
        for pair in (*combinations(first, 2), *combinations(second, 2)):
            cost += self.together.get(pair, 0)
        return cost + abs(gap) * _GAP


def standings(sheet: Sheet) -> list[Placing]:
    """The figures are the share of the points that one could have won, and the score difference."""
    totals = sheet.totals()
    matches = Counter(one for one, mark in sheet.marks() if mark != Mark.REST)
    margins = dict.fromkeys(sheet.entrants, ZERO)
    for line in sheet.lines:
        if line.outcome and line.margin:
            for side, sign in ((line.first, 1), (line.second, -1)):
                for one in side:
                    margins[one] += sign * Decimal(str(line.margin))
    shares = {
        one: total / (sheet.points.win * (matches[one] or 1)) for one, total in totals.items()
    }
    order = ranked({one: (not matches[one], -shares[one], -margins[one]) for one in totals})
    return [
        Placing(rank, one, totals[one], (Figure(shares[one]), Figure(margins[one])))
        for rank, one in order
    ]
