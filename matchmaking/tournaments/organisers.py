"""Who may run tournaments. It is a permission of its own, which needs no access to admin."""

from datetime import datetime

from django.contrib.auth.models import AnonymousUser, Permission, User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from matchmaking.reporting.people import grant_permission, may_appoint
from ratings.messages.refusals import Forbidden

PERMISSION = "tournaments.organise"


def may_organise(user: User | AnonymousUser) -> bool:
    return user.has_perm(PERMISSION)


def check_organiser(user: User | AnonymousUser) -> None:
    if not may_organise(user):
        raise Forbidden("not_an_organiser", _("Only an organiser can do that."))


def organisers() -> QuerySet[User]:
    """Those who were appointed. Superusers and some groups can organise too."""
    return User.objects.filter(user_permissions=_permission()).order_by("username")


@transaction.atomic
def appoint_organiser(*, user: User, username: str, appointed: bool, now: datetime) -> None:
    """For every ladder of the site. With `appointed=False` it ends the appointment."""
    if not may_appoint(user):
        raise Forbidden(
            "cannot_appoint_organisers", _("Only staff who can change accounts appoint organisers.")
        )
    action = "appoint organiser" if appointed else "remove organiser"
    reason = "From the Tournaments page."
    grant_permission(
        _permission(), user, username, appointed, action=action, reason=reason, now=now
    )


def _permission() -> Permission:
    return Permission.objects.get(content_type__app_label="tournaments", codename="organise")
