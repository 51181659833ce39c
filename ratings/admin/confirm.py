"""The page between choosing an action and applying it: a form, a preview and a reason."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import mark_safe

from ratings.admin.display import impacts_html
from ratings.admin.resubmission import (
    SentTwice,
    check_unchanged,
    claim_submission,
    digest,
    release_submission,
)
from ratings.corrections.impact import Impact
from ratings.jobs.requests import Outcome, job_of, jobs_for, now_or_as_job, page_of
from ratings.journal.audit import MAX_REASON_LENGTH
from ratings.messages.refusals import Refusal

# What admin posts to run an action, and must be posted again to come back to it.
_ACTION_FIELDS = ("action", "select_across", ACTION_CHECKBOX_NAME)
_INTERRUPTED = "The change is stored. Its worker was restarted, and any rating left will follow."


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
    impacts: Callable[[dict[str, Any]], Iterable[Impact]] | None = None,
    intro: str = "",
    subject: object = None,
    is_slow: bool = False,
    resume: Callable[[dict[str, Any]], str] | None = None,
) -> HttpResponse:
    """Serve an admin action or view. Each callback takes the form's cleaned data, and may refuse.

    `apply` returns the message to show afterwards. It runs only while all that was shown still
    holds: the form's first values, the `subject`, what was typed, and `preview`, which is safe
    HTML. `impacts` are shown too, but may drift, or a busy ladder could never be corrected.

    A step that takes long becomes a job. Say that it `is_slow` if `apply` commits first and works
    afterwards. Should a worker die once `apply` has committed its audit entry, the next one calls
    `resume` instead, where the sweeps would not finish the rest.
    """
    opts, step, job = model_admin.opts, request.POST.get("step"), job_of(request)
    the_list = reverse(f"admin:{opts.app_label}_{opts.model_name}_changelist")
    page = form(None)
    initial = {
        name: page[name].initial for name, f in page.fields.items() if not callable(f.initial)
    }
    opened = digest(title, initial, subject)
    has_preview, is_claimed = bool(preview or impacts), False

    def take_step() -> Outcome:
        data = page.cleaned_data if step else {}
        shown = preview(data) if preview else ""
        seal = digest(opened, _typed(request, page), shown)
        if step == "apply" and (not has_preview or request.POST.get("seal") == seal):
            messages.success(request, apply(data))
            return {"redirect": the_list}
        shown += impacts_html(impacts(data)) if impacts else ""
        if step == "apply":
            messages.warning(request, "This differs from your preview. Check it, and apply again.")
        return {"preview": shown, "seal": seal, "opened": opened}

    def unless_refused() -> Outcome:
        try:
            return take_step()
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return {}

    def show(outcome: Outcome) -> HttpResponse:
        if outcome.get("opened", opened) != opened:  # a job's preview, looked at too late
            messages.warning(request, "This has changed since its preview. Preview it again.")
            outcome = {}
        seal = outcome.get("seal", "")
        page.order_fields([*_choices(page), "reason"])
        context = {
            **model_admin.admin_site.each_context(request),
            "opts": opts,
            "title": title,
            "intro": intro,
            "form": page,
            "media": model_admin.media + page.media,
            "passed_on": [(name, v) for name in _ACTION_FIELDS for v in request.POST.getlist(name)],
            "preview": mark_safe(outcome.get("preview", "")),
            "can_preview": has_preview and (bool(_choices(page)) or not seal),
            "can_apply": bool(seal) or not has_preview,
            "opened": opened,
            "seal": seal,
        }
        return TemplateResponse(request, "admin/confirm.html", context)

    if job and job.has_acted and not job.finished_at:
        page = form(request.POST)
        said = resume(page.cleaned_data) if resume and page.is_valid() else _INTERRUPTED
        messages.success(request, said)
        job.outcome = {"redirect": the_list}
        return HttpResponse()
    try:
        if step == "apply" and not job:
            claim_submission(request)
            is_claimed = True
        check_unchanged(request, opened)
        page = form(request.POST) if step else page
        if reason := page.fields.get("reason"):
            reason.required = step == "apply"
        if not page.is_valid() and (step or _choices(page)):
            only_lacks_reason = step == "apply" and set(page.errors) == {"reason"}
            return show({"seal": request.POST.get("seal", "")} if only_lacks_reason else {})
        response = now_or_as_job(
            request,
            title=title,
            work=unless_refused,
            show=show,
            is_change=step == "apply",
            is_slow=is_slow and (step == "apply" or has_preview),
        )
        is_claimed &= isinstance(response, TemplateResponse)  # or it acted, or a job will
        return response
    except SentTwice as repeat:
        if first := jobs_for(request).last():
            return page_of(first)
        messages.info(request, str(repeat))
        return redirect(the_list)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return show({})
    finally:
        if is_claimed:
            release_submission(request)


def _choices(form: forms.Form) -> tuple[str, ...]:
    return tuple(name for name in form.fields if name != "reason")


def _typed(request: HttpRequest, form: forms.Form) -> list:
    """A field's widget may post several names that start with its own."""
    return sorted(item for item in request.POST.lists() if item[0].startswith(_choices(form)))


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
        one = self.opts.verbose_name
        messages.error(
            request,
            f"Choose just one {one} for this action." if objects else f"That {one} is gone.",
        )
        return None

    return run


def signed_by(request: HttpRequest, data: dict[str, Any]) -> dict[str, Any]:
    """The arguments that every audited change takes: who, why and when."""
    return {"actor": request.user.get_username(), "reason": data["reason"], "now": timezone.now()}
