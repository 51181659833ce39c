"""What no view words for itself: a refusal, a wrong method, a bug, a database that is down."""

import logging
from collections.abc import Callable
from http import HTTPStatus

from django.core.handlers.exception import response_for_exception
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from config.middleware.cors import open_to_scripts
from ratings.api.responses import problem, refused
from ratings.messages.refusals import Refusal

logger = logging.getLogger(__name__)

GetResponse = Callable[[HttpRequest], HttpResponse]

DATABASE_DOWN = (OperationalError, InterfaceError)
RETRY_SECONDS = 2


def is_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")


def turn_away(
    request: HttpRequest, status: int, message: str, retry_seconds: int | None = None
) -> HttpResponse:
    """An answer that needs no database: a problem document for a program, a line for a person."""
    if is_api(request):
        response = problem(status, message)
        # These can come before we know whether the site is private, and tell nothing of a ladder.
        if status in (408, 429, 503):
            open_to_scripts(response)
    else:
        response = HttpResponse(message, "text/plain; charset=utf-8", status)
    if retry_seconds:
        response["Retry-After"] = retry_seconds
    return response


class FailureMiddleware:
    def __init__(self, get_response: GetResponse) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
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
    return turn_away(request, 503, "The site is too busy. Try again in a moment.", RETRY_SECONDS)


def database_is_down(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.error("The database did not answer: %s", str(error).partition("\n")[0])
    message = "The database is not answering. Try again in a moment."
    return turn_away(request, 503, message, RETRY_SECONDS)


def _make_a_problem(request: HttpRequest, response: HttpResponse) -> None:
    """Reword it in place, which keeps its other headers."""
    if response.get("Content-Type") == "application/problem+json":
        return
    detail = f"{HTTPStatus(response.status_code).description}."
    if allowed := response.get("Allow"):
        detail = f"This endpoint takes {allowed}, not {request.method}."
    document = problem(response.status_code, detail)
    response.content = document.content
    response["Content-Type"] = document["Content-Type"]
    response["Content-Length"] = len(document.content)


def refusal_page(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    template = "404.html" if refusal.status == 404 else "refused.html"
    return render(request, template, {"cause": str(refusal)}, status=refusal.status)
