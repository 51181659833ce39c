from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils import timezone

from ratings.admin.base import ReadOnlyAdmin
from ratings.models import Format


class FormatFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> Any:
        return [(format.pk, str(format)) for format in Format.objects.select_related("game")]


class ActionAdmin(ReadOnlyAdmin):
    """A list whose actions all need one permission, which they name as `act`."""

    action_permission: str
    list_display_links: Any = None

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [column for column in self.list_display if column != "__str__"]

    def has_act_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(f"matchmaking.{self.action_permission}")


def signed_by(request: HttpRequest, data: dict[str, Any]) -> dict[str, Any]:
    """What the audit log needs, as arguments."""
    return {"actor": request.user.get_username(), "reason": data["reason"], "now": timezone.now()}
