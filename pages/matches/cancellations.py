"""Why a match was cancelled, in words for any visitor."""

from django.utils.translation import gettext as _

from ratings.models.fixtures import Cancellation, Fixture


def why_cancelled(fixture: Fixture) -> str:
    """A ban or an erasure is private, so those get no reason."""
    if fixture.seats.filter(no_show_at__isnull=False).exists():
        return _("Not everyone came.")
    reasons: dict[str | None, str] = {
        Cancellation.SERVER: _("The game's server cancelled it."),
        Cancellation.STAFF: _("Staff cancelled it."),
        Cancellation.TIMED_OUT: _("Nobody reported it in time."),
        Cancellation.CALLED_OFF: _("It was called off."),
        Cancellation.DISPUTED: _("It was disputed, and staff gave it no result."),
        Cancellation.MERGED: _("Two players were merged."),
        Cancellation.UNDONE: _("Staff undid the import that gave its result."),
    }
    return reasons.get(fixture.cancellation, "")
