from functools import wraps
from typing import Any

from allauth.account.decorators import secure_admin_login
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.views.autocomplete import AutocompleteJsonView
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseRedirect

from ratings.db.primary_keys import possible_keys
from ratings.models import Player
from ratings.models.players import ANONYMOUS_ID
from ratings.models.site_lease import current_site


class _Autocomplete(AutocompleteJsonView):
    def get_queryset(self) -> QuerySet:
        found = super().get_queryset()
        if found.model is not Player:
            return found
        return found.filter(merged_into=None).exclude(external_id__startswith=ANONYMOUS_ID)

    def serialize_result(self, obj: Any, to_field_name: str) -> dict[str, str]:
        """Two players may share a name, so each shows their ID too."""
        text = getattr(obj, "name_and_id", str(obj))
        return {"id": str(getattr(obj, to_field_name)), "text": text}


class StaffSite(admin.AdminSite):
    index_title = "Overview"

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        name = current_site().name
        return super().each_context(request) | {"site_header": name, "site_title": name}

    def login(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """Staff sign in where players do, so that one throttle covers both."""
        return secure_admin_login(super().login)(request, extra_context)

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        """Django raises an error if a row that was ticked for an action has an impossible key."""
        model = getattr(getattr(view, "__self__", None), "model", None)

        @wraps(view)
        def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            ticked = request.POST.getlist(ACTION_CHECKBOX_NAME)
            if model and len(possible_keys(model, ticked)) < len(ticked):
                messages.error(request, f"There is no such {model._meta.verbose_name}.")
                return HttpResponseRedirect(request.get_full_path())
            return view(request, *args, **kwargs)

        return super().admin_view(checked, cacheable)

    def autocomplete_view(self, request: HttpRequest) -> Any:
        return _Autocomplete.as_view(admin_site=self)(request)

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """The league's own work comes before accounts."""
        ours = {"ratings": 0, "seasons": 1, "matchmaking": 2}
        apps = super().get_app_list(request, app_label)
        return sorted(apps, key=lambda app: ours.get(app["app_label"], len(ours)))
