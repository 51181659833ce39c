"""The elements of an XML document, read in little memory however large it is."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import ParseError
from xml.parsers import expat

from ratings.importing.limits import MB

_DEEPEST = 100
#: The parser reads an unfinished tag again with each block, which would take quadratic time.
_LONGEST_TAG = 8 * MB


@dataclass(slots=True)
class Element:
    #: Without its prefix.
    name: str
    attributes: dict[str, str]
    depth: int
    #: The first run of text inside it.
    text: str = ""


def elements(blocks: Iterable[bytes | str]) -> Iterator[Element]:
    """In the order in which they open. Raises `ParseError`."""
    opened: list[Element] = []
    depth = size = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > _DEEPEST:
            raise ParseError("its elements are nested too deeply")
        opened.append(Element(name.rpartition(":")[2], attributes, depth))

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1

    def text(run: str) -> None:
        if (last := opened[-1]).depth == depth and not last.text:
            last.text = run

    def refuse_entity(*_: object) -> None:
        raise ParseError("it declares an entity")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = text, refuse_entity
    try:
        for block in blocks:
            parser.Parse(block)
            if (size := size + len(block)) - parser.CurrentByteIndex > _LONGEST_TAG:
                raise ParseError("it has a tag that is too long")
            yield from opened[:-1]  # The last one's text may be in the next block.
            del opened[:-1]
        parser.Parse(b"", True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise ParseError(str(error)) from None
    yield from opened
