"""Changing the site's own settings."""

from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django.conf import settings
from django.db import transaction

from ratings.journal.audit import audit
from ratings.matches.schema import has_control_characters
from ratings.messages.refusals import Refusal
from ratings.models import SiteSettings
from ratings.models.site_lease import end_leases
from ratings.site.api_keys import digest_of
from ratings.site.branding import read_colour, read_logo

MAX_NAME_LENGTH = 60


@transaction.atomic
def configure_site(
    *,
    actor: str,
    now: datetime,
    name: str | None = None,
    visibility: str | None = None,
    colour: str | None = None,
    logo: bytes | None = None,
    sign_up_open: bool | None = None,
    time_zone: str | None = None,
    language: str | None = None,
) -> None:
    """None leaves a setting as it is. An empty `colour` or `logo` brings back the usual one."""
    wanted: dict[str, Any] = {"sign_up_open": sign_up_open}
    if name is not None:
        wanted["name"] = _read_name(name)
    if visibility is not None:
        wanted["visibility"] = _read_visibility(visibility)
    if time_zone is not None:
        wanted["time_zone"] = _read_time_zone(time_zone)
    if language is not None:
        wanted["language"] = _read_language(language)
    if colour is not None:
        wanted["colour"] = colour and read_colour(colour)
    png = read_logo(logo) if logo else ""
    if logo is not None:
        wanted["logo_version"] = png and digest_of(png)[:16]
    site, _ = SiteSettings.objects.select_for_update().get_or_create(pk=1)
    if changes := {k: new for k, new in wanted.items() if new not in (None, getattr(site, k))}:
        image = {"logo_png": png} if "logo_version" in changes else {}
        SiteSettings.objects.filter(pk=1).update(**changes, **image)
        audit("configure site", actor=actor, reason="The site's settings.", now=now, **changes)
        end_leases()


def _read_name(name: str) -> str:
    if not 0 < len(name.strip()) <= MAX_NAME_LENGTH or has_control_characters(name):
        raise Refusal(
            "bad_site_name",
            "The site's name is 1 to {most} characters, on one line.",
            most=MAX_NAME_LENGTH,
            field="name",
        )
    return name.strip()


def _read_visibility(visibility: str) -> str:
    if visibility not in SiteSettings.Visibility.values:
        raise Refusal(
            "bad_visibility",
            "The visibility is public or members, not {given!r}.",
            given=visibility,
            field="visibility",
        )
    return visibility


def _read_language(code: str) -> str:
    if code.lower() not in (known := dict(settings.LANGUAGES)):
        raise Refusal(
            "no_such_language",
            "There is no language {given!r}. Choose from {known}.",
            given=code,
            known=", ".join(known),
            field="language",
        )
    return code.lower()


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"Factory", "localtime"})  # Neither is a place.


def _read_time_zone(name: str) -> str:
    if settings.TIME_ZONE_IS_SET:
        raise Refusal(
            "time_zone_is_overridden",
            "TIME_ZONE is set to {zone}, and overrides this. Unset it first.",
            zone=settings.TIME_ZONE,
            field="time_zone",
        )
    if known := next((zone for zone in time_zones() if zone.lower() == name.lower()), None):
        return known
    raise Refusal(
        "no_such_time_zone",
        "There is no time zone {given!r}. Name one like Europe/Berlin or UTC.",
        given=name,
        field="time_zone",
    )
