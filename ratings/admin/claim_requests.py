"""Approving or declining an account's request to claim a player."""

from datetime import datetime
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from ratings.accounts.claim_requests import approve_request, decline_request
from ratings.accounts.links import check_claimable
from ratings.admin.base import ReadOnlyAdmin, refusals
from ratings.admin.changes import AuditArguments, PreviewedAction, Stored
from ratings.admin.confirm import ReasonForm, confirm, confirm_change, one_at_a_time, signed_by
from ratings.admin.display import rerate
from ratings.admin.twins import keeps_twins_field, twins_html
from ratings.corrections.impact import Impact
from ratings.corrections.players import formats_played_by, preview_merge
from ratings.corrections.twins import twins_in_merge
from ratings.models import ClaimRequest, Player


def _own_player(asked: ClaimRequest) -> Player | None:
    return Player.objects.filter(user=asked.user).first()


class TwinsForm(ReasonForm):
    keeps_twins = keeps_twins_field()


class ApproveClaim(PreviewedAction):
    name = "approve claim"
    asked: Stored[ClaimRequest]
    keeps_twins: bool = False

    def preview(self, now: datetime) -> str:
        own = _own_player(self.asked)
        return twins_html(own, self.asked.player, self.keeps_twins) if own else ""

    def impacts(self, now: datetime) -> list[Impact]:
        if not (own := _own_player(self.asked)):
            return []
        into = self.asked.player
        return preview_merge(source=own, into=into, now=now, keeps_twins=self.keeps_twins)

    def apply(self, signed: AuditArguments) -> str:
        player = approve_request(self.asked, keeps_twins=self.keeps_twins, **signed)
        return f"{self.asked.user} is now {player}. {rerate(formats_played_by(player))}"


@admin.register(ClaimRequest)
class ClaimRequestAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "created_at"]
    list_select_related = ["user", "player"]
    ordering = ["id"]
    actions = ["approve", "decline"]

    def has_decide_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("ratings.change_player")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_decide_permission(request) or super().has_view_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Only along with its account: admin asks this of all that a deletion takes with it."""
        match = request.resolver_match
        return bool(match and str(match.url_name).startswith("auth_user_"))

    def pointless_actions(self, asked: ClaimRequest) -> dict[str, str]:
        return refusals(approve=lambda: check_claimable(asked.player))

    @admin.action(description="Approve", permissions=["decide"])
    @one_at_a_time
    def approve(self, request: HttpRequest, asked: ClaimRequest) -> HttpResponse:
        own = _own_player(asked)
        form = TwinsForm if own and twins_in_merge(own, asked.player) else ReasonForm
        return confirm_change(
            self,
            request,
            title=f"Approve {asked}",
            intro="The record gets their account, and what they have played with it. "
            "This cannot be undone, so be sure who is asking.",
            form=lambda data: form(data, initial={"reason": "It is their record."}),
            change=lambda data: ApproveClaim(
                asked=asked, keeps_twins=data.get("keeps_twins", False)
            ),
            permissions=["ratings.change_player"],
        )

    @admin.action(description="Decline", permissions=["decide"])
    @one_at_a_time
    def decline(self, request: HttpRequest, asked: ClaimRequest) -> HttpResponse:
        def apply(data: dict[str, Any]) -> str:
            decline_request(asked, **signed_by(request, data))
            return "Declined."

        intro = "They keep their account, as a player of their own."
        return confirm(self, request, title=f"Decline {asked}", intro=intro, apply=apply)
