from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model


def possible_keys(model: type[Model], values: Iterable[Any]) -> list[Any]:
    """Those that could be a row's primary key. Looking up any other would raise an error."""
    keys = []
    for value in values:
        with suppress(ValidationError):
            keys.append(model._meta.pk.clean(value, None))
    return keys
