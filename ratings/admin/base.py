"""What every admin list shares."""

from functools import cached_property
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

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
    change_form_template = "admin/change_form_with_actions.html"

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        """The list's actions are also buttons on each object's own page."""
        hidden = self.pointless_actions(context["original"]) if context["original"] else set()
        choices = self.get_action_choices(request, default_choices=[])
        context["object_actions"] = [(name, label) for name, label in choices if name not in hidden]
        return super().render_change_form(request, context, *args, **kwargs)

    def pointless_actions(self, obj: Any) -> set[str]:
        """Those not to offer on this object's page."""
        return set()

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        listing = super().get_changelist_instance(request)
        if not listing.query and not listing.has_active_filters:
            listing.full_result_count = listing.result_count  # or it offers to "Show all"
        return listing

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
        if "\0" in search_term:
            return queryset.none(), False
        return (self.search(request, queryset, search_term) if search_term else queryset), False

    def search(self, request: HttpRequest, queryset: QuerySet, text: str) -> QuerySet:
        return super().get_search_results(request, queryset, text)[0]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyAdmin(StaffAdmin):
    """Its rows change only through actions, which call the product's own functions."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
