"""A sheet is checked alike however its XML is spelt."""

import io
import re
import zipfile

import pytest

from tests.ratings.importing.test_files import xlsx
from tests.ratings.importing.wording import refused

HEADER = ["Date", "P1", "P2", "Score 1", "Score 2"]
SPELLINGS = {
    "as written": lambda xml: xml,
    "reference last": lambda xml: re.sub(r'<c (r="\w+")([^>/]*)', r'<c s="0"\2 \1', xml),
    "single quotes": lambda xml: xml.replace('"', "'"),
    "indented": lambda xml: re.sub(r"(<[cfv][ >])", r"\n  \1", xml),
    "prefixed": lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
    "no references": lambda xml: re.sub(r' r="\w+"', "", xml),
}


def respelt(rows, spell):
    with (
        zipfile.ZipFile(io.BytesIO(xlsx(S=rows))) as old,
        zipfile.ZipFile(saved := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            xml = old.read(name).decode()
            new.writestr(name, spell(xml) if "worksheets" in name else xml)
    return saved.getvalue()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_score_that_was_never_computed_does_not_lose_the_match(read, spelling):
    def spell(xml):
        return SPELLINGS[spelling](re.sub(r"<v ?/>|<v></v>", "<v>0</v>", xml))

    rows = [HEADER, ["2024-03-01", "Ann", "Bob", "=2+1", 1], ["2024-03-01", "Ann", "Bob", 3, 1]]
    reading = read(respelt(rows, spell))
    assert [(bad.line, bad.cause.code) for bad in reading.bad_rows] == [(2, "uncomputed_formula")]
    assert [entry.line for entry in reading.entries] == [3]


def test_a_stray_cell_is_found_whatever_its_attributes(read):
    stray = "<row r='900000'><c t='n' r='Z900000'><v>1</v></c></row></sheetData>"
    with refused("stray cell at Z900000"):
        read(respelt([HEADER], lambda xml: xml.replace("</sheetData>", stray)))
