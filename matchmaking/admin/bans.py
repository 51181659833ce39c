"""Banning players, and lifting bans."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.html import format_html

from matchmaking.admin.base import ActionAdmin
from matchmaking.conduct import bans
from matchmaking.models import Ban
from ratings.admin.changes import AuditArguments, PreviewedAction, Stored, When
from ratings.admin.confirm import ReasonForm, confirm, confirm_change, signed_by
from ratings.admin.fields import PlayerField, TimeField
from ratings.admin.player_changes import subject_of
from ratings.corrections.impact import Impact
from ratings.messages.words import plural
from ratings.models import Game, Player

#: What staff also need, to hide a cheater and void their matches.
_TO_REMOVE = ["ratings.hide_player", "ratings.correct_match"]


class BanForm(ReasonForm):
    player = PlayerField("Player")
    game = forms.ModelChoiceField(Game.objects.all(), required=False, empty_label="The whole site")
    until = TimeField(required=False, help_text="Leave it empty for a ban with no end.")


class CheaterForm(BanForm):
    is_cheater = forms.BooleanField(
        label="Also hide them and void their matches",
        required=False,
        help_text="Voids those in the game chosen, or in all. Hiding is always for the whole site.",
    )


class BanPlayer(PreviewedAction):
    name = "ban player"
    player: Stored[Player]
    game: Stored[Game] | None
    until: When | None
    is_cheater: bool = False

    def subject(self) -> object:
        return subject_of(self.player)

    def preview(self, now: datetime) -> str:
        who, where, also = self.player.name_and_id, self.game or "the whole site", ""
        if self.is_cheater:
            count = sum(map(len, bans.matches_within(self.player, self.game).values()))
            also = f" They will be hidden, and {plural(count, 'match')} will be void."
            if waiting := bans.undecided_within(self.player, self.game).count():
                also += f" {plural(waiting, 'unfinished match')} will be cancelled."
        return format_html("<p>{} will be banned from {}.{}</p>", who, where, also)

    def impacts(self, now: datetime) -> list[Impact]:
        if not self.is_cheater:
            return []
        return bans.preview_removal(player=self.player, game=self.game, now=now)

    def apply(self, signed: AuditArguments) -> str:
        terms: dict[str, Any] = {"player": self.player, "game": self.game, "until": self.until}
        if self.is_cheater:
            voided = bans.remove_cheater(**terms, **signed)
            return f"Banned and hid {self.player}, and voided {plural(voided, 'match')}."
        bans.ban_player(**terms, **signed)
        return f"Banned {self.player}."


@admin.register(Ban)
class BanAdmin(ActionAdmin):
    action_permission = "ban_player"
    list_display = ["player", "banned_from", "in_force", "reason", "created_at", "until"]
    list_filter = ["game"]
    list_select_related = ["player", "game"]
    search_fields = ["player__name", "player__external_id__exact"]
    actions = ["lift"]

    def banned_from(self, ban: Ban) -> str:
        return str(ban.game or "The whole site")

    @admin.display(boolean=True)
    def in_force(self, ban: Ban) -> bool:
        return not ban.lifted_at and (not ban.until or ban.until > timezone.now())

    def pointless_actions(self, ban: Ban) -> dict[str, str]:
        return {} if self.in_force(ban) else {"lift": "This ban is no longer in force."}

    @admin.action(description="Lift", permissions=["act"])
    def lift(self, request: HttpRequest, chosen: QuerySet[Ban]) -> HttpResponse:
        def apply(data: dict[str, Any]) -> str:
            lifted = sum(bans.lift_ban(ban, **signed_by(request, data)) for ban in chosen)
            return f"Lifted {plural(lifted, 'ban')}."

        intro = "They can play again at once. Show them and restore their matches under Players."
        subject = sorted(chosen.values_list("pk", flat=True))
        return confirm(self, request, title="Lift bans", intro=intro, subject=subject, apply=apply)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_act_permission(request)

    def add_view(self, request: HttpRequest, *args: Any, **more: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        may_remove = request.user.has_perms(_TO_REMOVE)
        return confirm_change(
            self,
            request,
            title="Ban a player",
            intro="They cannot queue in either mode or report a result. They see the reason.",
            form=CheaterForm if may_remove else BanForm,
            change=BanPlayer.model_validate,
            permissions=["matchmaking.ban_player", *(_TO_REMOVE if may_remove else [])],
        )
