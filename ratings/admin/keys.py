from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from ratings.admin.base import StaffAdmin
from ratings.admin.confirm import show_once
from ratings.keys import create_api_key, revoke_api_keys
from ratings.models import ApiKey


@admin.register(ApiKey)
class ApiKeyAdmin(StaffAdmin):
    list_display = ["prefix", "name", "game", "can_sign_in_players", "created_at", "revoked_at"]
    list_filter = ["game", ("revoked_at", admin.EmptyFieldListFilter)]
    list_select_related = ["game"]
    search_fields = ["name", "prefix"]
    autocomplete_fields = ["game"]
    actions = ["revoke"]

    def get_readonly_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> list[str]:
        return ["game", "prefix", "created_at", "revoked_at"] if obj else []

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=form.changed_data)  # so as not to undo a revocation
        else:
            key, obj.secret = create_api_key(**form.cleaned_data)
            obj.pk, obj.prefix = key.pk, key.prefix

    def response_add(
        self, request: HttpRequest, obj: Any, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        note = "Copy it now: only its hash is kept."
        return show_once(self, request, title=f"A key for {obj.game}", note=note, secret=obj.secret)

    @admin.action(description="Revoke", permissions=["change"])
    def revoke(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> None:
        self.message_user(request, f"Keys revoked: {revoke_api_keys(keys, now=timezone.now())}.")
