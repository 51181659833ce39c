"""What every admin list shares."""

from functools import cached_property
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpRequest

MAX_LISTED = 10_000


class _CappedPaginator(Paginator):
    """Counting a million rows is the slowest thing a list could do. Filters reach the rest."""

    @cached_property
    def count(self) -> int:
        return self.object_list.order_by().values("pk")[:MAX_LISTED].count()  # type: ignore[attr-defined]


class StaffAdmin(admin.ModelAdmin):
    """Costs the same however large its table grows. Nothing is deleted unless a subclass allows."""

    paginator = _CappedPaginator
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyAdmin(StaffAdmin):
    """Its rows change only through actions, which call the product's own functions."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
