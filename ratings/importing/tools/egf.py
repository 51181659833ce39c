"""The European Go Federation's tournament table: a line per player, with results such as 4+/w2."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile

from ratings.importing.bad_rows import BadRow
from ratings.importing.tools.crosstables import (
    POINTS_FOR_DRAW,
    POINTS_FOR_WIN,
    Cell,
    Competitor,
    Pairing,
    pairings,
)
from ratings.importing.tools.items import Item, Played, Skipped, ToolFile
from ratings.messages.message import Message

#: A side headed White would be given the advantage, but in Go komi evens out the first move.
GO_HEADERS = ["Date", "Player 1", "Player 2", "Winner", "Event", "Round"]
HANDICAPS_IGNORED = Message(
    "handicap_stones_ignored", "Games with handicap stones are rated as if they were even."
)

_HEADER = re.compile(r"\s*;\s*([A-Z]{2})\[([^\]]*)\]")
_GRADE = re.compile(r"\d\d?(k|d|p|kyu|dan)?", re.IGNORECASE)
_LIKE_A_CELL = re.compile(r"\d+[-+=?!]\S*|-+|\?")
_CELL = re.compile(r"(\d{1,6})([-+=?])!?/?([wb?]?)(\d{0,2})!?", re.IGNORECASE)
_OUTCOMES: dict[str, int | Skipped] = {
    "+": POINTS_FOR_WIN,
    "=": POINTS_FOR_DRAW,
    "-": 0,
    "?": Skipped.FIXTURE,
}


def is_egf(start: str) -> bool:
    player = r"\d+\.?\s+\S+\s+\S+\s+\d\d?[kdpKDP]\s[^,;]*\s\d+[-+=]"
    pattern = rf"\s*(;\s*(EV|DT|CL|PC|HA|KM|TM)\[|{player})"
    return any(re.match(pattern, line[:300]) for line in start.splitlines()[:50])


def egf_file(lines: Iterable[str]) -> ToolFile:
    about: dict[str, str] = {}
    written: dict[int, list[str]] = {}
    for line, text in enumerate(lines, 1):
        if header := _HEADER.match(text):
            about.setdefault(header[1], header[2].strip())
        # A comment follows a semicolon, and a player's PIN follows a bar.
        elif words := re.split("[;|]", text, maxsplit=1)[0].split():
            written[line] = words
    table, bad_rows = _table(written)
    day, event = about.get("DT", "").partition(",")[0], about.get("EV", "")
    cells = (_CELL.fullmatch(word) for words in written.values() for word in words)
    has_handicaps = any(cell and cell[4].strip("0") for cell in cells)

    def items() -> Iterator[Item]:
        yield from bad_rows
        if has_handicaps:
            yield HANDICAPS_IGNORED
        for one in pairings(table):
            if isinstance(one, Pairing):
                row = [day, one.first.name, one.second.name, one.winner, event, str(one.round)]
                yield Played(one.line, [row])
            else:
                yield one

    return ToolFile(Message("read_as_egf", "Read as an EGF tournament table."), GO_HEADERS, items)


def _table(written: dict[int, list[str]]) -> tuple[dict[int, Competitor], list[BadRow]]:
    """Rounds are counted from the right, since any number of scores may stand before them."""
    counts = Counter(
        sum(1 for _ in takewhile(_LIKE_A_CELL.fullmatch, reversed(words)))
        for words in written.values()
    )
    rounds = max(filter(None, counts), key=lambda n: (counts[n], n), default=0)
    lines = [words for words in written.values() if _fits(words, rounds)]
    while rounds > 1 and _is_a_score([words[-rounds] for words in lines]):
        rounds -= 1
    players: list[tuple[str, Competitor | None]] = []
    bad_rows = []
    for line, words in written.items():
        place = words[0].rstrip(".") if re.fullmatch(r"\d{1,6}\.?", words[0]) else ""
        before = words[bool(place) : max(0, len(words) - rounds)]
        name = list(takewhile(lambda word: not _GRADE.fullmatch(word), before))
        if rounds and 0 < len(name) < len(before) and _fits(words, rounds):
            cells = dict(enumerate(map(_cell, words[-rounds:]), 1))
            players.append((place, Competitor(line, " ".join(name).replace("_", " "), cells)))
            continue
        cause = Message(
            "egf_line_unreadable",
            "is not a place, a name, a grade and a result for each round",
        )
        bad_rows.append(BadRow(line, "", cause))
        players += [(place, None)] * bool(place)
    # An opponent is known by their place or, where places are shared, by their turn in the table.
    places = [int(place or 0) for place, _ in players]
    numbers = places if len(set(places) - {0}) == len(places) else range(1, len(places) + 1)
    return {n: one for n, (_, one) in zip(numbers, players, strict=True) if one}, bad_rows


def _fits(words: list[str], rounds: int) -> bool:
    """Whether a line has room for these rounds, and no win or loss before them."""
    return len(words) > rounds and not any(re.match(r"\d+[-+]", w) for w in words[:-rounds])


def _is_a_score(column: list[str]) -> bool:
    """Three and a half points may be written 3=, like a draw. But draws come in pairs."""
    if any(re.match(r"\d+[-+]|\d+=\D", word) for word in column):
        return False
    numbers = {
        (f"{place}=", word)
        for place, word in enumerate(column, 1)
        if re.fullmatch(r"[\d.,½]+=?", word) and word != "0="
    }
    return any((other, own) not in numbers for own, other in numbers)


def _cell(word: str) -> Cell | str:
    if not word.strip("-?"):
        return Cell(0, Skipped.BYE)
    if not (parts := _CELL.fullmatch(word)):
        return word
    outcome = Skipped.FORFEIT if "!" in word else _OUTCOMES[parts[2]]
    return Cell(int(parts[1]), outcome, parts[3].lower())
