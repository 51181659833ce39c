"""Finding and editing players, and the actions on them."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import Case, Q, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from pydantic import TypeAdapter, ValidationError

from ratings.accounts.links import check_claimable, create_claim_link
from ratings.accounts.names import is_taken
from ratings.admin.base import StaffAdmin, refusals
from ratings.admin.confirm import (
    ReasonForm,
    confirm_change,
    one_at_a_time,
    show_once,
    signed_by,
)
from ratings.admin.display import grid, link_to, show_refusal
from ratings.admin.fields import PlayerField
from ratings.admin.match_changes import VoidMatches, all_matches_of
from ratings.admin.matches import confirm_void
from ratings.admin.player_changes import AnonymisePlayer, CorrectKind, HidePlayer, MergePlayers
from ratings.admin.resubmission import note_submission
from ratings.admin.twins import keeps_twins_field
from ratings.corrections.anonymising import check_erasable
from ratings.corrections.players import (
    check_kind,
)
from ratings.corrections.renaming import RENAME
from ratings.corrections.tagging import tag_player
from ratings.corrections.void_causes import cause_of
from ratings.journal.audit import audit
from ratings.matches.schema import Text
from ratings.matches.tag_schema import Tags
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal
from ratings.messages.validation import faults_in
from ratings.models import Player
from ratings.models.names import searchable
from ratings.players.identities import check_not_erased, check_not_merged, remember_names
from ratings.players.search import search_players
from ratings.players.tags import MAX_TAG_NAME, MAX_TAG_VALUE, MAX_TAGS, split_label

_FOUND = 200


class TagsField(forms.CharField):
    """A tag on each line, as `name: value`."""

    widget = forms.Textarea({"rows": 3})

    def clean(self, value: Any) -> dict[str, str]:
        lines = [line for line in super().clean(value).splitlines() if line.strip()]
        pairs = list(map(split_label, lines))
        if not all(map(all, pairs)):
            raise forms.ValidationError("Write each tag as a name, a colon and a value.")
        if len(tags := dict(pairs)) < len(pairs):
            raise forms.ValidationError("A player has one value for each name.")
        try:
            return TypeAdapter(Tags).validate_python(tags)
        except ValidationError as error:
            problem = FormDoor().word(faults_in(error)[0].message)
            raise forms.ValidationError(f"This {problem}.") from None

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (initial or "").splitlines() != (data or "").splitlines()


class PlayerForm(forms.ModelForm):
    tag_lines = TagsField(
        label="Tags",
        required=False,
        help_text=f"One on each line, such as “country: NO”. Each tag has a table of its own. Up "
        f"to {MAX_TAGS}, with names of up to {MAX_TAG_NAME} characters and values of up to "
        f"{MAX_TAG_VALUE}.",
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial["tag_lines"] = _tag_lines(self.instance)

    def clean(self) -> None:
        super().clean()
        data = self.cleaned_data
        for name in {"external_id", "name"} & data.keys():
            try:
                TypeAdapter(Text).validate_python(data[name])
            except ValidationError as error:
                self.add_error(name, FormDoor(self).word(faults_in(error)[0].message))
        if self.instance.is_ai and "ai_level" in data and data["ai_level"] is None:
            self.add_error("ai_level", "To make an AI a human, use “Correct their kind”.")
        if (owner := data.get("owner")) and owner.is_ai:
            self.add_error("owner", "An owner must be a human.")


def _tag_lines(player: Player) -> str:
    return "\n".join(f"{name}: {value}" for name, value in sorted((player.tags or {}).items()))


class MergeForm(ReasonForm):
    into = PlayerField(
        "Merge into",
        may_be_erased=True,
        help_text="This player stays, and gets the other's matches.",
    )
    keeps_twins = keeps_twins_field()


class KindForm(ReasonForm):
    ai_level = forms.IntegerField(
        label="AI level",
        min_value=0,
        max_value=1000,
        required=False,
        help_text="Empty for a human.",
    )


class KindFilter(admin.SimpleListFilter):
    title = parameter_name = "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("human", "Humans"), ("ai", "AIs")]

    def queryset(self, request: HttpRequest, players: QuerySet) -> QuerySet:
        return players.filter(ai_level__isnull=self.value() != "ai") if self.value() else players


@admin.register(Player)
class PlayerAdmin(StaffAdmin):
    form = PlayerForm
    list_display = ["name", "external_id", "ai_level", "user", "hidden", "merged_into"]
    list_filter = [KindFilter, "hidden"]
    list_select_related = ["user", "merged_into"]
    search_fields = ["name"]
    search_help_text = "Part of a name, or a whole ID."
    ordering = ["-id"]
    sortable_by = []
    autocomplete_fields = ["owner", "user"]
    actions = ["void_all", "restore_all", "hide", "show", "merge", "change_kind"]
    actions += ["anonymise", "claim_link"]

    def search(self, request: HttpRequest, queryset: QuerySet, text: str) -> QuerySet:
        found = search_players(text, _FOUND)
        closest_first = Case(
            *(When(pk=pk, then=place) for place, pk in enumerate(found[:10])), default=10
        )
        return queryset.filter(pk__in=found).order_by(closest_first, "pk")

    def get_readonly_fields(self, request: HttpRequest, obj: Player | None = None) -> list[str]:
        if not obj:
            return []
        other_kind = ["user"] if obj.is_ai else ["ai_level", "owner"]
        return ["external_id", *other_kind, "hidden", "merged_into", "ratings"]

    def has_change_permission(self, request: HttpRequest, obj: Player | None = None) -> bool:
        return not (obj and obj.is_erased) and super().has_change_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: Player, form: Any, change: bool) -> None:
        if change:
            stored = Player.objects.select_for_update(no_key=True).get(pk=obj.pk)
            check_not_merged(stored)
            check_not_erased(stored)
        if searchable(obj.name) != searchable(form.initial.get("name", "")) and is_taken(obj.name):
            messages.warning(
                request,
                f"The name “{obj.name}” was in use already, so people may confuse its bearers. "
                "Choose another, or merge the players if they are one person.",
            )
        changed = [*(name for name in form.changed_data if name != "tag_lines"), "folded_name"]
        if change and "name" in changed and "keeps_name" not in changed:
            obj.keeps_name = True
            changed.append("keeps_name")
        obj.save(update_fields=changed if change else None)
        actor, reason = request.user.get_username(), "Edited in admin."
        if "tag_lines" in form.changed_data:
            tags = form.cleaned_data["tag_lines"]
            tag_player(player=obj, tags=tags, actor=actor, reason=reason, now=timezone.now())
        if change and {"name", "keeps_name"} & {*form.changed_data}:
            remember_names([(obj.pk, form.initial["name"], obj.name)])
            audit(RENAME, actor=actor, reason=reason, now=timezone.now(), player=obj)

    @admin.display(description="Tags")
    def tag_lines(self, player: Player) -> str:
        """For staff who may only look."""
        return _tag_lines(player)

    def ratings(self, player: Player) -> str:
        standings = player.standings.all()
        return grid(
            ["Format", "Scope", "Rating", "Wins", "Losses", "Draws"],
            (
                (link_to(s.scope.format), s.scope, s.rating, s.wins, s.losses, s.draws)
                for s in standings.select_related("scope__format__game").order_by("scope")
            ),
        )

    def response_action(self, request: HttpRequest, queryset: QuerySet) -> Any:
        """A page that was left open over a merge still offers its actions."""
        try:
            for player in queryset.filter(pk__in=request.POST.getlist(ACTION_CHECKBOX_NAME)):
                check_not_merged(player)
        except Refusal as refusal:
            show_refusal(request, refusal)
            return None
        return super().response_action(request, queryset)

    def pointless_actions(self, player: Player) -> dict[str, str]:
        if player.merged_into_id:
            return dict.fromkeys(self.actions, f"{player} was merged into another player.")
        pointless = refusals(
            claim_link=lambda: check_claimable(player),
            anonymise=lambda: check_erasable(player),
            change_kind=lambda: check_kind(player, None if player.is_ai else 1),
        )
        if player.hidden:
            pointless["hide"] = f"{player} is hidden already."
        else:
            pointless["show"] = f"{player} is not hidden."
        if player.is_erased:
            pointless |= dict.fromkeys(["merge", "anonymise"], "This player is erased.")
        finished = player.participations.all()
        with_them = Q()
        for identity in player.identities:
            with_them |= Q(match__void_causes__icontains=f'"{cause_of(identity)}"')
        if not finished.filter(Q(match__void_causes__isnull=True) | ~with_them).exists():
            pointless["void_all"] = f"{player} has no match left to void."
        if not finished.filter(with_them, match__voided=True).exists():
            pointless["restore_all"] = f"No match was voided with all those of {player}."
        return pointless

    def has_correct_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("ratings.correct_match")

    def has_hide_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("ratings.hide_player")

    @admin.action(description="Void all their matches", permissions=["correct"])
    @one_at_a_time
    def void_all(self, request: HttpRequest, player: Player) -> HttpResponse:
        return self._set_void(request, player, voided=True)

    @admin.action(description="Restore all their matches", permissions=["correct"])
    @one_at_a_time
    def restore_all(self, request: HttpRequest, player: Player) -> HttpResponse:
        return self._set_void(request, player, voided=False)

    def _set_void(self, request: HttpRequest, player: Player, voided: bool) -> HttpResponse:
        void = VoidMatches(by_format=all_matches_of(player), voided=voided, player=player)
        return confirm_void(self, request, void)

    @admin.action(description="Hide from the tables", permissions=["hide"])
    @one_at_a_time
    def hide(self, request: HttpRequest, player: Player) -> HttpResponse:
        return self._set_hidden(request, player, hidden=True)

    @admin.action(description="Show in the tables", permissions=["hide"])
    @one_at_a_time
    def show(self, request: HttpRequest, player: Player) -> HttpResponse:
        return self._set_hidden(request, player, hidden=False)

    def _set_hidden(self, request: HttpRequest, player: Player, hidden: bool) -> HttpResponse:
        return confirm_change(
            self,
            request,
            title=f"{'Hide' if hidden else 'Show'} {player}",
            intro="Their matches count either way. The ranks of those below them move by one.",
            change=lambda _: HidePlayer(player=player, hidden=hidden),
            permissions=["ratings.hide_player"],
        )

    @admin.action(description="Merge into another player", permissions=["change"])
    @one_at_a_time
    def merge(self, request: HttpRequest, source: Player) -> HttpResponse:
        return confirm_change(
            self,
            request,
            title=f"Merge {source.name_and_id}",
            intro="Matches between the two become self-play. A merge cannot be undone.",
            form=MergeForm,
            change=lambda data: MergePlayers(
                source=source, into=data["into"], keeps_twins=data["keeps_twins"]
            ),
            permissions=["ratings.change_player"],
        )

    @admin.action(description="Correct their kind", permissions=["change"])
    @one_at_a_time
    def change_kind(self, request: HttpRequest, player: Player) -> HttpResponse:
        return confirm_change(
            self,
            request,
            title=f"Make {player.name_and_id} {'a human' if player.is_ai else 'an AI'}",
            intro="All their matches, in every game, are judged as if they had always been one.",
            form=partial(KindForm, initial={"ai_level": None if player.is_ai else 1}),
            change=lambda data: CorrectKind(player=player, ai_level=data["ai_level"]),
            permissions=["ratings.change_player"],
        )

    @admin.action(description="Anonymise", permissions=["change"])
    @one_at_a_time
    def anonymise(self, request: HttpRequest, player: Player) -> HttpResponse:
        return confirm_change(
            self,
            request,
            title=f"Anonymise {player}",
            intro="Their ID and name are replaced for good, and any account is wiped and disabled.",
            change=lambda _: AnonymisePlayer(player=player),
            permissions=["ratings.change_player"],
        )

    @admin.action(description="Make a link to claim this record", permissions=["change"])
    @one_at_a_time
    def claim_link(self, request: HttpRequest, player: Player) -> HttpResponse | None:
        signature = signed_by(request, {"reason": "For the player to claim their record."})
        try:
            note_submission(request)
            link = create_claim_link(player, signature["now"])
        except Refusal as refusal:
            show_refusal(request, refusal)
            return None
        audit("make claim link", player=player, **signature)
        note = "Send it to the player. It works once, within a week, and is not shown again."
        return show_once(self, request, title=f"A link to claim {player}", note=note, secret=link)
