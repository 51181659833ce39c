"""Chess games in PGN. Of the moves, only the comments' ends and the closing result matter."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from ratings.importing.bad_rows import BadRow
from ratings.importing.cells import is_unplayed
from ratings.importing.tools.items import Item, Played, Skipped, ToolFile
from ratings.messages.message import Message
from ratings.messages.refusals import Refusal

_TAG = re.compile(r'\[\s*(?P<name>\w+)\s*"(?P<value>(?:[^"\\]|\\.)*)"\s*\]')
# Many programs leave a quotation mark in a name without its backslash.
_LONE_TAG = re.compile(r'\[(?P<name>\w+) "(?P<value>[^\[\]]*)"\]\s*')
_TOKEN = re.compile(
    rf"{_TAG.pattern}|(?P<broken>\[\s*[A-Za-z])|(?P<open>\{{[^}}]*$)|\{{[^}}]*\}}|;.*"
    r"|(?P<moves>[^\[{;]+)"
)
# One that stands before a bracket ends a variation, and not the match.
_CLOSING_RESULT = re.compile(r"(?<![^\s)])(?:1-0|0-1|1/2-1/2|\*)(?![^\s])(?! ?\))")
_PARTIAL_DATE = re.compile(r"(\d{4})\.(?:(\d\d?)\.\?\??|\?\??\.[\d?]{1,2})")
_DECIDED = ("1-0", "0-1", "1/2-1/2")
_COPIED = ("White", "Black", "Result", "Event", "Round", "WhiteElo", "BlackElo")
_USED = {*_COPIED, "Date", "EventDate", "Time", "UTCDate", "UTCTime", "Variant"}
_STANDARD = ("", "standard", "chess", "normal")


@dataclass(slots=True)
class _Written:
    """One match as the file has it."""

    line: int
    tags: dict[str, str] = field(default_factory=dict)
    has_moves: bool = False
    closing_result: str = ""
    broken_line: int = 0


def is_pgn(start: str) -> bool:
    return any(_TAG.match(line.lstrip()) for line in start.splitlines()[:200])


def pgn_file(lines: Callable[[], Iterable[str]]) -> ToolFile:
    def items() -> Iterator[Item]:
        for match in _matches(lines()):
            yield from _items_of(match)

    description = Message("read_as_pgn", "Read as PGN.")
    return ToolFile(description, ["Date", "Time", *_COPIED], items, has_new_local_times=True)


def _items_of(match: _Written) -> Iterator[Item]:
    tags, closing = match.tags, match.closing_result
    result = tags.get("Result", "")
    if closing in _DECIDED and result in ("", "*"):
        result = tags["Result"] = closing
    if match.broken_line:
        cause = Message("pgn_tag_broken", 'has a tag that is not in the form [Name "value"]')
        yield BadRow(match.broken_line, "", cause)
    elif result != closing and result in _DECIDED and closing in _DECIDED:
        cause = Message(
            "pgn_results_differ",
            "is {result}, but the moves end in {closing}",
            result=result,
            closing=closing,
        )
        yield BadRow(match.line, "Result", cause)
    elif result == "0-0":
        yield Skipped.BOTH_ALIKE
    elif not (tags.get("White", "").strip() and tags.get("Black", "").strip()):
        cause = Message("pgn_without_players", "lacks a White or a Black tag")
        yield Skipped.FIXTURE if is_unplayed(result) else BadRow(match.line, "", cause)
    else:
        day, clock = tags.get("UTCDate", ""), _clock(tags.get("UTCTime", ""))
        if day and clock and "?" not in day:
            clock += "Z"
        else:
            day, is_exact = _day(tags)
            clock = _clock(tags.get("Time", ""))
            if not is_exact:
                yield Message(
                    "pgn_partial_dates",
                    "A date with ?? is taken as the first day of its month or year.",
                )
        variant = tags.get("Variant", "")
        row = [day, clock, *(tags.get(name, "") for name in _COPIED)]
        yield Played(match.line, [row], "Standard" if variant.lower() in _STANDARD else variant)


def _day(tags: dict[str, str]) -> tuple[str, bool]:
    """The best date that the tags give, and whether they give all of it."""
    own, of_event = tags.get("Date", ""), tags.get("EventDate", "")
    day = own or of_event or tags.get("UTCDate", "")
    if "?" not in day:
        return day, True
    if "?" not in of_event and of_event.startswith(day.partition("?")[0]):
        return of_event, True
    if known := _PARTIAL_DATE.fullmatch(day):
        return f"{known[1]}.{known[2] or 1}.1", False
    return "", True


def _clock(text: str) -> str:
    return "" if text.startswith("?") else text.replace("??", "00")


def _matches(lines: Iterable[str]) -> Iterator[_Written]:
    match: _Written | None = None
    for line, token in _tokens(lines):
        if (kind := token.lastgroup) == "moves":
            if match and not token[0].isspace():
                match.has_moves = True
                for result in _CLOSING_RESULT.findall(token[0]):
                    if match.closing_result and re.search(r"\d\.", token[0]):
                        yield match  # These are the moves of another, which has no tags.
                        match = _Written(line, has_moves=True)
                    match.closing_result = result
            continue
        name = token["name"] if kind == "value" else ""
        if match and not name and match.has_moves and not match.closing_result:
            continue  # A stray bracket among the moves hides nothing.
        if match and (match.has_moves or name in match.tags):
            yield match
            # Matches are told apart by their lines, so two on one line could not both be named.
            if match.line == line:
                raise Refusal(
                    "pgn_matches_share_line",
                    "Line {line} starts several games. Start each on a line of its own.",
                    line=line,
                )
            match = None
        match = match or _Written(line)
        if not name:
            match.broken_line = match.broken_line or line
        elif name in _USED:
            is_unknown = not token["value"].strip("?.:") and name not in ("White", "Black")
            match.tags[name] = "" if is_unknown else re.sub(r"\\(.)", r"\1", token["value"])
    if match:
        yield match


def _tokens(lines: Iterable[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """Each tag, broken tag and run of moves that is outside the comments, with its line."""
    comment_line, comment_has_tag = 0, False
    for number, line in enumerate(lines, 1):
        if comment_line:
            inside, brace, line = line.partition("}")
            comment_has_tag = comment_has_tag or bool(_TAG.search(inside))
            # A comment may quote a tag. But if another comment then opens, this brace is that
            # one's, and the matches in between would be lost.
            if comment_has_tag and "{" in inside:
                raise _unclosed(comment_line)
            if not brace:
                continue
            comment_line, comment_has_tag = 0, False
        elif line.startswith("%"):
            continue
        if tag := _LONE_TAG.fullmatch(line):
            yield number, tag
            continue
        for token in _TOKEN.finditer(line):
            if token.lastgroup == "open":
                comment_line, comment_has_tag = number, bool(_TAG.search(token[0]))
            elif token.lastgroup:
                yield number, token
                if token.lastgroup == "broken" and not line[: token.start()].strip():
                    break
    if comment_has_tag:
        raise _unclosed(comment_line)


def _unclosed(line: int) -> Refusal:
    return Refusal(
        "pgn_comment_unclosed",
        "Line {line} opens a comment that is never closed, and hides the games after it. "
        "Add its closing brace.",
        line=line,
    )
