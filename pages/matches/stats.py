"""A match's stats, as a table with a row for each player who has any."""

from collections.abc import Sequence
from typing import NamedTuple

from ratings.matches.schema import MAX_STATS
from ratings.matches.shapes import ParticipantView


class StatsTable(NamedTuple):
    names: list[str]
    rows: list[tuple[ParticipantView, list[float | None]]]


def stats_tables(participants: Sequence[ParticipantView]) -> list[StatsTable]:
    """One table, unless players name so many different stats that it would be mostly empty."""
    reported = [(who, stats) for who in participants if (stats := who["stats"])]
    names = sorted({name for _, stats in reported for name in stats})
    if len(names) > 2 * MAX_STATS:
        return [StatsTable(list(stats), [(who, list(stats.values()))]) for who, stats in reported]
    rows = [(who, [stats.get(name) for name in names]) for who, stats in reported]
    return [StatsTable(names, rows)] if rows else []
