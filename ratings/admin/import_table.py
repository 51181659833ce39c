"""The part of an upload's form that asks what each column holds, and what each word means."""

from collections import Counter
from typing import Any

from django import forms

from ratings.importing.headers import ROLES, SEVERAL
from ratings.importing.options import MEANINGS, NO_COLUMN, Options

_OF_RATINGS = ("player", "rating", "deviation")


class TableForm(forms.Form):
    """`table` is as `uploads` reports it. A picker that is left alone changes no option."""

    def __init__(self, table: dict[str, Any], options: Options, data: Any, initial: dict) -> None:
        super().__init__(data, initial=initial)
        self._options = options
        #: By index, the role that each column has now.
        self._roles = {n: role for role, own in table.get("columns", {}).items() for n in own}
        roles = {role: label for role, label in ROLES.items() if _is_offered(role, options)}
        self._pickers = []
        for index, header in enumerate(table.get("headers", ())):
            self._pickers.append(name := f"role_{index + 1}")
            self.fields[name] = forms.ChoiceField(
                label=header or f"Column {index + 1}",
                choices={"": "Not read", **roles},
                initial=self._roles.get(index, ""),
                required=False,
            )
        words = dict.fromkeys([*options.words, *table.get("words", ())])
        # Named by the word, so that a page left open cannot give its answer to another.
        self._words = {f"word_{word.encode().hex()}": word for word in words}
        for name, word in self._words.items():
            self.fields[name] = forms.ChoiceField(
                label=f"“{word}”",
                choices={"": "Not known", **MEANINGS},
                initial=options.words.get(word, ""),
                required=False,
            )

    def pickers(self) -> list[forms.BoundField]:
        return [self[name] for name in self._pickers]

    def meanings(self) -> list[forms.BoundField]:
        return [self[name] for name in self._words]

    def clean(self) -> None:
        picked = self._picked()
        for role, count in Counter(picked.values()).items():
            if role and count > 1 and role not in SEVERAL and not self._take_over(role, picked):
                self.add_error(None, f"Only one column can be “{ROLES[role]}”.")

    def _take_over(self, role: str, picked: dict[int, str]) -> bool:
        """A role that is picked for one more column leaves the column that had it."""
        holders = [index for index, own in picked.items() if own == role]
        earlier = [index for index in holders if self._roles.get(index) == role]
        for index in earlier:
            self.cleaned_data[f"role_{index + 1}"] = ""
        return len(holders) - len(earlier) == 1

    def _answer(self, name: str) -> str:
        return self.cleaned_data.get(name, "") if name in self.data else self.fields[name].initial

    def _picked(self) -> dict[int, str]:
        return self._roles | dict(enumerate(map(self._answer, self._pickers)))

    def columns(self) -> dict[str, str | list[str]]:
        picked, columns = self._picked(), dict(self._options.columns)
        changed = [index for index, role in picked.items() if role != self._roles.get(index, "")]
        for role in {own for n in changed for own in (picked[n], self._roles.get(n)) if own}:
            numbers = [str(index + 1) for index in sorted(picked) if picked[index] == role]
            columns[role] = numbers or [NO_COLUMN]
        return columns

    def words(self) -> dict[str, str]:
        return {word: said for name, word in self._words.items() if (said := self._answer(name))}


def _is_offered(role: str, options: Options) -> bool:
    if options.holds_ratings:
        return role in (*_OF_RATINGS, "ignore")
    return role not in _OF_RATINGS[1:]
