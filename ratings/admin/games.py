"""Games and their formats."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.html import format_html

from ratings.admin.base import StaffAdmin
from ratings.admin.confirm import one_at_a_time
from ratings.admin.preset_words import summary_of
from ratings.admin.rule_changes import dated_changes
from ratings.admin.rules_page import arena_offer, rules_page
from ratings.admin.tuning import offer_page, tuning_page
from ratings.engine.presets import PRESETS
from ratings.formats.registry import create_format
from ratings.journal.dirty_marks import recalculation_percent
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
        choices=[
            (name, format_html("<strong>{}</strong>: {}", name, summary_of(rules)))
            for name, rules in PRESETS.items()
        ],
        initial=next(iter(PRESETS)),
        widget=forms.RadioSelect({"class": "presets"}),
        help_text="Where its rules start. You can change any of them afterwards, such as the sides "
        "and team size, which start as one against one.",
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
    actions = ["edit_rules", "tune"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Format]:
        return super().get_queryset(request).select_related("game")

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **more: Any
    ) -> Any:
        return super().get_form(
            request, obj, change, **more, **({} if obj else {"form": NewFormatForm})
        )

    def get_readonly_fields(self, request: HttpRequest, obj: Format | None = None) -> list[str]:
        if not obj:
            return []
        return [
            "game",
            "slug",
            "ratings",
            *(["advice"] if arena_offer(obj) else []),
            "rule_changes",
        ]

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

    def advice(self, format: Format) -> str:
        return arena_offer(format)

    def rule_changes(self, format: Format) -> str:
        return dated_changes(format)

    @admin.action(description="Change the rules", permissions=["change"])
    @one_at_a_time
    def edit_rules(self, request: HttpRequest, format: Format) -> HttpResponse:
        return redirect("admin:ratings_format_rules", format.pk)

    @admin.action(description="Tune the rules", permissions=["change"])
    @one_at_a_time
    def tune(self, request: HttpRequest, format: Format) -> HttpResponse:
        return redirect("admin:ratings_format_tune", format.pk)

    def get_urls(self) -> list[URLPattern]:
        own = [
            path(
                f"<int:pk>/{name}/", self.admin_site.admin_view(view), name=f"ratings_format_{name}"
            )
            for name, view in (("rules", self.rules_view), ("tune", self.tune_view))
        ]
        return own + super().get_urls()

    def rules_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        return rules_page(self, request, get_object_or_404(Format, pk=pk))

    def tune_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        format = get_object_or_404(Format, pk=pk)
        if "set" in request.GET:
            return offer_page(self, request, format)
        return tuning_page(request, format)
