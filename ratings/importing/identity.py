"""IDs for rows that have none, so that a row is known again in any later copy of its file.

An ID such as `9f2c41d07be3a655-5d1e0c-2` is a digest of the meeting (when, and who), a digest
of how it went, and a count among identical rows. Nothing about the file goes into it: not its
name, its spelling of dates and names, or the order of its columns and sides.
"""

import re
from collections import Counter
from hashlib import blake2b

from ratings.engine.memo import Memo
from ratings.importing.cells import tidy
from ratings.importing.entries import Entry
from ratings.matches.checked import NO_EXTRAS

#: How many of a file's first rows are remembered as its `opening`.
OPENING_ROWS = 20

_MEETING_BYTES = 8
_MADE_ID = re.compile(r"[0-9a-f]{16}-[0-9a-f]{6}-\d+")


def make_ids(entries: list[Entry]) -> None:
    tidied = Memo(tidy)
    endings = Memo[tuple, str](
        lambda ending: blake2b(repr(ending).encode(), digest_size=3).hexdigest()
    )
    seen: Counter[str] = Counter()
    for entry in entries:
        if len(entry.entrants) == 2 and entry.entrants[0].result:
            one, other = entry.entrants
            if tidied[one.player] > tidied[other.player]:
                one, other = other, one
            names = f"{tidied[one.player]}\n{tidied[other.player]}"
            ending = endings[one.result, one.handicap, other.handicap, entry.kind, entry.duration]
        else:
            players = [tidied[entrant.player] for entrant in entry.entrants]
            seats = sorted(range(len(players)), key=players.__getitem__)
            names = "\n".join(sorted(players))
            ending = endings[*_finishes(entry, seats), entry.kind, entry.duration]
        meeting = f"{entry.ended_at}\n{names}".encode()
        stem = f"{blake2b(meeting, digest_size=_MEETING_BYTES).hexdigest()}-{ending}"
        first = f"{stem}-1"
        count = seen[first] = seen.get(first, 0) + 1
        entry.id = first if count == 1 else f"{stem}-{count}"


def _finishes(entry: Entry, seats: list[int]) -> list[tuple]:
    """How each of these seats finished, with teams known by their first members."""
    teams: dict[str | int, int] = {}
    finishes = []
    for seat in seats:
        (team, place, _, _), entrant = entry.shapes[seat], entry.entrants[seat]
        side = teams.setdefault(team or seat, len(teams))
        finishes.append((side, place, entrant.result, entrant.handicap))
        if entrant.extras != NO_EXTRAS:
            finishes.append(entrant.extras)
    return finishes


def is_made_id(match_id: str) -> bool:
    return bool(_MADE_ID.fullmatch(match_id))


def meeting_of(made_id: str) -> str:
    """The part of an ID that survives a corrected result."""
    return made_id[: 2 * _MEETING_BYTES]
