"""Making and revoking API keys."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from ratings.admin.base import StaffAdmin
from ratings.admin.confirm import confirm, show_once, signed_by
from ratings.admin.display import grid
from ratings.models import ApiKey
from ratings.site.api_keys import audit_key, create_api_key, revoke_api_keys


@admin.register(ApiKey)
class ApiKeyAdmin(StaffAdmin):
    list_display = ["prefix", "name", "game", "can", "created_at", "last_used_at", "revoked_at"]
    list_filter = ["game", ("revoked_at", admin.EmptyFieldListFilter)]
    list_select_related = ["game"]
    search_fields = ["name", "prefix"]
    autocomplete_fields = ["game"]
    actions = ["revoke"]
    if_sent_twice = "A key is shown only once: if you missed it, revoke it and add another."

    def can(self, key: ApiKey) -> str:
        permissions = ", ".join(key.permissions) or "nothing"
        return f"{permissions} (trusted)" if key.is_trusted else permissions

    def get_readonly_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> list[str]:
        fixed = ["game", "prefix", "created_at", "last_used_at", "revoked_at"] if obj else []
        if getattr(request.user, "is_superuser", False):
            return fixed
        # Nor may others widen what a superuser's trust allows.
        guarded = ["can_sign_in_players"] if obj and obj.is_trusted else []
        return [*guarded, "is_trusted", *fixed]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        actor = request.user.get_username()
        if change:
            obj.save(update_fields=form.changed_data)  # so as not to undo a revocation
            if form.changed_data:
                audit_key("change key", obj, actor=actor)
        else:
            key, obj.secret = create_api_key(
                game=obj.game,
                name=obj.name,
                can=obj.permissions,
                is_trusted=obj.is_trusted,
                actor=actor,
            )
            obj.pk, obj.prefix = key.pk, key.prefix

    def response_add(
        self, request: HttpRequest, obj: Any, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        note = "Copy it now: only its hash is kept."
        return show_once(self, request, title=f"A key for {obj.game}", note=note, secret=obj.secret)

    def pointless_actions(self, key: ApiKey) -> dict[str, str]:
        return {"revoke": "This key is revoked already."} if key.revoked_at else {}

    @admin.action(description="Revoke", permissions=["change"])
    def revoke(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> HttpResponse:
        def apply(data: dict[str, Any]) -> str:
            return f"Keys revoked: {revoke_api_keys(keys, **signed_by(request, data))}."

        rows = [(str(key), str(key.game)) for key in keys.select_related("game")]
        title = "Revoke these keys, at once and for good"
        intro = grid(["Key", "Game"], rows)
        return confirm(self, request, title=title, intro=intro, subject=rows, apply=apply)
