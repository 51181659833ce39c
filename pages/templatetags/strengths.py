from typing import Any

from django import template
from django.utils import timezone

from pages.layout.scopes import ScopePicker
from pages.strengths.page import about_fit, explanation
from ratings.models import Format, Player

_OPPONENTS = 8

register = template.Library()


@register.inclusion_tag("pages/strengths/card.html")
def strength_card(format: Format, picker: ScopePicker, player: Player) -> dict[str, Any]:
    """For a profile: the strength, and the record against the most met opponents."""
    context = about_fit(format, picker.scope, timezone.now())
    return {"picker": picker, **context, **explanation(context["fit"], player, _OPPONENTS)}
