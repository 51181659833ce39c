from collections.abc import Iterator
from operator import itemgetter

from ratings.exporting.text import csv_lines
from ratings.tables.base import Table

COLUMNS = (
    *("rank", "player", "rating", "change", "wins", "losses", "draws", "avg_opponent", "tier"),
    *("name", "placement", "deviation"),
)
_cells = itemgetter(*COLUMNS[:-1])


def table_csv(table: Table) -> Iterator[str]:
    rows = ((*_cells(row), row["deviation"] and f"{row['deviation']:.2f}") for row in table)
    return csv_lines(COLUMNS, rows)
