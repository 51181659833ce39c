"""Undoing an import must not delete a match that another import's file also holds.

Such a match belongs to the first import. The others list its key in `shared`, and inherit it when
the first is undone. Keys are listed as runs, from a first key to a last, so a file that comes again
each week with a million known rows costs a few numbers.
"""

from collections.abc import Iterable, Mapping
from itertools import groupby

from django.db.models import F, QuerySet

from ratings.models import Format, Import, Match


def as_runs(keys: Iterable[int]) -> list[list[int]]:
    runs = groupby(enumerate(sorted(set(keys))), lambda placed: placed[1] - placed[0])
    return [[run[0], run[-1]] for run in ([key for _, key in group] for _, group in runs)]


def shared_keys(import_: Import) -> list[int]:
    return [key for first, last in import_.shared for key in range(first, last + 1)]


def is_imported_already(format: Format, keys: Iterable[int]) -> bool:
    """Whether these are just the matches of one import, whose file has then come again."""
    wanted = set(keys)
    imported = Match.objects.exclude(imported_by=None)
    for import_ in _standing(format).order_by("-pk"):
        if import_.matches.count() <= len(wanted):
            held = {*import_.matches.values_list("pk", flat=True), *shared_keys(import_)}
            # One that a game's server has reported since is no import's any more.
            if held >= wanted and not imported.filter(pk__among=held - wanted).exists():
                return True
    return False


def follow_new_keys(format: Format, new_keys: Mapping[int, int]) -> None:
    for import_ in _standing(format).exclude(shared=[]):
        import_.shared = as_runs(new_keys.get(key, key) for key in shared_keys(import_))
        import_.save(update_fields=["shared"])


def held_by_no_other(import_: Import) -> QuerySet[Match]:
    return import_.matches.exclude(pk__among={k for h in _heirs(import_) for k in shared_keys(h)})


def hand_on(import_: Import) -> int:
    """Give each of its matches to the earliest other import that holds it, and count them."""
    handed = 0
    for heir in _heirs(import_):
        taken = import_.matches.filter(pk__among=shared_keys(heir)).update(imported_by=heir)
        Import.objects.filter(pk=heir.pk).update(added=F("added") + taken)
        handed += taken
    return handed


def _heirs(import_: Import) -> QuerySet[Import]:
    return _standing(import_.format).exclude(pk=import_.pk).exclude(shared=[]).order_by("pk")


def _standing(format: Format) -> QuerySet[Import]:
    return format.imports.filter(undone_at=None).defer("replaced")
