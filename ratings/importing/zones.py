"""Knowing rows again after the site's time zone has changed.

A date or time without a zone would now be read as another moment, and its row would look edited.
So each import remembers its zone, and a time that it brought keeps the moment that it had then.
"""

from collections.abc import Callable, Iterator

from django.utils import timezone

from ratings.engine.moments import Moment
from ratings.importing.entries import Reading
from ratings.importing.identity import make_ids
from ratings.importing.overlaps import shared_keys
from ratings.messages.message import Message
from ratings.models import Format, Import, Match, TwinRow
from ratings.models.fields import as_moment


def keep_earlier_zones(format: Format, reading: Reading, read_again: Callable[[], Reading]) -> None:
    """Call it while the entries have their names as typed, since made IDs are digests of those."""
    others = format.imports.exclude(time_zone=timezone.get_current_timezone_name())
    if not (zones := dict.fromkeys(others.order_by("pk").values_list("time_zone", flat=True))):
        return
    unknown = {entry.line: entry for entry in reading.entries}
    for zone in zones:
        rows = list(_rows_imported_in(zone, format))
        ids, moments = {row_id for row_id, _ in rows}, {moment for _, moment in rows}
        with timezone.override(zone):
            as_read_then = read_again()
        has_moved = False
        for then in as_read_then.entries:
            # The ID serves where staff have corrected the match's time.
            is_known = then.ended_at in moments or then.id in ids
            if is_known and (entry := unknown.pop(then.line, None)):
                has_moved |= entry.ended_at != then.ended_at
                entry.ended_at, entry.origin = then.ended_at, then.origin
                if then.line in as_read_then.earlier:
                    reading.earlier[then.line] = as_read_then.earlier[then.line]
        if has_moved:
            reading.notes.append(
                Message(
                    "read_in_earlier_zone",
                    "Times that were first imported in {zone} are still read in that zone.",
                    zone=zone,
                )
            )
    if reading.has_made_ids:
        make_ids(reading.entries)


def _rows_imported_in(zone: str, format: Format) -> Iterator[tuple[str, Moment]]:
    """The ID and the time of each row that was stored or passed over under this zone."""
    imports = Import.objects.filter(format=format, time_zone=zone)
    columns = "external_id", as_moment("ended_at")
    yield from Match.objects.filter(imported_by__in=imports).values_list(*columns).iterator(5000)
    yield from TwinRow.objects.filter(imported_by__in=imports).values_list("row", "ended_at")
    if imports.exclude(undone_at=None).exists():
        # An undo hands the matches that later imports also hold on to those.
        for heir in format.imports.filter(undone_at=None).exclude(time_zone=zone):
            yield from heir.matches.filter(pk__among=shared_keys(heir)).values_list(*columns)
