"""Listing, setting and removing starting ratings."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from ratings.admin.base import ReadOnlyAdmin
from ratings.admin.changes import AuditArguments, PreviewedAction, Stored
from ratings.admin.confirm import ReasonForm, confirm_change
from ratings.admin.display import FormatFilter, grid, rerate, start_in_words
from ratings.admin.fields import PlayerField
from ratings.admin.player_changes import subject_of
from ratings.corrections.impact import Impact
from ratings.corrections.schema import StartingItem
from ratings.corrections.starting import preview_starting_ratings, set_starting_ratings
from ratings.messages.refusals import Refusal
from ratings.messages.validation import validated
from ratings.messages.words import plural
from ratings.models import Format, Player, StartingRating
from ratings.players.search import search_players

_PERMISSION = "ratings.change_startingrating"
_FOUND, _SHOWN = 200, 10
_INTRO = (
    "It stands for their all-time rating until their first counted match. "
    "Any matches that they have played are rated again from it."
)


class ValuesForm(ReasonForm):
    rating = forms.IntegerField()
    deviation = forms.FloatField(
        required=False, help_text="Under Glicko, how unsure it is. Empty for a newcomer's."
    )


class RatingForm(ReasonForm):
    """For a format under Elo, which has no deviations."""

    rating = forms.IntegerField()


class NewStartForm(ValuesForm):
    format = forms.ModelChoiceField(Format.objects.select_related("game"))
    player = PlayerField("Player", help_text="Add someone new under Players first.")

    field_order = ["format", "player"]


class SetStartingRating(PreviewedAction):
    name = "set starting rating"
    format: Stored[Format]
    player: Stored[Player]
    rating: int
    deviation: float | None = None

    def subject(self) -> object:
        return subject_of(self.player)

    def preview(self, now: datetime) -> str:
        old = self.format.starting_ratings.filter(player=self.player).first()
        before = old and start_in_words(old.rating, old.deviation)
        after = start_in_words(self.rating, self.deviation and self.deviation * 100)
        return grid(
            ["Player", "Starts from", "Would start from"],
            [(self.player.name_and_id, before, after)],
        )

    def impacts(self, now: datetime) -> list[Impact]:
        return [preview_starting_ratings(format=self.format, items=[self._item()], now=now)]

    def apply(self, signed: AuditArguments) -> str:
        if not set_starting_ratings(format=self.format, items=[self._item()], **signed):
            return "That is their starting rating already."
        return f"The starting rating is set. {rerate([self.format])}"

    def _item(self) -> StartingItem:
        values = {"rating": self.rating, "deviation": self.deviation}
        item = validated(StartingItem, values | {"player": self.player.external_id})
        if self.rating < (floor := self.format.rules.floor):
            raise Refusal(
                "start_under_floor",
                "The rating must not be under the floor of {floor}.",
                floor=floor,
            )
        return item


class RemoveStartingRatings(PreviewedAction):
    name = "remove starting ratings"
    keys: list[int]

    def subject(self) -> object:
        return list(self._starts().values_list("pk", "rating", "deviation"))

    def impacts(self, now: datetime) -> Iterator[Impact]:
        for format, items in self._removals().items():
            yield preview_starting_ratings(format=format, items=items, now=now)

    def apply(self, signed: AuditArguments) -> str:
        removals = self._removals()
        with transaction.atomic():
            removed = sum(
                set_starting_ratings(format=format, items=items, **signed)
                for format, items in removals.items()
            )
        return f"Removed {plural(removed, 'starting rating')}. {rerate(removals)}"

    def _starts(self) -> QuerySet[StartingRating]:
        return StartingRating.objects.filter(pk__among=self.keys).order_by("pk")

    def _removals(self) -> dict[Format, list[StartingItem]]:
        removals = defaultdict(list)
        for start in self._starts().select_related("player", "format__game"):
            item = validated(StartingItem, {"player": start.player.external_id, "rating": None})
            removals[start.format].append(item)
        return removals


@admin.register(StartingRating)
class StartingRatingAdmin(ReadOnlyAdmin):
    list_display = ["player", "format", "starts_from", "imported_by"]
    list_filter = [("format", FormatFilter)]
    list_select_related = ["player", "format__game", "imported_by"]
    search_fields = ["player__name"]
    search_help_text = "Part of a name, or a whole ID."
    ordering = ["-id"]
    sortable_by = []
    fields = ["player", "format", "starts_from"]
    actions = ["remove"]

    def search(self, request: HttpRequest, queryset: QuerySet, text: str) -> QuerySet:
        return queryset.filter(player__in=search_players(text, _FOUND))

    def starts_from(self, start: StartingRating) -> str:
        return start_in_words(start.rating, start.deviation)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(_PERMISSION)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        return self._confirm_setting(request, "Set a starting rating", NewStartForm)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        if not (self.has_add_permission(request) and (old := self.get_object(request, object_id))):
            return super().change_view(request, object_id, *args, **kwargs)
        initial = {"rating": old.rating, "deviation": old.deviation and old.deviation / 100}
        title = f"Change the starting rating of {old.player.name_and_id} in {old.format}"
        has_deviation = old.deviation or old.format.rules.system == "glicko"
        form = partial(ValuesForm if has_deviation else RatingForm, initial=initial)
        return self._confirm_setting(request, title, form, format=old.format, player=old.player)

    def _confirm_setting(
        self, request: HttpRequest, title: str, form: Any, **fixed: Any
    ) -> HttpResponse:
        return confirm_change(
            self,
            request,
            title=title,
            intro=_INTRO,
            form=form,
            change=lambda data: SetStartingRating.model_validate(data | fixed),
            permissions=[_PERMISSION],
        )

    @admin.action(description="Remove", permissions=["add"])
    def remove(self, request: HttpRequest, chosen: QuerySet[StartingRating]) -> HttpResponse:
        starts = list(chosen.select_related("player", "format__game").order_by("pk"))
        removal = RemoveStartingRatings(keys=[start.pk for start in starts])
        rows = ((s.player.name_and_id, s.format, self.starts_from(s)) for s in starts[:_SHOWN])
        return confirm_change(
            self,
            request,
            title=f"Remove {plural(len(starts), 'starting rating')}",
            intro=grid(["Player", "Format", "Starts from"], rows),
            subject=removal.subject(),
            change=lambda _: removal,
            permissions=[_PERMISSION],
        )
