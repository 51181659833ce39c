"""Reading players' totals of stats, which `matches.stat_totals` keeps."""

from collections.abc import Collection

from typing_extensions import TypedDict

from ratings import db
from ratings.models.stats import BILLION

#: A match has few stats, but nothing stops each match from naming others.
MAX_TOTALS_SHOWN = 100


class StatSummary(TypedDict):
    """Over the counted `matches` that reported this stat."""

    total: float
    mean: float
    matches: int


def totals_of(scope_id: int, player_ids: Collection[int]) -> dict[int, dict[str, StatSummary]]:
    """By player, in the order of the stats' names."""
    rows = db.query_each(
        f"""SELECT player_id, name, billionths, matches FROM ratings_stattotal
            WHERE scope_id = %s AND player_id = %s ORDER BY name LIMIT {MAX_TOTALS_SHOWN:d}""",
        [(scope_id, player_id) for player_id in set(player_ids)],
    )
    totals: dict[int, dict[str, StatSummary]] = {player_id: {} for player_id in player_ids}
    for player_id, name, billionths, matches in sorted(rows):
        totals[player_id][name] = {
            "total": total_from(billionths),
            "mean": int(billionths) / (BILLION * matches),
            "matches": matches,
        }
    return totals


def total_from(billionths: str) -> float:
    whole, rest = divmod(int(billionths), BILLION)
    # Beyond this, JSON's readers cannot hold a whole number anyway.
    return whole if not rest and abs(whole) < 2**53 else int(billionths) / BILLION
