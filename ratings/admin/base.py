"""What every admin list shares."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.views.main import ChangeList
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from ratings.admin.display import show_refusal
from ratings.admin.fields import Picker
from ratings.admin.resubmission import SentTwice, check_unchanged, digest, note_submission
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal

MAX_LISTED = 10_000


class _CappedPaginator(Paginator):
    """Counting a million rows is the slowest thing a list could do. Filters reach the rest."""

    @cached_property
    def count(self) -> int:
        return self.object_list.order_by().values("pk")[:MAX_LISTED].count()  # type: ignore[attr-defined]


def refusals(**checks: Callable[[], object]) -> dict[str, str]:
    """Run the checks, and return the words of each refusal under the name of its check."""
    said = {}
    for name, check in checks.items():
        try:
            check()
        except Refusal as refusal:
            said[name] = FormDoor().word(refusal.message)
    return said


class StaffAdmin(admin.ModelAdmin):
    """A list whose cost does not grow with its table. It deletes nothing by default."""

    paginator = _CappedPaginator
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    change_form_template = "admin/change_form_with_actions.html"
    if_sent_twice = ""

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: dict[str, Any] | None = None,
    ) -> HttpResponse:
        """Refuse a form that is outdated or sent twice, and show any refusal as a message."""
        stored = self.get_object(request, object_id) if object_id else None
        editable = self.get_form(request, stored, change=True).base_fields if stored else {}
        opened = digest(model_to_dict(stored, list(editable))) if stored else ""
        context = {**(extra_context or {}), "opened": opened}
        try:
            check_unchanged(request, opened)
            return super().changeform_view(request, object_id, form_url, context)
        except SentTwice as repeat:
            messages.info(request, f"{FormDoor().word(repeat.message)} {self.if_sent_twice}")
            return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")
        except Refusal as refusal:
            show_refusal(request, refusal)
            return redirect(request.get_full_path())

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name in self.get_autocomplete_fields(request):
            kwargs.setdefault("widget", Picker(db_field, self.admin_site))
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Any:
        note_submission(request)  # If saving fails, the rollback forgets this too.
        return super().save_form(request, form, change)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        """The list's actions are also buttons on each object's own page."""
        hidden = self.pointless_actions(context["original"]) if context["original"] else {}
        choices = self.get_action_choices(request, default_choices=[])
        context["object_actions"] = [(name, label) for name, label in choices if name not in hidden]
        return super().render_change_form(request, context, *args, **kwargs)

    def pointless_actions(self, obj: Any) -> dict[str, str]:
        """The actions that would be refused or do nothing for this object, with the reasons."""
        return {}

    def response_action(self, request: HttpRequest, queryset: QuerySet) -> Any:
        """A list offers every action, so a pointless one is refused before any form is filled."""
        if "step" not in request.POST and request.POST.get("select_across", "0") == "0":
            chosen = queryset.filter(pk__in=request.POST.getlist(ACTION_CHECKBOX_NAME))
            action = request.POST.get("action", "")
            reasons = [self.pointless_actions(obj).get(action, "") for obj in chosen]
            if reasons and all(reasons):
                messages.error(request, " ".join(dict.fromkeys(reasons)))
                return None
        return super().response_action(request, queryset)

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        listing = super().get_changelist_instance(request)
        if not listing.query and not listing.has_active_filters:
            listing.full_result_count = listing.result_count  # Otherwise Django offers "Show all".
        return listing

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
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
