"""What nearly every request looks up, in plain SQL: a queryset would cost ten times more."""

from collections.abc import Collection
from typing import NamedTuple

from ratings import db
from ratings.engine.moments import to_datetime
from ratings.models import ApiKey, Format, Game
from ratings.models.games import PERMISSIONS


class PlayerRow(NamedTuple):
    id: int
    external_id: str
    merged_into_id: int | None
    name: str
    ai_level: int | None
    owner_id: int | None
    introduced_by_id: int | None
    keeps_name: bool


class MatchRow(NamedTuple):
    id: int
    external_id: str
    fingerprint: int | None
    imported_by_id: int | None


_KEY_COLUMNS = ("id", "game_id", "name", "prefix", "is_trusted", *PERMISSIONS.values())


def find_format(game: str, slug: str) -> Format | None:
    for game_id, game_name, pk, name, rules, all_time_id, version, *flags in db.shared_query(
        """SELECT g.id, g.name, f.id, f.name, f.rule_history, s.id, t.version,
                  t.has_stats, t.has_tags
           FROM ratings_game g CROSS JOIN ratings_format f CROSS JOIN ratings_scope s
           CROSS JOIN ratings_settlement t
           WHERE g.slug = %s AND f.game_id = g.id AND f.slug = %s
             AND s.format_id = f.id AND s.slug = '' AND t.format_id = f.id""",
        game,
        slug,
    ):
        format = db.instance(
            Format, id=pk, game_id=game_id, slug=slug, name=name, rule_history=rules
        )
        format.game = db.instance(Game, id=game_id, slug=game, name=game_name)
        format.all_time_id, format.tables_version = all_time_id, version
        format.has_stats, format.has_tags = map(bool, flags)
        return format
    return None


def find_live_key(digest: str) -> ApiKey | None:
    for used, has_other_games, *row in db.shared_query(
        f"""SELECT last_used_at, EXISTS (SELECT 1 FROM ratings_game g WHERE g.id <> k.game_id),
                   {", ".join(_KEY_COLUMNS)}
            FROM ratings_apikey k WHERE digest = %s AND revoked_at IS NULL""",
        digest,
    ):
        columns = dict(zip(_KEY_COLUMNS, row, strict=True))
        key = db.instance(ApiKey, last_used_at=used and to_datetime(used), **columns)
        key.has_other_games = bool(has_other_games)
        return key
    return None


def find_player_key(external_id: str) -> int | None:
    sql = "SELECT COALESCE(merged_into_id, id) FROM ratings_player WHERE external_id = %s"
    return next((key for (key,) in db.query(sql, external_id)), None)


def hold_players(column: str, values: Collection[str] | Collection[int]) -> list[PlayerRow]:
    """By `id` or `external_id`. Nobody can merge them away until the transaction ends."""
    among = db.IN_NUMBERS if column == "id" else db.IN_TEXTS
    sql = f"SELECT {', '.join(PlayerRow._fields)} FROM ratings_player WHERE {column} {among}"
    return list(map(PlayerRow._make, db.query(f"{sql} {db.FOR_KEY_SHARE}", db.listed(values))))


def hold_player_keys(keys: Collection[int]) -> None:
    """The lock of `hold_players`, without reading them. SQLite has one writer, and needs none."""
    if db.IS_POSTGRES:
        held = f"SELECT FROM ratings_player WHERE id {db.IN_NUMBERS} {db.FOR_KEY_SHARE}"
        db.query(f"SELECT COUNT(*) FROM ({held}) AS held", db.listed(keys))


def find_fixture_state(format_id: int, external_id: str) -> str | None:
    sql = "SELECT state FROM ratings_fixture WHERE format_id = %s AND external_id = %s"
    return next((state for (state,) in db.query(sql, format_id, external_id)), None)


def find_matches(
    format_id: int, external_ids: Collection[str]
) -> tuple[dict[str, MatchRow], list[int]]:
    """The matches with these IDs, and the keys of the fixtures that have one and no match."""
    where = f"format_id = %s AND external_id {db.IN_TEXTS}"
    rows = db.query(
        f"""SELECT TRUE, {", ".join(MatchRow._fields)} FROM ratings_match WHERE {where}
            UNION ALL SELECT FALSE, id, NULL, NULL, match_id FROM ratings_fixture WHERE {where}""",
        *(format_id, db.listed(external_ids)) * 2,
    )
    matches = [MatchRow._make(row) for is_match, *row in rows if is_match]
    fixtures = [key for is_match, key, *_, its_match in rows if not (is_match or its_match)]
    return {match.external_id: match for match in matches}, fixtures
