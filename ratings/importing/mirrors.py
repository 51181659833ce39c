"""A table of players and opponents may list each match twice, once from either side."""

from collections import defaultdict
from sys import intern

from ratings.importing.entries import Entry, Reading
from ratings.importing.options import Options
from ratings.importing.questions import Question
from ratings.importing.tools.items import Skipped
from ratings.messages.message import Message, Setting


def settle_mirrors(reading: Reading, options: Options) -> set[int]:
    """The lines to leave out. It asks if nearly every row has its mirror image."""
    if options.mirrored == "different":
        return set()
    waiting: dict[tuple, list[int]] = defaultdict(list)
    repeats: dict[int, int] = {}
    for entry in reading.entries:
        ours, theirs = _sides(entry)
        if lines := waiting.get((entry.ended_at, theirs, ours)):
            repeats[entry.line] = lines.pop()
        else:
            waiting[entry.ended_at, ours, theirs].append(entry.line)
    if options.mirrored == "same":
        reading.skipped.update([Skipped.REPEATED.value] * len(repeats))
        return set(repeats)
    if len(repeats) > 1 and 2 * len(repeats) >= 0.9 * len(reading.entries):
        second, first = next(iter(repeats.items()))
        message = Message(
            "mirrored_rows",
            "The matches seem to be listed once for each side, as on lines {first} and {second}. "
            "To rate each once, add {once}. If they are rematches, add {twice}.",
            first=first,
            second=second,
            once=Setting("mirrored", "same"),
            twice=Setting("mirrored", "different"),
        )
        raise Question.guessing(message, Options(mirrored="same"))
    return set()


def _sides(entry: Entry) -> tuple[tuple, tuple]:
    seats = [intern(f"{one.result} {one.player.casefold()}") for one in entry.entrants]
    teams = entry.teams()
    size = teams.count(teams[0]) if teams[0] else 1
    return tuple(sorted(seats[:size])), tuple(sorted(seats[size:]))
