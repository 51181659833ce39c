from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from ratings.admin.base import StaffAdmin
from ratings.admin.confirm import ReasonForm, confirm, one_at_a_time, signed_by
from ratings.admin.display import grid, impacts_html, rerate
from ratings.admin.fields import TimeField
from ratings.errors import Refusal
from ratings.models.fields import MomentField
from seasons.closing import amend_season, close_season
from seasons.models import Season
from seasons.schedule import (
    check_season,
    create_season,
    delete_season,
    preview_dates,
    redate_season,
    update_season,
)


class DatesForm(ReasonForm):
    starts_at = TimeField()
    ends_at = TimeField()

    def clean(self) -> None:
        # The widget drops fractions of a second, which must not count as a new date.
        self.cleaned_data |= {k: v for k, v in self.initial.items() if k not in self.changed_data}


class SeasonForm(forms.ModelForm):
    def clean(self) -> None:
        if self.errors:
            return
        season = copy(self.instance)
        for name, value in self.cleaned_data.items():
            setattr(season, name, value)
        try:
            check_season(season)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


@admin.register(Season)
class SeasonAdmin(StaffAdmin):
    form = SeasonForm
    list_display = ["name", "game", "starts_at", "ends_at", "repeat_months", "state"]
    list_filter = ["game"]
    list_select_related = ["game"]
    search_fields = ["name", "slug", "game__name"]
    autocomplete_fields = ["game"]
    formfield_overrides = {MomentField: {"form_class": TimeField}}
    actions = ["redate", "close", "amend", "unschedule"]

    def get_readonly_fields(self, request: HttpRequest, obj: Season | None = None) -> list[str]:
        if not obj:
            return []
        repeat = ["repeat_months"] if obj.closed_at else []
        return ["game", "slug", "starts_at", "ends_at", *repeat, "state", "snapshots_shown"]

    def pointless_actions(self, season: Season) -> set[str]:
        if season.closed_at:
            return {"redate", "close", "unschedule"}
        return {"amend", "unschedule" if season.starts_at <= timezone.now() else "close"}

    def save_model(self, request: HttpRequest, obj: Season, form: Any, change: bool) -> None:
        if change:
            update_season(obj, now=timezone.now())
        else:
            obj.pk = create_season(**form.cleaned_data, now=timezone.now()).pk

    def state(self, season: Season) -> str:
        now = timezone.now()
        if season.closed_at:
            return "Closed"
        if season.ends_at <= now:
            return "Closing" if season.closes_itself else "Over: close it once its results are in"
        return "Running" if season.starts_at <= now else "Scheduled"

    @admin.display(description="snapshots")
    def snapshots_shown(self, season: Season) -> str:
        snapshots = season.snapshots.select_related("scope__format")
        rows = ((s.scope.format.name, s.revision, s.created_at, s.note) for s in snapshots)
        return grid(["Format", "Revision", "Published", "Why"], rows)

    @admin.action(description="Change the dates", permissions=["change"])
    @one_at_a_time
    def redate(self, request: HttpRequest, season: Season) -> HttpResponse:
        form = partial(
            DatesForm, initial={"starts_at": season.starts_at, "ends_at": season.ends_at}
        )

        def edited(data: dict[str, Any]) -> Season:
            season.starts_at, season.ends_at = data["starts_at"], data["ends_at"]
            return season

        def preview(data: dict[str, Any]) -> str:
            return impacts_html(preview_dates(edited(data), now=timezone.now()))

        def apply(data: dict[str, Any]) -> str:
            redate_season(edited(data), **signed_by(request, data))
            return f"The dates are changed. {rerate(season.game.formats.all())}"

        title = f"Change the dates of {season.name} of {season.game}"
        return confirm(self, request, title=title, form=form, preview=preview, apply=apply)

    @admin.action(description="Close now", permissions=["change"])
    @one_at_a_time
    def close(self, request: HttpRequest, season: Season) -> HttpResponse:
        intro = "A running season ends at this moment. Its snapshot never changes afterwards."
        return self._confirm(request, season, close_season, "Close", intro)

    @admin.action(description="Publish an amended snapshot", permissions=["change"])
    @one_at_a_time
    def amend(self, request: HttpRequest, season: Season) -> HttpResponse:
        intro = "The corrected standings stand beside the original. Players see your reason."
        return self._confirm(request, season, amend_season, "Amend", intro)

    @admin.action(description="Take off the schedule", permissions=["change"])
    @one_at_a_time
    def unschedule(self, request: HttpRequest, season: Season) -> HttpResponse:
        intro = "Only a season that has not begun can go. If it repeats, that ends too."
        return self._confirm(request, season, delete_season, "Unschedule", intro)

    def _confirm(
        self, request: HttpRequest, season: Season, change: Callable, verb: str, intro: str
    ) -> HttpResponse:
        title = f"{verb} {season.name} of {season.game}"

        def apply(data: dict[str, Any]) -> str:
            change(season, **signed_by(request, data))
            return f"Done: {title}."

        return confirm(self, request, title=title, intro=intro, apply=apply)
