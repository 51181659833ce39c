from typing import Any

from django.http import HttpRequest

from ratings.admin.base import ReadOnlyAdmin


class ActionAdmin(ReadOnlyAdmin):
    """A list whose actions all need one permission, which they name as `act`."""

    action_permission: str
    list_display_links: Any = None

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [column for column in self.list_display if column != "__str__"]

    def has_act_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(f"matchmaking.{self.action_permission}")
