"""Puts a table's headers and result words into English, by the lists in `languages.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

#: English words that stand beside those of any language, as in "Team Heim" or "Score joueur 1".
_BORROWED = "team|player|name|score|points|goals|set|match|date|id|elo|partner|defense|no|nr|a|b"
#: Alone, these are English. "Time" is also Portuguese for a team.
_NEVER_TRANSLATED = {"time"}
_MOST_TRANSLATED = 300


class Language(NamedTuple):
    #: English, by a word of a header.
    headers: dict[str, str]
    #: Meanings, by a cell's word.
    cells: dict[str, str]
    #: The ways to write win, draw and loss with a letter each.
    letters: list[str]


def bare(text: str) -> str:
    """Text without its case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text[:200].casefold())))


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def languages() -> dict[str, Language]:
    def by_word(lists: Mapping[str, list[str]]) -> dict[str, str]:
        return {bare(word): key for key, words in lists.items() for word in words}

    return {
        code: Language(by_word(own.get("headers", {})), by_word(own["cells"]), own["letters"])
        for code, own in _lists().items()
        if code != "names"
    }


@cache
def known_words(code: str) -> dict[str, str]:
    """The meaning of each word that a cell may hold, under headers in this language."""
    names = set(map(bare, _lists()["names"]))
    pairs = (pair for own in languages().values() for pair in own.cells.items())
    return {word: means for word, means in pairs if word not in names} | languages()[code].cells


@lru_cache(256)
def month_named(word: str) -> int | None:
    """The number of the one month whose name, in any of the languages, starts with this."""
    months = {
        number
        for code in languages()
        for number, name in enumerate(_lists()[code].get("months", "").split(), 1)
        if bare(name).startswith(bare(word))
    }
    return months.pop() if len(months) == 1 else None


def translate_headers(headers: Sequence[str]) -> tuple[str, dict[int, str]]:
    """The language that explains most headers, and by index those headers in English.

    A row has one language, since "Local" is the home side in Spanish and a venue in Portuguese.
    """
    words = [bare(header) for header in headers[:_MOST_TRANSLATED]]
    translations = {
        code: {n: english for n, word in enumerate(words) if (english := _translated(word, code))}
        for code in languages()
    }
    return max(translations.items(), key=lambda pair: len(pair[1]))


@lru_cache(4096)
def _translated(header: str, code: str) -> str:
    """Empty unless every part of the header is understood, and some part is not English."""
    english, parts = languages()[code].headers, _parts_of(code).findall(header)
    if "".join(parts) != header or header in _NEVER_TRANSLATED or not english.keys() & parts:
        return ""
    return "".join(english.get(part, part) for part in parts if english.get(part) != "filler")


@cache
def _parts_of(code: str) -> re.Pattern[str]:
    words = sorted([*languages()[code].headers, *_BORROWED.split("|")], key=len, reverse=True)
    return re.compile("|".join([*words, r"\d+"]))
