"""Any player's or match's ID as one segment of a URL."""

import re
from urllib.parse import quote

from django.utils.http import RFC3986_SUBDELIMS

# Percent-encoding is not enough: servers decode %2F before routing, and browsers drop "..".
_ESCAPES = {"~": "~0", "/": "~1", ".": "~2"}
_CHARACTERS = {escape: character for character, escape in _ESCAPES.items()}
_UNSAFE = re.compile(r"[~/]|^\.")
_ESCAPED = re.compile("~[012]")


class IdConverter:
    regex = "[^/]+"

    @staticmethod
    def to_url(external_id: str) -> str:
        return _UNSAFE.sub(lambda found: _ESCAPES[found[0]], external_id)

    @staticmethod
    def to_python(segment: str) -> str:
        return _ESCAPED.sub(lambda found: _CHARACTERS[found[0]], segment)


def segment(external_id: str) -> str:
    """The ID as `reverse` would write it. Calling `reverse` for each row of a table is slow."""
    return quote(IdConverter.to_url(external_id), safe=RFC3986_SUBDELIMS + ":@")
