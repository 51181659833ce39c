"""Refusals: what the product says no to, in words that any door can pass on."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pydantic import ValidationError


class Fault(NamedTuple):
    """One thing wrong with the input, and the path to it, such as `("participants", 0)`."""

    path: tuple[str | int, ...]
    message: str

    @property
    def field(self) -> str:
        return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in self.path).lstrip(".")

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.path else self.message


class Refusal(Exception):  # noqa: N818
    """Bad input. `status` is its HTTP status, and `extra` joins the API's problem document."""

    status = 422

    def __init__(self, message: str, *, field: str | None = None, **extra: Any) -> None:
        super().__init__(message)
        self.faults = [Fault((field,), message)] if field else []
        self.extra = extra

    @classmethod
    def of(cls, faults: Iterable[Fault]) -> "Refusal":
        faults = list(faults)
        shown = "; ".join(map(str, faults[:5]))
        refusal = cls(shown if len(faults) <= 5 else f"{shown}; and {len(faults) - 5:,} more")
        refusal.faults = faults
        return refusal


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


def faults_in(error: ValidationError) -> list[Fault]:
    return [
        Fault(tuple(detail["loc"]), plain_message(detail["msg"]))
        for detail in error.errors(include_url=False)
    ]


def plain_message(message: str) -> str:
    """Pydantic's message, without the parts that are meant for programmers."""
    return message.removeprefix("Value error, ").partition(", unable to parse")[0]
