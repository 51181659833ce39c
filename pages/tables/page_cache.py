"""One rendering of a page for all the visitors who would see the same."""

import time
from collections.abc import Callable
from functools import lru_cache

from django.contrib.messages import get_messages
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.utils.translation import get_language

from ratings.models import Format, SiteSettings


def shared_page(
    request: HttpRequest, format: Format, render: Callable[[], HttpResponse]
) -> HttpResponse:
    """Reuses a page among visitors who are not signed in, for at most a second.

    No rating is ever stale, since the key holds the tables' version, which each request reads
    before it renders. The time limit covers what changes without a new version, such as a name.
    """
    if request.user.is_authenticated or get_messages(request):
        return render()
    pages = _pages_of(int(time.monotonic()))
    key = format.tables_version, format.rule_history, request.get_full_path(), get_language()
    if content := pages.get(key):
        return HttpResponse(content)
    response = render()
    # A page with a CSRF token in it belongs to one visitor.
    if not request.META.get("CSRF_COOKIE_NEEDS_UPDATE"):
        pages[key] = response.content
    return response


@lru_cache(maxsize=1)
def _pages_of(second: int) -> dict[tuple[int, str, str, str | None], bytes]:
    return {}


@receiver(post_save, sender=SiteSettings)
def _forget_pages(**_: object) -> None:
    _pages_of.cache_clear()
