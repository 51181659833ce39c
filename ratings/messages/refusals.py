"""Refusals: the exceptions with which the product says no to bad input."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from ratings.messages.message import Fault, Joined, Message

_MOST_FAULTS_SAID = 5


class Refusal(Exception):  # noqa: N818
    """Bad input. `status` is its HTTP status, and `extra` joins the API's problem document.

    The code, the sentence and the other keywords make its `Message`. `field` is the one at fault.
    """

    status = 422

    def __init__(
        self,
        code: str,
        sentence: str,
        /,
        *,
        field: str | None = None,
        extra: Mapping[str, Any] | None = None,
        **values: Any,
    ) -> None:
        self.message = Message(code, sentence, **values)
        self.faults = [Fault((field,), self.message)] if field else []
        self.extra = extra or {}

    def __str__(self) -> str:
        return str(self.message)

    @classmethod
    def saying(cls, message: Message, *, field: str | None = None) -> Self:
        refusal = cls(message.code, message.sentence, field=field)
        refusal.message.values = message.values
        return refusal

    @classmethod
    def of(cls, faults: Iterable[Fault]) -> Self:
        """It has the faults' code if they share one."""
        faults = list(faults)
        codes = {fault.message.code for fault in faults}
        code = codes.pop() if len(codes) == 1 else "several_faults"
        said, more = Joined(faults[:_MOST_FAULTS_SAID], "; "), len(faults) - _MOST_FAULTS_SAID
        sentence = "{faults}; and {more:,} more" if more > 0 else "{faults}"
        refusal = cls(code, sentence, faults=said, more=more)
        refusal.faults = faults
        return refusal


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409
