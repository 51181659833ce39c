"""Importing a file, undoing an import, and downloading a format's matches."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import BigIntegerField, Min, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.http import content_disposition_header

from ratings.admin.base import ReadOnlyAdmin
from ratings.admin.changes import AuditArguments, PreviewedAction, Stored
from ratings.admin.confirm import confirm_change
from ratings.admin.display import show_refusal
from ratings.admin.estimates import is_long_to_rate
from ratings.admin.import_forms import OptionsForm, UploadForm
from ratings.admin.resubmission import note_submission
from ratings.corrections.impact import Impact
from ratings.exporting.matches import matches_csv, matches_jsonl
from ratings.exporting.text import csv_for_browser, in_blocks
from ratings.importing import uploads
from ratings.importing.options import Options
from ratings.importing.overlaps import held_by_no_other
from ratings.importing.storing import import_lock
from ratings.importing.summary import exclusions_of
from ratings.importing.syncs import later_syncs
from ratings.importing.undoing import preview_undo, undo_import
from ratings.jobs.progress import Progress, note_progress, progress_of
from ratings.journal.dirty_marks import recalculation_percent
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal
from ratings.messages.words import plural
from ratings.models import Format, Import, Upload

_EXPORTS = {
    "jsonl": (matches_jsonl, in_blocks, "application/jsonl; charset=utf-8"),
    "csv": (matches_csv, csv_for_browser, "text/csv; charset=utf-8"),
}
_REFRESH_SECONDS = "2"


def _require(request: HttpRequest, permission: str) -> None:
    if not request.user.has_perm(f"ratings.{permission}"):
        raise PermissionDenied


class UndoImport(PreviewedAction):
    name = "undo import"
    imported: Stored[Import]

    def subject(self) -> int:
        return held_by_no_other(self.imported).count()

    def impacts(self, now: datetime) -> list[Impact]:
        return [preview_undo(import_=self.imported, now=now)]

    def is_long(self, *, is_applying: bool) -> bool:
        first = self.imported.matches.aggregate(first=Min("ended_at"))["first"]
        with import_lock(wait_seconds=0) as is_free:
            return not is_free or is_long_to_rate([self.imported.format], since=first)

    def apply(self, signed: AuditArguments) -> str:
        progress = partial(note_progress, self._job)
        undone = undo_import(import_=self.imported, progress=progress, **signed)
        return f"Undid {self.imported.file_name}. {undone}"


@admin.register(Import)
class ImportAdmin(ReadOnlyAdmin):
    list_display = ["id", "file_name", "format", "added", "actor", "created_at", "undo"]
    list_display_links = None
    list_filter = ["format__game"]
    list_select_related = ["format__game"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Import]:
        original = Coalesce(OuterRef("original"), OuterRef("pk"), output_field=BigIntegerField())
        syncs = later_syncs(original, OuterRef("pk")).values("pk")[:1]
        return super().get_queryset(request).annotate(synced_by=Subquery(syncs))

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        may_undo = request.user.has_perm("ratings.delete_import")
        return [*self.list_display[:-1], "undo" if may_undo else "undone_at"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return self.get_list_display(request)[1:]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("ratings.add_import")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_view_permission(request, obj) or self.has_add_permission(request)

    def get_urls(self) -> list[URLPattern]:
        views: dict[str, tuple[str, Any]] = {
            "upload": ("uploads/<uuid:pk>/", self.upload_view),
            "undo": ("<int:pk>/undo/", self.undo_view),
            "exports": ("export/", self.exports_view),
            "export": ("export/<int:format_id>.<slug:shape>", self.export_view),
        }
        own = [
            path(route, self.admin_site.admin_view(view), name=f"ratings_import_{name}")
            for name, (route, view) in views.items()
        ]
        return own + super().get_urls()

    @admin.display(description="undo")
    def undo(self, imported: Import) -> str:
        if imported.undone_at:
            return f"Undone on {timezone.localtime(imported.undone_at):%d %b %Y}"
        if later := getattr(imported, "synced_by", None):
            return f"Undo import {later} first"
        url = reverse("admin:ratings_import_undo", args=[imported.pk])
        return format_html('<a href="{}">Undo</a>', url)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        unfinished = Upload.objects.exclude(status=Upload.Status.DONE).defer("report")
        return super().changelist_view(request, {"uploads": unfinished.order_by("updated_at")})

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        _require(request, "add_import")
        may_add_format = request.user.has_perm("ratings.add_format")
        form = UploadForm(
            request.POST or None,
            request.FILES or None,
            initial=request.GET.dict(),
            may_add_format=may_add_format,
        )
        if form.is_valid():
            try:
                note_submission(request)
                upload = uploads.start_upload(
                    **form.cleaned_data, actor=request.user, now=timezone.now()
                )
                return redirect("admin:ratings_import_upload", upload.pk)
            except Refusal as refusal:
                form.add_error("file", FormDoor(form).word(refusal.message))
        has_formats = may_add_format or Format.objects.exists()
        return self._page(request, "add", "Import results", form=form, has_formats=has_formats)

    def upload_view(self, request: HttpRequest, pk: UUID) -> HttpResponse:
        _require(request, "add_import")
        if not (upload := Upload.objects.filter(pk=pk).first()):
            messages.info(request, "That upload has been discarded, or has expired.")
            return redirect("admin:ratings_import_changelist")
        form = OptionsForm(upload, request.POST if "step" in request.POST else None)
        if form.is_valid():
            try:
                return self._take_step(request, upload, form)
            except Refusal as refusal:
                show_refusal(request, refusal, form)
                return redirect(request.path)

        sections = upload.report.get("sections", [])
        job = uploads.job_of(upload) if upload.is_with_worker else None
        progress = progress_of(job) if job else None
        if imported := upload.result:
            if imported.format.dirty_marks.filter(created_at__lte=imported.created_at).exists():
                percent = recalculation_percent(imported.format, timezone.now()) or 0
                progress = Progress(percent, 100, "Rating")
            else:
                sections += exclusions_of(imported)
        is_busy = upload.is_with_worker or progress is not None
        response = self._page(
            request,
            "upload",
            f"Import {upload.file_name} into {upload.format or upload.new_format}",
            upload=upload,
            form=form,
            sections=[] if upload.is_with_worker else sections,
            progress=progress,
            is_busy=is_busy,
        )
        if is_busy:
            response["Refresh"] = _REFRESH_SECONDS
        return response

    def _take_step(self, request: HttpRequest, upload: Upload, form: OptionsForm) -> HttpResponse:
        step, now = request.POST["step"], timezone.now()
        if step == "discard":
            uploads.discard_upload(upload)
            return redirect("admin:ratings_import_changelist")
        # Only what was previewed is imported, so a changed option is previewed first.
        if step == f"confirm-{upload.revision}" and form.options() == Options(**upload.options):
            uploads.confirm_upload(upload=upload, actor=request.user, now=now)
        else:
            options = form.options()
            if step.startswith("encoding-"):
                options = replace(options, encoding=step.removeprefix("encoding-")[:40])
            uploads.check_again(upload=upload, options=options, actor=request.user, now=now)
        return redirect(request.path)

    def undo_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        _require(request, "delete_import")
        imported = get_object_or_404(Import, pk=pk)
        undo = UndoImport(imported=imported)
        doomed = undo.subject()
        intro = (
            f"This deletes {plural(doomed, 'match')} that no other import holds from "
            f"{imported.format}, takes back its starting ratings, restores any match that it "
            "voided, and recalculates the ratings. "
            "The file can be imported again afterwards."
        )
        return confirm_change(
            self,
            request,
            title=f"Undo {imported.file_name}",
            intro=intro,
            subject=doomed,
            change=lambda _: undo,
            permissions=["ratings.delete_import"],
        )

    def exports_view(self, request: HttpRequest) -> HttpResponse:
        _require(request, "view_match")
        formats = Format.objects.select_related("game")
        return self._page(request, "exports", "Export matches", formats=formats)

    def export_view(
        self, request: HttpRequest, format_id: int, shape: str
    ) -> StreamingHttpResponse:
        _require(request, "view_match")
        if shape not in _EXPORTS:
            raise Http404
        format = get_object_or_404(Format, pk=format_id)
        export, encode, content_type = _EXPORTS[shape]
        name = f"{format.game.slug}-{format.slug}-matches.{shape}"
        return StreamingHttpResponse(
            encode(export(format)),
            content_type=content_type,
            headers={"Content-Disposition": content_disposition_header(True, name)},
        )

    def _page(self, request: HttpRequest, name: str, title: str, **context: Any) -> HttpResponse:
        context |= {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, f"admin/ratings/import/{name}.html", context)
