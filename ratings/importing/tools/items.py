"""What a reader of another tool's file yields: one item for each match that the file lists."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from ratings.importing.bad_rows import BadRow
from ratings.importing.cells import excerpt, tidy
from ratings.messages.message import Message
from ratings.messages.refusals import Refusal
from ratings.messages.validation import faults_in

#: For a Winner column. Unlike "draw", it is nobody's name.
DRAW = "1/2-1/2"


class Played(NamedTuple):
    line: int
    #: One row, or one for each player. A bad row here matters only if its game is chosen.
    rows: list[list[str]] | BadRow
    #: The game or variant, where a file can hold several.
    game: str = ""


class Skipped(Enum):
    """Why a match is left out: a noun to count, and the words that follow it."""

    FIXTURE = "fixture", "without a result"
    BYE = "bye", ""
    FORFEIT = "forfeit", ""
    DISQUALIFICATION = "disqualification", ""
    UNRATED = "match", "marked as unrated"
    BOTH_ALIKE = "match", "won by both or lost by both"
    REPEATED = "match", "listed twice"
    BY_STATUS = "match", "left out by the column of statuses"
    COOPERATIVE = "cooperative play", ""
    IGNORED = "ignored play", ""
    SOLO = "solo play", ""
    ANONYMOUS = "play", "with anonymous players"
    OTHER_GAME = "match", "of another game or variant"


#: A `Message` is no match, but a note for the summary.
Item = Played | Skipped | BadRow | Message


class ToolFile(NamedTuple):
    description: Message
    #: Headers that are recognised without any option.
    headers: list[str]
    #: Starts from the top on every call.
    items: Callable[[], Iterator[Item]]
    #: As in `Grid`.
    has_new_local_times: bool = False


class Shape(BaseModel):
    """The part of a tool's JSON object that we read. An ID may be a number or a string."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @field_validator("*", mode="before")
    @classmethod
    def _whole(cls, value: object) -> object:
        """A script that passes an ID through a data frame writes 7 as 7.0."""
        return int(value) if isinstance(value, float) and value.is_integer() else value


S = TypeVar("S", bound=Shape)


def shaped(shape: type[S], value: object, line: int) -> S | BadRow:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        fault = faults_in(error)[0]
        return BadRow(line, fault.field, fault.message)


def shaped_or_refused(shape: type[S], value: object, tool: str) -> S:
    """For what all the matches depend on, such as the list of players."""
    if isinstance(whole := shaped(shape, value, 0), BadRow):
        raise Refusal(
            "tool_file_damaged",
            "The file is not as {tool} writes it: {where} {cause}.",
            tool=tool,
            where=whole.column,
            cause=whole.cause,
        )
    return whole


class SharedNames:
    """An import knows players by name, so it would take two who share one for the same person."""

    def __init__(self, names: Iterable[str]) -> None:
        self._bearers = Counter(map(tidy, names))

    def among(self, names: Iterable[str], line: int) -> BadRow | None:
        for name in names:
            if name and self._bearers[tidy(name)] > 1:
                cause = Message(
                    "namesakes_in_file",
                    "{name!r} is the name of several players in this file: rename all but one",
                    name=excerpt(name),
                )
                return BadRow(line, "", cause)
        return None


def unlisted(line: int, player: object) -> BadRow:
    cause = Message(
        "player_not_listed",
        "has the player {player!r}, who is not in the file's list of players",
        player=excerpt(str(player)),
    )
    return BadRow(line, "", cause)


def stranger_won(line: int) -> BadRow:
    return BadRow(line, "", Message("winner_did_not_play", "has a winner who is neither side"))
