"""What has become of a fixture, in a sentence for its players."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from matchmaking.models.reports import Decision
from matchmaking.reporting.steps import report_of
from ratings.models.fixtures import Cancellation, Fixture, State

_CANCELLED = {
    Cancellation.SERVER: gettext_lazy("The game's server cancelled your match in {format}."),
    Cancellation.STAFF: gettext_lazy("Staff cancelled your match in {format}."),
    Cancellation.TIMED_OUT: gettext_lazy(
        "Your match in {format} was cancelled, as nobody reported it in time."
    ),
    Cancellation.CALLED_OFF: gettext_lazy("Your match in {format} was called off."),
    Cancellation.DISPUTED: gettext_lazy(
        "Staff left your disputed match in {format} cancelled, with no rating change."
    ),
    Cancellation.BANNED: gettext_lazy(
        "Your match in {format} will not be rated, as one of its players was banned."
    ),
    Cancellation.MERGED: gettext_lazy(
        "Your match in {format} was cancelled when two players were merged. "
        "If it was recorded twice, the other record stays."
    ),
    Cancellation.UNDONE: gettext_lazy(
        "Your match in {format} lost its result, as staff undid the import that gave it."
    ),
}


def news_of(fixture: Fixture) -> str:
    """It is translated, and has a placeholder for the `format`."""
    report = report_of(fixture)
    if fixture.state == State.REPORTED:
        return _("Your match in {format} has been reported.")
    if fixture.state == State.DISPUTED:
        return _("Your match in {format} is disputed, and staff will decide it.")
    if fixture.cancellation == Cancellation.CALLED_OFF and report:
        return _("The record of your game in {format} was taken back.")
    if fixture.cancellation:
        plain = _("Your match in {format} was cancelled.")
        return str(_CANCELLED.get(Cancellation(fixture.cancellation), plain))
    if not fixture.match:
        return _("Your match in {format} was decided without being played.")
    if fixture.match.voided:
        return _("Your match in {format} was voided, and any rating change from it is undone.")
    if report and report.decision:
        return _decided(report.decision)
    if report and report.objector_seat is not None:
        return _("The game's server settled your disputed match in {format}.")
    return _("Your match in {format} has a result.")


def _decided(decision: str) -> str:
    if decision == Decision.STANDING:
        return _("A game of yours in {format} was recorded.")
    if decision == Decision.CONFIRMED:
        return _("The result of your match in {format} was confirmed.")
    if decision == Decision.UNANSWERED:
        return _("A report of your match in {format} stood without an answer.")
    return _("Staff gave your disputed match in {format} a result.")
