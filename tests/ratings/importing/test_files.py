import io
import json
import struct
import zipfile
from datetime import date, datetime, time, timedelta
from functools import partial

import openpyxl
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from ratings.importing import decoding, files, limits
from ratings.messages.refusals import Refusal
from tests.factories import day, match_json
from tests.ratings.importing.wording import refused, worded

TABLE = "Date,Winner,Loser\n2024-01-02,José Núñez,Zoë\n2024-01-03,Zoë,Søren\n"
MATCHES = ["2024-01-02 José Núñez win Zoë", "2024-01-03 Zoë win Søren"]


def xlsx(**sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(
    ("separator", "end"), [(",", "\r\n"), (";", "\n"), ("\t", "\r"), ("|", "\n")]
)
def test_any_usual_encoding_separator_and_line_end_reads_alike(
    matches_in, encoding, separator, end
):
    assert matches_in(TABLE.replace(",", separator).replace("\n", end).encode(encoding)) == MATCHES


@pytest.mark.parametrize("plain_rows", [0, 200])
def test_any_other_encoding_stops_with_the_names_in_each_reading(matches_in, plain_rows):
    filler = f"2024-01-01,Ann,Bob,{'a close game ' * 150}\n" * plain_rows
    content = TABLE.replace("Loser\n", f"Loser,Notes\n{filler}").encode("cp1252")
    with refused("--encoding", decoding.UnknownEncoding) as stop:
        matches_in(content)
    [right] = [name for name, names in stop.value.readings.items() if "Núñez, Zoë, Søren" in names]
    assert matches_in(content, encoding=right)[-2:] == MATCHES


def test_an_accent_on_the_edge_of_a_block_is_still_unicode(matches_in):
    start, row = "Notes,Date,Winner,Loser\n", ",2024-01-02,Zoë,Ann\n"
    notes = "x" * (2**17 - 1 - len(start) - row.index("ë"))
    assert matches_in(start + notes + row) == ["2024-01-02 Zoë win Ann"]


def test_a_named_encoding_is_used_or_refused(matches_in):
    assert matches_in(TABLE.encode("mac-roman"), encoding="mac-roman") == MATCHES
    for wrong in ("utf-8", "nonsense"):
        with refused("--encoding"):
            matches_in(TABLE.encode("cp1252"), encoding=wrong)


def test_commas_in_names_do_not_pass_for_the_separator(matches_in):
    rows = "Date;Winner;Loser\n" + "2024-01-02;Lee, Ann;Roe, Bob, Jr\n" * 3
    assert matches_in(rows)[0] == "2024-01-02 Lee, Ann win Roe, Bob, Jr"


def test_a_workbooks_own_dates_times_and_numbers_are_read(read, matches_in):
    workbook = xlsx(
        Results=[
            [],
            [None, "Date", "Time", "P1", "P2", "Result", "Duration"],
            [None, date(2024, 1, 2), time(18, 30), 7, 8.0, 0.5, timedelta(minutes=9)],
            [None, datetime.fromisoformat("2024-01-03 09:00"), None, 7, 8, time(3, 1), 60],
        ]
    )
    assert matches_in(workbook) == ["2024-01-02 18:30:00 7 draw 8", "2024-01-03 09:00:00 7 win 8"]
    assert [(entry.line, entry.duration) for entry in read(workbook).entries] == [(3, 540), (4, 60)]


def test_one_of_several_sheets_with_results_must_be_named(matches_in):
    header = ["Date", "Winner", "Loser"]
    workbook = xlsx(
        Notes=[["Kept by Ann"]],
        Spring=[header, ["2024-03-01", "Ann", "Bob"]],
        Autumn=[header, ["2024-09-01", "Bob", "Ann"]],
    )
    with pytest.raises(Refusal, match="'Spring', 'Autumn' all look like results"):
        matches_in(workbook)
    assert matches_in(workbook, sheet="autumn") == ["2024-09-01 Bob win Ann"]
    with pytest.raises(Refusal, match="Spring, Autumn"):
        matches_in(workbook, sheet="Winter")


def test_an_error_in_a_workbook_is_a_bad_row_and_not_a_player(read):
    [bad] = read(xlsx(S=[["Date", "Winner", "Loser"], ["2024-03-01", "#N/A", "Bob"]])).bad_rows
    assert "#N/A" in worded(bad.cause)


def edited(rows, edit):
    workbook = openpyxl.load_workbook(io.BytesIO(xlsx(Old=rows[:2], New=rows)))
    edit(workbook)
    workbook.save(saved := io.BytesIO())
    return saved.getvalue()


def test_a_hidden_sheet_is_read_only_by_name_and_a_stray_cell_is_named(matches_in):
    rows = [line.split(",") for line in TABLE.splitlines()]
    hidden = edited(rows, lambda book: setattr(book["Old"], "sheet_state", "hidden"))
    assert matches_in(hidden) == MATCHES
    assert matches_in(hidden, sheet="old") == MATCHES[:1]
    with pytest.raises(Refusal, match="stray cell at AB900000"):
        matches_in(edited(rows, lambda book: book["Old"].cell(900_000, 28, "x")))


def test_lost_digits_and_formulas_without_values_are_bad_rows(read):
    rows = [["2024-03-01", 10**16 + 1, "Bob", 1], ["2024-03-01", "Ann", "Bob", "=1+0"], ["=A1"] * 4]
    reading = read(xlsx(S=[["Date", "P1", "P2", "Result"], *rows]))
    assert ["saved value" in worded(bad.cause) for bad in reading.bad_rows] == [False, True, True]
    assert "lost digits" in worded(reading.bad_rows[0].cause)


@pytest.mark.parametrize(("clock", "seconds"), [("mm:ss", 545), ("h:mm", 32_700)])
def test_a_workbooks_clock_is_no_duration_until_the_user_says_which(read, clock, seconds):
    workbook = xlsx(S=[["Date", "Winner", "Loser", "Length"], ["2024-03-01", "A", "B", time(9, 5)]])
    with refused(f"--duration-clock {clock}"):
        read(workbook)
    assert read(workbook, duration_clock=clock).entries[0].duration == seconds


def test_pgn_is_read_by_its_tags_alone(read, matches_in):
    game = '[Event "Cup"]\n[Date "2024.01.02"]\n[White "A \\"B\\""]\n[Black "C"]\n[Result "{}"]\n\n'
    moves = '1. e4 {as in\n[White "Nobody"]\n} e5 *\n\n'
    games = "".join(game.format(result) + moves for result in ("1-0", "*", "1/2-1/2"))
    assert matches_in(games) == ['2024-01-02 A "B" win C', '2024-01-02 A "B" draw C']
    match = read(games).entries[0].whole()
    assert [(e.advantage, e.score) for e in match.entrants] == [(True, None), (None, None)]
    assert match.details == (None, "Cup", None)


@pytest.mark.parametrize("indent", [None, 2])
def test_json_may_wrap_its_matches(matches_in, indent):
    match = {"date": "2024-01-02", "team1": "Ann", "team2": "Bob", "score": {"ft": [0, 3]}}
    wrapped = {"clubs": [{"name": "Ann"}], "rounds": [{"matches": [match]}, {"matches": [match]}]}
    assert matches_in(json.dumps(wrapped, indent=indent)) == ["2024-01-02 Ann loss Bob"] * 2


def ods_cell(text=None, **attributes):
    cell = TableCell(**attributes)
    if text is not None:
        cell.addElement(P(text=text))
    return cell


def ods(*rows):
    """A row is its cells, or a number of empty rows."""
    document, sheet = OpenDocumentSpreadsheet(), Table(name="Results")
    for cells in rows:
        is_gap = isinstance(cells, int)
        sheet.addElement(row := TableRow(numberrowsrepeated=cells if is_gap else 1))
        for cell in [TableCell()] if is_gap else cells:
            if isinstance(cell, str) and cell[0] == "2":
                cell = ods_cell(cell, valuetype="date", datevalue=cell)
            row.addElement(ods_cell(cell, valuetype="string") if isinstance(cell, str) else cell)
    document.spreadsheet.addElement(sheet)
    document.write(saved := io.BytesIO())
    return saved.getvalue()


def test_an_ods_workbook_is_read_and_its_stray_cell_is_named(matches_in):
    rows = [line.split(",") for line in TABLE.splitlines()]
    assert matches_in(ods(*rows, 1_000_000)) == MATCHES
    with pytest.raises(Refusal, match="'Results' has a stray cell at AB90004"):
        matches_in(ods(*rows, 90_000, [TableCell(numbercolumnsrepeated=27), "x"]))


def test_an_ods_formula_that_failed_or_has_no_value_is_a_bad_row(read):
    formula = partial(ods_cell, formula="of:=A1")
    results = [
        formula(),
        formula(valuetype="float", value=0),
        formula("#DIV/0!", valuetype="string", stringvalue=""),
        formula("Err:502", valuetype="float", value=0),
        formula("0", valuetype="float", value=0),
        formula(""),
    ]
    rows = (["2024-03-01", "Ann", "Bob", result] for result in results)
    reading = read(ods(["Date", "P1", "P2", "Result"], 2, *rows))
    causes = [(bad.line, "saved value" in worded(bad.cause)) for bad in reading.bad_rows]
    assert causes == [(4, True), (5, True), (6, False), (7, False)]
    assert ([entry.line for entry in reading.entries], reading.fixtures) == ([8], 1)
    with pytest.raises(Refusal, match="formulas from B1 on"):
        read(ods(["Date", formula(numbercolumnsrepeated=2)]))


def test_an_ods_formula_that_failed_in_another_language_is_a_bad_row(read):
    calc = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
    failed = ods_cell("#NV", formula="of:=A1", valuetype="string", stringvalue="")
    failed.setAttrNS(calc, "value-type", "error")
    reading = read(ods(["Date", "Winner", "Loser", "Draw"], ["2024-03-01", "Ann", "Bob", failed]))
    assert (reading.entries, [bad.line for bad in reading.bad_rows]) == ([], [2])


def xls(rows):
    """The least that makes one: a compound file around BIFF8 records of text."""

    def record(kind, layout="", *values, text=b""):
        body = struct.pack(f"<{layout}", *values) + text
        return struct.pack("<HH", kind, len(body)) + body

    book, sheet = (record(0x809, "HH12x", 0x600, kind) for kind in (5, 16))
    book += record(0x85, "IHBB", len(book) + 17, 0, 1, 0, text=b"S") + record(0xA)
    for line, cells in enumerate(rows):
        for column, text in enumerate(cells):
            place = (line, column, 0, len(text), 1)
            sheet += record(0x204, "HHHHB", *place, text=text.encode("utf-16-le"))
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x8i", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0
    )
    sectors = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    entries = b"".join(
        struct.pack("<64sHBB3i36xiQ", name.encode("utf-16-le"), 2 * len(name) + 2, *rest)
        for name, *rest in [
            ("Root Entry", 5, 1, -1, -1, 1, -2, 0),
            ("Workbook", 2, 1, -1, -1, -1, 2, 4096),
        ]
    )
    tables = (header + bytes(4)).ljust(512, b"\xff") + sectors.ljust(512, b"\xff")
    return tables + entries.ljust(512, b"\0") + (book + sheet + record(0xA)).ljust(4096, b"\0")


def test_an_xls_workbook_is_read_with_a_word_on_its_formulas(read, matches_in):
    workbook = xls(line.split(",") for line in TABLE.splitlines())
    assert matches_in(workbook) == MATCHES
    assert "a formula without a saved value" in worded(read(workbook).notes[0])


@pytest.mark.parametrize(
    "record",
    [match_json("Ann", "Bob", at=day(0)), {"date": "2025-01-01", "winner": "Ann", "loser": "Bob"}],
)
def test_json_holds_the_apis_matches_or_a_tables_rows(matches_in, record):
    assert matches_in(json.dumps([record], indent=2)) == ["2025-01-01 Ann win Bob"]
    assert matches_in(f"\ufeff{json.dumps(record)}\r\n\r\n") == ["2025-01-01 Ann win Bob"]


def test_every_bad_json_line_is_given_with_its_field(read):
    two_winners = match_json("ann", {"player": "bob", "result": "win"})
    records = [match_json(), two_winners, match_json(duration=-1), match_json(knd="casual"), 7]
    reading = read("\n".join(map(json.dumps, records)) + '\n{"id": ')
    assert [(bad.line, bad.column) for bad in reading.bad_rows] == [
        *[(2, "participants"), (3, "duration"), (4, "knd"), (5, ""), (6, "")]
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no matches"),
        ("[]", "no matches"),
        ("Date,Winner,Loser\n", "no matches"),
        ('[{"id": 1},]', "not valid JSON"),
        (b"%PDF-1.7", "is a PDF"),
        ("<!DOCTYPE html><table>", "is HTML"),
        ("Ann Bob 11 4", "no separator"),
        ("Name,Rating\nAnn,1500", "import_ratings"),
        (b"PK\x03\x04 cut short", "not a readable"),
        (bytes(range(256)) * 4, "neither a workbook nor text"),
        (TABLE.replace("Zoë\n", '"Zoë\n'), "Line 2 opens a quotation mark"),
        (TABLE + "x" * (limits.MAX_FIELD_LENGTH + 1), "Line 4 has a field longer"),
        (TABLE + "x," * decoding.MAX_LINE_LENGTH, "Line 4 is longer"),
    ],
    ids=range(13),
)
def test_an_unreadable_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(Refusal, match=message):
        read(content)


def test_a_file_past_the_size_limit_is_refused_unread(write):
    with (path := write("")).open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(Refusal, match="larger than 512 MB"):
        next(files.open_file(path, files.Options()))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MB)
    with zipfile.ZipFile(saved := io.BytesIO(xlsx()), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", bytes(limits.MB))
    with pytest.raises(Refusal, match="unpacked workbook is larger than 1 MB"):
        read(saved.getvalue())
