"""Whether a file is a later version of one imported before, and so what it has lost.

Last year's file shares no rows with this year's, whatever they are called. A version of a file
shares most of them, however it was renamed or saved.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ratings.engine.moments import Moment
from ratings.models import Format, Import
from ratings.models.fields import as_moment

#: Fewer distinct rows than this can open two files alike by chance.
_TELLING_OPENING = 3


class FileHistory(NamedTuple):
    """The earlier imports of one file."""

    original_id: int
    imports: list[Import]


def histories_of(format: Format) -> list[FileHistory]:
    imports = defaultdict(list)
    for earlier in format.imports.filter(undone_at=None).defer("replaced", "shared").order_by("pk"):
        imports[earlier.original_id or earlier.pk].append(earlier)
    return [FileHistory(*item) for item in imports.items()]


def has_times_of(earlier: Import, moments: Iterable[Moment | None]) -> bool:
    """Whether a file has a row for each time in this import, as if its names had been misread."""
    times = Counter(earlier.matches.values_list(as_moment("ended_at"), flat=True).iterator(5000))
    return len(times) >= _TELLING_OPENING and times <= Counter(moments)


def earlier_versions(
    histories: Collection[FileHistory],
    *,
    file_name: str,
    opening: list[int],
    rows: int,
    shared: Counter[int],
) -> list[FileHistory]:
    """`shared` counts, by import, the matches that this file also has, edited or not."""

    def is_version(history: FileHistory) -> bool:
        is_namesake = any(earlier.file_name == file_name for earlier in history.imports)
        in_common = sum(shared[earlier.pk] for earlier in history.imports)
        smaller = min(rows, sum(earlier.added for earlier in history.imports))
        if in_common and (is_namesake or 2 * in_common >= smaller):
            return True
        # The same rows under other dates or IDs: read with another date order, say.
        before = history.imports[-1].opening
        is_telling = is_namesake or len(set(before)) >= _TELLING_OPENING
        return bool(before) and is_telling and before == opening[: len(before)]

    return list(filter(is_version, histories))
