"""How far a job has got. It is kept in a file, as no one sees a job's writes until they commit."""

from pathlib import Path
from typing import NamedTuple

import orjson
from django.conf import settings

from ratings.models import Job


class Progress(NamedTuple):
    done: int
    total: int  # 0 while it is unknown
    stage: str

    @property
    def percent(self) -> int:
        return min(99, 100 * self.done // max(self.total, 1))


def note_progress(job: Job, done: int, total: int, stage: str = "") -> None:
    file = _file_of(job)
    file.parent.mkdir(exist_ok=True)
    draft = file.with_suffix(".new")
    draft.write_bytes(orjson.dumps([done, total, stage]))
    draft.replace(file)


def progress_of(job: Job) -> Progress | None:
    """None if the job has not said."""
    try:
        return Progress(*orjson.loads(_file_of(job).read_bytes()))
    except FileNotFoundError:
        return None


def forget_progress(job: Job) -> None:
    _file_of(job).unlink(missing_ok=True)


def _file_of(job: Job) -> Path:
    return settings.DATA_DIR / "jobs" / f"{job.pk}.json"
