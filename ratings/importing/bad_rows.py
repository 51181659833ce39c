"""Rows that cannot be imported, and why."""

from operator import itemgetter
from typing import Any, Self

from ratings.messages.message import Door, Invalid, Message

#: One copy of each message's code, sentence and names of values.
_PATTERNS: dict[tuple, tuple] = {}


class BadRow(tuple[Any, ...]):
    """A file may have a million, and a `Message` for each would take several times the memory.

    So a row holds only its message's values, and shares the rest with the rows that fail alike.
    """

    __slots__ = ()

    def __new__(cls, line: int, column: str, cause: Message) -> Self:
        pattern = (cause.code, cause.sentence, *cause.values)
        shared = _PATTERNS.setdefault(pattern, pattern)
        return tuple.__new__(cls, (line, column, shared, *cause.values.values()))

    line = property(itemgetter(0))
    #: As the file calls it. It is empty if the whole row is at fault.
    column = property(itemgetter(1))

    @property
    def cause(self) -> Message:
        code, sentence, *names = self[2]
        cause = Message.__new__(Message)
        cause.code, cause.sentence = code, sentence
        cause.values = dict(zip(names, self[3:], strict=True))
        return cause

    @property
    def where(self) -> str:
        return f"line {self[0]}, column {self[1]}" if self[1] else f"line {self[0]}"

    def worded(self, door: Door) -> str:
        """As `door.word` would put its cause, but without the time of making a `Message`."""
        code, sentence, *names = self[2]
        values = {
            name: value if type(value) is str else door.word(value)
            for name, value in zip(names, self[3:], strict=True)
        }
        return f"{self.where}: {door.sentences.get(code, sentence).format_map(values)}"


def cause_of(error: ValueError) -> Message:
    if isinstance(error, Invalid):
        return error.message
    return Message("unreadable_cell", "{error}", error=str(error))
