"""How far a job has got. It is kept in a file: most jobs work inside one transaction."""

from pathlib import Path

from django.conf import settings

from ratings.models import Job


def note_progress(job: Job, done: int, total: int) -> None:
    file = _file_of(job)
    file.parent.mkdir(exist_ok=True)
    draft = file.with_suffix(".new")
    draft.write_text(str(min(99, 100 * done // max(total, 1))))
    draft.replace(file)


def percent_done(job: Job) -> int | None:
    """None if the work has not said."""
    try:
        return int(_file_of(job).read_text())
    except FileNotFoundError:
        return None


def forget_progress(job: Job) -> None:
    _file_of(job).unlink(missing_ok=True)


def _file_of(job: Job) -> Path:
    return settings.DATA_DIR / "jobs" / str(job.pk)
