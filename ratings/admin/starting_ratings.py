"""Listing, setting and removing starting ratings."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from ratings.admin.base import ReadOnlyAdmin
from ratings.admin.confirm import ReasonForm, confirm, signed_by
from ratings.admin.display import FormatFilter, grid, rerate, start_in_words
from ratings.admin.fields import PlayerField
from ratings.corrections.impact import Impact
from ratings.corrections.schema import StartingItem
from ratings.corrections.starting import preview_starting_ratings, set_starting_ratings
from ratings.messages.refusals import Refusal
from ratings.messages.validation import validated
from ratings.messages.words import plural
from ratings.models import Format, StartingRating
from ratings.players.search import search_players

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
        return request.user.has_perm("ratings.change_startingrating")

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
        def change(data: dict[str, Any]) -> dict[str, Any]:
            data = data | fixed
            values = {name: data.get(name) for name in ("rating", "deviation")}
            item = validated(StartingItem, values | {"player": data["player"].external_id})
            if data["rating"] < (floor := data["format"].rules.floor):
                raise Refusal(f"The rating must not be under the floor of {floor}.")
            return {"format": data["format"], "items": [item]}

        def preview(data: dict[str, Any]) -> str:
            data = data | fixed
            old = data["format"].starting_ratings.filter(player=data["player"]).first()
            new = start_in_words(data["rating"], data.get("deviation") and data["deviation"] * 100)
            row = data["player"].name_and_id, old and self.starts_from(old), new
            return grid(["Player", "Starts from", "Would start from"], [row])

        def impacts(data: dict[str, Any]) -> list[Impact]:
            wanted = change(data)
            try:
                return [preview_starting_ratings(**wanted, now=timezone.now())]
            except Refusal as refusal:  # there is one item, so its index says nothing
                raise Refusal.of(f._replace(path=f.path[-1:]) for f in refusal.faults) from None

        def apply(data: dict[str, Any]) -> str:
            if not set_starting_ratings(**change(data), **signed_by(request, data)):
                return "That is their starting rating already."
            return f"The starting rating is set. {rerate([(data | fixed)['format']])}"

        return confirm(
            self,
            request,
            title=title,
            intro=_INTRO,
            form=form,
            preview=preview,
            impacts=impacts,
            apply=apply,
        )

    @admin.action(description="Remove", permissions=["add"])
    def remove(self, request: HttpRequest, chosen: QuerySet[StartingRating]) -> HttpResponse:
        starts = list(chosen.select_related("player", "format__game").order_by("pk"))
        removals: dict[Format, list[StartingItem]] = defaultdict(list)
        for start in starts:
            item = validated(StartingItem, {"player": start.player.external_id, "rating": None})
            removals[start.format].append(item)

        def impacts(data: dict[str, Any]) -> Iterator[Impact]:
            for format, items in removals.items():
                yield preview_starting_ratings(format=format, items=items, now=timezone.now())

        def apply(data: dict[str, Any]) -> str:
            with transaction.atomic():
                removed = sum(
                    set_starting_ratings(format=format, items=items, **signed_by(request, data))
                    for format, items in removals.items()
                )
            return f"Removed {plural(removed, 'starting rating')}. {rerate(removals)}"

        rows = ((s.player.name_and_id, s.format, self.starts_from(s)) for s in starts[:_SHOWN])
        return confirm(
            self,
            request,
            title=f"Remove {plural(len(starts), 'starting rating')}",
            intro=grid(["Player", "Format", "Starts from"], rows),
            subject=[(start.pk, start.rating, start.deviation) for start in starts],
            impacts=impacts,
            apply=apply,
        )
