"""A message is data: a stable code, a sentence with named placeholders, and their values.

The same fault can reach a game's server, a command line and a form, and each of those calls a field
by another name. So a sentence never spells out a field or an option. It holds a `Named` or a
`Setting`, and the `Door` through which the user came puts that into its own words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self, TypeAlias

#: The way to one value of the input, such as `("participants", 0, "player")`.
Path: TypeAlias = tuple[str | int, ...]


@dataclass(init=False)
class Message:
    """Pass the sentence through `gettext` if a player can read it."""

    code: str
    sentence: str
    values: dict[str, Any]

    def __init__(self, code: str, sentence: str, /, **values: Any) -> None:
        self.code, self.sentence, self.values = code, sentence, values

    def __str__(self) -> str:
        return Door().word(self)


class Named(NamedTuple):
    """A field or an option, by the name that the API and the code give it."""

    field: str


class Setting(NamedTuple):
    """A field or an option with a value, such as one that the user is advised to give."""

    field: str
    value: Any


class At(NamedTuple):
    """A time, which a page gives in the site's zone and the reader's language."""

    when: datetime


class Who(NamedTuple):
    """A player whom a message is about. A `Player` serves as well: never pass just a name."""

    external_id: str
    name: str


class Joined(NamedTuple):
    """Several values in one placeholder."""

    parts: Sequence[Any]
    separator: str = ", "


class Fault(NamedTuple):
    """One thing wrong with the input. Its message follows the field's name: "id: is required"."""

    path: Path
    message: Message

    @property
    def field(self) -> str:
        return Door().place(self.path)

    def __str__(self) -> str:
        return Door().word(self)


class Invalid(ValueError):  # noqa: N818
    """A value that cannot be used, raised by code that does not know which field it came from."""

    def __init__(self, code: str, sentence: str, /, **values: Any) -> None:
        self.message = Message(code, sentence, **values)

    def __str__(self) -> str:
        return str(self.message)

    @classmethod
    def saying(cls, message: Message) -> Self:
        return cls(message.code, message.sentence, **message.values)


class Door:
    """Puts messages into words, as the API does. Forms and commands have subclasses."""

    #: By code, the sentences that this door says in its own way. They take the same values.
    sentences: Mapping[str, str] = {}

    def name(self, field: str) -> str:
        return field

    def setting(self, field: str, value: Any) -> str:
        return f"{self.name(field)}={value}"

    def player(self, who: Who) -> str:
        """The API gives only the ID, since the name may be one that the key must not read."""
        return who.external_id

    def time(self, when: datetime) -> str:
        return f"{when.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"

    def place(self, path: Path) -> str:
        return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in path).lstrip(".")

    def word(self, value: Any) -> Any:
        """Text for a message or any of its parts. Other values are left for the sentence."""
        match value:
            case Message(code, sentence, values):
                worded = {name: self.word(each) for name, each in values.items()}
                return self.sentences.get(code, sentence).format_map(worded)
            case Fault(path, message):
                place = self.place(path)
                return f"{place}: {self.word(message)}" if place else self.word(message)
            case Named(field):
                return self.name(field)
            case Setting(field, given):
                return self.setting(field, given)
            case At(when):
                return self.time(when)
            case Joined(parts, separator):
                return separator.join(str(self.word(part)) for part in parts)
            case object(external_id=str(external_id), name=str(name)):
                return self.player(Who(external_id, name))
        return value
