"""The page between choosing an action and applying it: a form, perhaps a preview, and a reason."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import wraps
from typing import Any

from django import forms
from django.apps import apps
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import conditional_escape
from django.utils.safestring import mark_safe

from ratings.admin.changes import AuditArguments, PreviewedAction
from ratings.admin.display import show_refusal
from ratings.admin.resubmission import (
    SentTwice,
    check_unchanged,
    digest,
    forget_submission,
    note_submission,
    submission_key,
)
from ratings.jobs import waiting
from ratings.journal.audit import MAX_REASON_LENGTH
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal
from ratings.models import Job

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
    apply: Callable[[dict[str, Any]], str],
    **options: Any,
) -> HttpResponse:
    """Serve an action that is always quick. `options` are those of a `_Confirmation`.

    `apply` takes the form's cleaned data, and refuses or returns the message to show afterwards.
    """
    confirmation = _Confirmation(model_admin, request, has_preview=False, **options)

    def act(data: dict[str, Any]) -> HttpResponse:
        if not confirmation.is_applying:
            return confirmation.show()
        messages.success(request, apply(data))
        return redirect(confirmation.list_url)

    return confirmation.serve(act)


def confirm_change(
    model_admin: admin.ModelAdmin,
    request: HttpRequest,
    *,
    change: Callable[[dict[str, Any]], PreviewedAction],
    permissions: Iterable[str],
    has_preview: bool = True,
    **options: Any,
) -> HttpResponse:
    """Serve an action whose steps are jobs. `change` makes it from the form's cleaned data.

    The caller has checked the `permissions`, and each job checks them again when it starts.
    """
    if earlier := earlier_job(request):
        return page_of(earlier)
    confirmation = _Confirmation(model_admin, request, has_preview=has_preview, **options)

    def act(data: dict[str, Any]) -> HttpResponse:
        is_applying = confirmation.is_applying
        if not (is_applying or has_preview):
            return confirmation.show()
        chosen = change(data)
        arguments = {
            "change": chosen.model_dump(mode="json"),
            "subject": digest(chosen.subject()),
            "form": digest(confirmation.opened, confirmation.typed()),
            "seal": request.POST.get("seal", "") if has_preview else None,
            "reason": data.get("reason", ""),
        }
        job = (chosen.applying if is_applying else chosen.previewing).enqueue(
            arguments,
            actor=request.user,
            permissions=permissions,
            is_long=chosen.is_long(is_applying=is_applying),
            title=confirmation.title,
            key=submission_key(request),
            page=confirmation.page(),
        )
        if not (finished := waiting.wait_briefly(job)):
            return page_of(job)
        finished.page = job.page  # A job that erases a player clears its own stored page too.
        return show_outcome(request, finished)

    return confirmation.serve(act)


def show_outcome(request: HttpRequest, job: Job) -> HttpResponse:
    """Answer with what the finished job of a `PreviewedAction` came to."""
    outcome = job.outcome or {}
    if job.error:
        say_why_it_failed(request, job)
    for level, html in outcome.get("messages", []):
        messages.add_message(request, level, mark_safe(html))
    if not job.page:  # An erasure has cleared it.
        if "preview" in outcome:
            messages.warning(request, f"“{job.title}” can no longer be shown. Preview it again.")
        return redirect("admin:index")
    if outcome.get("is_applied") or (job.error and job.has_acted):
        return redirect(job.page["list_url"])
    return _render(request, job.page, outcome.get("preview", ""), outcome.get("seal", ""))


def say_why_it_failed(request: HttpRequest, job: Job) -> None:
    stored = "The audit log shows what was stored." if job.has_acted else "Nothing was changed."
    messages.error(request, f"“{job.title}” could not be finished. {job.error} {stored}")


def earlier_job(request: HttpRequest) -> Job | None:
    """The job that this same request started before, and had to leave to its own page."""
    waited_for = timezone.now() - timedelta(seconds=waiting.WAIT_SECONDS)
    left = Job.objects.filter(Q(is_long=True) | Q(created_at__lte=waited_for))
    same = left.filter(user=request.user.pk, key=submission_key(request))
    return same.filter(Q(is_change=True) | Q(finished_at=None)).last()


def page_of(job: Job) -> HttpResponse:
    return redirect("admin:ratings_job_change", job.pk)


class _Confirmation:
    """One request to a confirmation page, which guards against a stale or repeated form."""

    def __init__(
        self,
        model_admin: admin.ModelAdmin,
        request: HttpRequest,
        *,
        title: str,
        has_preview: bool,
        form: Callable[..., forms.Form] = ReasonForm,
        intro: str = "",
        subject: object = None,
    ) -> None:
        """The form is refused if its title, first values or `subject` change while it is open."""
        self.model_admin, self.request, self.make_form = model_admin, request, form
        self.title, self.intro, self.has_preview = title, intro, has_preview
        self.step = request.POST.get("step")
        self.is_applying = self.step == "apply"
        opts = model_admin.opts
        self.list_url = reverse(f"admin:{opts.app_label}_{opts.model_name}_changelist")
        self.form = form(None)
        initial = {one.name: one.initial for one in self.form if not callable(one.field.initial)}
        self.opened = digest(title, initial, subject)

    def serve(self, act: Callable[[dict[str, Any]], HttpResponse]) -> HttpResponse:
        """Call `act` with the cleaned data once there is nothing left to fill in but the reason."""
        if not self.is_applying:
            return self._check_and(act)
        try:
            note_submission(self.request)
        except SentTwice as repeat:
            messages.info(self.request, FormDoor().word(repeat.message))
            return redirect(self.list_url)
        response = None
        try:
            return (response := self._check_and(act))
        finally:
            if not response or response.status_code == 200:  # It was not taken, so it may be again.
                forget_submission(self.request)

    def _check_and(self, act: Callable[[dict[str, Any]], HttpResponse]) -> HttpResponse:
        try:
            check_unchanged(self.request, self.opened)
            if not self.step:
                return self.show() if self._choices() else act({})
            self.form = self.make_form(self.request.POST)
            if reason := self.form.fields.get("reason"):
                reason.required = self.is_applying
            if self.form.is_valid():
                return act(self.form.cleaned_data)
            only_lacks_reason = self.is_applying and set(self.form.errors) == {"reason"}
            return self.show(self.request.POST.get("seal", "") if only_lacks_reason else "")
        except Refusal as refusal:
            show_refusal(self.request, refusal, self.form)
            return self.show()

    def show(self, seal: str = "") -> HttpResponse:
        return _render(self.request, self.page(), "", seal, form=self.form)

    def page(self) -> dict[str, Any]:
        """All of the page but the preview, as JSON, so that a job can keep it for later."""
        form, posted = self.form, self.request.POST
        form.order_fields([*self._choices(), "reason"])
        template = getattr(form, "staff_template", "admin/fields.html")
        return {
            "model": self.model_admin.opts.label,
            "title": self.title,
            "url": self.request.get_full_path(),
            "list_url": self.list_url,
            "passed_on": [(name, v) for name in _ACTION_FIELDS for v in posted.getlist(name)],
            "opened": self.opened,
            "has_preview": self.has_preview,
            "has_choices": bool(self._choices()),
            "labels": FormDoor(form).labels,
            "html": {
                "intro": conditional_escape(self.intro),
                "media": str(self.model_admin.media + form.media),
                "fields": render_to_string(template, {"form": form, "fields": form}),
            },
        }

    def typed(self) -> list:
        """A field's widget may post several names that start with its own."""
        return sorted(
            item for item in self.request.POST.lists() if item[0].startswith(self._choices())
        )

    def _choices(self) -> tuple[str, ...]:
        return tuple(name for name in self.form.fields if name != "reason")


def _render(
    request: HttpRequest, page: dict[str, Any], preview: str, seal: str, **more: Any
) -> HttpResponse:
    context = {
        **admin.site.each_context(request),
        **page,
        **{name: mark_safe(html) for name, html in page["html"].items()},
        **more,
        "opts": apps.get_model(page["model"])._meta,
        "preview": mark_safe(preview),
        "seal": seal,
        "can_preview": page["has_preview"] and (page["has_choices"] or not seal),
        "can_apply": bool(seal) or not page["has_preview"],
    }
    return TemplateResponse(request, "admin/confirm.html", context)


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


def signed_by(request: HttpRequest, data: dict[str, Any]) -> AuditArguments:
    return AuditArguments(
        actor=request.user.get_username(), reason=data["reason"], now=timezone.now()
    )
