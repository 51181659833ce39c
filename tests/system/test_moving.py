from tests.factories import match_json
from tests.system.site import Site, game_server
from tests.system.test_serve import MATCHES

EVERY_ROW = """
import orjson
from tests.every_row import every_row
print(orjson.dumps(every_row(), option=orjson.OPT_SORT_KEYS | orjson.OPT_INDENT_2).decode())
"""


def test_a_site_moves_from_sqlite_to_postgresql_and_back(embedded, database_url, tmp_path):
    key = embedded.python("from tests.every_row import populate; print(populate())")
    embedded.run("backup", tmp_path / "sqlite.zip")
    before = embedded.python(EVERY_ROW)

    with Site(tmp_path / "moved", DATABASE_URL=database_url) as moved:
        moved.run("restore", tmp_path / "sqlite.zip")
        assert moved.python(EVERY_ROW) == before
        moved.run("backup", tmp_path / "postgresql.zip")
        moved.start()
        result = match_json("ann", "newcomer", id="after the move")
        answer = game_server(key).post(moved.url + MATCHES, json=result)
        assert answer.status_code in (201, 202)
        moved.run("verify_ratings")

    back = Site(tmp_path / "back")
    back.run("restore", tmp_path / "postgresql.zip")
    assert back.python(EVERY_ROW) == before
