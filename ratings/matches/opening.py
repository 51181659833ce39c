"""Matches that have players but no result yet. `store_results` finishes them.

Call these functions inside a transaction.
"""

import secrets
from collections.abc import Sequence
from datetime import datetime

from django.db.models import QuerySet

from ratings import db
from ratings.engine.moments import to_moment
from ratings.models import Event, Format, Match, Participant
from ratings.outbox import emit_for_matches
from ratings.players import StoredPlayer

_MATCHES = db.Bulk(Match, "id format_id external_id status kind started_at")
_SEATS = db.Bulk(Participant, "match_id seat player_id ai_level format_id", 2)


def open_matches(
    *, format: Format, kind: str, lineups: Sequence[Sequence[StoredPlayer]], now: datetime
) -> list[str]:
    """Open a match for each lineup, and return their IDs, which no caller can guess or reuse."""
    if not lineups:
        return []
    keys = _MATCHES.new_ids(len(lineups))
    ids = [f"q-{secrets.token_hex(12)}" for _ in lineups]
    format_id, opened = format.pk, (Match.Status.OPEN.value, kind, to_moment(now))
    _MATCHES.insert([(key, format_id, id, *opened) for key, id in zip(keys, ids, strict=True)])
    _SEATS.insert(
        [
            (key, seat, player.id, player.ai_level, format_id)
            for key, lineup in zip(keys, lineups, strict=True)
            for seat, player in enumerate(lineup)
        ]
    )
    emit_for_matches(Event.Type.MATCH_MADE, list(keys), now)
    return ids


def cancel_matches(matches: QuerySet[Match]) -> int:
    """Cancel those that are still open, and count them. A later result is taken all the same."""
    return matches.filter(status=Match.Status.OPEN).update(status=Match.Status.CANCELLED)
