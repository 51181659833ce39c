"""A sheet goes on meaning the same players after renames and merges."""

import pytest
from django.core.management import CommandError
from django.utils import timezone

from ratings.accounts.own_player import rename_self
from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.renaming import rename_player
from ratings.models import Import, Match, Player, PlayerName
from ratings.players import search
from tests.commands import run
from tests.factories import PlayerFactory, UserFactory, make_format, play
from tests.matchmaking.helpers import merge, player
from tests.ratings.importing.test_again import BY_STAFF, numbered, table, undo

pytestmark = pytest.mark.usefixtures("blitz")

ROW, NEXT = "2025-01-01,Ann,Bob", "2025-01-08,ANN,Bob"
both_tables = pytest.mark.parametrize("shape", [table, numbered])


@pytest.fixture
def ann(db):
    return PlayerFactory(external_id="p1", name="Ann")


def rename(who, name):
    rename_player(player=who, name=name, actor="key", now=timezone.now())


def take_name(who, name):
    rename_self(player=who, name=name, now=timezone.now())


@both_tables
def test_a_renamed_player_keeps_the_sheets_rows(load, ann, shape):
    load(shape(ROW))
    rename(ann, "Ann Birch")
    assert "Imported 1 match" in load(shape(ROW, NEXT))
    load(table("2025-02-01,Ann,Bob"), name="february.csv")
    load(table(ROW), into=make_format("chess/rapid").path)
    assert (ann.participations.count(), Player.objects.count()) == (4, 2)
    assert player("p1").name == "Ann Birch"


@both_tables
def test_so_does_one_whose_import_remembered_no_name(load, ann, shape):
    load(shape(ROW))
    PlayerName.objects.all().delete()
    rename(ann, "Ann Birch")
    load(shape(ROW, NEXT))
    load(table("2025-02-01,Ann,Bob"), name="february.csv")
    assert (ann.participations.count(), Player.objects.count()) == (3, 2)


def test_a_name_that_no_file_gave_them_is_free(load, ann):
    rename(ann, "Ann Birch")
    load(table(ROW))
    assert not ann.participations.exists()


def test_a_newcomer_of_that_name_takes_nothing_and_makes_other_formats_ask(load, ann):
    load(table(ROW))
    rename(ann, "Ann Birch")
    PlayerFactory(external_id="p2", name="Ann")
    load(table(ROW, NEXT))
    assert ann.participations.count() == 2
    with pytest.raises(CommandError, match="'p1' or 'p2'"):
        load(table(ROW), into=make_format("go/main").path)


def test_a_member_who_takes_a_name_and_gives_it_back_captures_nothing(load):
    eve = PlayerFactory(external_id="p2", name="Eve", user=UserFactory())
    take_name(eve, "Ann")
    with pytest.raises(CommandError, match="--members"):
        load(table(ROW))
    take_name(eve, "Eve")
    load(table(ROW, NEXT))
    assert player("Ann").participations.count() == 2
    assert not eve.participations.exists()


def test_nor_one_who_takes_the_name_that_another_has_left(load, ann):
    load(table(ROW))
    rename(ann, "Ann Birch")
    take_name(PlayerFactory(user=UserFactory()), "Ann")
    load(table(ROW, NEXT))
    assert ann.participations.count() == 2


def test_the_answer_about_a_member_holds_until_its_undo(load):
    member = PlayerFactory(external_id="account:1", name="Ann", user=UserFactory())
    load(table(ROW), "--members", "same")
    take_name(member, "Annie")
    load(table(ROW, NEXT))
    assert member.participations.count() == 2
    for done in Import.objects.order_by("-pk"):
        undo(done)
    load(table(ROW))
    assert not member.participations.exists()


def test_an_imported_name_follows_a_merge_and_goes_with_an_erasure(load, ann):
    load(table(ROW))
    rename(ann, "Ann Birch")
    survivor = PlayerFactory(external_id="p2")
    merge("p1", "p2")
    load(table(ROW, NEXT))
    anonymise_player(player=survivor, **BY_STAFF)
    load(table(ROW, NEXT, "2025-02-01,Ann,Bob"))
    assert survivor.participations.count() == 3
    assert not PlayerName.objects.exists()


@both_tables
@pytest.mark.parametrize("is_void", [False, True])
def test_a_merged_spelling_may_be_corrected_in_the_file(blitz, load, shape, is_void):
    rows = ["2025-01-01,Zann,Bob", ROW, "2025-01-02,Bob,Zann"]
    load(shape(*rows))
    merge("Zann", "Ann")
    if is_void:
        run("void_matches", "chess/blitz", "--player", "Ann", "--reason", "Cheated")
    corrected = [row.replace("Zann", "Ann") for row in rows]
    for version in corrected, corrected, rows:
        assert "3 rows passed over as already imported" in load(shape(*version))
    assert "Imported 1 match" in load(shape(*corrected, "2025-02-01,Bob,Cy"), "--sync")
    assert Match.objects.filter(voided=False).count() == (1 if is_void else 4)
    if not is_void:
        with pytest.raises(CommandError, match="lost 1 row"):
            load(shape(*corrected[:2], "2025-01-02,Ann,Bob", "2025-02-01,Bob,Cy"))
    undo(Import.objects.first())
    assert Match.objects.count() == 4
    run("verify_ratings")


@both_tables
def test_the_file_may_take_up_a_players_new_name(load, shape):
    load(shape(ROW))
    rename(player("Ann"), "Zoe")
    assert "Imported 0 matches" in load(shape(ROW.replace("Ann", "Zoe")))


def test_a_row_that_changes_in_more_than_spelling_is_an_edit(load):
    header = "Date,Winner,Loser,Kind"
    load(table("2025-01-01,Zann,Bob,ranked", "2025-01-02,Ann,Bob,ranked", header=header))
    merge("Zann", "Ann")
    with pytest.raises(CommandError, match="lost 1 row"):
        load(table("2025-01-01,Ann,Bob,casual", "2025-01-02,Ann,Bob,ranked", header=header))


@pytest.fixture
def merged(blitz):
    PlayerFactory(name="Annabel Unranked")
    play(blitz, {"player": "old", "name": "Annabel Misspelt"}, "bob")
    play(blitz, {"player": "new", "name": "Bella"}, "bob")
    merge("old", "new")
    play(blitz, "new", "bob")


@pytest.mark.parametrize("candidates", [1, 2000])
def test_a_merged_spelling_is_found_by_search(blitz, client, merged, monkeypatch, candidates):
    monkeypatch.setattr(search, "_CANDIDATES", candidates)
    Player.objects.filter(name="Annabel Unranked").update(folded_name="annabel")
    assert search.search_players("misspelt", 5) == [player("new").pk]
    page = client.get(blitz.get_absolute_url(), {"q": "annabel"}).text
    assert "Bella" in page
    assert ">bob<" not in page
    assert ">bob<" in client.get(blitz.get_absolute_url()).text


@pytest.mark.parametrize("term", ["", "misspelt"])
@pytest.mark.parametrize(("model", "field"), [("participant", "player"), ("player", "owner")])
def test_it_is_left_out_of_pickers(admin_client, merged, term, model, field):
    asked = {"app_label": "ratings", "model_name": model, "field_name": field, "term": term}
    offered = {
        one["text"] for one in admin_client.get("/admin/autocomplete/", asked).json()["results"]
    }
    assert "Bella (new)" in offered
    assert "Annabel Misspelt (old)" not in offered
