"""The audit log, with each entry's details in words."""

from typing import Any

from django.contrib import admin
from django.utils.text import Truncator

from ratings.admin.base import ReadOnlyAdmin
from ratings.admin.display import FormatFilter, grid, in_words, start_in_words
from ratings.corrections.void_causes import describe_causes
from ratings.messages.words import plural
from ratings.models import AuditEntry, Player

_SUBJECTS = ("game", "season", "key", "matches", "match", "merged", "after")


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "actor", "action", "format", "player", "about", "reason"]
    list_filter = ["action", ("format", FormatFilter), "created_at"]
    list_select_related = ["format__game", "player"]
    search_fields = ["actor", "reason", "player__name", "details"]
    fields = ["created_at", "actor", "action", "format", "player", "reason", "details_shown"]

    def about(self, entry: AuditEntry) -> str:
        details = _readable(entry)
        if starts := details.get("starts"):
            count = details["players"]
            return start_in_words(*starts[0][1:]) if count == 1 else plural(count, "player")
        subject = [details[key] for key in _SUBJECTS if key in details]
        return Truncator(in_words(subject)).chars(60)

    @admin.display(description="details")
    def details_shown(self, entry: AuditEntry) -> str:
        details = _readable(entry)
        starts = details.pop("starts", [])
        rows = [(key, Truncator(in_words(value)).chars(2000)) for key, value in details.items()]
        players = Player.objects.filter(pk__among=[pk for pk, *_ in starts])
        names = {player.pk: player.name_and_id for player in players}
        rows += [
            (names.get(pk, "A deleted player"), start_in_words(*start)) for pk, *start in starts
        ]
        return grid(["What", "Value"], rows)


def _readable(entry: AuditEntry) -> dict[str, Any]:
    """The log holds players' keys, and is shown with their names of today."""
    details = dict(entry.details)
    if (
        merged := Player.objects.filter(pk=details["merged"]).first()
        if "merged" in details
        else None
    ):
        details["merged"] = merged.name_and_id
    if "lifted" in details:
        details["lifted"] = describe_causes(details["lifted"])
    return details
