"""Each translation is there, is compiled, and keeps the English text's placeholders and tags."""

import re
from collections import Counter

import polib
import pytest
from django.conf import settings
from django.utils.translation import to_locale

LOCALES = [to_locale(code) for code, _name in settings.LANGUAGES if code != "en"]
KEPT = re.compile(r"%\(\w+\)s|%%|\{[^}]*\}|</?\w[^>]*>")


def catalogue(locale, ending):
    return f"{settings.LOCALE_PATHS[0]}/{locale}/LC_MESSAGES/django.{ending}"


def forms(entry):
    """Each English form with its translation."""
    if entry.msgid_plural:
        return [(entry.msgid, entry.msgstr_plural[0]), (entry.msgid_plural, entry.msgstr_plural[1])]
    return [(entry.msgid, entry.msgstr)]


def by_key(entries):
    return {(entry.msgctxt, entry.msgid): forms(entry) for entry in entries}


@pytest.fixture(scope="module", params=LOCALES)
def locale(request):
    return request.param


@pytest.fixture(scope="module")
def entries(locale):
    return polib.pofile(catalogue(locale, "po"))


def test_every_message_is_translated(entries):
    assert entries
    assert [entry.msgid for entry in entries if not entry.translated()] == []


def test_placeholders_and_tags_are_kept(entries):
    broken = [
        translated
        for entry in entries
        for english, translated in forms(entry)
        if Counter(KEPT.findall(english)) != Counter(KEPT.findall(translated))
    ]
    assert broken == []


def test_the_compiled_catalogue_is_current(locale, entries):
    assert by_key(polib.mofile(catalogue(locale, "mo"))) == by_key(entries), "Run `make messages`."
