from collections.abc import Iterator
from operator import itemgetter

from ratings.exporting.text import csv_lines
from ratings.tables.base import Table, TableRow

COLUMNS = (
    *("rank", "player", "rating", "change", "wins", "losses", "draws", "avg_opponent", "tier"),
    *("name", "placement", "deviation"),
)
_cells = itemgetter(*COLUMNS[:-1])


def table_csv(table: Table) -> Iterator[str]:
    if table.is_by_strength:
        rows = ((*_line(row), row["strength"], row["margin"]) for row in table)
        return csv_lines((*COLUMNS, "strength", "margin"), rows)
    return csv_lines(COLUMNS, map(_line, table))


def _line(row: TableRow) -> tuple:
    return *_cells(row), row["deviation"] and f"{row['deviation']:.2f}"
