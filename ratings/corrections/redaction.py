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


class Redaction:
    def __init__(self, words: Collection[str], new_ids: Mapping[str, str]) -> None:
        self.new_ids = new_ids  # by the old
        self._words = sorted(set(words) - {""}, key=len, reverse=True)
        # Whole words, and not a number inside a date or a score. `(?!)` matches nothing.
        either = "|".join(map(re.escape, self._words)) or "(?!)"
        self._pattern = re.compile(
            rf"(?<!\w)(?!(?<=\d[-:/.])\d)({either})(?!\w|(?<=\d)[-:/.]\d)", re.IGNORECASE
        )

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

    def of_text(self, text: str) -> str:
        return self._pattern.sub(ANONYMOUS_NAME, text)

    def of_json(self, value: Any) -> Any:
        """A value or key that is their ID becomes the new ID, so that it still means them."""
        if isinstance(value, list):
            return list(map(self.of_json, value))
        if isinstance(value, dict):
            redacted: dict[str, Any] = {}
            for key, item in value.items():
                new_key = self.of_json(key)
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
        parts = {max(re.findall(r"\w+", word), key=len, default=word) for word in self._words}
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
