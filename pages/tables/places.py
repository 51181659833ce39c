"""The average place, for the table of a format whose matches can have three sides or more."""

from collections.abc import Mapping, Sequence
from typing import Any

from ratings.models import Format, Scope, Standing

_FIGURES = ("player__external_id", "rating", "wins", "losses", "draws")


def has_races(format: Format) -> bool:
    return any(era.rules.sides.most > 2 for era in format.rulebook.eras)


def with_average_places(rows: Sequence[Mapping[str, Any]], scope: Scope) -> list[dict[str, Any]]:
    """A snapshot keeps no places, so its row gets none if a correction has since changed it."""
    standings = Standing.objects.filter(
        scope=scope, player__external_id__among=[row["player"] for row in rows], places__gt=0
    )
    averages = {
        tuple(figures): total / places
        for total, places, *figures in standings.values_list("place_total", "places", *_FIGURES)
    }
    return [
        {**row, "average_place": averages.get(figures)}
        for row in rows
        for figures in [(row["player"], row["rating"], row["wins"], row["losses"], row["draws"])]
    ]
