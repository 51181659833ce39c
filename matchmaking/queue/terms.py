"""Reading the queue's settings that staff type as lists, such as `tank=1, healer=1`."""

import re

from django.core.exceptions import ValidationError

from matchmaking.queue.roles import MAX_ROLES

MAX_ATTRIBUTES = 8
_ITEM = re.compile(r"(\w[\w -]{0,39}?)\s*(?:[=:]\s*([0-9]{1,7}))?")


def named_numbers(typed: str) -> dict[str, int | None]:
    """Names between commas, each perhaps with a number."""
    found: dict[str, int | None] = {}
    for item in filter(None, map(str.strip, typed.split(","))):
        if not (parts := _ITEM.fullmatch(item)):
            raise ValidationError(f"{item!r} is not a name, or a name with = and a whole number.")
        if parts[1] in found:
            raise ValidationError(f"{parts[1]!r} is listed twice.")
        found[parts[1]] = int(parts[2]) if parts[2] else None
    return found


def role_counts(typed: str) -> dict[str, int]:
    counts = named_numbers(typed)
    if len(counts) > MAX_ROLES:
        raise ValidationError(f"List at most {MAX_ROLES} roles.")
    if 0 in counts.values():
        raise ValidationError("Give each role at least one seat.")
    return {role: count or 1 for role, count in counts.items()}


def attribute_waits(typed: str) -> dict[str, int | None]:
    """For each attribute, how long a ticket insists on it. None is for ever."""
    if len(waits := named_numbers(typed)) > MAX_ATTRIBUTES:
        raise ValidationError(f"List at most {MAX_ATTRIBUTES} attributes.")
    return waits
