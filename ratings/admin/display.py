"""Small pieces of admin pages."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib import admin, messages
from django.db.models import Model
from django.forms import BaseForm
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from ratings.corrections.impact import Impact
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal
from ratings.models import Format
from ratings.settling.settle import settle_if_quick


class FormatFilter(admin.RelatedFieldListFilter):
    """Django's own would make a query for each format's game."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list:
        return [(format.pk, str(format)) for format in Format.objects.select_related("game")]


def show_refusal(request: HttpRequest, refusal: Refusal, form: BaseForm | None = None) -> None:
    messages.error(request, FormDoor(form).word(refusal.message))


def link_to(obj: Model) -> str:
    url = reverse(f"admin:{obj._meta.app_label}_{obj._meta.model_name}_change", args=[obj.pk])
    return format_html('<a href="{}">{}</a>', url, obj)


def what_changes(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """For a preview. Each row has cells under the `headings`, then an old value and a new one."""
    table = grid([*headings, "Was", "Becomes"], rows)
    return format_html('<section class="preview"><h2>What changes</h2>{}</section>', table)


def grid(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    return render_to_string("admin/grid.html", {"headings": headings, "rows": list(rows)})


def impacts_html(impacts: Iterable[Impact]) -> str:
    return render_to_string("admin/impact.html", {"impacts": list(impacts)})


def rerate(formats: Iterable[Format]) -> str:
    """Settle now what is quick, and say where that leaves the ratings."""
    done = [settle_if_quick(format, timezone.now()) for format in formats]
    return "The ratings are up to date." if all(done) else "The ratings are being recalculated."


def in_words(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {in_words(part)}" for key, part in value.items())
    if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
        return "; ".join(map(_row_in_words, value))
    if isinstance(value, list):
        return ", ".join(map(in_words, value))
    return "none" if value is None else str(value)


def _row_in_words(row: dict[str, Any]) -> str:
    """A row of a table such as the K schedule, without its empty cells."""
    label = FormDoor().label
    return ", ".join(
        f"{label(key)} {in_words(cell)}" for key, cell in row.items() if cell is not None
    )


def start_in_words(rating: int | None = None, hundredths: float | None = None) -> str:
    """A starting rating, with any deviation."""
    if rating is None:
        return "removed"
    return f"{rating} ± {hundredths / 100:g}" if hundredths else str(rating)
