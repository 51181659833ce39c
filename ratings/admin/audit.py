from django.contrib import admin
from django.utils.text import Truncator

from ratings.admin.base import ReadOnlyAdmin
from ratings.admin.display import FormatFilter, grid, in_words
from ratings.models import AuditEntry


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "actor", "action", "format", "player", "about", "reason"]
    list_filter = ["action", ("format", FormatFilter), "created_at"]
    list_select_related = ["format__game", "player"]
    search_fields = ["actor", "reason", "player__name", "details"]
    fields = ["created_at", "actor", "action", "format", "player", "reason", "details_shown"]

    def about(self, entry: AuditEntry) -> str:
        subject = [
            entry.details[key] for key in ("game", "season", "matches") if key in entry.details
        ]
        return Truncator(in_words(subject)).chars(60)

    @admin.display(description="details")
    def details_shown(self, entry: AuditEntry) -> str:
        rows = ((key, Truncator(in_words(v)).chars(2000)) for key, v in entry.details.items())
        return grid(["What", "Value"], rows)
