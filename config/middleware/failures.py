"""Answers for failures that no view handles: a refusal, a wrong method, a bug, a lost database."""

import logging
from collections.abc import Callable

from django.core.handlers.exception import response_for_exception
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from config.middleware.cors import open_to_scripts
from ratings import db
from ratings.api.responses import problem, refused
from ratings.messages.doors import FormDoor
from ratings.messages.message import Message
from ratings.messages.refusals import Refusal

logger = logging.getLogger(__name__)

GetResponse = Callable[[HttpRequest], HttpResponse]

DATABASE_DOWN = (OperationalError, InterfaceError)
RETRY_SECONDS = 2
_MOST_REPEATS = 3
#: In `request.META` once the request has lost a deadlock. No header can put it there.
_LOST_DEADLOCK = "ladderhouse.lost_deadlock"


def is_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")


def turn_away(
    request: HttpRequest, status: int, message: Message, retry_seconds: int | None = None
) -> HttpResponse:
    """An answer that needs no database: a problem document for a program, a line for a person."""
    if is_api(request):
        response = problem(status, message)
        # Any script may read these, even on a private site, since they tell nothing of a ladder.
        if status in (408, 429, 503):
            open_to_scripts(response)
    else:
        response = HttpResponse(FormDoor().word(message), "text/plain; charset=utf-8", status)
    if retry_seconds:
        response["Retry-After"] = retry_seconds
    return response


class FailureMiddleware:
    def __init__(self, get_response: GetResponse) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        # No order of locks avoids every deadlock: a change to a tournament's fixture can seat
        # players whom a ban has locked. The loser is rolled back, and a 503 would only ask the
        # client to send it again. An uploaded file cannot be read twice, so that is left to them.
        for _repeat in range(_MOST_REPEATS):
            if not request.META.pop(_LOST_DEADLOCK, False) or request.FILES:
                break
            response = self.get_response(request)
        if response.status_code >= 400 and is_api(request):
            _make_a_problem(request, response)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Refusal):
            return refusal_page(request, error)
        return database_is_down(request, error) if isinstance(error, DATABASE_DOWN) else None


def answer_failure(request: HttpRequest, error: Exception) -> HttpResponse:
    """What the middleware would have answered, had the view itself raised this."""
    if isinstance(error, Refusal):
        return refused(error) if is_api(request) else refusal_page(request, error)
    if isinstance(error, DATABASE_DOWN):
        return database_is_down(request, error)
    response = response_for_exception(request, error)
    if is_api(request):
        _make_a_problem(request, response)
    return response


def too_busy(request: HttpRequest) -> HttpResponse:
    message = Message("too_busy", _("The site is too busy. Try again in a moment."))
    return turn_away(request, 503, message, RETRY_SECONDS)


def database_is_down(request: HttpRequest, error: Exception) -> HttpResponse:
    if isinstance(error, OperationalError) and db.is_deadlock(error):
        logger.warning("A request lost a deadlock.")
        request.META[_LOST_DEADLOCK] = True
        return too_busy(request)
    logger.error("The database did not answer: %s", str(error).partition("\n")[0])
    message = Message("database_down", _("The database is not answering. Try again in a moment."))
    return turn_away(request, 503, message, RETRY_SECONDS)


def _make_a_problem(request: HttpRequest, response: HttpResponse) -> None:
    """Turn an error from Django or Ninja into a problem document, and keep its other headers."""
    if response.get("Content-Type") == "application/problem+json":
        return
    document = problem(response.status_code, _message_for(request, response))
    response.content = document.content
    response["Content-Type"] = document["Content-Type"]
    response["Content-Length"] = len(document.content)


def _message_for(request: HttpRequest, response: HttpResponse) -> Message:
    if allowed := response.get("Allow"):
        return Message(
            "method_not_allowed",
            "This endpoint takes {allowed}, not {method}.",
            allowed=allowed,
            method=request.method,
        )
    if response.status_code >= 500:
        return Message("server_error", "Something broke on our side. It has been logged.")
    if response.status_code == 404:
        return Message("nothing_here", "There is nothing at this address.")
    return Message("bad_request", "The request could not be understood.")


def refusal_page(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    template = "404.html" if refusal.status == 404 else "refused.html"
    cause = FormDoor().word(refusal.message)
    return render(request, template, {"cause": cause}, status=refusal.status)
