"""Naming the functions that jobs call, and asking for a call."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.utils import timezone

from ratings.models import Job

#: An account, or the name of something that has none, such as an API key.
Actor = User | AnonymousUser | str

#: Every process has them all, since their modules are imported as Django starts.
FUNCTIONS: dict[str, "JobFunction"] = {}


@dataclass(frozen=True)
class JobFunction:
    name: str
    call: Callable[..., Any]
    is_change: bool
    on_error: Callable[[Job], None] | None

    def enqueue(
        self,
        arguments: Mapping[str, Any],
        *,
        actor: Actor,
        permissions: Iterable[str] = (),
        **fields: Any,
    ) -> Job:
        """An account must still have the `permissions` when it starts. `fields` are the `Job`'s."""
        return Job.objects.create(
            name=self.name,
            arguments=arguments,
            actor=name_of(actor),
            user_id=None if isinstance(actor, str) else actor.pk,
            permissions=[] if isinstance(actor, str) else list(permissions),
            is_change=self.is_change,
            created_at=timezone.now(),
            **fields,
        )


def job_function(
    name: str, *, is_change: bool = False, on_error: Callable[[Job], None] | None = None
) -> Callable[[Callable[..., Any]], JobFunction]:
    """Register a function that takes the job and its arguments, and returns the outcome as JSON.

    It is called again if its process dies. `job.has_acted` then says whether the earlier call
    committed an audited change. `on_error` is given a job that is about to end with an `error`.
    """

    def register(call: Callable[..., Any]) -> JobFunction:
        FUNCTIONS[name] = JobFunction(name, call, is_change, on_error)
        return FUNCTIONS[name]

    return register


def name_of(actor: Actor) -> str:
    return actor if isinstance(actor, str) else actor.get_username()
