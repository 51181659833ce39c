"""Taking an erased player's stats out of the log, and out of the totals."""

from collections import defaultdict

import orjson

from ratings.corrections.redaction import Redaction
from ratings.matches.schema import stats_json
from ratings.matches.stat_totals import hold_and_resum
from ratings.models import Participant, Player, Settlement


def erase_stats(player: Player, redaction: Redaction) -> None:
    """All their own, and those of others in their matches whose names say who they were."""
    formats = list(Settlement.objects.filter(has_stats=True).values_list("format", flat=True))
    theirs = player.participations.filter(format__in=formats)
    own = theirs.exclude(stats=None)
    changed = set(own.values_list("format", "match"))
    own.update(stats=None)
    others = Participant.objects.filter(match__in=theirs.values("match"))
    for seat in redaction.suspects(others, "stats"):
        stats = orjson.loads(seat.stats)
        if len(kept := {k: n for k, n in stats.items() if not redaction.finds_key(k)}) < len(stats):
            seat.stats = stats_json(kept)
            seat.save(update_fields=["stats"])
            changed.add((seat.format_id, seat.match_id))
    by_format = defaultdict(list)
    for format_id, match_id in sorted(changed):
        by_format[format_id].append(match_id)
    for format_id, match_ids in by_format.items():
        hold_and_resum(format_id, match_ids)
