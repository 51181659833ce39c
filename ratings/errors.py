"""Refusals: what the product says no to, in words that any door can pass on."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

M = TypeVar("M", bound=BaseModel)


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


# By the type of pydantic's error, or by how that type begins.
_PLAIN_WORDS = {
    "missing": "is required",
    "extra_forbidden": "is not a known field",
    "greater_than_equal": "must be at least {ge}",
    "greater_than": "must be over {gt}",
    "less_than_equal": "must be at most {le}",
    "less_than": "must be under {lt}",
    "string_too_short": "must not be empty",
    "string_too_long": "must have at most {max_length} characters",
    "string_pattern_mismatch": "has a character that is not allowed",
    "too_short": "must list at least {min_length}",
    "too_long": "must list at most {max_length}",
    "enum": "must be {expected}",
    "literal_error": "must be {expected}",
    "decimal_max_places": "must have at most {decimal_places} decimals",
    "int": "must be a whole number",
    "bool": "must be true or false",
    "string": "must be text",
    **dict.fromkeys(("float", "decimal", "finite"), "must be a number"),
    **dict.fromkeys(("list", "tuple"), "must be a list"),
    **dict.fromkeys(("dict", "model"), "must be an object with named fields"),
}


def faults_in(error: ValidationError) -> list[Fault]:
    return [
        Fault(tuple(part for part in detail["loc"] if part != "[key]"), plain_message(detail))
        for detail in error.errors(include_url=False)
    ]


def plain_message(detail: Mapping[str, Any]) -> str:
    """One of pydantic's errors, in our own words."""
    kind = detail["type"]
    if kind == "value_error":
        return detail["msg"].removeprefix("Value error, ")
    words = _PLAIN_WORDS.get(kind) or _PLAIN_WORDS.get(kind.partition("_")[0], "is not valid")
    return words.format_map(detail.get("ctx", {}))


def validated(model: type[M], values: Mapping[str, Any]) -> M:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise Refusal.of(faults_in(error)) from None
