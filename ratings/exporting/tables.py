from collections.abc import Iterator
from operator import itemgetter

from ratings.exporting.text import csv_lines
from ratings.tables.base import Table

COLUMNS = (
    *("rank", "player", "rating", "change", "wins", "losses", "draws", "avg_opponent", "tier"),
    *("name", "placement"),
)


def table_csv(table: Table) -> Iterator[str]:
    return csv_lines(COLUMNS, map(itemgetter(*COLUMNS), table))
