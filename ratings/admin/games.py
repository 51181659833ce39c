from datetime import datetime
from functools import partial
from itertools import pairwise
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from ratings.admin.base import StaffAdmin
from ratings.admin.confirm import confirm, one_at_a_time, signed_by
from ratings.admin.display import grid, in_words
from ratings.admin.rules_form import RulesForm
from ratings.corrections.impact import Impact
from ratings.corrections.rules import change_rules, preview_rules
from ratings.dirty_marks import recalculation_percent
from ratings.engine.moments import BEGINNING, Moment, to_datetime, to_moment
from ratings.engine.presets import PRESETS
from ratings.formats import create_format
from ratings.models import Format, Game


@admin.register(Game)
class GameAdmin(StaffAdmin):
    list_display = ["name", "slug"]
    search_fields = ["name", "slug"]
    fields = ["name", "slug"]

    def get_readonly_fields(self, request: HttpRequest, obj: Game | None = None) -> list[str]:
        return ["slug"] if obj else []  # servers have it in their URLs


class NewFormatForm(forms.ModelForm):
    preset = forms.ChoiceField(
        choices=[(name, name) for name in PRESETS],
        help_text="Where its rules start. You can change any of them afterwards.",
    )

    class Meta:
        model = Format
        fields = ["game", "name", "slug"]


@admin.register(Format)
class FormatAdmin(StaffAdmin):
    list_display = ["name", "game", "slug"]
    list_filter = ["game"]
    list_select_related = ["game"]
    search_fields = ["name", "slug", "game__name"]
    autocomplete_fields = ["game"]
    actions = ["edit_rules"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Format]:
        return super().get_queryset(request).select_related("game")

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **more: Any
    ) -> Any:
        return super().get_form(
            request, obj, change, **more, **({} if obj else {"form": NewFormatForm})
        )

    def get_readonly_fields(self, request: HttpRequest, obj: Format | None = None) -> list[str]:
        return ["game", "slug", "ratings", "rule_changes"] if obj else []

    def save_model(self, request: HttpRequest, obj: Format, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=["name"])
            return
        rules = PRESETS[form.cleaned_data["preset"]]
        obj.pk = create_format(
            game=obj.game.slug, slug=obj.slug, name=obj.name, rules=rules, now=timezone.now()
        ).pk

    def ratings(self, format: Format) -> str:
        percent = recalculation_percent(format, timezone.now())
        return "Up to date" if percent is None else f"Recalculating: {percent}%"

    def rule_changes(self, format: Format) -> str:
        return _changes_after(format, BEGINNING)

    @admin.action(description="Change the rules", permissions=["change"])
    @one_at_a_time
    def edit_rules(self, request: HttpRequest, format: Format) -> HttpResponse:
        return redirect("admin:ratings_format_rules", format.pk)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.rules_view)
        return [path("<int:pk>/rules/", view, name="ratings_format_rules"), *super().get_urls()]

    def rules_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        format = get_object_or_404(Format, pk=pk)
        now = timezone.now()

        def since(data: dict[str, Any]) -> datetime | None:
            return now if data["applies"] == "now" else data["date"]

        def preview(data: dict[str, Any]) -> str:
            moment = to_moment(start) if (start := since(data)) else BEGINNING + 1
            differences = data["rules"].unlike(format.rules).items()
            new_values = grid(["Rule", "New value"], ((k, in_words(v)) for k, v in differences))
            sections = {"What differs from today": new_values}
            if format.rulebook.eras[-1].starts >= moment:
                sections["These later changes are replaced"] = _changes_after(format, moment)
            section = '<section class="preview"><h2>{}</h2>{}</section>'
            return format_html_join("", section, sections.items())

        def impacts(data: dict[str, Any]) -> list[Impact]:
            return [preview_rules(format=format, rules=data["rules"], since=since(data), now=now)]

        def apply(data: dict[str, Any]) -> str:
            signature: dict[str, Any] = signed_by(request, data) | {"now": now}
            change_rules(format=format, rules=data["rules"], since=since(data), **signature)
            return "The rules are changed, and the ratings are being recalculated."

        initial = RulesForm.values_of(PRESETS.get(request.GET.get("preset", ""), format.rules))
        presets = format_html_join(", ", '<a href="?preset={0}">{0}</a>', ((p,) for p in PRESETS))
        return confirm(
            self,
            request,
            title=f"Change the rules of {format}",
            intro=format_html("Edit the rules in force, or start from a preset: {}.", presets),
            form=partial(RulesForm, initial=initial),
            preview=preview,
            impacts=impacts,
            subject=format.rule_history,
            apply=apply,
        )


def _changes_after(format: Format, moment: Moment) -> str:
    rows = (
        (to_datetime(era.starts), in_words(era.rules.unlike(earlier.rules)) or "Nothing")
        for earlier, era in pairwise(format.rulebook.eras)
        if era.starts >= moment
    )
    return grid(["From", "What changes"], rows)
