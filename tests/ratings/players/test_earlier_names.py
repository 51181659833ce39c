"""Every way to rename a player leaves a record, which erasure can then follow."""

from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.admin.models import CHANGE, LogEntry
from django.utils import timezone

from ratings.accounts.own_player import rename_self
from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.renaming import rename_player
from ratings.exporting.player import all_about
from ratings.models import Match, Player, PlayerName
from ratings.players.identities import all_names_of
from tests.factories import UserFactory, day, make_format, play
from tests.matchmaking.helpers import join, merge, player


def by_result(format, client, name):
    play(format, {"player": "ann", "name": name})


def by_ticket(format, client, name):
    join(format, "ann", name=name)


def by_server(format, client, name):
    rename_player(player=player("ann"), name=name, actor="key", now=timezone.now())


def by_themselves(format, client, name):
    Player.objects.filter(external_id="ann").update(user=UserFactory())
    rename_self(player=player("ann"), name=name, now=timezone.now())


def by_staff(format, client, name):
    saved = client.post(f"/admin/ratings/player/{player('ann').pk}/change/", {"name": name})
    assert saved.status_code == 302


@pytest.fixture
def ann(blitz):
    play(blitz, {"player": "ann", "name": "Ann Ash"}, at=day(1), event="The Ann Ash Cup")
    return player("ann")


@pytest.mark.parametrize("rename", [by_result, by_ticket, by_server, by_themselves, by_staff])
def test_a_rename_keeps_the_old_name(blitz, ann, admin_client, rename):
    rename(blitz, admin_client, "Ann Birch")
    assert player("ann").name == "Ann Birch"
    assert all_names_of(ann) == {"Ann Ash", "Ann Birch"}


def test_only_a_change_is_stored_and_each_name_once(blitz, ann):
    by_result(blitz, None, "Ann Ash")
    assert not PlayerName.objects.exists()
    for name in "Ann Birch", "Ann Ash", "Ann Birch":
        by_result(blitz, None, name)
    assert PlayerName.objects.count() == 2


def test_names_follow_merges_and_go_with_an_erasure(blitz, ann):
    by_server(blitz, None, "Ann Birch")
    play(blitz, "cy", "di")
    merge("ann", "cy")
    merge("cy", "di")
    assert all_names_of(player("di")) == {"Ann Ash", "Ann Birch", "cy", "di"}
    anonymise_player(player=player("di"), actor="staff", reason="Asked.", now=timezone.now())
    assert not PlayerName.objects.exists()
    assert Match.objects.exclude(event=None).get().event == "The Anonymous Cup"


def test_an_export_has_them_unless_it_is_another_games(blitz, ann):
    by_server(blitz, None, "Ann Birch")
    for game in None, blitz.game:
        assert all_about(player("ann"), game=game)["records"]["earlier_names"] == [
            {"name": "Ann Ash"}
        ]
    assert all_about(ann, game=make_format("go/main").game)["records"]["earlier_names"] == []


def test_the_migration_takes_names_from_admins_history(ann, admin_user):
    gone = Player(pk=999, name="Deleted")
    for subject in Player(pk=ann.pk, name="Ann Alder"), ann, ann, gone, admin_user:
        LogEntry.objects.log_actions(admin_user.pk, [subject], CHANGE)
    import_module("ratings.migrations.0016_earlier_names").fill_from_admin_history(apps, None)
    assert list(PlayerName.objects.values_list("player", "name")) == [(ann.pk, "Ann Alder")]
