from io import BytesIO, StringIO
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db.migrations.recorder import MigrationRecorder

from config.operations.backups import write_backup
from ratings.models import Format, Game
from tests.concurrency import all_at_once
from tests.every_row import every_row, populate
from tests.factories import make_format, play

pytestmark = pytest.mark.django_db(transaction=True)


def run(*arguments):
    call_command(*map(str, arguments), stderr=StringIO())


@pytest.fixture
def backup(tmp_path):
    populate()
    run("backup", tmp_path / "site.zip")
    return tmp_path / "site.zip"


def test_a_restore_brings_back_every_row_and_play_goes_on(backup):
    before = every_row()
    play(make_format("go/standard"), "dee", "eve")
    run("restore", backup, "--replace")
    assert every_row() == before
    play(Format.objects.get(), "fay", "ann")
    run("verify_ratings")


def test_a_backup_is_private_and_overwrites_nothing(backup):
    assert backup.stat().st_mode & 0o777 == 0o600
    with pytest.raises(CommandError, match="exists already"):
        run("backup", backup)
    assert list(backup.parent.iterdir()) == [backup]


def test_a_backup_is_of_one_moment_and_keeps_no_result_waiting(tmp_path):
    populate()
    before, blitz = every_row(), Format.objects.get()

    moments = {1, 8}

    def play_meanwhile(tables_done, _):
        if tables_done in moments:
            moments.remove(tables_done)
            all_at_once(lambda: play(blitz))

    write_backup(path=tmp_path / "site.zip", progress=play_meanwhile)
    assert blitz.matches.count() == len(before["ratings.Match"]) + 2
    run("restore", tmp_path / "site.zip", "--replace")
    assert every_row() == before


def test_a_database_in_use_is_not_replaced_unasked(backup):
    with pytest.raises(CommandError, match="add --replace"):
        run("restore", backup)


@pytest.mark.parametrize(
    ("content", "message"), [(b"[[1,", "is damaged"), (b"", "refused a row")], ids=["cut", "empty"]
)
def test_a_damaged_backup_changes_nothing(backup, content, message):
    damaged = backup.with_name("damaged.zip")
    with ZipFile(backup) as source, ZipFile(damaged, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, content if name == "ratings_player.jsonl" else source.read(name))
    Game.objects.update(name="Newer")
    before = every_row()
    with pytest.raises(CommandError, match=message):
        run("restore", damaged, "--replace")
    assert every_row() == before


def zipped(name, content):
    with ZipFile(buffer := BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def test_a_file_that_is_no_backup_is_refused_in_our_own_words(tmp_path):
    for content, cause in [
        (b"", "not a whole zip file"),
        (zipped("manifest.json", "{}")[:-9], "not a whole zip file"),
        (zipped("photo.jpg", ""), "another zip file"),
        (zipped("manifest.json", "[]"), "another zip file"),
        (zipped("manifest.json", "[1]").replace(b"[1]", b"[2]"), "missing or unreadable"),
    ]:
        (tmp_path / "bad.zip").write_bytes(content)
        with pytest.raises(CommandError, match=cause):
            run("restore", tmp_path / "bad.zip")


def test_a_backup_from_a_later_version_is_refused(tmp_path):
    later = MigrationRecorder.Migration.objects.create(app="ratings", name="9999_later")
    run("backup", tmp_path / "later.zip")
    later.delete()
    with pytest.raises(CommandError, match="later version"):
        run("restore", tmp_path / "later.zip")


def test_a_file_that_cannot_be_used_is_named(tmp_path):
    with pytest.raises(CommandError, match=r"Cannot read .*nothing\.zip: No such file"):
        run("restore", tmp_path / "nothing.zip")
    with pytest.raises(CommandError, match="is not a Ladderhouse backup"):
        run("restore", __file__)
    with pytest.raises(CommandError, match=r"Cannot write .*site\.zip: No such file"):
        run("backup", tmp_path / "nowhere" / "site.zip")
