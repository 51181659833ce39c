"""What a user can tell an import that the file itself does not say."""

from dataclasses import dataclass, field
from typing import Literal

from ratings.messages.message import Setting

SameOrDifferent = Literal["", "same", "different"]

#: Given for a role, it says that no column plays that role.
NO_COLUMN = "none"

#: Given in place of a game or variant, it takes them all.
EVERY_GAME = "all"

DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
DURATION_CLOCKS = {"mm:ss": "minutes and seconds", "h:mm": "hours and minutes"}
#: What a word in a table can be said to mean.
MEANINGS = {
    "win": "A win",
    "loss": "A loss",
    "draw": "A draw",
    "p1": "The first side won",
    "p2": "The second side won",
    "abandoned": "Left before the end",
    "absent": "Did not take part",
    "unplayed": "The match was not played",
}


@dataclass(frozen=True)
class Options:
    #: For a role, one or more headers, numbers or ranges, or `none`. Others are recognised.
    columns: dict[str, str | list[str]] = field(default_factory=dict)
    #: For a word in the file, one of `MEANINGS`.
    words: dict[str, str] = field(default_factory=dict)
    #: Do not fall back on the answers that were given for an earlier file with these headers.
    afresh: bool = False
    no_header: bool = False
    sheet: str = ""
    #: The game or variant to take from a file that has several.
    only: str = ""
    encoding: str = ""
    date_order: str = ""
    #: The date of the rows that have none.
    date: str = ""
    duration_clock: str = ""
    #: What separates several names in one cell, or `none`.
    split: str = ""
    lowest_wins: bool = False
    #: Makes a table's players AIs.
    ai_level: int | None = None
    #: Start each player from the first rating that stands beside their results.
    starting_ratings: bool = False
    #: The file is a table of starting ratings, and has no matches.
    holds_ratings: bool = False
    #: Whether a name that a member goes by means that member.
    members: SameOrDifferent = ""
    #: Whether a row is the match that was entered with its day, players and outcome.
    same_day: SameOrDifferent = ""
    #: Whether a row and its mirror image, with the sides the other way round, are one match.
    mirrored: SameOrDifferent = ""
    skip_bad_rows: bool = False
    #: Void the rows imported earlier that the file has since changed or lost.
    sync: bool = False
    #: Leave those rows counting.
    keep_missing: bool = False

    def columns_of(self, role: str) -> list[str]:
        named = self.columns[role]
        return [named] if isinstance(named, str) else named


def column_field(role: str) -> str:
    """What messages, and the form in admin, call the choice of this role's column."""
    return f"column_{role}"


def word_setting(word: str, meaning: str) -> Setting:
    return Setting("words", f"{word}={meaning}")


def column_setting(role: str, column: str | int = NO_COLUMN) -> Setting:
    return Setting(column_field(role), column)
