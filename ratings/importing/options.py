"""What a user can tell an import that the file itself does not say."""

from dataclasses import dataclass, field

DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass(frozen=True)
class Options:
    #: For a role, its column's header or number, or `none`. Other roles are recognised.
    columns: dict[str, str] = field(default_factory=dict)
    no_header: bool = False
    sheet: str = ""
    encoding: str = ""
    date_order: str = ""
    #: The date of every row, in a file that has none.
    date: str = ""
    skip_bad_rows: bool = False
    #: Void the rows imported earlier that the file has since changed or lost.
    sync: bool = False
    #: Leave those rows counting.
    keep_missing: bool = False
