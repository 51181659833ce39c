"""Reads the tag pairs of a PGN file as a table. The moves are passed over."""

import re
from collections.abc import Iterable, Iterator

from ratings.importing.entries import Row

TAG = re.compile(r'\[\s*(\w+)\s+"((?:[^"\\]|\\.)*)"\s*\]')
_COPIED = ("White", "Black", "Result", "Event", "Round", "WhiteElo", "BlackElo")


def pgn_rows(lines: Iterable[str]) -> Iterator[Row]:
    yield 0, ["Date", "Time", *_COPIED]
    for line, tags in _tags_by_match(lines):
        when = [tags.get("Date") or tags.get("EventDate", ""), ""]
        if tags.get("UTCDate") and tags.get("UTCTime"):
            when = [tags["UTCDate"], f"{tags['UTCTime']}Z"]
        yield line, [*when, *(tags.get(name, "") for name in _COPIED)]


def _tags_by_match(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, str]]]:
    start, tags = 0, dict[str, str]()
    has_moves = is_in_comment = False
    for number, line in enumerate(lines, 1):
        if is_in_comment or not TAG.match(line.lstrip()):
            has_moves = has_moves or bool(line.strip())
            if not line.startswith(("%", ";")) and (braces := re.findall("[{}]", line)):
                is_in_comment = braces[-1] == "{"
            continue
        for name, value in TAG.findall(line):
            if tags and (has_moves or name in tags):
                yield start, tags
                tags = {}
            start, has_moves = start if tags else number, False
            is_unknown = not value.strip("?.:")
            tags[name] = (
                "" if is_unknown and name not in _COPIED[:2] else re.sub(r"\\(.)", r"\1", value)
            )
    if tags:
        yield start, tags
