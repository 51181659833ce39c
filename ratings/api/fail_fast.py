"""Bounds on the work of refusing a body, which could otherwise hold a million faults."""

from typing import Any

from pydantic import ValidationError, ValidationInfo, ValidatorFunctionWrapHandler, WrapValidator

from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.messages.message import Fault, Message
from ratings.messages.refusals import Refusal

MAX_FAULTS = 1000
#: A fix may name every participant of a match.
MAX_FIELDS = MAX_PARTICIPANTS
#: No list may be longer, and validation stops there.
_MAX_ITEMS = 1000


def _check_until_too_many_faults(
    item: Any, check: ValidatorFunctionWrapHandler, info: ValidationInfo
) -> Any:
    tally = {} if info.context is None else info.context  # Ninja makes one for each body.
    if tally.get("faults", 0) >= MAX_FAULTS:
        return item  # The list is refused already, so this item need not be checked.
    try:
        return check(item)
    except ValidationError as error:
        tally["faults"] = tally.get("faults", 0) + error.error_count()
        raise


#: Annotates a list's items. Once they have shown `MAX_FAULTS`, the rest go unread.
FAIL_FAST = WrapValidator(_check_until_too_many_faults)


def refuse_wide_objects(value: Any, path: tuple[str | int, ...] = ()) -> None:
    """Each unknown field would be a fault of its own. Only metadata has fields of any name."""
    if isinstance(value, dict):
        if len(value) > MAX_FIELDS:
            message = Message("too_many_fields", "must have at most {most} fields", most=MAX_FIELDS)
            raise Refusal.of([Fault(path or ("body",), message)])
        for name, inner in value.items():
            if type(inner) in (dict, list) and name != "metadata":
                refuse_wide_objects(inner, (*path, name))
    elif isinstance(value, list):
        for index, inner in enumerate(value[:_MAX_ITEMS]):
            if inner and type(inner) is dict:
                refuse_wide_objects(inner, (*path, index))
