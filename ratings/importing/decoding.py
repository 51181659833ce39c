"""A file's bytes as lines. Unicode is read as it is, and any other encoding must be named."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import chardet

from ratings.messages.message import Joined, Message, Setting
from ratings.messages.refusals import Refusal

MAX_LINE_LENGTH = 2**20

# By how a file starts: with a byte order mark, or with a plain letter in two bytes.
_UNICODE = {
    rb"\xff\xfe\0\0|\0\0\xfe\xff": "utf-32",
    rb"\xff\xfe|\xfe\xff": "utf-16",
    rb"[^\0]\0[^\0]\0": "utf-16-le",
    rb"\0[^\0]\0[^\0]": "utf-16-be",
}
# A few names are little to go on, so the choice is among what spreadsheets save.
_USUAL = ("cp1250", "cp1251", "cp1252", "cp1254", "mac-roman", "cp932", "cp949", "gb18030", "big5")
_READINGS_SHOWN = 6


class UnknownEncoding(Refusal):
    """`readings` has a few of the file's names in each likely encoding."""

    def __init__(self, tried: str, readings: dict[str, str]) -> None:
        choices = [
            Message(
                "encoding_reading",
                "{encoding}: {names}",
                encoding=Setting("encoding", name),
                names=names,
            )
            for name, names in readings.items()
        ]
        if choices:
            super().__init__(
                "ambiguous_encoding",
                "The file is not text in {tried}. Save it as UTF-8, or name its encoding. "
                "Which reads rightly?\n  {choices}",
                tried=tried,
                choices=Joined(choices, "\n  "),
                field="encoding",
            )
        else:
            super().__init__(
                "unknown_encoding",
                "The file is not text in {tried}. Save it as UTF-8, or name its encoding, "
                "as in {example}.",
                tried=tried,
                example=Setting("encoding", "cp1252"),
                field="encoding",
            )
        self.readings = readings


def unicode_of(start: bytes) -> str:
    return next((name for pattern, name in _UNICODE.items() if re.match(pattern, start)), "utf-8")


def read_text(path: Path, encoding: str, size: int = -1) -> str:
    try:
        with path.open(encoding=encoding) as file:
            return file.read(size).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise UnknownEncoding(encoding, _readings(path)) from None


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    try:
        with path.open(encoding=encoding, newline="") as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_LENGTH), ""), 1):
                if len(line) == MAX_LINE_LENGTH:
                    raise Refusal(
                        "line_too_long",
                        "Line {line} is longer than {most:,} characters.",
                        line=number,
                        most=MAX_LINE_LENGTH,
                    )
                yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise UnknownEncoding(encoding, _readings(path)) from None


def _readings(path: Path) -> dict[str, str]:
    with path.open("rb") as file:
        lines = iter(partial(file.readline, 4096), b"")
        accented = b"".join(islice((line for line in lines if not line.isascii()), 200))
    if not accented:
        return {}
    encodings: dict[str, str] = {}
    for guess in chardet.detect_all(accented, ignore_threshold=True, include_encodings=_USUAL):
        if name := guess["encoding"]:
            cells = re.split(r'[,;\t|"\r\n]', accented.decode(name, "replace"))
            names = dict.fromkeys(cell.strip()[:40] for cell in cells if not cell.isascii())
            encodings.setdefault(", ".join(islice(names, 4)), codecs.lookup(name).name)
    return {name: names for names, name in islice(encodings.items(), _READINGS_SHOWN) if names}
