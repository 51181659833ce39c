from collections.abc import Callable
from copy import copy
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from ratings.admin.base import StaffAdmin
from ratings.admin.confirm import confirm, one_at_a_time, signed_by
from ratings.admin.display import grid
from ratings.errors import Refusal
from seasons.closing import amend_season, close_season
from seasons.models import Season
from seasons.schedule import check_season, create_season, delete_season, update_season


class SeasonForm(forms.ModelForm):
    def clean(self) -> None:
        if self.errors:
            return
        for name in {"starts_at", "ends_at"} & self.cleaned_data.keys() - {*self.changed_data}:
            # The widget drops fractions of a second, which must not count as a new date.
            self.cleaned_data[name] = getattr(self.instance, name)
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
    actions = ["close", "amend", "unschedule"]

    def get_readonly_fields(self, request: HttpRequest, obj: Season | None = None) -> list[str]:
        if not obj:
            return []
        dates = ["starts_at", "ends_at", "repeat_months"] if obj.closed_at else []
        return ["game", "slug", *dates, "state", "snapshots_shown"]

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
