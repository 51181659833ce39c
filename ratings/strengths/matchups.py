"""How each player did against each opponent, beside what the strengths expect."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from ratings.strengths.evidence import Evidence, Floats, Integers

#: Every fit stores them anew, so a large field keeps only each player's most met opponents.
_MOST_IN_ALL, _FEWEST_EACH = 4_000_000, 40
_PLAYERS_AT_ONCE = 500


def matchups_of(evidence: Evidence, chances: Floats) -> Iterator[tuple[int, Integers]]:
    """For each player in turn, how many opponents they have, and a row for each that is kept.

    A row has the opponent's key, the games played, won and drawn, and the expected score in
    hundredths. The most met come first. Everyone on another side is an opponent.
    """
    met, count = evidence.meetings, len(evidence.players)
    kept = max(_FEWEST_EACH, _MOST_IN_ALL // count)
    members = evidence.sides.astype(bool)
    sides_of_players = members.T.tocsr()
    # An entry leads from two sides to their meetings: first as stored, then as the other saw them.
    ends = np.concatenate([met.first, met.second]), np.concatenate([met.second, met.first])
    views = csr_array((np.arange(len(ends[0])), ends), shape=(members.shape[0],) * 2)
    del ends
    for start in range(0, count, _PLAYERS_AT_ONCE):
        own = sides_of_players[start : start + _PLAYERS_AT_ONCE].tocoo()
        seen = views[own.col].tocoo()
        against = members[seen.col].tocoo()
        is_second, meeting = np.divmod(seen.data[against.row], len(met.first))
        pairs = own.row[seen.row[against.row]].astype(np.int64) * count + against.col
        pairs, pair = np.unique(pairs, return_inverse=True)
        players, opponents = np.divmod(pairs, count)

        played, won, drawn = met.played[meeting], met.won[meeting], met.drawn[meeting]
        won = np.where(is_second, played - won - drawn, won)
        expected = 100 * played * np.where(is_second, 1 - chances[meeting], chances[meeting])
        totals = [np.bincount(pair, column) for column in (played, won, drawn, expected)]
        rows = np.column_stack([evidence.players[opponents], *np.rint(totals).astype(np.int64)])
        rows = rows[np.lexsort((-rows[:, 1], players))]
        for own_rows in np.split(rows, np.cumsum(np.bincount(players))[:-1]):
            yield len(own_rows), own_rows[:kept]
