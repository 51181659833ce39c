"""The one guard against the NUL character, which any user can send.

PostgreSQL raises an error on text that holds NUL, and SQLite cuts it short in some comparisons. So
every statement passes through here. A search for such text finds nothing, and a write is refused.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

from django.utils.translation import gettext as _

from ratings.messages.refusals import Refusal

_STORES = re.compile(r"\bINSERT\b|\bUPDATE \S+ SET\b")


def guard_against_nul(execute: Callable, sql: str, params: Any, many: bool, context: Any) -> Any:
    """One of Django's execute wrappers. Bulk writes hold checked text, and are not searched."""
    if params and not many:
        for value in params:
            if isinstance(value, str) and "\0" in value:
                if _STORES.search(sql):
                    raise Refusal("nul_character", _("Text must not contain a null character."))
                return execute(sql, with_null_for_nul(params), many, context)
    return execute(sql, params, many, context)


def with_null_for_nul(values: Iterable[Any]) -> list[Any]:
    """Puts SQL's NULL, which equals nothing, in place of each text that holds NUL."""
    return [None if isinstance(value, str) and "\0" in value else value for value in values]
