from functools import cache, partial
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import format_html

from ratings.admin.base import StaffAdmin, refusals
from ratings.admin.confirm import confirm, one_at_a_time, signed_by
from ratings.admin.display import grid, rerate
from ratings.admin.fields import TimeField
from ratings.corrections.impact import Impact
from ratings.jobs.estimates import is_long_to_rate
from ratings.messages.words import plural
from ratings.models import Format, RatingCount
from ratings.models.fields import MomentField
from seasons.closing import (
    amend_season,
    close_ended_seasons,
    close_season,
    early_closing_warning,
    preview_amendments,
)
from seasons.forms import DatesForm, SeasonForm
from seasons.models import Season
from seasons.schedule import (
    check_deletable,
    create_season,
    delete_seasons,
    players_in,
    preview_dates,
    redate_season,
    update_season,
)
from seasons.staleness import is_known_fresh, is_stale

#: A snapshot of more players than this is left to a worker.
_QUICK_LINES = 20_000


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
        now = timezone.now()
        if season.closed_at:
            is_behind = getattr(season, "is_stale", False)
            return "Closed, but corrected since: amend its snapshot" if is_behind else "Closed"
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

        def impacts(data: dict[str, Any]) -> list[Impact]:
            return preview_dates(edited(data), now=timezone.now())

        def apply(data: dict[str, Any]) -> str:
            redate_season(edited(data), **signed_by(request, data))
            return f"The dates are changed. {rerate(season.game.formats.all())}"

        title = f"Change the dates of {season.name} of {season.game}"
        return confirm(self, request, title=title, form=form, impacts=impacts, apply=apply)

    @admin.action(description="Close now", permissions=["change"])
    def close(self, request: HttpRequest, chosen: QuerySet[Season]) -> HttpResponse:
        seasons = list(chosen.order_by("ends_at", "pk"))
        if len(seasons) == 1:
            return self._close_one(request, seasons[0])

        def preview(data: dict[str, Any]) -> str:
            rows = ((s.name, s.game, s.ends_at, self.state(s)) for s in seasons)
            return grid(["Season", "Game", "End", "State"], rows)

        def apply(data: dict[str, Any]) -> str:
            closed = close_ended_seasons(seasons, **signed_by(request, data))
            return f"Closed {', '.join(season.name for season in closed)}."

        def resume(data: dict[str, Any]) -> str:
            for season in seasons:
                if not season.closed_at and not season.closes_itself:  # beat has the others
                    close_season(season, **signed_by(request, data))
            return f"Closed {', '.join(season.name for season in seasons)}."

        title = f"Close {len(seasons)} seasons"
        intro = "Their snapshots never change afterwards, so import their results first."
        return confirm(
            self,
            request,
            title=title,
            intro=intro,
            preview=preview,
            apply=apply,
            resume=resume,
            is_slow=_is_applying(request) and _is_long(seasons),
        )

    def _close_one(self, request: HttpRequest, season: Season) -> HttpResponse:
        warning = early_closing_warning(season, timezone.now())

        def preview(data: dict[str, Any]) -> str:
            return format_html('<ul class="messagelist"><li class="warning">{}</li></ul>', warning)

        def apply(data: dict[str, Any]) -> str:
            close_season(season, **signed_by(request, data))
            if warning:
                messages.warning(request, warning)
            return f"Closed {season.name}."

        return confirm(
            self,
            request,
            title=f"Close {season.name} of {season.game}",
            intro="A running season ends at this moment. Its snapshot never changes afterwards.",
            preview=preview if warning else None,
            apply=apply,
            is_slow=_is_applying(request) and _is_long([season]),
        )

    @admin.action(description="Publish an amended snapshot", permissions=["change"])
    @one_at_a_time
    def amend(self, request: HttpRequest, season: Season) -> HttpResponse:
        # Worked out once, so that what `confirm` has checked is what gets published.
        amendments = cache(partial(preview_amendments, season, now=timezone.now()))

        def preview(data: dict[str, Any]) -> str:
            return render_to_string("admin/amendments.html", {"amendments": amendments()})

        def apply(data: dict[str, Any]) -> str:
            amend_season(season, previewed=amendments(), **signed_by(request, data))
            return f"The amended standings of {season.name} are published."

        title = f"Amend {season.name} of {season.game}"
        intro = "The corrected standings stand beside the original. Players see your reason."
        return confirm(
            self,
            request,
            title=title,
            intro=intro,
            preview=preview,
            apply=apply,
            is_slow=_is_long([season]),
        )

    @admin.action(description="Delete", permissions=["change"])
    def remove(self, request: HttpRequest, chosen: QuerySet[Season]) -> HttpResponse:
        seasons = list(chosen.select_related("game").order_by("game", "starts_at"))

        def preview(data: dict[str, Any]) -> str:
            for season in seasons:
                check_deletable(season)
            rows = ((f"{s} of {s.game}", _lost_with(s), s.starts_at, s.ends_at) for s in seasons)
            return grid(["Season", "What goes with it", "Start", "End"], rows)

        def apply(data: dict[str, Any]) -> str:
            delete_seasons(seasons, **signed_by(request, data))
            return f"Deleted {', '.join(season.name for season in seasons)}."

        return confirm(
            self,
            request,
            title=f"Delete {plural(len(seasons), 'season')}",
            intro="Every match stays, and no all-time rating or other season moves.",
            preview=preview,
            apply=apply,
            is_slow=_is_applying(request) and _is_long(seasons),
        )


def _lost_with(season: Season) -> str:
    """It gives no count, which on a busy ladder would outdate every preview."""
    lost = {"Its standings.": players_in(season), "Its future repeats.": season.repeat_months}
    return " ".join(what for what, is_lost in lost.items() if is_lost) or "Nothing: it is empty."


def _is_applying(request: HttpRequest) -> bool:
    return request.POST.get("step") == "apply"


def _is_long(seasons: list[Season]) -> bool:
    """Closing and amending rate what is waiting, and then go through every line of the tables."""
    scopes = [scope.pk for season in seasons for scope in season.scopes]
    lines = RatingCount.objects.filter(scope__in=scopes).aggregate(n=Sum("players", default=0))["n"]
    formats = Format.objects.filter(game__in={season.game_id for season in seasons})
    return lines > _QUICK_LINES or is_long_to_rate(formats)
