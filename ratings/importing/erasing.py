"""Removes an erased player's names from uploads and imports."""

import shutil
from functools import partial
from typing import Any

from django.db import transaction
from django.dispatch import receiver

from ratings.corrections.redaction import Redaction
from ratings.importing.limits import MB
from ratings.importing.uploads import cancel_import, file_of
from ratings.journal.signals import player_anonymised
from ratings.messages.refusals import Conflict
from ratings.models import Import, Upload

#: Other writers wait while a file is searched.
_MOST_SEARCHED = 4 * MB


@receiver(player_anonymised)
def forget_player(redaction: Redaction, **_: Any) -> None:
    """Delete each waiting file that may name the player. Staff still have their own copy."""
    for upload in Upload.objects.exclude(status=Upload.Status.DONE).select_for_update():
        if not _may_name(upload, redaction):
            continue
        if upload.status == Upload.Status.IMPORTING and not cancel_import(upload):
            raise Conflict(
                "file_naming_player_is_importing",
                "A file that may name them is being imported. Try again once it is in.",
            )
        transaction.on_commit(partial(shutil.rmtree, upload.folder, ignore_errors=True))
        upload.delete()
    elsewhere = redaction.unambiguous()
    for model in Import, Upload:
        elsewhere.apply(model.objects.all(), "file_name")
    # A column may be headed by a player's name.
    for pk, answers in Import.objects.values_list("pk", "answers"):
        if redaction.finds(str(answers)):
            Import.objects.filter(pk=pk).update(answers={})
    for upload in Upload.objects.only("report"):
        if elsewhere.finds(str(upload.report)):
            sections = [
                section | {part: elsewhere.of_json(section[part]) for part in ("title", "lines")}
                for section in upload.report["sections"]
            ]
            Upload.objects.filter(pk=upload.pk).update(
                report=upload.report | {"sections": sections}
            )


def _may_name(upload: Upload, redaction: Redaction) -> bool:
    """It is assumed to, unless it is a small file of plain UTF-8 in which no name is found."""
    file = file_of(upload)
    try:
        if file.stat().st_size > _MOST_SEARCHED:
            return True
        text = file.read_text(encoding="utf-8")
    except (OSError, UnicodeDecodeError):
        return True
    # UTF-16 has NULs between its letters, and an escape can spell a name in another way.
    is_plain = not any(mark in text for mark in ("\0", "\\", '""'))
    return not is_plain or redaction.finds(text) or redaction.finds(str(upload.options))
