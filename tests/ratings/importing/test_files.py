import io
import json
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from ratings.errors import Refusal
from ratings.importing import files
from tests.factories import day, match_json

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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    ("separator", "end"), [(",", "\r\n"), (";", "\n"), ("\t", "\r"), ("|", "\n")]
)
def test_any_usual_encoding_separator_and_line_end_reads_alike(
    matches_in, encoding, separator, end
):
    assert matches_in(TABLE.replace(",", separator).replace("\n", end).encode(encoding)) == MATCHES


def test_the_first_accent_may_be_far_down_the_file(matches_in):
    rows = "Date,Winner,Loser,Notes\n" + f"2024-01-01,Ann,Bob,{'a close game ' * 99}\n" * 200
    rows += "2024-01-02,Müller,José,"
    assert matches_in(rows.encode("cp1252"))[-1] == "2024-01-02 Müller win José"


def test_only_an_encoding_that_is_a_guess_is_called_one(read):
    assert "--encoding" in read(TABLE.encode("cp1252")).notes[0]
    assert "--encoding" not in read(TABLE.encode("ascii", "ignore")).notes[0]


def test_a_named_encoding_is_used_or_refused(matches_in):
    assert matches_in(TABLE.encode("mac-roman"), encoding="mac-roman") == MATCHES
    for wrong in ("utf-8", "nonsense"):
        with pytest.raises(Refusal, match="--encoding"):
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


def test_the_first_sheet_with_results_is_read_unless_another_is_named(matches_in):
    header = ["Date", "Winner", "Loser"]
    workbook = xlsx(
        Notes=[["Kept by Ann"]],
        Spring=[header, ["2024-03-01", "Ann", "Bob"]],
        Autumn=[header, ["2024-09-01", "Bob", "Ann"]],
    )
    assert matches_in(workbook) == ["2024-03-01 Ann win Bob"]
    assert matches_in(workbook, sheet="autumn") == ["2024-09-01 Bob win Ann"]
    with pytest.raises(Refusal, match="Spring, Autumn"):
        matches_in(workbook, sheet="Winter")


def test_an_error_in_a_workbook_is_a_bad_row_and_not_a_player(read):
    [bad] = read(xlsx(S=[["Date", "Winner", "Loser"], ["2024-03-01", "#N/A", "Bob"]])).bad_rows
    assert "#N/A" in bad.cause


def test_an_ods_workbook_is_read(matches_in):
    document, sheet = OpenDocumentSpreadsheet(), Table(name="Results")
    for line in TABLE.splitlines():
        sheet.addElement(row := TableRow())
        for text in line.split(","):
            typed = (
                {"valuetype": "date", "datevalue": text}
                if text[0] == "2"
                else {"valuetype": "string"}
            )
            row.addElement(cell := TableCell(**typed))
            cell.addElement(P(text=text))
    document.spreadsheet.addElement(sheet)
    document.write(saved := io.BytesIO())
    assert matches_in(saved.getvalue()) == MATCHES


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
        (b"PK\x03\x04 cut short", "not a readable"),
        (bytes(range(256)) * 4, "neither a workbook nor text"),
        (TABLE.replace("Zoë\n", '"Zoë\n'), "Line 2 opens a quotation mark"),
        (TABLE + "x" * (files.MAX_FIELD_LENGTH + 1), "Line 4 has a field longer"),
        (TABLE + "x," * files.MAX_LINE_LENGTH, "Line 4 is longer"),
    ],
    ids=range(9),
)
def test_an_unreadable_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(Refusal, match=message):
        read(content)


def test_a_file_past_the_size_limit_is_refused_unread(write):
    with (path := write("")).open("wb") as file:
        file.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(Refusal, match="larger than 512 MB"):
        next(files.open_file(path, files.Options()))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", files.MB)
    with zipfile.ZipFile(saved := io.BytesIO(xlsx()), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", bytes(files.MB))
    with pytest.raises(Refusal, match="unpacked workbook is larger than 1 MB"):
        read(saved.getvalue())
