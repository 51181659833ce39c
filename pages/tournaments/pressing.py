"""What the forms of these pages share: who may send them, and how they are answered."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from matchmaking.tournaments.organisers import check_organiser
from pages.accounts.double_clicks import once_per_tap
from pages.layout.addresses import next_address
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal

View = Callable[..., HttpResponse]


def takes_forms(view: View) -> View:
    return never_cache(require_http_methods(["GET", "HEAD", "POST"])(view))


def for_organisers(view: View) -> View:
    @takes_forms
    @login_required
    @wraps(view)
    def guarded(request: HttpRequest, **address: Any) -> HttpResponse:
        check_organiser(request.user)
        return view(request, **address)

    return guarded


def answer(request: HttpRequest, act: Callable[[], str | None]) -> HttpResponse:
    """Act once, and go to the address that `act` gives, or else back to the form's page."""
    back = next_address(request.POST, request.get_full_path())
    try:
        return redirect(once_per_tap(request, lambda: act() or back))
    except Refusal as refusal:
        messages.error(request, FormDoor().word(refusal.message))
    # A browser keeps the old fragment if the address has none, and the refusal is at the top.
    return redirect(back.partition("#")[0] + "#content")


def submit(request: HttpRequest, form: BaseForm, act: Callable[[], str]) -> HttpResponse | None:
    """Like `answer`, for a form that keeps what was typed. None if it is to be shown again."""
    if not form.is_valid():
        return None
    try:
        return redirect(once_per_tap(request, act))
    except Refusal as refusal:
        form.add_error(None, FormDoor(form).word(refusal.message))
        return None


def number(typed: str | None) -> int:
    if not (typed and typed.isascii() and typed.isdecimal() and len(typed) < 19):
        raise Refusal("form_not_filled_in", _("Fill in the form, and then press its button."))
    return int(typed)


def numbers(typed: Iterable[str]) -> list[int]:
    return list(map(number, typed))
