from typing import Any

from pydantic_core import from_json


class NotJson(ValueError):  # noqa: N818
    pass


def read_json(text: str | bytes) -> Any:
    """Parse JSON from outside. orjson would round a number past 64 bits, which may be an ID."""
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise NotJson(str(error)) from None
