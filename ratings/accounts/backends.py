"""Sessions that began with a link, and so with no password."""

from typing import Any

from django.contrib.auth import login
from django.contrib.auth.backends import BaseBackend
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.translation import gettext as _

from ratings.messages.refusals import Forbidden


class LinkBackend(BaseBackend):
    """Ends such a session as soon as its account becomes staff."""

    def get_user(self, user_id: Any) -> User | None:
        user = User.objects.filter(pk=user_id).first()
        return user if user and _is_ordinary(user) else None


def check_linkable(user: User) -> None:
    if not _is_ordinary(user):
        raise Forbidden(
            "account_not_linkable",
            _("A link cannot sign in a staff or disabled account."),
            field="player",
        )


def sign_in_without_password(request: HttpRequest, user: User) -> None:
    check_linkable(user)
    login(request, user, backend=f"{__name__}.{LinkBackend.__name__}")


def _is_ordinary(user: User) -> bool:
    return user.is_active and not (user.is_staff or user.is_superuser)
