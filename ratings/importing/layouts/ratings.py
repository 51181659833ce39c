"""A row per player, with the rating from which they start."""

from ratings.importing import cells
from ratings.importing.bad_rows import BadRow
from ratings.importing.columns import Layout
from ratings.importing.entries import FiledStart, Grid, Reading
from ratings.importing.options import Options
from ratings.importing.tables import NO_NAME, BadCell, blaming
from ratings.matches.checked import Entrant
from ratings.messages.message import Message


def read_ratings(grid: Grid, layout: Layout, options: Options) -> Reading:
    reading = Reading(has_typed_names=True, notes=layout.notes())
    readers = {
        "player": cells.read_name,
        "rating": cells.read_rating,
        "deviation": cells.read_score,
    }
    columns = [(layout.columns.get(r, [-1])[0], blaming(r, read)) for r, read in readers.items()]
    unrated = 0
    for line, row in grid.rows():
        if line <= layout.header_line or row == layout.headers or not "".join(row).strip():
            continue
        try:
            if "".join(row[len(layout.headers) :]).strip():
                raise BadCell("", Message("ratings_row_too_wide", "has more cells than the header"))
            row += [""] * (len(layout.headers) + 1 - len(row))
            name, rating, deviation = (read[row[n] if n >= 0 else ""] for n, read in columns)
            if rating is None or cells.is_total(name):
                unrated += 1
            elif not name:
                raise BadCell("player", NO_NAME)
            else:
                entrant = Entrant(name, "", ai_level=options.ai_level)
                reading.starts.append(FiledStart(line, entrant, rating, deviation))
        except BadCell as bad:
            reading.bad_rows.append(BadRow(line, layout.label(str(bad.column)), bad.cause))
    if unrated:
        reading.notes.append(
            Message(
                "rows_without_rating",
                "Rows passed over as totals, or for having no rating: {count:,}.",
                count=unrated,
            )
        )
    return reading
