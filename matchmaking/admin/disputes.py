from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.shortcuts import redirect

from matchmaking.admin.base import ActionAdmin
from matchmaking.models import PlayerReport
from matchmaking.reporting.claims import resolve_dispute
from ratings.admin.confirm import ReasonForm, confirm, signed_by
from ratings.admin.display import FormatFilter
from ratings.engine.vocabulary import Result
from ratings.models import Participant

_OUTCOMES: dict[tuple[str, str], str] = {
    (Result.WIN, Result.LOSS): "{0} won",
    (Result.LOSS, Result.WIN): "{1} won",
    (Result.DRAW, Result.DRAW): "It was a draw",
    (Result.ABANDONED, Result.WIN): "{0} left the match",
    (Result.WIN, Result.ABANDONED): "{1} left the match",
    (Result.ABANDONED, Result.ABANDONED): "Both left the match",
}
_NO_RESULT = "none"


def _name_in_seat(seat: int) -> Subquery:
    seats = Participant.objects.filter(
        match__format=OuterRef("format"), match__external_id=OuterRef("match"), seat=seat
    )
    return Subquery(seats.values("player__name"))


@admin.register(PlayerReport)
class PlayerReportAdmin(ActionAdmin):
    """A disputed report opens as the form that resolves it."""

    action_permission = "resolve_dispute"
    list_display = ["players", "format", "status", "claim", "objection", "reported_at", "match"]
    list_display_links = ["players"]
    list_filter = ["status", ("format", FormatFilter)]
    search_fields = ["match__exact"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        reports = PlayerReport.objects.select_related("format__game")
        return reports.annotate(first=_name_in_seat(0), second=_name_in_seat(1))

    def players(self, report: Any) -> str:
        return f"{report.first} vs {report.second}"

    def claim(self, report: Any) -> str:
        names = (report.first, report.second)
        return f"{names[report.seat]} says: {_OUTCOMES[report.results].format(*names)}."

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **more: Any) -> Any:
        report = self.get_object(request, object_id)
        is_disputed = report and report.status == PlayerReport.Status.DISPUTED
        if report and not is_disputed and "step" in request.POST:
            messages.warning(request, "This dispute has already been settled. Nothing was changed.")
            return redirect(request.path)
        if not (report and is_disputed and self.has_act_permission(request)):
            return super().change_view(request, object_id, *args, **more)
        names = (report.first, report.second)
        outcomes = [("/".join(results), says.format(*names)) for results, says in _OUTCOMES.items()]

        class RulingForm(ReasonForm):
            outcome = forms.ChoiceField(
                choices=[*outcomes, (_NO_RESULT, "No result: the match stays cancelled")],
                widget=forms.RadioSelect,
            )

        def apply(data: dict[str, Any]) -> str:
            results = None if data["outcome"] == _NO_RESULT else data["outcome"].split("/")
            resolve_dispute(report, results=results, **signed_by(request, data))
            return "The dispute is resolved."

        objection = f"objects: {report.objection}" if report.objection else "disputes it."
        return confirm(
            self,
            request,
            title=f"Resolve {self.players(report)} in {report.format}",
            intro=f"{self.claim(report)} {names[1 - report.seat]} {objection}",
            form=RulingForm,
            apply=apply,
        )
