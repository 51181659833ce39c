"""A verdict's changes as they are stored: JSON, with a list of values for each participant.

To store a new figure, add it to the end of `ChangeFields` with a default. Rows that were packed
without it then read as if they had the default, so it needs no migration.
"""

from typing import NamedTuple

import orjson

from ratings.engine.moments import Moment
from ratings.engine.records import ChangeFields, Verdict


class PackedVerdict(NamedTuple):
    """It is laid out as `VerdictFields`, and named as the table's columns are."""

    scope_id: int
    ended_at: Moment
    match_id: int
    reasons: int
    combined_rating: int
    changes: str


def pack(verdicts: list[Verdict]) -> list[Verdict]:
    """As bare tuples, laid out as `PackedVerdict`."""
    dumps = orjson.dumps
    return [
        (scope_id, ended_at, match_id, reasons, combined_rating, dumps(changes).decode())
        for scope_id, ended_at, match_id, reasons, combined_rating, changes in verdicts
    ]


def unpack(packed: str) -> dict[int, ChangeFields]:
    """Each participant's change, by the player's key."""
    return {change[0]: ChangeFields(*change) for change in orjson.loads(packed)}


def unpack_own(packed: str, player_id: int) -> tuple[ChangeFields | None, int | None]:
    """One player's change, and their opponent's key if it was a 1v1. Quicker than `unpack`."""
    own = other = None
    for change in (changes := orjson.loads(packed)):
        if change[0] == player_id:
            own = ChangeFields(*change)
        else:
            other = change[0]
    return own, other if len(changes) == 2 else None


def named(verdict: Verdict) -> dict[int, ChangeFields]:
    """The changes of a verdict from the fold, equal to what they would be once unpacked."""
    return unpack(orjson.dumps(verdict[-1]).decode())
