"""A site that a released version built opens, whole, with today's code. So does its backup.

Each site has a row in every table, and work left unfinished. What is compared is its rows, all
that its users were shown, and whether they can finish what they began. So that tables can move,
this goes through addresses and commands wherever it can.
"""

import csv
import json
import re
import shutil
from html import unescape
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from django.utils.html import strip_tags

from tests.system import released
from tests.system.processes import wait_for
from tests.system.released import RELEASES, released_program
from tests.system.site import Site, game_server

SETTINGS = {
    "SECRET_KEY": "the same before and after",
    "PYTHONPATH": str(Path(released.__file__).parent),
}
NOW_IN_FIXTURES = {
    "ratings_match.status",
    "matchmaking_ticket.match",
    *(f"matchmaking_playerreport.{name}" for name in ("format_id", "match", "status")),
}
NOW_PACKED = {"ratings_verdict", "ratings_ratingchange"}
#: By release, the tables and columns that migrations rewrite or replace. Users' views check these.
REWRITTEN = {
    "0.1.0": {
        *NOW_IN_FIXTURES,
        *NOW_PACKED,
        "ratings_import.replaced",
        "ratings_upload.attempts",
        "ratings_format.rule_history",
        "matchmaking_queuesettings.player_reporting",
        "matchmaking_playerreport.own_result",
        "matchmaking_playerreport.opponent_result",
        "matchmaking_ticket.last_opponent_id",
    },
    "0.2.0": {
        *NOW_IN_FIXTURES,
        *NOW_PACKED,
        "matchmaking_calloff",
        "matchmaking_reportedseat",
        *(f"ratings_job.{name}" for name in ("path", "query", "form", "messages")),
        *(f"ratings_job.{name}" for name in ("outcome", "finished_at")),
        "ratings_upload.attempts",
    },
}
#: Migrations add rows to these.
GROWING = {
    "ratings_job",
    "ratings_dirtymark",
    "auth_permission",
    "django_content_type",
    "auth_group_permissions",
    "ratings_feed",
}
#: By release, the fields of answers and exports that are meant to have changed.
CHANGED_FIELDS = {"0.1.0": {"reasons"}, "0.2.0": set()}
#: Each release meets both databases and both ways. `--every-upgrade` runs all the combinations.
USUAL_UPGRADES = [
    ("0.1.0", "sqlite", "from a backup"),
    ("0.1.0", "postgresql", "in place"),
    ("0.2.0", "sqlite", "in place"),
    ("0.2.0", "postgresql", "in place"),
    ("0.2.0", "postgresql", "from a backup"),
]


def pytest_generate_tests(metafunc):
    if "way" in metafunc.fixturenames:
        every = list(product(RELEASES, ["sqlite", "postgresql"], ["in place", "from a backup"]))
        upgrades = every if metafunc.config.option.every_upgrade else USUAL_UPGRADES
        metafunc.parametrize("old,database,way", upgrades, indirect=["old"], scope="module")


@pytest.fixture(scope="module")
def old(request, tmp_path_factory):
    """A released site on SQLite, what its users hold, and what a copy of it showed them."""
    version = request.param
    program = released_program(tmp_path_factory.mktemp("released"), version)
    site = Site(tmp_path_factory.mktemp("old"), program, **SETTINGS)
    site.run("migrate")
    site.python(f"import v{version.replace('.', '_')}")
    held = site.folder / "held.json"
    copy = Site(tmp_path_factory.mktemp("visited"), program, **SETTINGS).start_from(site)
    return SimpleNamespace(
        version=version,
        site=site,
        visited=visit(copy, held),
        held_file=held,
        **json.loads(held.read_text()),
    )


def visit(site, *files):
    site.python(f"import visiting; visiting.visit(*{list(map(str, files))})")
    backup, seen = site.folder / "backup.zip", site.folder / "seen.json"
    return SimpleNamespace(
        backup=backup, rows=rows_in(backup), seen_file=seen, seen=json.loads(seen.read_text())
    )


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


def test_a_released_site_opens_whole(
    old, postgres, migrated_template, migrated_site, tmp_path, database, way
):
    assert [table for table, rows in old.visited.rows.items() if not rows] == []
    settings = dict(SETTINGS)
    if database == "postgresql":
        template = migrated_template if way == "from a backup" else "template1"
        settings["DATABASE_URL"] = postgres.url(postgres.create_database(template))
    with Site(tmp_path, **settings) as site:
        if way == "from a backup":
            site.start_from(migrated_site)
            site.run("restore", old.visited.backup)
        else:
            shutil.copytree(old.site.data_dir, site.data_dir)
            if database == "postgresql":
                as_released = Site(tmp_path, old.site.program, **settings)
                as_released.run("migrate")
                as_released.run("restore", old.visited.backup)
                site.run("migrate")
        visited = visit(site, old.held_file, old.visited.seen_file)
        assert_no_row_is_lost(old.visited.rows, visited.rows, REWRITTEN[old.version])
        if lost := differences(old.visited.seen, visited.seen, CHANGED_FIELDS[old.version]):
            pytest.fail(lost)

        users = Users(site.start(), old)
        check_keys_and_accounts(users, old)
        finish_games(users)
        finish_uploads(users, old, has_files=way == "in place")
        if old.version != "0.1.0":
            finish_what_0_2_0_brought(users, old)
        site.python(CORRECT_OLD_IMPORTS.format(files=old.site.folder))


def assert_no_row_is_lost(before, after, rewritten):
    # A renamed model keeps its rows, and its permission keeps the key by which it is granted.
    before = json.loads(json.dumps(before).replace("recordrequest", "claimrequest"))
    # A match with no result is now a fixture, under the same key.
    unplayed = {(m["id"], m["external_id"]) for m in before["ratings_match"] if not m["ended_at"]}
    fixtures = [row for row in after["ratings_fixture"] if not row["match_id"]]
    assert unplayed == {(row["id"], row["external_id"]) for row in fixtures}
    before = before | {
        table: [row for row in before[table] if row["ended_at"]]
        for table in ("ratings_match", "ratings_participant")
    }
    for table in before.keys() - rewritten:
        columns = [column for column in before[table][0] if f"{table}.{column}" not in rewritten]
        kept, now = (
            {json.dumps([row[column] for column in columns], sort_keys=True) for row in rows}
            for rows in (before[table], after[table])
        )
        assert kept <= now if table in GROWING else kept == now, table


def differences(before, after, changed_fields):
    """All that users were shown and no longer are. Today's code may show them more."""

    def lost(where, old, new):
        if isinstance(old, dict) and isinstance(new, dict):
            for field in old.keys() - changed_fields:
                yield from lost(f"{where} {field}", old[field], new.get(field, "(missing)"))
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            for index, pair in enumerate(zip(old, new, strict=True)):
                yield from lost(f"{where} {index}", *pair)
        elif old != new:
            yield f"{where}: {old!r:.300} became {new!r:.300}"

    return "\n".join(
        difference
        for question, answer in before.items()
        if answer["status"] == 200
        for difference in lost(question, facts(question, answer), facts(question, after[question]))
    )


def facts(question, answer):
    body = answer["body"]
    if answer["status"] != 200:
        return answer["status"]
    if not isinstance(body, str):
        return body
    if "export_matches" in question:
        return list(map(json.loads, body.splitlines()))
    if question.endswith("csv"):
        return list(csv.DictReader(body.splitlines()))
    # A page's words and layout change freely. Its players, matches and ratings do not.
    main = body[body.index("<main") : body.index("</main>")]
    links = re.findall(r'href="[^"]*(/(?:players|matches)/[^/"]+/)', main)
    text = unescape(strip_tags(main.replace("<", " <")))  # The spaces keep cells' digits apart.
    ratings = re.findall(r"(?<![\d.])(?:9|1,?\d)\d\d(?![\d.])", text)
    return dict.fromkeys([*links, *ratings], "shown")


class Users:
    """Those of the released site, with the keys and sessions that it gave them."""

    def __init__(self, site, old):
        self._url, self._old = site.url, old

    def api(self, ladder, path, body=None):
        game, format = ladder.split("/")
        address = path if path[0] == "/" else f"/games/{game}/formats/{format}/{path}"
        method, url = "GET" if body is None else "POST", f"{self._url}/api/v1{address}"
        answer = game_server(self._old.keys[game]).request(method, url, json=body)
        assert answer.ok, answer.text
        return answer

    def page(self, who, path, *, follow=False, **form):
        browser, url = game_server(), self._url + path
        browser.cookies["sessionid"] = self._old.sessions[who]["id"]
        page = browser.get(url, allow_redirects=follow)
        if form:
            page = browser.post(url, {"csrfmiddlewaretoken": browser.cookies["csrftoken"], **form})
        assert page.status_code == 200, path
        return page.text

    def press(self, who, name, **form):
        """On the Play page, about the match of this name."""
        ladder, match = self._old.matches[name]
        self.page(who, f"/games/{ladder}/play/", match=match, **form)

    def match(self, name):
        ladder, match = self._old.matches[name]
        return self.api(ladder, f"matches/{match}").json()

    def report(self, name, winner, loser):
        ladder, match = self._old.matches[name]
        results = [{"player": winner, "result": "win"}, {"player": loser, "result": "loss"}]
        self.api(ladder, "matches", {"id": match, "participants": results})

    def assert_won(self, name, winner):
        wait_for(lambda: self.match(name)["counted"], f"the {name} match to be rated", 30)
        seats = self.match(name)["participants"]
        assert [seat["player"] for seat in seats if seat["result"] == "win"] == [winner]

    def await_match(self, ladder, player):
        ticket = f"tickets/current?player={player}"
        wait_for(lambda: self.api(ladder, ticket).json()["status"] == "matched", player, 30)


def check_keys_and_accounts(users, old):
    for ladder, report in old.reports:
        assert users.api(ladder, "matches", report).status_code == 200  # It is known, not new.
    for who in "a", "member":
        assert f"<dd>{old.sessions[who]['username']}</dd>" in users.page(who, "/accounts/")
    assert "Cy" in users.page("member", old.claim_path)
    lists = set(re.findall(r'href="(/admin/\w+/\w+/)"', users.page("staff", "/admin/")))
    shown = "".join(users.page("staff", path) for path in lists if "sitesettings" not in path)
    assert "disputed-2" in shown


def finish_games(users):
    users.press("open-2", "open", claim="won")
    users.press("open-1", "open", confirm="1")
    users.assert_won("open", "open-2")
    users.press("pending-2", "pending", confirm="1")
    users.assert_won("pending", "pending-1")
    users.report("disputed", "disputed-2", "disputed-1")
    users.assert_won("disputed", "disputed-2")
    users.api("chess/blitz", "tickets", {"player": "newcomer", "pool": "evening"})
    users.await_match("chess/blitz", "waiting")


def finish_uploads(users, old, has_files):
    pages = {name: f"/admin/ratings/import/uploads/{id}/" for name, id in old.uploads.items()}
    assert "Fay" in users.page("staff", pages["previewed"])
    if has_files:
        wait_for(lambda: users.api("go/uploaded", "matches").json()["items"], "the upload", 30)
    else:  # A backup leaves them out, and staff are told.
        wait_for(lambda: "is gone" in users.page("staff", pages["confirmed"]), "a refusal", 30)


def finish_what_0_2_0_brought(users, old):
    users.press("recorded-2", "recorded", confirm="1")
    users.assert_won("recorded", "recorded-1")
    users.press("stood-2", "stood", dispute="1", objection="Not so")
    assert "stood-2" in users.page("staff", "/admin/matchmaking/playerreport/")
    users.press("calling-off-2", "calling-off", call_off="1")
    assert users.match("calling-off")["status"] == "cancelled"

    challenges = "/games/connect-four/classic/challenges/"
    [challenge] = re.findall(r'name="accept" value="(\d+)"', users.page("offered-2", challenges))[
        :1
    ]
    users.page("offered-2", challenges, accept=challenge)
    assert "accepted" in users.page("offered-1", "/accounts/inbox/")

    users.api("chess/rapid", f"/tickets/{old.ready_check}/accept", {})
    users.await_match("chess/rapid", "ready")
    users.page("keeper", "/games/table-football/doubles/play/", join="ranked")
    users.await_match("table-football/doubles", "captain")
    users.await_match("table-football/doubles", "seeded")

    jobs = users.page("staff", "/admin/ratings/job/")
    assert re.findall(r'field-state">([^<]+)', jobs) == ["Not applied", "Applied"]
    waiting = re.findall(r"/admin/ratings/job/\d+/change/", jobs)[0]
    assert "upgraded while it waited" in users.page("staff", waiting, follow=True)
    assert not users.match("awaiting-job")["voided"]
    interrupted = "go/interrupted", "matches"
    wait_for(lambda: not users.api(*interrupted).json()["items"], "the import's removal", 30)


CORRECT_OLD_IMPORTS = """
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
assert (games["A"], games["waiting"], games["member"]) == ("chess", "chess", None)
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
