"""What a script on another site may ask of the API, and read of its answers."""

from django.http import HttpRequest, HttpResponse

# With no `Authorization` among the headers: a key does not belong in a web page.
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, HEAD, POST",
    "Access-Control-Allow-Headers": "Content-Type, If-None-Match",
    "Access-Control-Max-Age": "86400",
}


def answer_preflight(request: HttpRequest) -> HttpResponse | None:
    if request.method == "OPTIONS" and "HTTP_ACCESS_CONTROL_REQUEST_METHOD" in request.META:
        return HttpResponse(status=204, headers=_PREFLIGHT)
    return None


def open_to_scripts(response: HttpResponse) -> HttpResponse:
    response["Access-Control-Allow-Origin"] = "*"
    response["Access-Control-Expose-Headers"] = "Allow, Retry-After, WWW-Authenticate"
    return response
