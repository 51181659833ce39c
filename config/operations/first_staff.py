"""The link that creates the first staff account, so that there is never a default password."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.core.signing import BadSignature, TimestampSigner
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from pages.accounts.double_clicks import survives_double_click
from ratings import db

_LIFETIME = timedelta(days=1)
_SIGNER_SALT = "first staff"


def first_staff_path() -> str | None:
    """The link's path, for as long as no staff account exists."""
    if _has_staff():
        return None
    return reverse("first-staff", args=[TimestampSigner(salt=_SIGNER_SALT).sign("staff")])


@survives_double_click
def create_first_staff(request: HttpRequest, token: str) -> HttpResponse:
    try:
        TimestampSigner(salt=_SIGNER_SALT).unsign(token, max_age=_LIFETIME)
    except BadSignature:
        raise Http404 from None
    form: UserCreationForm = UserCreationForm(request.POST or None)
    with db.lock("first-staff"):
        if _has_staff():
            raise Http404
        if not form.is_valid():
            return render(request, "first_staff.html", {"form": form})
        form.instance.is_staff = form.instance.is_superuser = True
        user = form.save()
    login(request, user, backend=settings.AUTHENTICATION_BACKENDS[0])
    return redirect("admin:index")


def _has_staff() -> bool:
    return User.objects.filter(is_staff=True).exists()
