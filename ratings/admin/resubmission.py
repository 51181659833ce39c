"""Guards against a form that is sent twice, or was left open while its subject changed."""

from django.core.cache import cache
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from ratings.messages.refusals import Conflict

_REMEMBERED_SECONDS = 7 * 24 * 3600


class SentTwice(Conflict):
    pass


def digest(*parts: object) -> str:
    return salted_hmac("admin form", repr(parts), algorithm="sha256").hexdigest()


def note_submission(request: HttpRequest) -> None:
    """Refuse a form that was sent before. Each showing of a form has a CSRF token of its own."""
    if "csrfmiddlewaretoken" in request.POST and not cache.add(
        submission_key(request), 1, _REMEMBERED_SECONDS
    ):
        raise SentTwice("sent_twice", "That form was sent twice, and acted on once.")


def forget_submission(request: HttpRequest) -> None:
    """Nothing came of it, so it may be sent again."""
    cache.delete(submission_key(request))


def check_unchanged(request: HttpRequest, state: str) -> None:
    """A form posts back, as `opened`, the digest of what it was first shown."""
    if request.POST.get("opened", state) != state:
        raise Conflict(
            "form_outdated",
            "This has changed since you opened it, so nothing was done. Here it is now.",
        )


def submission_key(request: HttpRequest) -> str:
    """The same for two requests only if one repeats the other."""
    return f"submitted:{digest(request.get_full_path(), sorted(request.POST.lists()))}"
