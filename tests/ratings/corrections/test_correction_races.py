"""Corrections that meet live results, and one another."""

from functools import partial
from threading import Thread
from unittest import mock

import pytest
from django.db import connection

from ratings import db as sql
from ratings.corrections.fixing import Fix, fix_match
from ratings.corrections.players import merge_players
from ratings.corrections.voiding import preview_void
from ratings.importing.undoing import undo_import
from ratings.matches import storing
from ratings.matches.storing import store_results
from ratings.models import Import, Match, Player
from ratings.players.identities import get_player
from ratings.settling import preview
from ratings.settling.references import broken_references
from ratings.settling.settle import settle
from ratings.settling.tasks import settle_ladders
from seasons.schedule import create_season
from tests.commands import run
from tests.concurrency import all_at_once
from tests.factories import day, play, ratings_of, record, report

pytestmark = pytest.mark.django_db(transaction=True)
SIGNED = {"actor": "kim", "reason": "Why", "now": day(9)}


def merge(source, into):
    merge_players(source=get_player(source), into=get_player(into), **SIGNED)


@pytest.mark.parametrize("opponent", ["zed", "new"])
def test_a_result_under_an_old_id_follows_a_merge_that_it_races(blitz, opponent):
    record(blitz, *(report(name, "zed", at=day(1)) for name in ("old", "mid", "new")))
    merge("old", "mid")

    def merge_again():
        merge("mid", "new")
        connection.close()

    merging = Thread(target=merge_again)

    def look_up_then_let_it_try(*arguments, named=storing.NamedPlayers):
        found = named(*arguments)
        if not merging.ident:
            merging.start()
            merging.join(0.3)
        return found

    with mock.patch.object(storing, "NamedPlayers", look_up_then_let_it_try):
        play(blitz, "old", opponent, at=day(2))
    merging.join()
    settle(blitz, day(9))
    assert ratings_of(blitz).keys() == {"new", "zed"}
    assert broken_references() == {}


def test_an_undo_keeps_a_player_whom_a_result_has_just_named(blitz, tmp_path):
    (file := tmp_path / "old.csv").write_text("Date,Winner,Loser\n2025-01-02,cy,di")
    run("import_matches", "chess/blitz", file)

    def undo():
        undo_import(import_=Import.objects.get(), **SIGNED)
        connection.close()

    undoing = Thread(target=undo)

    def look_up_then_let_it_try(*arguments, named=storing.NamedPlayers):
        found = named(*arguments)
        if not undoing.ident:
            undoing.start()
            undoing.join(1)
        return found

    with mock.patch.object(storing, "NamedPlayers", look_up_then_let_it_try):
        play(blitz, "cy", "ann", at=day(2))
    undoing.join()
    settle(blitz, day(9))
    assert ratings_of(blitz) == {"cy": 1020, "ann": 980}
    assert sorted(Player.objects.values_list("external_id", flat=True)) == ["ann", "cy"]
    assert broken_references() == {}


def test_a_fix_to_the_duration_keeps_a_fix_to_the_result_made_meanwhile(blitz):
    match = Match.objects.get(external_id=play(blitz, at=day(1)))
    duration_only = Fix(duration=99)
    fix_match(match=match, fix=Fix(["loss", "win"]), **SIGNED)
    fix_match(match=match, fix=duration_only, **SIGNED)
    settle(blitz, day(9))
    assert ratings_of(blitz)["bob"] == 1020


def test_a_preview_is_of_one_moment_while_results_land(blitz):
    receipt = record(blitz, report("cy", "di", at=day(0)), report("ann", "bob", at=day(1)))

    def land_a_result_then_read(*args, read_pages=preview.read_pages):
        all_at_once(partial(play, blitz, "ann", "cy", at=day(2)))
        return read_pages(*args)

    with mock.patch.object(preview, "read_pages", land_a_result_then_read):
        impact = preview_void(format=blitz, match_ids=receipt.match_ids[1:], now=day(3))
    assert {mover.player.name: mover.before for mover in impact.movers} == {"ann": 1020, "bob": 980}


def test_a_new_season_does_not_make_results_wait_for_other_ladders_long_replays(blitz):
    create_season(game=blitz.game, slug="s", starts_at=day(100), ends_at=day(160), now=day(0))
    store_results(format=blitz, reports=[report(at=day(1))], now=day(1))
    with sql.lock("long-replays-1"), sql.lock("long-replays-2"):
        all_at_once(partial(settle_ladders, day(1)))
    assert ratings_of(blitz) == {"ann": 1020, "bob": 980}
