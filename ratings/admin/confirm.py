"""The page between choosing an action and applying it: a form, a preview and a reason."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from ratings.audit import MAX_REASON_LENGTH
from ratings.errors import Refusal

# What admin posts to run an action, and must be posted again to come back to it.
_ACTION_FIELDS = ("action", "select_across", ACTION_CHECKBOX_NAME)


class ReasonForm(forms.Form):
    """Subclass it to ask for more."""

    reason = forms.CharField(
        max_length=MAX_REASON_LENGTH,
        widget=forms.Textarea({"rows": 2}),
        help_text="Kept in the audit log with your name.",
    )


def confirm(
    model_admin: admin.ModelAdmin,
    request: HttpRequest,
    *,
    title: str,
    apply: Callable[[dict[str, Any]], str],
    form: Callable[..., forms.Form] = ReasonForm,
    preview: Callable[[dict[str, Any]], str] | None = None,
    intro: str = "",
) -> HttpResponse:
    """Serve an admin action or view. Both callbacks take the form's cleaned data.

    `preview` returns safe HTML, and `apply` the message to show afterwards. Either may raise a
    `Refusal`. With a `preview`, only the values that were last previewed can be applied.
    """
    step = request.POST.get("step")
    page = form(request.POST if step else None)
    choices = [name for name in page.fields if name != "reason"]
    if reason := page.fields.get("reason"):
        reason.required = step == "apply"
        page.order_fields([*choices, "reason"])

    shown, seal = None, ""
    try:
        if page.is_valid() or (not step and not choices):
            data = page.cleaned_data if step else {}
            seal = _seal(request, choices)
            if step == "apply" and (not preview or request.POST.get("seal") == seal):
                messages.success(request, apply(data))
                opts = model_admin.opts
                return redirect(f"admin:{opts.app_label}_{opts.model_name}_changelist")
            shown = preview(data) if preview else None
        elif step == "apply" and set(page.errors) == {"reason"}:
            seal = request.POST.get("seal", "")
    except Refusal as refusal:
        seal = ""
        messages.error(request, str(refusal))

    context = {
        **model_admin.admin_site.each_context(request),
        "opts": model_admin.opts,
        "title": title,
        "intro": intro,
        "form": page,
        "media": model_admin.media + page.media,
        "passed_on": [(name, v) for name in _ACTION_FIELDS for v in request.POST.getlist(name)],
        "preview": shown,
        "can_preview": bool(preview and choices),
        "can_apply": bool(seal) or not preview,
        "seal": seal,
    }
    return TemplateResponse(request, "admin/confirm.html", context)


def _seal(request: HttpRequest, choices: list[str]) -> str:
    """A digest of what was typed. A field's widget may post several names that start with its."""
    typed = sorted(item for item in request.POST.lists() if item[0].startswith(tuple(choices)))
    return salted_hmac("preview", repr(typed)).hexdigest()


def show_once(
    model_admin: admin.ModelAdmin, request: HttpRequest, *, title: str, note: str, secret: str
) -> HttpResponse:
    """A page for a key or a link. Unlike a message, it leaves no copy in a cookie or session."""
    context = {"opts": model_admin.opts, "title": title, "note": note, "secret": secret}
    context |= model_admin.admin_site.each_context(request)
    return TemplateResponse(request, "admin/secret.html", context)


def one_at_a_time(action: Callable[..., HttpResponse | None]) -> Callable[..., HttpResponse | None]:
    """Lets an admin action take one object instead of a queryset."""

    @wraps(action)
    def run(self: admin.ModelAdmin, request: HttpRequest, chosen: QuerySet) -> HttpResponse | None:
        if len(objects := chosen[:2]) == 1:
            return action(self, request, objects[0])
        messages.error(request, f"Choose just one {self.opts.verbose_name} for this action.")
        return None

    return run


def signed_by(request: HttpRequest, data: dict[str, Any]) -> dict[str, Any]:
    """The arguments that every audited change takes: who, why and when."""
    return {"actor": request.user.get_username(), "reason": data["reason"], "now": timezone.now()}
