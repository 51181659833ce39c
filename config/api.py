"""The API's root: the apps' endpoints, and every error as a problem document."""

from collections.abc import Callable
from itertools import product
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import ResolverMatch
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError, ValidationErrorContext
from ninja.operation import Operation
from ninja.parser import Parser

from matchmaking.api import bans, open_matches, rosters, tickets
from matchmaking.tournaments.api import entrants, rounds, tournaments
from ratings.api import accounts, corrections, events, games, matches, players, predictions
from ratings.api.document import polish
from ratings.api.fail_fast import refuse_wide_objects
from ratings.api.parameters import refuse_unknown_parameters
from ratings.api.responses import problem, refused
from ratings.matches.json_input import NotJson, read_json
from ratings.messages.message import Fault, Message
from ratings.messages.refusals import Refusal
from ratings.messages.validation import message_for
from seasons import api as seasons
from seasons import schedule_api, strengths_api


class _JsonParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        body = read_json(request.body)
        refuse_wide_objects(body)
        return body


class _Api(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> Any:
        """Ninja lists every answer as plain JSON, and our errors have a media type of their own."""
        schema = super().get_openapi_schema(**options)
        for path in schema["paths"].values():
            for operation in path.values():
                for status, answer in operation["responses"].items():
                    if status >= 400:
                        [shape] = answer["content"].values()
                        answer["content"] = {"application/problem+json": shape}
        return polish(schema)

    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    def validation_error_from_error_contexts(
        self, error_contexts: list[ValidationErrorContext]
    ) -> ValidationError:
        """Ninja turns a validator's exception into text, which would lose an `Invalid`'s code."""
        error = super().validation_error_from_error_contexts(error_contexts)
        originals = (one for c in error_contexts for one in c.pydantic_validation_error.errors())
        for detail, original in zip(error.errors, originals, strict=True):
            detail["ctx"] = original.get("ctx", {})
        return error


api = _Api(
    title="Ladderhouse",
    version="1",
    description="Ranked play for any game. Writes need `Authorization: Bearer KEY` for the game.",
    urls_namespace="api",
    parser=_JsonParser(),
)
api.add_decorator(refuse_unknown_parameters, mode="view")
_ROUTERS = (
    games.router,
    seasons.router,
    schedule_api.router,
    strengths_api.router,
    players.router,
    matches.router,
    corrections.router,
    events.router,
    tickets.router,
    open_matches.router,
    rosters.router,
    bans.router,
    tournaments.router,
    entrants.router,
    rounds.router,
    accounts.router,
    predictions.router,
)
for _router in _ROUTERS:
    api.add_router("", _router)

# Ninja serves all the methods of a path from one Django view, and names it after one of them.
_ENDPOINTS = {
    (f"api:{named.view_func.__name__}", method): operation.view_func
    for router in _ROUTERS
    for path in router.path_operations.values()
    for named, operation in product(path.operations, repeat=2)
    for method in operation.methods
}


def endpoint_of(route: ResolverMatch, method: str) -> Callable | None:
    """The function that answers this call, if it is a call to the API."""
    return _ENDPOINTS.get((route.view_name, method))


@api.exception_handler(Refusal)
def _refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return refused(refusal)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    faults = []
    for detail in error.errors:
        source, *path = detail["loc"]
        # Past "body" comes the name of the view's argument, which means nothing to the caller.
        names = [part for part in path if isinstance(part, str)]
        path = (path[1:] or ["body"]) if source == "body" else names[-1:]
        faults.append(Fault(tuple(path), message_for(detail)))
    return _refused(request, Refusal.of(faults))


@api.exception_handler(AuthenticationError)
def _unauthorized(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    message = Message(
        "key_required", "Send `Authorization: Bearer KEY`, with a key that has not been revoked."
    )
    response = problem(401, message, [Fault(("Authorization",), message)])
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(HttpError)
def _unreadable(request: HttpRequest, error: HttpError) -> HttpResponse:
    if isinstance(error.__cause__, Refusal):
        return _refused(request, error.__cause__)
    if isinstance(error.__cause__, NotJson):
        message = Message(
            "body_not_json", "The body is not valid JSON: {cause}.", cause=error.__cause__
        )
    else:
        message = Message("unreadable_body", "{cause}", cause=error)
    return problem(error.status_code, message, [Fault(("body",), message)])


@csrf_exempt
def no_such_endpoint(request: HttpRequest) -> HttpResponse:
    message = Message(
        "no_such_endpoint", "There is no such endpoint. They are listed at /api/v1/docs."
    )
    return problem(404, message)
