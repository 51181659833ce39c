"""One rendering of a page for all the visitors who would see the same."""

import time
from collections.abc import Callable
from functools import lru_cache

from django.contrib.messages import get_messages
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse

from ratings.models import Format, SiteSettings


def shared_page(
    request: HttpRequest, format: Format, render: Callable[[], HttpResponse]
) -> HttpResponse:
    """The version is read with each request and before the page, so no rating is ever stale.

    A page lasts only for its second, for what changes without a rating, such as a name.
    """
    if request.user.is_authenticated or get_messages(request):
        return render()
    pages = _pages_of(int(time.monotonic()))
    key = format.tables_version, format.rule_history, request.get_full_path()
    if content := pages.get(key):
        return HttpResponse(content)
    response = render()
    # A form's token belongs to one visitor.
    if not request.META.get("CSRF_COOKIE_NEEDS_UPDATE"):
        pages[key] = response.content
    return response


@lru_cache(maxsize=1)
def _pages_of(second: int) -> dict[tuple[int, str, str], bytes]:
    return {}


@receiver(post_save, sender=SiteSettings)
def _forget_pages(**_: object) -> None:
    _pages_of.cache_clear()
