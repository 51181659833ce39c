"""An erased player is nowhere in a backup, and what is not about them stays as it was."""

from datetime import timedelta
from zipfile import ZipFile

import orjson
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from config.operations.backups import write_backup
from matchmaking.models import PlayerReport
from matchmaking.reporting.recording import PlayedMatch, record_match
from matchmaking.reporting.reports import close_due_reports
from ratings.admin.tuning import tune
from ratings.corrections.anonymising import anonymise_player
from ratings.events.feed import prune_events
from ratings.importing.uploads import confirm_upload, start_upload
from ratings.messages.refusals import Conflict
from ratings.models import Job, Match, Player, Upload
from ratings.settling.settle import settle
from ratings.settling.verify import verify_ratings
from tests.factories import PlayerFactory, UserFactory, day, make_format, play
from tests.jobs import run_jobs
from tests.matchmaking.helpers import STAFF, join, merge, player
from tests.ratings.api.helpers import G, holding

STEAM = "76561198000000077"
NAMES = ["Zoë Quux", "Wanda Plugh", "Xyzzy"]
EVER = [*NAMES, "Thud Grault", "old:zq", STEAM]  # a file's name for a player is their ID too


@pytest.fixture(autouse=True)
def _media(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"


def erase(external_id):
    anonymise_player(player=player(external_id), now=timezone.now(), **STAFF)


def upload(format, winner, name="club.csv", encoding="utf-8"):
    content = f"Date,Winner,Loser\n2024-01-02,{winner},Bob\n".encode(encoding)
    file = SimpleUploadedFile(name, content)
    made = start_upload(format=format, file=file, actor="kim", now=timezone.now())
    run_jobs()
    return made


def tables_naming(words, path):
    write_backup(path=path, progress=lambda *_: None)
    with ZipFile(path) as backup:
        tables = {name: backup.read(name).decode().lower() for name in backup.namelist()}
    parts = [part.lower() for word in words for part in word.split()]
    return {name for name, rows in tables.items() if any(part in rows for part in parts)}


@pytest.mark.django_db(transaction=True)
def test_a_backup_holds_no_name_or_id_that_they_ever_had(blitz, tmp_path):
    server = holding(blitz.game)
    confirm_upload(upload=upload(blitz, "Thud Grault", "Thud Grault.csv"), actor="kim", now=day(0))
    run_jobs()
    for name in "Zoë Quux", "Wanda Plugh":
        play(blitz, {"player": STEAM, "name": name})
    server.patch(f"{G}/players/{STEAM}", {"name": "Xyzzy"}, "application/json")
    play(blitz, "old:zq", "bob")
    alias = player("old:zq")
    merge("old:zq", STEAM)
    merge(Player.objects.get(name="Thud Grault").external_id, STEAM)
    metadata = {"referee": int(STEAM), "seen": ["old:zq", "by\nZoë Quux"], "Xyzzy": {STEAM: 1}}
    fans = {"player": "cy", "team": "Fans of Xyzzy"}
    play(blitz, fans, "di", event="ZOË QUUX Cup", score_text="1-0 (Xyzzy)", metadata=metadata)
    play(make_format("go/nine"), "gus", "hal", event="Wanda Plugh-2025")
    join(blitz, "cy", pool="Xyzzy's room", avoid=["old:zq"])
    waiting = upload(blitz, "Wanda Plugh")
    arguments = {"reason": "Zoë Quux", "change": {"players": ["old:zq"], "match": 1}}
    tune.enqueue(arguments, actor="Xyzzy", title="Void Xyzzy", page={"intro": "Zo&#235; Quux"})
    assert len(tables_naming(EVER, tmp_path / "before.zip")) >= 8

    assert server.delete(f"{G}/players/{STEAM}").status_code == 200

    assert tables_naming(NAMES, tmp_path / "names.zip") == set()
    assert tables_naming(EVER, tmp_path / "ids.zip") == {"ratings_event.jsonl"}
    change = {"players": [Player.objects.get(pk=alias.pk).external_id], "match": 1}
    assert Job.objects.get().arguments == {"reason": "Anonymous", "change": change}
    assert not waiting.folder.exists()
    settle(blitz, timezone.now())
    server.get(f"{G}/events")
    prune_events(before=day(9999))
    assert tables_naming(EVER, tmp_path / "pruned.zip") == set()
    assert verify_ratings(blitz, timezone.now()).examples == []


def test_others_matches_keep_numbers_namesakes_and_the_shape_of_their_metadata(blitz):
    for name in "Alex", "Quux":
        play(blitz, {"player": "3", "name": name})
    metadata = {"round": 3, "Quux": 1, "Anonymous": 2, "map": "Quuxville", "live": True}
    alex = {"player": "cy", "name": "Alex"}
    theirs = play(blitz, alex, "di", event="Round 3 at Alex's", metadata=metadata)
    erase("3")
    match = Match.objects.get(external_id=theirs)
    assert match.event == "Round 3 at Alex's"
    metadata["Anonymous_"] = metadata.pop("Quux")
    assert orjson.loads(match.metadata) == metadata


def test_only_a_waiting_file_that_cannot_name_them_stays(blitz):
    play(blitz)
    unrelated = upload(blitz, "Cy")
    upload(blitz, "Ann", encoding="utf-16")
    confirm_upload(upload=upload(blitz, "Ann"), actor="kim", now=day(0))
    erase("ann")
    assert Upload.objects.get() == unrelated


def test_an_erasure_waits_for_a_file_that_a_worker_is_storing(blitz):
    play(blitz)
    confirm_upload(upload=upload(blitz, "Ann"), actor="kim", now=day(0))
    Job.objects.update(attempts=1)
    with pytest.raises(Conflict, match="being imported"):
        erase("ann")
    assert player("ann").name == "ann"


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("who", ["ann", "bob"])
def test_a_pending_record_neither_blocks_an_erasure_nor_undoes_it(client, who):
    pong, now = make_format("pong/open", "club"), timezone.now()
    ann, bob = (PlayerFactory(external_id=id, user=UserFactory()) for id in ("ann", "bob"))
    played = PlayedMatch([[ann], [bob]], [1, 2])
    record_match(format=pong, user=ann.user, played=played, token="t", now=now)
    assert PlayerReport.objects.get().status == "pending"
    erase(who)
    close_due_reports(now + timedelta(days=30))
    assert Match.objects.get().fixture.state == "finished"
    assert {p.name for p in Player.objects.all()} == {"ann", "bob", "Anonymous"} - {who}


def test_no_visitor_erases_the_demos_player(blitz, client, settings):
    settings.DEMO = True
    play(blitz, "demo:1")
    client.post("/demo/")
    refused = client.post("/accounts/erase/")
    assert (refused.status_code, "nobody can erase them" in refused.text) == (403, True)
    assert player("demo:1").user.is_active
