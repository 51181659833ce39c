"""Pydantic's errors as messages of our own."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ratings.messages.message import Fault, Invalid, Message
from ratings.messages.refusals import Refusal

M = TypeVar("M", bound=BaseModel)

# Our code and sentence, by the type of pydantic's error or by how that type begins.
_MESSAGES = {
    "missing": ("required", "is required"),
    "extra_forbidden": ("unknown_field", "is not a known field"),
    "greater_than_equal": ("under_minimum", "must be at least {ge}"),
    "greater_than": ("not_over", "must be over {gt}"),
    "less_than_equal": ("over_maximum", "must be at most {le}"),
    "less_than": ("not_under", "must be under {lt}"),
    "string_too_short": ("empty", "must not be empty"),
    "string_too_long": ("too_long", "must have at most {max_length} characters"),
    "string_pattern_mismatch": ("bad_character", "has a character that is not allowed"),
    "too_short": ("too_few", "must list at least {min_length}"),
    "too_long": ("too_many", "must list at most {max_length}"),
    **dict.fromkeys(("enum", "literal_error"), ("not_a_choice", "must be {expected}")),
    "decimal_max_places": ("too_many_decimals", "must have at most {decimal_places} decimals"),
    "int": ("not_a_whole_number", "must be a whole number"),
    "bool": ("not_true_or_false", "must be true or false"),
    "string": ("not_text", "must be text"),
    **dict.fromkeys(("float", "decimal", "finite"), ("not_a_number", "must be a number")),
    **dict.fromkeys(("list", "tuple"), ("not_a_list", "must be a list")),
    **dict.fromkeys(("dict", "model"), ("not_an_object", "must be an object with named fields")),
}
_OTHERWISE = ("invalid", "is not valid")


def faults_in(error: ValidationError) -> list[Fault]:
    return [
        Fault(tuple(part for part in detail["loc"] if part != "[key]"), message_for(detail))
        for detail in error.errors(include_url=False)
    ]


def message_for(detail: Mapping[str, Any]) -> Message:
    kind, values = detail["type"], detail.get("ctx", {})
    if isinstance(error := values.get("error"), Invalid):
        return error.message
    code, sentence = _MESSAGES.get(kind) or _MESSAGES.get(kind.partition("_")[0], _OTHERWISE)
    return Message(code, sentence, **values)


def validated(model: type[M], values: Mapping[str, Any]) -> M:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise Refusal.of(faults_in(error)) from None
