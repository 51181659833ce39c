"""Imports from admin. One job checks the file, staff confirm, and another job stores it.

The file waits in the data folder, which the web and the workers share.
"""

import shutil
from collections.abc import Iterable
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ratings.importing import summary
from ratings.importing.admin_door import AdminDoor
from ratings.importing.answers import remembered_answers
from ratings.importing.decoding import UnknownEncoding
from ratings.importing.drafts import format_or_draft
from ratings.importing.entries import OnStage
from ratings.importing.limits import check_size
from ratings.importing.options import Options
from ratings.importing.plan import Plan, make_plan
from ratings.importing.preview import preview_plan
from ratings.importing.questions import Question
from ratings.importing.reading import FileReader
from ratings.importing.storing import import_lock, store_import
from ratings.importing.summary import Section
from ratings.jobs.functions import Actor, JobFunction, job_function, name_of
from ratings.jobs.progress import note_progress
from ratings.jobs.running import cancel_job
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Format, Import, Job, Upload
from ratings.models.imports import uploads_folder

Status = Upload.Status

KEPT_FOR = timedelta(hours=24)
LINES_SHOWN = 1000
_ROWS_SHOWN, _COLUMNS_SHOWN, _CHARACTERS_SHOWN = 6, 200, 40


def start_upload(
    *,
    format: Format | None,
    file: UploadedFile,
    actor: Actor,
    now: datetime,
    new_format: str = "",
    preset: str = "",
    holds_ratings: bool = False,
) -> Upload:
    """Without a format, the import is to create `new_format` from the preset."""
    check_size(file.size or 0)
    upload = Upload(
        format=format,
        new_format=new_format,
        preset=preset,
        file_name=file.name or "",
        options={"holds_ratings": holds_ratings},
        actor=name_of(actor),
        updated_at=now,
    )
    upload.folder.mkdir(parents=True)
    with file_of(upload).open("wb") as kept:
        shutil.copyfileobj(file, kept)
    with transaction.atomic():
        upload.save()
        _enqueue(_check, upload, actor)
    return upload


@transaction.atomic
def check_again(*, upload: Upload, options: Options, actor: Actor, now: datetime) -> None:
    waiting = _as_seen(upload).filter(status__in=[Status.READY, Status.REFUSED])
    upload.revision += 1
    _update(waiting, now, status=Status.CHECKING, options=asdict(options), revision=upload.revision)
    _enqueue(_check, upload, actor)


@transaction.atomic
def confirm_upload(*, upload: Upload, actor: Actor, now: datetime) -> None:
    previewed = _as_seen(upload).filter(status=Status.READY)
    _update(previewed, now, status=Status.IMPORTING, actor=name_of(actor))
    _enqueue(_import, upload, actor)


def discard_upload(upload: Upload) -> None:
    if not _as_seen(upload).exclude(status=Status.IMPORTING).delete()[0]:
        raise Conflict("import_begun", "The import has begun. Undo it once it is done.")
    shutil.rmtree(upload.folder, ignore_errors=True)


def cancel_import(upload: Upload) -> bool:
    """False if a worker has begun to store the file."""
    job = job_of(upload)
    return job is None or cancel_job(job)


def job_of(upload: Upload) -> Job | None:
    """The one that is checking or storing it, or is waiting to."""
    return Job.objects.filter(key=upload.pk.hex, finished_at=None).last()


def forget_old_uploads(now: datetime) -> None:
    Upload.objects.filter(updated_at__lt=now - KEPT_FOR).exclude(status=Status.IMPORTING).delete()
    needed = {upload.folder for upload in Upload.objects.exclude(status=Status.DONE).only("pk")}
    arriving_since = (now - timedelta(minutes=10)).timestamp()
    for folder in set(uploads_folder().glob("*")) - needed:
        if folder.stat().st_mtime < arriving_since:
            shutil.rmtree(folder, ignore_errors=True)


def file_of(upload: Upload) -> Path:
    return upload.folder / "file"


def _as_seen(upload: Upload) -> QuerySet[Upload]:
    return Upload.objects.filter(pk=upload.pk, revision=upload.revision)


def _update(upload: QuerySet[Upload], now: datetime, **changes: Any) -> None:
    if not upload.update(updated_at=now, **changes):
        raise Conflict("upload_outdated", "This upload has changed since you saw it.")


def _enqueue(function: JobFunction, upload: Upload, actor: Actor) -> None:
    """The job has no title, since the upload's own page shows its progress and its outcome."""
    function.enqueue(
        {"upload_id": upload.pk.hex, "revision": upload.revision},
        actor=actor,
        permissions=["ratings.add_import"],
        is_long=True,
        key=upload.pk.hex,
    )


def _upload_of(job: Job) -> QuerySet[Upload]:
    """Empty if it has been discarded, or if an earlier attempt finished the work."""
    return Upload.objects.filter(
        pk=job.arguments["upload_id"],
        revision=job.arguments["revision"],
        status=Status.IMPORTING if job.is_change else Status.CHECKING,
    )


def _run(job: Job, **_: Any) -> None:
    with import_lock():
        if upload := _upload_of(job).first():
            _take(upload, lambda stage, done, total: note_progress(job, done, total, stage))


def _give_up(job: Job) -> None:
    failure = Section("The file could not be imported", [job.error], True)
    for upload in _upload_of(job):
        _upload_of(job).update(status=Status.REFUSED, report=upload.report | _as_json([failure]))


_check = job_function("check upload", on_error=_give_up)(_run)
_import = job_function("import upload", is_change=True, on_error=_give_up)(_run)


def _take(upload: Upload, progress: OnStage) -> None:
    """Store the file if it is confirmed and still sound. Otherwise leave a preview or a refusal."""
    options, now = Options(**upload.options), timezone.now()
    # A confirmed upload is read only with the answers that it was previewed with.
    is_check = upload.status == Status.CHECKING
    remembered = remembered_answers(upload.format) if upload.format and is_check else {}
    reader = FileReader(file_of(upload), options, now, progress, remembered)
    status, encodings, door = Status.REFUSED, {}, AdminDoor()
    is_about_table = False  # If so, the form's other options stay folded away.
    try:
        if not file_of(upload).exists():
            raise Refusal(
                "uploaded_file_gone",
                "The uploaded file is gone, as happens when a backup is restored. "
                "Discard this, and upload the file again.",
            )
        reading = reader.read()
        progress("Checking", 0, 0)
        plan = make_plan(
            format=upload.format or format_or_draft(upload.new_format, upload.preset),
            file_name=upload.file_name,
            reading=reading,
            read_again=reader.read,
            options=options,
            now=now,
        )
        if upload.status == Status.IMPORTING and not plan.is_stopped:
            _store(upload, plan, now, progress)
            return
        sections = [*summary.problems(plan, door), summary.how_it_was_read(plan, door)]
        if not plan.is_stopped:
            progress("Rating", 0, 0)
            sections += [*summary.foreseen(plan, preview_plan(plan, now)), *summary.players(plan)]
            status = Status.READY
    except UnknownEncoding as refusal:
        encodings = refusal.readings
        advice = "Choose the names that read rightly." if encodings else door.word(refusal.message)
        sections = [Section("The file's encoding is unknown", [advice], True)]
    except Refusal as refusal:
        if isinstance(refusal, Question) and reader.layout:
            is_about_table = refusal.is_about_table
        sections = [
            Section("The file cannot be imported as it is", [door.word(refusal.message)], True)
        ]
    if reader.options != options:
        # The remembered answers become the upload's own, so that its form can change them.
        options = replace(reader.options, afresh=True)
    found = {
        "table": _table_of(reader),
        "sheets": reader.sheet_names,
        "is_about_table": is_about_table,
    }
    _as_seen(upload).update(
        status=status,
        options=asdict(options),
        report={**_as_json(sections), **found, "encodings": list(encodings.items())},
    )


def _table_of(reader: FileReader) -> dict[str, Any] | None:
    """What the form shows of the file. Another tool's export has no rows to show."""
    if not (layout := reader.layout) or not layout.rows:
        return None
    headers, *rows = (
        [cell.strip()[:_CHARACTERS_SHOWN].replace("\0", "") for cell in row[:_COLUMNS_SHOWN]]
        for row in (layout.headers, *layout.rows[:_ROWS_SHOWN])
    )
    words = list(reader.unknown_words)
    return {"headers": headers, "rows": rows, "columns": layout.columns, "words": words}


def _store(upload: Upload, plan: Plan, now: datetime, progress: OnStage) -> None:
    def finish(import_: Import | None) -> None:
        totals = _as_json([summary.totals(plan, is_done=True)])
        _as_seen(upload).update(
            format=import_.format if import_ else upload.format,
            status=Status.DONE,
            result=import_,
            report=totals,
            options={},
            updated_at=now,
        )

    if not store_import(
        plan=plan, actor=upload.actor, now=now, progress=progress, before_commit=finish
    ):
        finish(None)
    shutil.rmtree(upload.folder, ignore_errors=True)


def _as_json(sections: Iterable[Section]) -> dict[str, Any]:
    shown = []
    for section in sections:
        lines = list(islice(section.lines, LINES_SHOWN + 1))
        if len(lines) > LINES_SHOWN:
            lines[-1] = "… and more. The import_matches command lists them all."
        shown.append(section._replace(lines=lines)._asdict())
    return {"sections": shown}
