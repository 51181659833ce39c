"""One scope's fit, from the log to its figures. It stores nothing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import orjson

from ratings.engine.rounding import nearest
from ratings.engine.rules import Rules
from ratings.models import Scope, Standing, StartingRating
from ratings.strengths import limits
from ratings.strengths.doubt import doubt_of
from ratings.strengths.evidence import Evidence
from ratings.strengths.fitting import fit, groups_of
from ratings.strengths.matchups import matchups_of
from ratings.strengths.next_pairs import next_pairs
from ratings.strengths.ordering import Contender
from ratings.strengths.reading import read_evidence


class Listing(NamedTuple):
    board: int
    played: int  # as placement counts them, so a season may carry them over


class ScopeLog(NamedTuple):
    """All that a fit reads."""

    rules: Rules
    evidence: Evidence
    starts: dict[int, int]
    listings: dict[int, Listing]


def read_scope(scope: Scope, rules: Rules) -> ScopeLog:
    """Call it in a `db.snapshot`. It may raise `TooLargeError`."""
    standings = Standing.objects.filter(scope=scope.pk, board__isnull=False)
    if standings[limits.MOST_PLAYERS :].exists():
        raise limits.TooLargeError
    listed = standings.values_list("player", "board", "played")
    starts = StartingRating.objects.filter(format=scope.format_id)
    return ScopeLog(
        rules,
        read_evidence(scope, rules),
        dict(starts.values_list("player", "rating")),
        {player: Listing(board, played) for player, board, played in listed},
    )


class Fitted:
    """Its lists are in the order of `players`. The log must have a match."""

    def __init__(self, log: ScopeLog) -> None:
        self._log, evidence = log, log.evidence
        self.players: list[int] = evidence.players.tolist()
        starts = [log.starts.get(player, log.rules.start_rating) for player in self.players]
        solution = fit(evidence, np.array(starts, float), log.rules.divisor)
        self._doubt = doubt_of(solution, evidence.played)
        self._strengths, self._chances = solution.strengths, solution.chances
        self.strengths: list[float] = solution.strengths.tolist()
        self.margins: list[float] = self._doubt.margins.tolist()

    def contenders(self) -> list[Contender]:
        """Those who have a standing. One whom a correction has just brought in may have none."""
        listings, ranked_from = self._log.listings, self._log.rules.ranked_from
        return [
            Contender(listings[player].played >= ranked_from, nearest(one), player, nearest(margin))
            for player, one, margin in zip(self.players, self.strengths, self.margins, strict=True)
            if player in listings
        ]

    def groups(self) -> list[int]:
        return groups_of(self._log.evidence).tolist()

    def matchups(self) -> Iterator[tuple[int, str]]:
        for opponents, rows in matchups_of(self._log.evidence, self._chances):
            yield opponents, orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY).decode()

    def next_pairs(self, among: list[int]) -> list[tuple[int, int]]:
        eligible = np.flatnonzero(np.isin(self.players, among))
        pairs = next_pairs(self._strengths, self._doubt, eligible, limits.MOST_PAIRS)
        return [(self.players[one], self.players[other]) for one, other in pairs]
