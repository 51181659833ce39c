from typing import Any

from django import template
from django.forms import BaseForm, BoundField, MultiWidget
from django.template import Context

register = template.Library()


@register.inclusion_tag("form_errors.html", takes_context=True)
def form_errors(context: Context) -> dict[str, Any]:
    """For the top of every page: links to what is wrong in any form that it has just refused."""
    if getattr(context.get("request"), "method", None) != "POST":
        return {}
    # By type, since `isinstance` would evaluate the lazy objects in the context.
    forms: list[Any] = [
        one for one in context.flatten().values() if issubclass(type(one), BaseForm)
    ]
    wrong = [
        (_first_input(field), field.label)
        for form in forms
        for field in form.visible_fields()
        if field.errors
    ]
    # A form shows its general errors above its fields. If the page has several forms, that may be
    # out of sight, so they are repeated at the top.
    general = [error for form in forms for error in form.non_field_errors()] if forms[1:] else []
    return {"fields": wrong, "general": general}


def _first_input(field: BoundField) -> str:
    return f"{field.auto_id}_0" if isinstance(field.field.widget, MultiWidget) else field.auto_id
