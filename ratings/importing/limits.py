"""The sizes and types of file that an import takes, and the refusals of the others."""

import csv

from ratings.messages.refusals import Refusal

MB = 2**20
MAX_FILE_BYTES = 512 * MB
MAX_UNPACKED_BYTES = 256 * MB
MAX_JSON_BYTES = 64 * MB
MAX_TOURNAMENT_BYTES = 8 * MB
MAX_FIELD_LENGTH = csv.field_size_limit()
MAX_ROWS = 2_000_000

FILE_TYPES = (
    "CSV, TSV, xlsx, ods, JSON, JSON Lines, PGN, TRF, an EGF table, "
    "or a file from Challonge, start.gg, BG Stats or OpenGotha"
)


def check_size(size: int, limit: int = MAX_FILE_BYTES, what: str = "The file") -> None:
    if size > limit:
        raise Refusal(
            "import_file_too_large",
            "{what} is larger than {megabytes} MB. Split it into several files.",
            what=what,
            megabytes=limit // MB,
        )


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise Refusal(
            "file_with_too_many_rows",
            "The file has more than {most:,} rows. Split it into several.",
            most=MAX_ROWS,
        )


def not_read(what: str) -> Refusal:
    return Refusal(
        "file_type_not_read",
        "The file is {what}, which an import does not read. It takes {types}.",
        what=what,
        types=FILE_TYPES,
    )
