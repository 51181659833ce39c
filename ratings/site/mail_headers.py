"""The site's name on the mail that it sends."""

from email.utils import formataddr, parseaddr

from django.conf import settings

from ratings.models.site_lease import current_site


def sender() -> str:
    """A name that `EMAIL_FROM` gives comes before the site's."""
    name, address = parseaddr(settings.DEFAULT_FROM_EMAIL)
    if name or not address.isascii():
        return settings.DEFAULT_FROM_EMAIL
    return formataddr((_site_name(), address))


def with_site_name(subject: str) -> str:
    return f"[{_site_name()}] {subject}"


def _site_name() -> str:
    """On one line, and with nothing that a mail program would decode as an encoded word."""
    return " ".join(current_site().name.replace("=?", "= ?").split())
