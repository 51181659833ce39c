"""A site that the released version built opens, whole, with today's code. So does its backup."""

import csv
import json
import shutil
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from tests.system.site import Site, game_server, released_program

SECRET = {"SECRET_KEY": "the same before and after"}
TABLES = [
    ["chess/blitz"],
    ["chess/blitz", "--season", "season-1", "--revision", "1"],
    ["chess/blitz", "--season", "season-1"],
    ["connect-four/classic", "--season", "season-2", "--ai"],
    ["go/club"],
]
PRINT_TABLES = f"""
from django.core.management import call_command
for table in {TABLES}:
    call_command("standings", *table, "--csv")
"""
#: What migrations rewrite. The tests below check what it becomes.
REWRITTEN = {("ratings_import", "replaced"), ("ratings_verdict", "reasons")}
REWRITTEN |= {
    ("ratings_format", "rule_history"),
    ("matchmaking_queuesettings", "player_reporting"),
    ("matchmaking_playerreport", "own_result"),
    ("matchmaking_playerreport", "opponent_result"),
    ("matchmaking_ticket", "last_opponent_id"),
}
#: Migrations add rows to these.
GROWING = {"auth_permission", "django_content_type", "auth_group_permissions", "ratings_feed"}


@pytest.fixture(scope="module")
def released_code(tmp_path_factory):
    return released_program(tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def old(released_code, tmp_path_factory):
    """The released site, on SQLite, and what it said."""
    site = Site(tmp_path_factory.mktemp("old"), released_code, **SECRET)
    site.run("migrate")
    secrets = json.loads(site.python(Path(__file__).with_name("released_site.py").read_text()))
    tables = site.python(PRINT_TABLES)
    site.run("backup", backup := site.folder / "backup.zip")
    return SimpleNamespace(site=site, backup=backup, tables=tables, **secrets)


def rows_in(backup):
    with ZipFile(backup) as archive:
        columns = json.loads(archive.read("manifest.json"))["schema"]["columns"]
        return {
            table: [
                dict(zip(names, row, strict=True))
                for line in archive.open(f"{table}.jsonl")
                for row in json.loads(line)
            ]
            for table, names in columns.items()
        }


def assert_nothing_is_lost(before, after):
    for table, old_rows in before.items():
        columns = [c for c in next(iter(old_rows), ()) if (table, c) not in REWRITTEN]
        kept, now = (
            {json.dumps([row[c] for c in columns], sort_keys=True) for row in rows}
            for rows in (old_rows, after[table])
        )
        assert not old_rows or (kept <= now if table in GROWING else kept == now), table


@pytest.mark.parametrize("way", ["in place", "from a backup"])
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_released_site_opens_whole(
    old, released_code, postgres, migrated_template, migrated_site, tmp_path, database, way
):
    settings = dict(SECRET)
    if database == "postgresql":
        template = migrated_template if way == "from a backup" else "template1"
        settings["DATABASE_URL"] = postgres.url(postgres.create_database(template))
    with Site(tmp_path, **settings) as site:
        if way == "from a backup":
            site.start_from(migrated_site)
            site.run("restore", old.backup)
        elif database == "sqlite":
            shutil.copytree(old.site.data_dir, site.data_dir)
        else:
            released = Site(tmp_path, released_code, **settings)
            released.run("migrate")
            released.run("restore", old.backup)
            site.run("migrate")
        site.run("backup", tmp_path / "after.zip")
        assert_nothing_is_lost(rows_in(old.backup), rows_in(tmp_path / "after.zip"))
        tables = csv.reader(site.python(PRINT_TABLES).splitlines())
        for now, before in zip(tables, csv.reader(old.tables.splitlines()), strict=True):
            assert now[: len(before)] == before
        site.python(CHECK_CORRECTIONS.format(files=old.site.folder))

        site.start()
        matches = f"{site.url}/api/v1/games/chess/formats/blitz/matches"
        for report in old.reports:
            assert game_server(old.key).post(matches, json=report).status_code == 200
        for username, session in old.sessions.items():
            page = game_server().get(f"{site.url}/accounts/", cookies={"sessionid": session})
            assert f"<dd>{username}</dd>" in page.text


CHECK_CORRECTIONS = """
from django.core.management import call_command as run
from ratings.models import Import, Match, Player

run("verify_ratings")
club, imports = Match.objects.filter(format__slug="club"), Import.objects.count()
run("import_matches", "go/club", "{files}/edited.csv")
assert (club.count(), Import.objects.count()) == (6, imports)

run("void_matches", "go/club", "--player", "Bob", "--reason", "Why")
run("restore_matches", "go/club", "--player", "Bob", "--reason", "Why")
assert club.filter(voided=True).count() == 4  # Ann's three, and the row that a sync replaced
run("restore_matches", "go/club", "--player", "Ann", "--reason", "Why")
assert club.filter(voided=True).count() == 1

for name, left in ("edited.csv", 5), ("week.csv", 5), ("full.csv", 0):
    run("undo_import", "go/club", Import.objects.get(file_name=name).pk)
    assert (club.count(), club.filter(voided=True).count()) == (left, 0)

games = dict(Player.objects.values_list("name", "introduced_by__slug"))
assert (games["A"], games["t"], games["member"]) == ("chess", "chess", None)

from matchmaking.models import PlayerReport

report = PlayerReport.objects.get()
assert (report.format.rules.run_by, report.ended_at) == ("members", report.reported_at)
assert dict(report.seats.values_list("player__name", "result")) == dict(p="win", q="loss")
"""


def test_migrations_may_scan_tables_and_requests_may_not(database_url, tmp_path):
    shown = Site(tmp_path, DATABASE_URL=database_url).python("""
from django.core.management import call_command
from django.db.models.signals import pre_migrate
from ratings import db

def show(**_):
    print(db.query("SHOW enable_seqscan")[0][0])

pre_migrate.connect(show)
call_command("migrate", verbosity=0)
show()
""")
    assert shown.split()[-2:] == ["on", "off"]
