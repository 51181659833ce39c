"""Guards against a form that is sent twice, or was left open while its subject changed."""

from django.core.cache import cache
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from ratings.messages.refusals import Conflict

_REMEMBERED_SECONDS = 7 * 24 * 3600


class SentTwice(Conflict):
    def __init__(self) -> None:
        super().__init__("That form was sent twice, and acted on once.")


def digest(*parts: object) -> str:
    return salted_hmac("admin form", repr(parts), algorithm="sha256").hexdigest()


def claim_submission(request: HttpRequest) -> None:
    """Call it just before acting. Each rendering of a form has a CSRF token of its own."""
    if "csrfmiddlewaretoken" in request.POST and not cache.add(
        _key(request), 1, _REMEMBERED_SECONDS
    ):
        raise SentTwice


def release_submission(request: HttpRequest) -> None:
    """Nothing came of it, so it may be sent again."""
    cache.delete(_key(request))


def check_unchanged(request: HttpRequest, state: str) -> None:
    """A form posts back, as `opened`, the digest of what it was first shown."""
    if request.POST.get("opened", state) != state:
        raise Conflict("This has changed since you opened it, so nothing was done. Here it is now.")


def _key(request: HttpRequest) -> str:
    return f"submitted:{digest(request.path, sorted(request.POST.lists()))}"
