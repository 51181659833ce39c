"""The link that creates the first staff account, so that there is never a default password."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.core.signing import BadSignature, TimestampSigner
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from config.operations.backups import is_in_use
from config.operations.first_run import LadderForm, SiteForm, set_up_site
from pages.accounts.double_clicks import survives_double_click
from ratings import db
from ratings.accounts.names import USERNAME_RULE
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal
from ratings.models import SiteSettings

_LIFETIME = timedelta(days=1)
_SIGNER_SALT = "first staff"
FIRST_RUN_LOCK = "first-staff"


def first_staff_path() -> str | None:
    """The link's path, for as long as no staff account exists."""
    if _has_staff():
        return None
    return reverse("first-staff", args=[TimestampSigner(salt=_SIGNER_SALT).sign("staff")])


def is_first_run(token: str) -> bool:
    try:
        TimestampSigner(salt=_SIGNER_SALT).unsign(token, max_age=_LIFETIME)
    except BadSignature:
        return False
    return not _has_staff()


@login_not_required
@survives_double_click
def create_first_staff(request: HttpRequest, token: str) -> HttpResponse:
    if not is_first_run(token):
        raise Http404
    sent, stored = request.POST or None, SiteSettings.load()
    form: UserCreationForm = UserCreationForm(sent)
    form.fields["username"].widget.attrs["autofocus"] = False  # it would scroll past the rest
    form.fields["username"].help_text = USERNAME_RULE
    site = SiteForm(sent, initial={name: getattr(stored, name) for name in SiteForm.base_fields})
    ladder = LadderForm(sent)
    context = {
        "form": form,
        "site_form": site,
        "ladder_form": ladder,
        "can_restore": not is_in_use(),
        "token": token,
    }
    with db.lock(FIRST_RUN_LOCK):
        if _has_staff():
            raise Http404
        if not (form.is_valid() and site.is_valid() and ladder.is_valid()):
            return render(request, "first_staff.html", context)
        form.instance.is_staff = form.instance.is_superuser = True
        try:
            with transaction.atomic():
                user = form.save()
                answers = {"site": site.cleaned_data, "ladder": ladder.cleaned_data}
                format = set_up_site(organiser=user, now=timezone.now(), **answers)
        except Refusal as refusal:
            cause = FormDoor(ladder).word(refusal.message)
            return render(request, "first_staff.html", {**context, "refusal": cause})
    login(request, user, backend=settings.AUTHENTICATION_BACKENDS[0])
    return redirect(f"{format.get_absolute_url()}?welcome" if format else "admin:index")


def _has_staff() -> bool:
    return User.objects.filter(is_staff=True).exists()
