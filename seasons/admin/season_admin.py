"""Staff's pages for seasons."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from ratings.admin.base import StaffAdmin, refusals
from ratings.admin.changes import PreviewedAction
from ratings.admin.confirm import confirm_change, one_at_a_time
from ratings.admin.display import grid
from ratings.admin.fields import TimeField
from ratings.messages.words import plural
from ratings.models.fields import MomentField
from seasons.admin.changes import (
    AmendSeason,
    CloseEndedSeasons,
    CloseSeason,
    DeleteSeasons,
    RedateSeason,
    state_of,
)
from seasons.admin.forms import DatesForm, SeasonForm
from seasons.models import Season
from seasons.schedule import (
    check_deletable,
    create_season,
    update_season,
)
from seasons.staleness import is_known_fresh, is_stale


@admin.register(Season)
class SeasonAdmin(StaffAdmin):
    form = SeasonForm
    list_display = ["name", "game", "state", "starts_at", "ends_at", "repeat_months"]
    list_filter = ["game"]
    list_select_related = ["game"]
    search_fields = ["name", "slug", "game__name"]
    autocomplete_fields = ["game"]
    formfield_overrides = {MomentField: {"form_class": TimeField}}
    actions = ["redate", "close", "amend", "remove"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Season]:
        return super().get_queryset(request).annotate(is_stale=is_stale())

    def get_readonly_fields(self, request: HttpRequest, obj: Season | None = None) -> list[str]:
        if not obj:
            return []
        repeat = ["repeat_months"] if obj.closed_at else []
        return ["game", "slug", "starts_at", "ends_at", *repeat, "state", "snapshots_shown"]

    def pointless_actions(self, season: Season) -> dict[str, str]:
        pointless = refusals(remove=lambda: check_deletable(season))
        if season.closed_at:
            pointless |= dict.fromkeys(["redate", "close"], f"{season.name} is already closed.")
            if is_known_fresh(season):
                agree = f"The snapshots of {season.name} already agree with its ratings."
                pointless["amend"] = agree
        else:
            pointless["amend"] = f"{season.name} is not closed, so its table is still live."
            if season.starts_at > timezone.now():
                pointless["close"] = f"{season.name} has not begun."
        return pointless

    def save_model(self, request: HttpRequest, obj: Season, form: Any, change: bool) -> None:
        if change:
            update_season(obj, now=timezone.now())
        else:
            obj.pk = create_season(**form.cleaned_data, now=timezone.now()).pk

    def state(self, season: Season) -> str:
        return state_of(season, timezone.now())

    @admin.display(description="snapshots")
    def snapshots_shown(self, season: Season) -> str:
        snapshots = season.snapshots.select_related("scope__format")
        rows = ((s.scope.format.name, s.revision, s.created_at, s.note) for s in snapshots)
        return grid(["Format", "Revision", "Published", "Why"], rows)

    @admin.action(description="Change the dates", permissions=["change"])
    @one_at_a_time
    def redate(self, request: HttpRequest, season: Season) -> HttpResponse:
        return self._confirm(
            request,
            lambda data: RedateSeason.model_validate(data | {"season": season}),
            title=f"Change the dates of {season.name} of {season.game}",
            form=partial(
                DatesForm, initial={"starts_at": season.starts_at, "ends_at": season.ends_at}
            ),
        )

    @admin.action(description="Close now", permissions=["change"])
    def close(self, request: HttpRequest, chosen: QuerySet[Season]) -> HttpResponse:
        seasons = list(chosen.order_by("ends_at", "pk"))
        if len(seasons) != 1:
            return self._confirm(
                request,
                lambda _: CloseEndedSeasons(seasons=seasons),
                title=f"Close {len(seasons)} seasons",
                intro="Their snapshots never change afterwards, so import their results first.",
            )
        [season] = seasons
        close = CloseSeason(season=season)
        return self._confirm(
            request,
            lambda _: close,
            title=f"Close {season.name} of {season.game}",
            intro="A running season ends at this moment. Its snapshot never changes afterwards.",
            has_preview=bool(close.warning(timezone.now())),
        )

    @admin.action(description="Publish an amended snapshot", permissions=["change"])
    @one_at_a_time
    def amend(self, request: HttpRequest, season: Season) -> HttpResponse:
        return self._confirm(
            request,
            lambda _: AmendSeason(season=season),
            title=f"Amend {season.name} of {season.game}",
            intro="The corrected standings stand beside the original. Players see your reason.",
        )

    @admin.action(description="Delete", permissions=["change"])
    def remove(self, request: HttpRequest, chosen: QuerySet[Season]) -> HttpResponse:
        seasons = list(chosen.order_by("game", "starts_at"))
        return self._confirm(
            request,
            lambda _: DeleteSeasons(seasons=seasons),
            title=f"Delete {plural(len(seasons), 'season')}",
            intro="Every match stays, and no all-time rating or other season moves.",
        )

    def _confirm(
        self,
        request: HttpRequest,
        change: Callable[[dict[str, Any]], PreviewedAction],
        **options: Any,
    ) -> HttpResponse:
        return confirm_change(
            self, request, change=change, permissions=["seasons.change_season"], **options
        )
