"""Imports from admin. A worker checks the file, staff confirm, and a worker stores it.

The file waits in the data folder, which the web and the workers share. So does the progress,
since nothing that an import writes to the database can be seen until it commits.
"""

import logging
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
from django.core.files.uploadedfile import UploadedFile
from django.db import OperationalError
from django.db.models import F, QuerySet

from ratings.importing import report
from ratings.importing.decoding import UnknownEncoding
from ratings.importing.drafts import format_or_draft
from ratings.importing.form_words import in_form_words
from ratings.importing.limits import check_size
from ratings.importing.options import Options
from ratings.importing.plan import Plan, make_plan
from ratings.importing.preview import preview_plan
from ratings.importing.reading import FileReader
from ratings.importing.report import Section
from ratings.importing.storing import import_lock, store_import
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Format, Import, Upload
from ratings.models.imports import uploads_folder

logger = logging.getLogger(__name__)

Status = Upload.Status

KEPT_FOR = timedelta(hours=24)
LINES_SHOWN = 1000
#: A file that brings its worker down is not tried for ever.
MAX_ATTEMPTS = 3


def start_upload(
    *,
    format: Format | None,
    file: UploadedFile,
    actor: str,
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
        actor=actor,
        updated_at=now,
    )
    upload.folder.mkdir(parents=True)
    with file_of(upload).open("wb") as kept:
        shutil.copyfileobj(file, kept)
    upload.save()
    return upload


def check_again(*, upload: Upload, options: Options, now: datetime) -> None:
    waiting = _as_seen(upload).filter(status__in=[Status.READY, Status.REFUSED])
    _hand_to_worker(
        waiting, now, status=Status.CHECKING, options=asdict(options), revision=upload.revision + 1
    )


def confirm_upload(*, upload: Upload, actor: str, now: datetime) -> None:
    previewed = _as_seen(upload).filter(status=Status.READY)
    _hand_to_worker(previewed, now, status=Status.IMPORTING, actor=actor)


def discard_upload(upload: Upload) -> None:
    if not _as_seen(upload).exclude(status=Status.IMPORTING).delete()[0]:
        raise Conflict("The import has begun. Undo it once it is done.")
    shutil.rmtree(upload.folder, ignore_errors=True)


def progress_of(upload: Upload) -> dict[str, Any] | None:
    """The worker's stage, and how much is done of how much. None until it starts."""
    try:
        return orjson.loads((upload.folder / "progress").read_bytes())
    except FileNotFoundError:
        return None


def run_waiting_uploads(now: datetime) -> None:
    """An upload that a dead worker left is still waiting, and has stored nothing."""
    waiting = Upload.objects.filter(status__in=[Status.CHECKING, Status.IMPORTING])
    if waiting.exists():
        with import_lock(wait_seconds=0) as won:
            if won and (upload := waiting.order_by("updated_at").first()):
                _run(upload, now)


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


def _hand_to_worker(upload: QuerySet[Upload], now: datetime, **changes: Any) -> None:
    if not upload.update(attempts=0, updated_at=now, **changes):
        raise Conflict("This upload has changed since you saw it.")


def _note_progress(upload: Upload, stage: str, done: int, total: int) -> None:
    with suppress(FileNotFoundError):  # the upload was discarded
        draft = upload.folder / "progress.new"
        draft.write_bytes(orjson.dumps({"stage": stage, "done": done, "total": total}))
        draft.replace(upload.folder / "progress")


def _run(upload: Upload, now: datetime) -> None:
    if not _as_seen(upload).update(attempts=F("attempts") + 1):
        return  # it has just been discarded
    options, progress = Options(**upload.options), partial(_note_progress, upload)
    reader = FileReader(file_of(upload), options, now, progress)
    status, encodings = Status.REFUSED, {}
    try:
        if upload.attempts >= MAX_ATTEMPTS:
            raise Refusal("The worker stopped each time that it took this file. Try a smaller one.")
        reading = reader.read()
        progress("Checking", 0, 0)
        plan = make_plan(
            format=upload.format or format_or_draft(upload.new_format, upload.preset),
            file_name=upload.file_name,
            reading=reading,
            options=options,
            now=now,
        )
        if upload.status == Status.IMPORTING and not plan.is_stopped:
            _store(upload, plan, now)
            return
        sections = [*report.problems(plan), report.how_it_was_read(plan)]
        if not plan.is_stopped:
            progress("Rating", 0, 0)
            sections += [*report.foreseen(plan, preview_plan(plan, now)), *report.players(plan)]
            status = Status.READY
    except UnknownEncoding as refusal:
        encodings = refusal.readings
        advice = "Choose the names that read rightly." if encodings else str(refusal)
        sections = [Section("The file's encoding is unknown", [advice], True)]
    except Refusal as refusal:
        sections = [Section("The file cannot be imported as it is", [str(refusal)], True)]
    except OperationalError:
        raise  # the next sweep tries again
    except Exception:
        logger.exception("Upload %s failed", upload.pk)
        sections = [Section("Something went wrong", ["The server's log has the cause."], True)]
    layout = reader.layout and asdict(reader.layout)
    (upload.folder / "progress").unlink(missing_ok=True)
    _as_seen(upload).update(
        status=status,
        report={**_as_json(sections), "table": layout, "encodings": list(encodings.items())},
    )


def _store(upload: Upload, plan: Plan, now: datetime) -> None:
    def finish(record: Import | None) -> None:
        summary = _as_json([report.totals(plan, is_done=True)])
        _as_seen(upload).update(
            format=record.format if record else upload.format,
            status=Status.DONE,
            result=record,
            report=summary,
            options={},
            updated_at=now,
        )

    progress = partial(_note_progress, upload)
    if not store_import(
        plan=plan, actor=upload.actor, now=now, progress=progress, before_commit=finish
    ):
        finish(None)
    shutil.rmtree(upload.folder, ignore_errors=True)


def _as_json(sections: Iterable[Section]) -> dict[str, Any]:
    shown = []
    for section in sections:
        lines = list(map(in_form_words, islice(section.lines, LINES_SHOWN + 1)))
        if len(lines) > LINES_SHOWN:
            lines[-1] = "… and more. The import_matches command lists them all."
        shown.append(section._replace(title=in_form_words(section.title), lines=lines)._asdict())
    return {"sections": shown}
