"""The one page of settings for the whole site."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from ratings.admin.base import StaffAdmin
from ratings.admin.display import grid
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal
from ratings.models import SiteSettings
from ratings.site.branding import MAX_LOGO_BYTES, read_colour, read_logo
from ratings.site.ladder_links import live_links
from ratings.site.site_settings import configure_site, time_zones


class TimeZoneField(forms.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            choices=lambda: [(zone, zone.replace("_", " ")) for zone in time_zones()],
            label=_("Time zone"),
            help_text=_("Times are shown in it, and read in it when they name no zone."),
            required=False,
            **options,
        )

    def clean(self, value: Any) -> str | None:
        return super().clean(value) or None  # None keeps the present zone.


class SiteForm(forms.ModelForm):
    language = forms.TypedChoiceField(
        choices=settings.LANGUAGES,
        required=False,
        empty_value=None,
        help_text="For chat posts, and for visitors whose browser asks for none of these.",
    )
    logo = forms.FileField(
        required=False, help_text="PNG, JPEG, WebP or GIF, up to 4 MiB. It is shown on dark blue."
    )
    remove_logo = forms.BooleanField(required=False)

    def clean(self) -> None:
        """A fault is shown beside its field, so that the rest need not be typed again."""
        super().clean()
        data, upload = self.cleaned_data, self.cleaned_data.get("logo")
        data["logo"] = b"" if data.get("remove_logo") else None
        if upload:
            data["logo"] = upload.read(MAX_LOGO_BYTES + 1)
        for field, read in {"colour": read_colour, "logo": read_logo}.items():
            try:
                if data.get(field):
                    read(data[field])  # type: ignore[operator]
            except Refusal as refusal:
                self.add_error(field, FormDoor(self).word(refusal.message))


@admin.register(SiteSettings)
class SiteSettingsAdmin(StaffAdmin):
    form = SiteForm
    fields = [
        *("name", "visibility", "sign_up_open", "language", "time_zone", "fixed_time_zone"),
        *("colour", "logo", "remove_logo", "links_in_use"),
    ]
    readonly_fields = ["fixed_time_zone", "links_in_use"]
    radio_fields = {"visibility": admin.VERTICAL}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        unused = set() if obj and obj.logo_version else {"remove_logo"}
        unused |= set() if self.has_change_permission(request) else {"logo", "remove_logo"}
        unused.add("time_zone" if settings.TIME_ZONE_IS_SET else "fixed_time_zone")
        return [name for name in self.fields if name not in unused]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name == "time_zone":
            return TimeZoneField()
        return super().formfield_for_dbfield(db_field, request, **options)

    @admin.display(description="time zone")
    def fixed_time_zone(self, site: SiteSettings) -> str:
        return f"{site.zone}, as the server's TIME_ZONE setting says."

    def get_object(self, request: HttpRequest, *args: Any, **kwargs: Any) -> SiteSettings:
        return SiteSettings.load()

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        return redirect("admin:ratings_sitesettings_change", SiteSettings.load().pk)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        values = {name: value for name, value in form.cleaned_data.items() if name != "remove_logo"}
        configure_site(actor=request.user.get_username(), now=timezone.now(), **values)

    def links_in_use(self, site: SiteSettings) -> str:
        rows = [
            (
                format_html(
                    '<a href="{}">{}</a>',
                    reverse("share", args=[link.format.game.slug, link.format.slug]),
                    link.format,
                ),
                link.get_purpose_display(),
            )
            for link in live_links(timezone.now()).order_by("format", "purpose")
        ]
        return grid(["Ladder", "Link"], rows) if rows else "None. Open a ladder, and choose Share."
