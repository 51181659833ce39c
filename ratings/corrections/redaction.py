"""Taking one person's names and IDs out of what others have typed."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import reduce
from operator import or_
from typing import Any

import orjson
from django.db.models import Q, QuerySet

from ratings.models import Player
from ratings.models.names import searchable

ANONYMOUS_NAME = "Anonymous"
#: A number of up to this many digits is likelier a round, a year or a score than someone's ID.
_SHORT_NUMBER = 5
#: What stands between the parts of a name, as in `Bob Ray`, `bob_ray` and `bob-ray`.
_JOINER = r"[ _-]+"


def _parts_of(word: str) -> list[str]:
    return re.split(rf"(?<=[^\W_]){_JOINER}(?=[^\W_])", word)


def _pattern_of(words: Collection[str], is_strict: Callable[[str], bool]) -> re.Pattern[str]:
    """Finds whole words, however their parts are joined. An underscore ends all but strict ones."""

    def whole(word: str) -> str:
        letter = r"\w" if is_strict(word) else r"[^\W_]"
        return rf"(?<!{letter}){_JOINER.join(map(re.escape, _parts_of(word)))}(?!{letter})"

    # A number inside a date or a score is left. `(?!)` matches nothing.
    either = "|".join(map(whole, words)) or "(?!)"
    return re.compile(rf"(?!(?<=\d[-:/.])\d)({either})(?!(?<=\d)[-:/.]\d)", re.IGNORECASE)


class Redaction:
    def __init__(self, words: Collection[str], new_ids: Mapping[str, str]) -> None:
        self.new_ids = new_ids  # by the old
        self._words = sorted(set(words) - {""}, key=len, reverse=True)
        self._pattern = _pattern_of(self._words, str.isdecimal)
        # Keys are mostly a program's words, and `max_players` is not about Max.
        self._key_pattern = _pattern_of(self._words, lambda word: len(_parts_of(word)) == 1)

    def without_numbers(self) -> "Redaction":
        """For scores, where a bare number is no one's ID."""
        return Redaction([word for word in self._words if not word.isdecimal()], self.new_ids)

    def unambiguous(self) -> "Redaction":
        """For rows that are not theirs: without short numbers, or what another player goes by."""
        folded = {word: searchable(word) for word in self._words}
        others = Player.objects.filter(folded_name__in=folded.values(), merged_into=None)
        taken = set(others.values_list("folded_name", flat=True))
        words = [
            word
            for word in self._words
            if folded[word] not in taken and not (word.isdecimal() and len(word) <= _SHORT_NUMBER)
        ]
        return Redaction(words, self.new_ids)

    def finds(self, text: str | None) -> bool:
        return bool(text and self._pattern.search(text))

    def finds_key(self, key: str) -> bool:
        return bool(self._key_pattern.search(key))

    def of_text(self, text: str) -> str:
        return self._pattern.sub(ANONYMOUS_NAME, text)

    def of_json(self, value: Any) -> Any:
        """A value or key that is their ID becomes the new ID, so that it still means them."""
        if isinstance(value, list):
            return list(map(self.of_json, value))
        if isinstance(value, dict):
            redacted: dict[str, Any] = {}
            for key, item in value.items():
                new_key = self.of_json(key) if self.finds_key(key) else key
                while new_key != key and (new_key in value or new_key in redacted):
                    new_key += "_"
                redacted[new_key] = self.of_json(item)
            return redacted
        if type(value) in (str, int) and self.finds(text := str(value)):
            return self.new_ids.get(text) or self.of_text(text)
        return value

    def suspects(self, rows: QuerySet, field: str) -> QuerySet:
        """The rows whose field may hold a word, so that only those have to be read."""
        # JSON escapes some punctuation, and SQLite ignores the case of ASCII letters only.
        parts = {max(re.findall(r"[^\W_]+", word), key=len, default=word) for word in self._words}
        parts |= {
            cased
            for part in parts
            if not part.isascii()
            for cased in (part.lower(), part.upper(), part.title())
        }
        holds_one = reduce(or_, (Q((f"{field}__icontains", p)) for p in parts), Q(pk__in=[]))
        return rows.filter(holds_one)

    def apply(self, rows: QuerySet, field: str) -> None:
        longest = getattr(rows.model._meta.get_field(field), "max_length", None)
        self._rewrite(rows, field, lambda text: self.of_text(text)[:longest])

    def apply_to_json(self, rows: QuerySet, field: str) -> None:
        """For a text field that holds JSON."""

        def redacted(text: str) -> str:
            new = self.of_json(old := orjson.loads(text))
            return text if new == old else orjson.dumps(new).decode()

        self._rewrite(rows, field, redacted)

    def _rewrite(self, rows: QuerySet, field: str, redacted: Callable[[str], str]) -> None:
        for pk, text in self.suspects(rows, field).values_list("pk", field):
            if (new := redacted(text)) != text:
                rows.model._base_manager.filter(pk=pk).update(**{field: new})
