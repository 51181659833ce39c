"""The order in which a table's rows of one moment are rated."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from ratings.engine.memo import Memo
from ratings.importing.entries import Entry, Reading
from ratings.importing.headers import squash
from ratings.messages.message import Message

# A tournament's stages, in the order of play. Within one, a round's own number decides.
_STAGES = (
    r"q\d?|qual.*|prelim.*",
    r"rr|roundrobin|group.*|pool.*",
    r"(r|rd|round|week|matchday|day)?\d+(st|nd|rd|th)?(round)?",
    r"(roundof|last)\d+",
    r"qf\d?|quarter.*",
    r"sf\d?|semi.*",
    r"br|bronze.*|(3rd|third)place.*",
    r"f|(the|grand)?finals?",
)
_NUMBERED, _ROUND_OF = 2, 3


def put_in_order(reading: Reading, turns: list[tuple]) -> None:
    """`turns` has each entry's round and match number as written, or is empty."""
    entries = reading.entries
    if _is_newest_first(entries):
        entries.reverse()
        turns.reverse()
        reading.notes.append(
            Message(
                "read_from_bottom", "The newest row is first, so the file is read from the bottom."
            )
        )
    sessions = defaultdict(list)
    for index in range(len(turns)):
        sessions[entries[index].ended_at, entries[index].details.event].append(index)
    rounds = Memo(_read_round)
    for indexes in sessions.values():
        rows = [entries[index] for index in indexes]
        keys = _keys([rounds[turns[n][0]] for n in indexes], [turns[n][1] for n in indexes])
        if is_out_of_turn(zip(rows, keys, strict=True)) and not _start_over(rows, keys):
            reading.was_sorted = True
            for index, row in zip(
                indexes, sorted(range(len(rows)), key=keys.__getitem__), strict=True
            ):
                entries[index] = rows[row]
    if reading.was_sorted:
        reading.notes.append(
            Message(
                "rated_by_rounds",
                "The rows of one date are rated by their rounds and match numbers.",
            )
        )


def is_out_of_turn(keyed: Iterable[tuple[Entry, Any]]) -> bool:
    """Whether anyone's matches are not in the order of their keys. No other order matters."""
    latest: dict[str, Any] = {}
    for entry, key in keyed:
        for entrant in entry.entrants:
            if key < latest.get(entrant.player, key):
                return True
            latest[entrant.player] = key
    return False


def _start_over(rows: list[Entry], keys: list[tuple]) -> bool:
    """Whether someone comes back to a round, as in a second tournament on one day."""
    played: dict[str, dict[tuple, None]] = defaultdict(dict)
    for entry, key in zip(rows, keys, strict=True):
        for entrant in entry.entrants:
            own = played[entrant.player]
            if key in own and key != next(reversed(own)):
                return True
            own[key] = None
    return False


def _keys(rounds: Sequence[tuple[int, int] | None], numbers: Sequence[str]) -> list[tuple]:
    """Rounds count if all are understood, and numbers if they tell a round's matches apart."""
    stages = [known for known in rounds if known]
    if len(stages) < len(rounds):
        stages = [(0, 0)] * len(rounds)
    elif (_NUMBERED, 15) not in stages and (_NUMBERED, 17) not in stages:
        # R32 and R16 count the players who are left, unless they are a league's rounds.
        is_knockout = any(stage > _ROUND_OF for stage, _ in stages) or all(
            stage != _NUMBERED or n in (16, 32, 64, 128) for stage, n in stages
        )
        if is_knockout:
            stages = [
                (_ROUND_OF, -n) if s == _NUMBERED and n in (16, 32, 64, 128) else (s, n)
                for s, n in stages
            ]
    if all(number.strip().isdecimal() and len(number) < 20 for number in numbers):
        keys = [(*stage, int(number)) for stage, number in zip(stages, numbers, strict=True)]
        if len(set(keys)) == len(keys):
            return keys
    return list(stages)


def _read_round(text: str) -> tuple[int, int] | None:
    word = squash(re.sub(r"(?<=\d)\.\d+$", "", text))  # 3.1 is a board of round 3
    for stage, pattern in enumerate(_STAGES):
        if re.fullmatch(pattern, word):
            number = int(digits[0]) if (digits := re.search(r"\d{1,9}", word)) else 0
            return stage, {0: number, _NUMBERED: number, _ROUND_OF: -number}.get(stage, 0)
    return None


def _is_newest_first(entries: list[Entry]) -> bool:
    """Whether time runs backwards, give or take a few rows out of place."""
    rises = falls = 0
    for before, after in pairwise(entry.ended_at or 0 for entry in entries):
        rises += before < after
        falls += before > after
    return falls > 3 * rises
