"""The Moderator group: it can void and pardon, but not change rules or keys."""

from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission

MODERATOR = "Moderator"


def create_moderator_group(**_: Any) -> None:
    """Once it exists it is the operator's, and later migrations leave it as they have set it."""
    group, created = Group.objects.get_or_create(name=MODERATOR)
    for app in apps.get_app_configs() if created else ():
        if wanted := getattr(app, "MODERATOR_PERMISSIONS", []):
            create_permissions(app, verbosity=0)  # Django may not have reached this app yet
            codenames = [name.removeprefix(f"{app.label}.") for name in wanted]
            own = Permission.objects.filter(content_type__app_label=app.label)
            group.permissions.add(*own.filter(codename__in=codenames))
