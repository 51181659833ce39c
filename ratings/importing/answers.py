"""What staff have said about how to read a table, kept for the next file with the same headers.

An import keeps its own answers, so undoing it forgets them.
"""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import Any

from ratings.importing.columns import looks_like_a_header
from ratings.importing.dates import looks_like_a_date
from ratings.importing.entries import Row
from ratings.importing.headers import squash
from ratings.importing.options import Options
from ratings.models import Format

#: The options that say how to read a table. The others are about one file, or about the log.
ANSWERS = (
    "columns",
    "words",
    "no_header",
    "sheet",
    "only",
    "encoding",
    "date_order",
    "duration_clock",
    "split",
    "lowest_wins",
    "mirrored",
)

#: By the key of a table, the options that it was last imported with.
Remembered = dict[str, dict[str, Any]]


def remembered_answers(format: Format) -> Remembered:
    if not format.pk:
        return {}
    imports = format.imports.filter(undone_at=None, is_unfinished=False).order_by("pk")
    kept = imports.values_list("answers", flat=True)
    return {key: answers for by_key in kept for key, answers in by_key.items()}


def answers_in(options: Options) -> dict[str, Any]:
    return {name: value for name in ANSWERS if (value := getattr(options, name))}


def with_answers(options: Options, answers: dict[str, Any]) -> Options:
    """Fill in what the options leave open."""
    earlier = Options(**answers)
    columns = earlier.columns | options.columns
    if "ignore" in earlier.columns and "ignore" in options.columns:
        ignored = [*earlier.columns_of("ignore"), *options.columns_of("ignore")]
        columns["ignore"] = list(dict.fromkeys(ignored))
    merged: dict[str, Any] = {"columns": columns, "words": earlier.words | options.words}
    return replace(options, **answers | answers_in(options) | merged)


def key_of(headers: Sequence[str], top: Sequence[Row]) -> str:
    """Without headers, a table is known by its width and by where its dates are."""
    if any(headers):
        return _digest("\n".join(map(squash, headers)).rstrip())
    row = top[-1][1]
    return _digest(repr((len(row), [n for n, cell in enumerate(row) if looks_like_a_date(cell)])))


def recall(remembered: Remembered, top: Sequence[Row]) -> dict[str, Any]:
    """The answers for the table that begins with these rows."""
    if not remembered or not top:
        return {}
    keys = [key_of(row, top) for _, row in top]
    if not any(looks_like_a_header(row) for _, row in top):
        keys.append(key_of([], top))
    return next((remembered[key] for key in keys if key in remembered), {})


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
