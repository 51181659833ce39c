"""Players' reports, and the form with which staff resolve a dispute."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils import timezone

from matchmaking.admin.base import ActionAdmin
from matchmaking.models import PlayerReport
from matchmaking.models.reports import STATUSES, Decision
from matchmaking.reporting.endings import SeatEnding, ending_by_places, without_scores
from matchmaking.reporting.rulings import resolve_dispute
from matchmaking.reporting.steps import ending_of, stored_ending
from matchmaking.reporting.wording import ending_in_words, named_sides, seat_names
from ratings.admin.confirm import ReasonForm, confirm, signed_by
from ratings.admin.display import FormatFilter
from ratings.admin.fields import TimeField
from ratings.engine.moments import to_moment
from ratings.engine.vocabulary import Result
from ratings.matches.meetings import as_endings
from ratings.matches.reading import describe_match
from ratings.matches.schema import MAX_DURATION_SECONDS
from ratings.matches.wording import seats_in_words
from ratings.messages.words import duration, why_excluded
from ratings.models.fixtures import FixtureSeat, State

_OUTCOMES: dict[tuple[str, str], str] = {
    (Result.WIN, Result.LOSS): "{0} won",
    (Result.LOSS, Result.WIN): "{1} won",
    (Result.DRAW, Result.DRAW): "It was a draw",
    (Result.ABANDONED, Result.WIN): "{0} left the match",
    (Result.WIN, Result.ABANDONED): "{1} left the match",
    (Result.ABANDONED, Result.ABANDONED): "Both left the match",
}
_BY_PLACES, _NO_RESULT = "places", "none"
_STATUS_LABELS = {word: word.title() for word in STATUSES} | dict(Decision.choices)


class RulingForm(ReasonForm):
    """A 1v1 is one choice. Anything larger gives each side a place, and names who left."""

    def __init__(self, data: Any, report: PlayerReport) -> None:
        super().__init__(data)
        seats = list(report.fixture.seats.all())
        self.sides = named_sides(seats)
        outcomes = [(_BY_PLACES, "The sides finished in the places below")]
        if len(seats) == 2:
            names = [name for name, _ in self.sides]
            outcomes = [("/".join(pair), says.format(*names)) for pair, says in _OUTCOMES.items()]
        unrated = "is voided" if report.fixture.match_id else "is cancelled"
        self.fields["outcome"] = forms.ChoiceField(
            choices=[*outcomes, (_NO_RESULT, f"No result: the match {unrated}")],
            widget=forms.RadioSelect,
        )
        if len(seats) > 2:
            for number, (name, _) in enumerate(self.sides):
                self.fields[f"place_{number}"] = forms.IntegerField(
                    label=f"Place of {name}", required=False, min_value=1, max_value=len(self.sides)
                )
            self.fields["leavers"] = forms.TypedMultipleChoiceField(
                label="Who left",
                choices=list(enumerate(seat_names(seats))),
                coerce=int,
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        self.fields["ended_at"] = TimeField(
            label="Ended", required=False, help_text="Empty for the time in the report."
        )
        self.fields["duration"] = forms.FloatField(
            required=False,
            min_value=0,
            max_value=MAX_DURATION_SECONDS,
            help_text="In seconds. Empty for the time from the match's start to its end.",
        )


def _ending(report: PlayerReport, data: dict[str, Any]) -> list[SeatEnding] | None:
    if data["outcome"] == _NO_RESULT:
        return None
    if data["outcome"] != _BY_PLACES:
        return list(map(SeatEnding, data["outcome"].split("/")))
    sides = [seats for _, seats in named_sides(report.fixture.seats.all())]
    places = [data[f"place_{number}"] or 0 for number in range(len(sides))]
    return ending_by_places(sides, places, data["leavers"])


def _now_in_log(report: PlayerReport) -> str:
    """A fix or a server may have given the match another result than the report's."""
    match = report.fixture.match
    if not match or without_scores(stored_ending(report.fixture)) == without_scores(
        ending_of(report)
    ):
        return ""
    seats = list(match.participants.select_related("player").order_by("seat"))
    names = [seat.player.name_and_id for seat in seats]
    return f" The result is now: {seats_in_words(names, as_endings(seats))}."


def _score_and_time(report: PlayerReport) -> str:
    seats = list(report.fixture.seats.all())
    firsts = [(name, seats[numbers[0]].score) for name, numbers in named_sides(seats)]
    points = ", ".join(f"{name} {score:g}" for name, score in firsts if score is not None)
    score = report.score_text or points
    ended = f" It ended on {timezone.localtime(report.ended_at):%d %b %Y at %H:%M}."
    return f" The score: {score}.{ended}" if score else ended


def _length_warning(report: PlayerReport) -> str:
    started_at = (report.fixture.match or report.fixture).started_at
    minimum = report.fixture.format.rulebook.at(to_moment(report.ended_at)).min_duration
    if not (started_at and minimum):
        return ""
    if (lasted := max(0, (report.ended_at - started_at).total_seconds())) >= minimum:
        return f" It counts only if it lasted {duration(minimum)}, as the report says it did."
    return (
        f" It was reported after {duration(lasted)}, under the minimum of {duration(minimum)}. "
        "Whoever won, it will not count unless you set a later end or a longer duration."
    )


class StatusFilter(admin.SimpleListFilter):
    title, parameter_name = "status", "status__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(_STATUS_LABELS.items())

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(STATUSES.get(self.value() or "", Q()))


@admin.register(PlayerReport)
class PlayerReportAdmin(ActionAdmin):
    """A disputed report opens as the form that resolves it."""

    action_permission = "resolve_dispute"
    list_display = [
        "players",
        "format",
        "status_in_words",
        "report_in_words",
        "objection",
        "reported_at",
        "match",
    ]
    list_display_links = ["players"]
    list_filter = [StatusFilter, ("fixture__format", FormatFilter)]
    search_fields = ["fixture__external_id__exact"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        seats = Prefetch("fixture__seats", FixtureSeat.objects.select_related("player"))
        return PlayerReport.objects.select_related("fixture__format__game").prefetch_related(seats)

    @admin.display(ordering="fixture__format")
    def format(self, report: PlayerReport) -> str:
        return str(report.fixture.format)

    @admin.display(ordering="fixture__external_id")
    def match(self, report: PlayerReport) -> str:
        return report.fixture.external_id

    @admin.display(description="status")
    def status_in_words(self, report: PlayerReport) -> str:
        return _STATUS_LABELS[report.status]

    def players(self, report: PlayerReport) -> str:
        return " vs ".join(name for name, _ in named_sides(report.fixture.seats.all()))

    @admin.display(description="claim")
    def report_in_words(self, report: PlayerReport) -> str:
        seats = list(report.fixture.seats.all())
        who = f"{report.reporter} says" if report.reporter else "The log says"
        if report.seat is not None:
            who = f"{seat_names(seats)[report.seat]} says"
        return f"{who}: {ending_in_words(seats)}."

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **more: Any) -> Any:
        report = self.get_object(request, object_id)
        is_disputed = report and report.fixture.state == State.DISPUTED
        if report and not is_disputed and "step" in request.POST:
            messages.warning(request, "This dispute has already been settled. Nothing was changed.")
            return redirect(request.path)
        if not (report and is_disputed and self.has_act_permission(request)):
            return super().change_view(request, object_id, *args, **more)

        def apply(data: dict[str, Any]) -> str:
            timing = {"ended_at": data["ended_at"], "duration": data["duration"]}
            resolve_dispute(
                report, ending=_ending(report, data), **timing, **signed_by(request, data)
            )
            match = describe_match(report.fixture.format, report.fixture.external_id)
            reasons = why_excluded(match["reasons"], match["kind"])
            excluded = f" The match does not count: {reasons}." if reasons else ""
            return f"The dispute is resolved.{excluded}"

        objector = seat_names(list(report.fixture.seats.all()))[report.objector_seat]
        objection = f"objects: “{report.objection}”" if report.objection else "disputes it."
        return confirm(
            self,
            request,
            title=f"Resolve {self.players(report)} in {report.fixture.format}",
            intro=f"{self.report_in_words(report)}{_now_in_log(report)} {objector} {objection}"
            + _score_and_time(report)
            + _length_warning(report),
            form=lambda data: RulingForm(data, report),
            apply=apply,
        )
