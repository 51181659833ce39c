"""Checking the log's keys, which have no constraints, and the columns that it copies."""

from ratings import db
from ratings.db.tuning import allow_table_scans

_CHECKS = {
    "matches belong to a format or an import that does not exist": """
        SELECT COUNT(*) FROM ratings_match m
        LEFT JOIN ratings_format f ON f.id = m.format_id
        LEFT JOIN ratings_import i ON i.id = m.imported_by_id
        WHERE f.id IS NULL OR i.id IS NULL AND m.imported_by_id IS NOT NULL""",
    "participants belong to no match, or disagree with it about its format or end": """
        SELECT COUNT(*) FROM ratings_participant p WHERE NOT EXISTS (
            SELECT 1 FROM ratings_match m
            WHERE m.id = p.match_id AND m.format_id = p.format_id AND m.ended_at = p.ended_at)""",
    "participants are players who do not exist": """
        SELECT COUNT(*) FROM ratings_participant p
        WHERE NOT EXISTS (SELECT 1 FROM ratings_player who WHERE who.id = p.player_id)""",
}


@db.snapshot()
def broken_references() -> dict[str, int]:
    """How many rows of the whole site have each fault. No replay can mend these."""
    allow_table_scans()
    return {fault: rows for fault, sql in _CHECKS.items() if (rows := db.query(sql)[0][0])}
