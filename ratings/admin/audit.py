from django.contrib import admin
from django.utils.text import Truncator

from ratings.admin.base import ReadOnlyAdmin
from ratings.admin.display import FormatFilter, grid
from ratings.models import AuditEntry


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "actor", "action", "format", "player", "reason"]
    list_filter = ["action", ("format", FormatFilter), "created_at"]
    list_select_related = ["format__game", "player"]
    search_fields = ["actor", "reason", "player__name"]
    fields = ["created_at", "actor", "action", "format", "player", "reason", "details_shown"]

    @admin.display(description="details")
    def details_shown(self, entry: AuditEntry) -> str:
        rows = ((key, Truncator(value).chars(2000)) for key, value in entry.details.items())
        return grid(["What", "Value"], rows)
