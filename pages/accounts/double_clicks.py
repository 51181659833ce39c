"""Forms that work once, made safe to send twice.

On a double click, a browser drops the answer to the first request, with any cookie in it. So the
first request leaves a receipt in the cache, and the second is answered, or signed in, from that.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth import BACKEND_SESSION_KEY, load_backend, login
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.crypto import salted_hmac
from django.views.csrf import csrf_failure

from ratings import db

_RECEIPT_SECONDS = 30

View = Callable[..., HttpResponse]


def survives_double_click(view: View) -> View:
    @wraps(view)
    def once(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if onward := _redirect_again(request):
            return onward
        if request.method != "POST":
            return view(request, **kwargs)
        with db.lock(_lock_name(request)):
            response = _answer_from_receipt(request) or view(request, **kwargs)
            if isinstance(response, HttpResponseRedirect) and request.user.is_authenticated:
                _leave_receipt(request, response.url)
        return response

    return once


def once_per_tap(request: HttpRequest, act: Callable[[], str]) -> str:
    """Do what a member's form asks, and return the address that `act` gives for its outcome.

    The same form, sent again at once, gets that address without acting. A refusal is not kept.
    """
    if not (key := _receipt_key(request)):
        return act()
    with db.lock(f"tap-{key[:2]}"):
        if (outcome := cache.get(key)) is None:
            outcome = act()
            cache.set(key, outcome, _RECEIPT_SECONDS)
    return outcome


def refuse_unless_repeated(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in changes the CSRF token, so a click that follows the answer has a stale one."""
    return _redirect_again(request) or csrf_failure(request, reason)


def _redirect_again(request: HttpRequest) -> HttpResponse | None:
    """The redirect that this page gave before, if it is the page that signed this session in."""
    url = request.session.get(_digest(request.get_full_path()))
    return HttpResponseRedirect(url) if url and request.user.is_authenticated else None


def _lock_name(request: HttpRequest) -> str:
    """Requests for one username share a lock. A lock can be a file, so there are only 256."""
    wanted = request.POST.get("username", "").strip().lower() or request.path
    return f"entry-{_digest(wanted)[:2]}"


def _leave_receipt(request: HttpRequest, url: str) -> None:
    request.session[_digest(request.get_full_path())] = url
    if key := _receipt_key(request):
        receipt = (request.user.pk, request.session[BACKEND_SESSION_KEY], url)
        cache.add(key, receipt, _RECEIPT_SECONDS)


def _answer_from_receipt(request: HttpRequest) -> HttpResponse | None:
    if (key := _receipt_key(request)) and (receipt := cache.get(key)):
        user_id, backend, url = receipt
        if user := load_backend(backend).get_user(user_id):
            login(request, user, backend)
            return HttpResponseRedirect(url)
    return None


def _receipt_key(request: HttpRequest) -> str | None:
    """The CSRF token is new each time a form is shown, so only that one page can match."""
    if not request.POST.get("csrfmiddlewaretoken"):
        return None
    return _digest(f"{request.get_full_path()} {request.POST.urlencode()}")


def _digest(text: str) -> str:
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()
