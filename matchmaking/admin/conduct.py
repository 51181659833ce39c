"""Abandonments, the restrictions that follow, and pardons."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from matchmaking.admin.base import ActionAdmin
from matchmaking.conduct.restrictions import (
    grant_amnesty,
    lift_restrictions,
    pardon,
    withdraw_amnesty,
)
from matchmaking.conduct.strikes import abandonments, no_shows
from matchmaking.models import Abandonment, Amnesty, NoShow, Restriction
from ratings.admin.confirm import ReasonForm, confirm, one_at_a_time, signed_by
from ratings.admin.display import FormatFilter
from ratings.admin.fields import TimeField
from ratings.messages.words import plural
from ratings.models import Game


@admin.register(Restriction)
class RestrictionAdmin(ActionAdmin):
    action_permission = "pardon"
    list_display = ["player", "format", "status", "strikes", "starts_at", "ends_at", "match"]
    list_filter = ["status", ("format", FormatFilter)]
    list_select_related = ["player", "format__game"]
    search_fields = ["player__name", "player__external_id__exact", "match__exact"]
    actions = ["lift"]

    def pointless_actions(self, restriction: Restriction) -> dict[str, str]:
        is_active = restriction.status == Restriction.Status.ACTIVE
        return {} if is_active else {"lift": "This restriction is no longer in force."}

    @admin.action(description="Lift", permissions=["act"])
    def lift(self, request: HttpRequest, restrictions: QuerySet[Restriction]) -> HttpResponse:
        def apply(data: dict[str, Any]) -> str:
            lifted = lift_restrictions(restrictions, **signed_by(request, data))
            return f"Reopened the ranked queue to {plural(lifted, 'player')}."

        intro = (
            "These players can queue again at once. Their strikes still count towards the next "
            "restriction: to take one back, pardon it under Abandonments or No-shows."
        )
        subject = sorted(restrictions.values_list("pk", flat=True))
        return confirm(
            self, request, title="Lift restrictions", intro=intro, subject=subject, apply=apply
        )


@admin.register(Abandonment)
class AbandonmentAdmin(ActionAdmin):
    """It lists only the abandonments that are recent enough to count as strikes."""

    action_permission = "pardon"
    list_display = ["left_by", "format", "ended_at", "external_id"]
    list_filter = [("format", FormatFilter)]
    search_fields = ["external_id__exact", "participants__player__name"]
    ordering = ["-ended_at"]
    actions = ["pardon_some"]
    pardon_intro = (
        "The strike is taken back, with any restriction it caused. The match is still lost."
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        seats = abandonments(timezone.now())
        leavers = Prefetch("participants", seats.select_related("player"), to_attr="leavers")
        matches = Abandonment.objects.filter(pk__in=seats.values("match"))
        return matches.select_related("format__game").prefetch_related(leavers)

    def left_by(self, match: Any) -> str:
        return ", ".join(
            f"{seat.player} (pardoned)" if seat.is_pardoned else str(seat.player)
            for seat in match.leavers
        )

    def pointless_actions(self, match: Any) -> dict[str, str]:
        is_done = all(seat.is_pardoned for seat in match.leavers)
        return {"pardon_some": "Whoever left this match is pardoned already."} if is_done else {}

    @admin.action(description="Pardon", permissions=["act"])
    def pardon_some(self, request: HttpRequest, matches: QuerySet) -> HttpResponse:
        seats = {
            f"{match.pk}:{seat.seat}": (seat, match)
            for match in matches
            for seat in match.leavers
            if not seat.is_pardoned
        }

        class PardonForm(ReasonForm):
            whom = forms.MultipleChoiceField(
                choices=[
                    (key, f"{seat.player} in {match}") for key, (seat, match) in seats.items()
                ],
                initial=list(seats),
                widget=forms.CheckboxSelectMultiple,
            )

        def apply(data: dict[str, Any]) -> str:
            pardoned = pardon([seats[key][0] for key in data["whom"]], **signed_by(request, data))
            return f"Pardoned {plural(pardoned, str(self.opts.verbose_name))}."

        intro = self.pardon_intro
        return confirm(self, request, title="Pardon", intro=intro, form=PardonForm, apply=apply)


@admin.register(NoShow)
class NoShowAdmin(AbandonmentAdmin):
    list_display = ["missed_by", "format", "cancelled_at", "external_id"]
    search_fields = ["external_id__exact", "seats__player__name"]
    ordering = ["-changed_at"]
    pardon_intro = "The strike is taken back, with any restriction it caused."

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        seats = no_shows(timezone.now())
        leavers = Prefetch("seats", seats.select_related("player"), to_attr="leavers")
        fixtures = NoShow.objects.filter(pk__in=seats.values("fixture"))
        return fixtures.select_related("format__game").prefetch_related(leavers)

    def missed_by(self, fixture: NoShow) -> str:
        return self.left_by(fixture)

    @admin.display(ordering="changed_at")
    def cancelled_at(self, fixture: NoShow) -> datetime:
        return fixture.changed_at


class AmnestyForm(ReasonForm):
    game = forms.ModelChoiceField(Game.objects.all())
    starts_at = TimeField(label="From")
    ends_at = TimeField(label="Until")


@admin.register(Amnesty)
class AmnestyAdmin(ActionAdmin):
    action_permission = "pardon"
    list_display = ["game", "starts_at", "ends_at"]
    list_filter = ["game"]
    list_select_related = ["game"]
    actions = ["withdraw"]

    @admin.action(description="Withdraw", permissions=["act"])
    @one_at_a_time
    def withdraw(self, request: HttpRequest, amnesty: Amnesty) -> HttpResponse:
        def apply(data: dict[str, Any]) -> str:
            withdraw_amnesty(amnesty, **signed_by(request, data))
            return "The amnesty is withdrawn."

        intro = "The abandonments that it pardoned are strikes again."
        return confirm(self, request, title=f"Withdraw {amnesty}", intro=intro, apply=apply)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_act_permission(request)

    def add_view(self, request: HttpRequest, *args: Any, **more: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied

        def apply(data: dict[str, Any]) -> str:
            period = {name: data[name] for name in ("game", "starts_at", "ends_at")}
            grant_amnesty(**period, **signed_by(request, data))
            return "Every abandonment in that period is pardoned."

        intro = (
            "Pardons everyone who left a match of the game that ended in this period, as after a "
            "server outage. It covers results that arrive later too. The matches are still lost."
        )
        title = "Pardon a period"
        return confirm(self, request, title=title, intro=intro, form=AmnestyForm, apply=apply)
