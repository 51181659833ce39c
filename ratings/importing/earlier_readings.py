"""Rows that an earlier release stored, and that are now read differently.

It ignored some columns of times, took DNS for a last place, and seated a lone player twice. Such a
row is still recognised, and only a sync replaces its match.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ratings.importing.entries import Entry, in_chunks
from ratings.importing.twins import remembered_twins
from ratings.models import Format, Participant

if TYPE_CHECKING:
    from ratings.importing.comparing import Stored
    from ratings.importing.plan import Plan


def earlier_ids(plan: "Plan", entries: Mapping[str, Entry]) -> dict[str, str]:
    """By an entry's made ID, the other one under which alone the log knows it."""
    earlier = plan.reading.earlier
    if not earlier or not plan.reading.has_made_ids:
        return {}
    before = {e.id: earlier[e.line] for e in entries.values() if e.line in earlier}
    known = _known(plan.format, {old.id: old for old in before.values() if old.id not in entries})
    found = {key: old.id for key, old in before.items() if old.id in known}
    known_anew = _known(plan.format, {key: entries[key] for key in found})
    return {key: old for key, old in found.items() if key not in known_anew}


def _known(format: Format, entries: Mapping[str, Entry]) -> set[str]:
    """Those of these IDs that an import has stored or passed over."""
    known = {entry.id for entry, _ in remembered_twins(format, entries, has_made_ids=True)}
    for ids in in_chunks(list(entries)):
        matches = format.matches.filter(external_id__among=ids)
        known.update(matches.values_list("external_id", flat=True))
    return known


def as_read_earlier(
    plan: "Plan", entries: Mapping[str, Entry], matches: Sequence["Stored"]
) -> Iterator["Stored"]:
    """The matches that still stand as their rows used to be read. A corrected one does not."""
    earlier = plan.reading.earlier
    candidates = [m for m in matches if m.import_id and entries[m.external_id].line in earlier]
    for chunk in in_chunks(candidates):
        seats = defaultdict(list)
        seated = Participant.objects.filter(match__among=[match.pk for match in chunk])
        for pk, *seat in seated.order_by("seat").values_list("match", "player", "result", "place"):
            seats[pk].append(seat)
        for match in chunk:
            entry = entries[match.external_id]
            old, own = earlier[entry.line], seats[match.pk]
            players = {getattr(plan.players.get(e.player), "id", None) for e in entry.entrants}
            if (
                (old.ended_at, len(old.entrants)) != (entry.ended_at, len(entry.entrants))
                and match.ended_at == old.ended_at
                and players <= {player for player, _, _ in own}
                and [place or result for _, result, place in own]
                == [entrant.place or entrant.result for entrant in old.whole().entrants]
            ):
                yield match
