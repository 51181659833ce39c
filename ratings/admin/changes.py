"""Actions that staff preview and then apply. Either step can be long, so each is a job."""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any, ClassVar, Self, TypedDict, TypeVar

from django.contrib import messages
from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Model
from django.utils import timezone
from django.utils.html import conditional_escape
from pydantic import AfterValidator, BaseModel, GetPydanticSchema
from pydantic_core import core_schema

from ratings.admin.display import impacts_html
from ratings.admin.resubmission import digest
from ratings.corrections.impact import Impact
from ratings.jobs.functions import JobFunction, job_function
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal
from ratings.models import Job

M = TypeVar("M", bound=Model)


def _by_primary_key(model: type[Model], _: Any) -> core_schema.CoreSchema:
    return core_schema.no_info_plain_validator_function(
        lambda given: given if isinstance(given, model) else model._default_manager.get(pk=given),
        serialization=core_schema.plain_serializer_function_ser_schema(lambda row: row.pk),
    )


#: A row of the database. A job's arguments hold its key, and it is read afresh when the job starts.
Stored = Annotated[M, GetPydanticSchema(_by_primary_key)]
#: A time. It is kept in UTC, since JSON would drop the seconds from a historic zone's offset.
When = Annotated[datetime, AfterValidator(lambda time: time.astimezone(UTC))]

#: Each kind of change, by the names of its two jobs.
CHANGES: dict[str, type["PreviewedAction"]] = {}


class AuditArguments(TypedDict):
    """The arguments that every audited function takes."""

    actor: str
    reason: str
    now: datetime


class PreviewedAction(BaseModel):
    """A subclass has a `name` for its jobs, and fields for their arguments. Methods may refuse."""

    name: ClassVar[str]
    previewing: ClassVar[JobFunction]
    applying: ClassVar[JobFunction]
    _job: Job

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.previewing = job_function(f"preview {cls.name}")(partial(_take_step, cls))
        cls.applying = job_function(cls.name, is_change=True)(partial(_take_step, cls))
        CHANGES[cls.previewing.name] = CHANGES[cls.applying.name] = cls

    @classmethod
    def of(cls, job: Job) -> Self:
        change = cls.model_validate(job.arguments["change"])
        change._job = job
        return change

    def subject(self) -> object:
        """The stored values that staff saw. If they differ when a job starts, it does nothing."""
        return None

    def preview(self, now: datetime) -> str:
        """Safe HTML. The change is applied only while this is still what staff were shown."""
        return ""

    def impacts(self, now: datetime) -> Iterable[Impact] | None:
        """The ratings that would move. Applying does not recheck them: new results alter them."""
        return None

    def warning(self, now: datetime) -> str:
        """What to tell staff afterwards, if they have more to do."""
        return ""

    def is_long(self, *, is_applying: bool) -> bool:
        """Whether that step is sure to take long, and so should go straight to a worker."""
        return False

    def apply(self, signed: AuditArguments) -> str:
        """Make the change, and return the message that says so."""
        raise NotImplementedError

    def resume(self, signed: AuditArguments) -> str:
        """Runs if the process died after `apply` committed. Do what no sweep would do later."""
        return "The change is stored. Its worker was restarted, and any rating left will follow."


def is_outdated(job: Job) -> bool:
    """Whether the subject of its change is no longer what it was when the job was asked for."""
    try:
        return digest(CHANGES[job.name].of(job).subject()) != job.arguments["subject"]
    except (ObjectDoesNotExist, Refusal):
        return True


def _take_step(
    kind: type[PreviewedAction],
    job: Job,
    *,
    subject: str,
    form: str,
    seal: str | None,
    reason: str,
    **_: Any,
) -> dict[str, Any]:
    """Run either job. The applying one previews again if staff saw another preview than today's.

    `subject` and `form` are digests of what staff opened and typed, and `seal` is a digest of the
    preview that they saw. It is None for an action that has no preview.
    """
    change, now = kind.of(job), timezone.now()
    signed = AuditArguments(actor=job.actor, reason=reason, now=now)
    try:
        if job.has_acted:
            return {"is_applied": True, **_saying(success=change.resume(signed))}
        if digest(change.subject()) != subject:
            return _saying(error="This has changed since you opened it, so nothing was done.")
        shown = change.preview(now)
        new_seal = digest(form, shown)
        if job.is_change and seal in (None, new_seal):
            warning = change.warning(now)
            return {"is_applied": True, **_saying(success=change.apply(signed), warning=warning)}
        if (impacts := change.impacts(now)) is not None:
            shown += impacts_html(impacts)
    except Refusal as refusal:
        door = FormDoor(labels=job.page["labels"] if job.page else {})
        return _saying(error=door.word(refusal.message))
    differs = "This differs from your preview. Check it, and apply again." if job.is_change else ""
    return {"preview": shown, "seal": new_seal, **_saying(warning=differs)}


def _saying(**by_level: str) -> dict[str, Any]:
    levels = messages.DEFAULT_LEVELS
    said = [
        [levels[name.upper()], conditional_escape(text)] for name, text in by_level.items() if text
    ]
    return {"messages": said}
