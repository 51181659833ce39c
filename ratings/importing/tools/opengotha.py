"""The XML in which OpenGotha, and other programs that pair Go tournaments, save one."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

from ratings.importing.bad_rows import BadRow
from ratings.importing.cells import excerpt, tidy
from ratings.importing.limits import MB
from ratings.importing.tools.egf import GO_HEADERS, HANDICAPS_IGNORED
from ratings.importing.tools.items import DRAW, Item, Played, Skipped, ToolFile, unlisted
from ratings.importing.xml_stream import elements
from ratings.messages.message import Message
from ratings.messages.refusals import Refusal

_NOT_RATED = {
    "RESULT_UNKNOWN": Skipped.FIXTURE,
    "RESULT_BOTHWIN": Skipped.BOTH_ALIKE,
    "RESULT_BOTHLOSE": Skipped.BOTH_ALIKE,
}


def is_opengotha(start: str) -> bool:
    return bool(re.match(r"\ufeff?\s*(<[?!][^<]*)*<Tournament[\s>]", start))


def opengotha_file(text: str) -> ToolFile:
    found: dict[str, list[dict[str, str]]] = {
        name: [] for name in ("Player", "Game", "ByePlayer", "GeneralParameterSet")
    }
    try:
        for element in elements(text[at : at + MB] for at in range(0, len(text), MB)):
            if element.name in found:
                found[element.name].append(element.attributes)
    except ParseError as error:
        raise Refusal("file_not_xml", "The file is not valid XML: {why}.", why=str(error)) from None
    written = (f"{one.get('name', '')} {one.get('firstName', '')}" for one in found["Player"])
    names = {_key(name): name.replace("_", " ") for name in written}
    about = next(iter(found["GeneralParameterSet"]), {})

    def items() -> Iterator[Item]:
        yield from [Skipped.BYE] * len(found["ByePlayer"])
        for line, match in enumerate(found["Game"], 1):
            yield _item(line, match, names, about)
            if match.get("handicap", "").strip("0"):
                yield HANDICAPS_IGNORED

    description = Message(
        "read_as_opengotha", "Read as an OpenGotha tournament, each game counted as a line."
    )
    return ToolFile(description, GO_HEADERS, items)


def _key(name: str) -> str:
    """A match names a player by surname and first name, in capitals and without spaces."""
    return tidy(name.upper()).replace(" ", "")


def _item(line: int, match: dict[str, str], names: dict[str, str], about: dict[str, str]) -> Item:
    result = match.get("result", "")
    if skipped := Skipped.FORFEIT if result.endswith("_BYDEF") else _NOT_RATED.get(result):
        return skipped
    keys = [match.get(side, "") for side in ("whitePlayer", "blackPlayer")]
    for key in keys:
        if _key(key) not in names:
            return unlisted(line, key)
    white, black = (names[_key(key)] for key in keys)
    winners = {"RESULT_WHITEWINS": white, "RESULT_BLACKWINS": black, "RESULT_EQUAL": DRAW}
    if result not in winners:
        cause = Message(
            "opengotha_result_unknown", "{cell!r} is no result of OpenGotha's", cell=excerpt(result)
        )
        return BadRow(line, "result", cause)
    day, event = about.get("beginDate", ""), about.get("name", "")
    return Played(line, [[day, white, black, winners[result], event, match.get("roundNumber", "")]])
