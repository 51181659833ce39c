import codecs
from datetime import timedelta

import pytest
from django.utils import timezone

from ratings.corrections.anonymising import anonymise_player
from ratings.exporting.tasks import prune_table_files
from ratings.models import Player
from tests.factories import play

CSV = "/games/chess/blitz/table.csv"


@pytest.fixture(autouse=True)
def files(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    return lambda: [(path, path.stat().st_ino) for path in (tmp_path / "tables").iterdir()]


def test_a_table_is_written_once_for_each_version(blitz, client, files):
    play(blitz, "zoë", "bob")
    first, written = client.get(CSV).getvalue(), files()
    assert first.startswith(codecs.BOM_UTF8 + b"rank,player")
    assert "1,zoë,1020" in first.decode()
    assert (client.get(CSV).getvalue(), files()) == (first, written)
    play(blitz, "cy", "dee")
    assert b"1,cy,1020" in client.get(CSV).getvalue()
    assert len(files()) == 1
    assert client.get(f"{CSV}?ai=1").getvalue().splitlines() == first.splitlines()[:1]


def test_an_erased_player_leaves_the_download_at_once(blitz, client):
    play(blitz, "annabel", "bob")
    assert b"annabel" in client.get(CSV).getvalue()
    player = Player.objects.get(external_id="annabel")
    anonymise_player(player=player, actor="staff", reason="Asked.", now=timezone.now())
    table = client.get(CSV).getvalue()
    assert b"bob" in table
    assert b"annabel" not in table


def test_files_are_kept_for_minutes(blitz, client, files):
    client.get(CSV).getvalue()
    prune_table_files(timezone.now())
    assert files()
    prune_table_files(timezone.now() + timedelta(minutes=11))
    assert not files()


def test_an_unknown_season_has_no_download(blitz, client):
    assert client.get(f"{CSV}?season=never").status_code == 404
