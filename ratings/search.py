"""Finding players by any part of their name, or by their exact ID."""

from ratings import db
from ratings.models.fields import fold_name
from ratings.models.players import MAX_ID_LENGTH

# Bounds the work of a search for one common letter.
_CANDIDATES = 2000


def search_players(
    text: str, limit: int, scope_id: int | None = None, *, merged_names: bool = False
) -> list[int]:
    """Player IDs, the closest names first. With a scope, only those who have a standing in it.

    With `merged_names`, a player is also found by the names of those merged into them.
    """
    wanted = fold_name(text)
    if not wanted or "\0" in text or len(text) > MAX_ID_LENGTH:
        return []
    pattern = wanted.replace("!", "!!").replace("%", "!%").replace("_", "!_")
    in_scope = (
        "EXISTS (SELECT 1 FROM ratings_standing WHERE scope_id = %s AND player_id = found.id)"
    )
    rows = db.query(
        f"""SELECT id FROM (
                SELECT COALESCE(merged_into_id, id) AS id, 0 AS size
                FROM ratings_player WHERE external_id = %s
                UNION ALL
                SELECT * FROM (SELECT COALESCE(merged_into_id, id) AS id,
                                      LENGTH(folded_name) AS size
                               FROM ratings_player WHERE folded_name LIKE %s ESCAPE '!'
                                {"" if merged_names else "AND merged_into_id IS NULL"}
                               ORDER BY size, id LIMIT {_CANDIDATES}) named
            ) found WHERE {in_scope if scope_id else "TRUE"} ORDER BY size, id LIMIT %s""",
        text.strip(),
        f"%{pattern}%",
        *([scope_id] if scope_id else []),
        limit + 1,
    )
    return list(dict.fromkeys(player_id for (player_id,) in rows))[:limit]
