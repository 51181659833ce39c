import pytest

from pages.strengths.forest import forest_of
from ratings.admin.rules_page import arena_offer
from ratings.strengths.showing import Tally
from tests.factories import make_format
from tests.pages.helpers import rows, text
from tests.ratings.strengths.arena import PAGES, bot, games, make_arena, work
from tests.seasons.helpers import hide


@pytest.fixture
def arena(db):
    format = make_arena()
    work()
    return format


def test_the_page_says_how_fresh_it_is_and_asks_for_a_fit(client, db):
    format = make_arena(rank_by="rating")
    waiting = client.get(f"{PAGES}strengths/")
    assert "The strengths are being fitted" in text(waiting)
    assert "hx-trigger" in waiting.text
    work()
    fresh = client.get(f"{PAGES}strengths/")
    assert "of 18 counted matches. It is up to date." in text(fresh)
    assert "hx-trigger" not in fresh.text
    assert rows(fresh, "forest")[0].startswith("1 ada Could rank 1–3")
    assert rows(fresh, "matrix")[0].startswith("1 ada 58%")
    games(format, "ada", "bix", "w", on=14)
    assert "A newer one is on its way." in text(client.get(f"{PAGES}strengths/"))


def test_groups_that_never_met_are_not_comparable(client, arena):
    assert "not comparable" not in text(client.get(f"{PAGES}strengths/"))
    games(arena, "yin", "zed", "wwl", on=14)
    work()
    page = client.get(f"{PAGES}strengths/")
    assert "not comparable" in text(page)
    assert sum("Group 2" in row for row in rows(page, "forest")) == 2
    assert "not comparable" in text(client.get(PAGES))
    assert "not comparable" in text(client.get("/ai/"))
    assert "It is up to date." in text(client.get("/ai/"))


def test_a_newcomers_wide_margin_is_cut_and_does_not_stretch_the_plot():
    figures = [(1100, 30), (1000, 30), (950, 30), (1050, 560)]
    forest = forest_of([{"strength": one, "margin": margin} for one, margin in figures])
    assert (forest.lowest, forest.highest) == (900, 1200)
    assert [tree.is_cut for tree in forest.trees] == [False, False, False, True]
    assert forest.trees[3][1:4] == (0, 50, 100)


@pytest.mark.parametrize(
    ("won", "expected", "is_upset"), [(14, 6, True), (6, 14, True), (11, 9, False), (20, 12, False)]
)
def test_an_upset_is_the_underdog_leading_by_more_than_chance(won, expected, is_upset):
    assert Tally(20, won, 0, expected).is_upset == is_upset


def test_the_table_the_home_page_and_a_profile_rank_by_strength(client, arena):
    table = client.get(PAGES)
    assert "Strength Rating" in text(table).replace("StrengthRating", "Strength Rating")
    assert [row.split()[:2] for row in rows(table, "standings")][:2] == [["1", "ada"], ["2", "bix"]]
    assert "1 ada" in text(client.get("/"))
    profile = text(client.get(f"{PAGES}players/ada/"))
    assert "#1 of 3" in profile
    assert "7–5–0 7" in profile


def test_a_hidden_player_has_no_page_of_strength_and_is_in_nobody_elses(client, arena):
    hide(arena, "ada")
    assert "Hidden from the tables" in text(client.get(f"{PAGES}strengths/ada/"))
    assert "/ada/" not in client.get(f"{PAGES}strengths/bix/").text
    assert "/ada/" not in client.get(f"{PAGES}strengths/").text


@pytest.mark.parametrize("rank_by", ["rating", "strength"])
def test_ai_ratings_shows_each_of_an_owners_ais_against_the_one_before(client, db, rank_by):
    format = make_format("bots/main", "arena", rank_by=rank_by)
    games(format, bot("new", owner="olga"), bot("old", owner="olga"), "w" * 12 + "l", on=5)
    games(format, "old", "rival", "wl", on=1)
    work()
    shown = text(client.get("/ai/")).partition("AIs of olga")[2]
    assert ("1 new 12–1–0 against old" if rank_by == "strength" else "1 new After old") in shown
    assert "+" in shown.partition("1 new")[2]
    assert "rival" not in shown


def test_admin_offers_the_switch_to_an_arena_that_ranks_by_rating(admin_client, db):
    format = make_format("bots/main", "arena", rank_by="rating")
    assert "?by-strength" in arena_offer(format)
    page = admin_client.get(f"/admin/ratings/format/{format.pk}/rules/?by-strength")
    assert '<option value="strength" selected>' in page.text
    assert not arena_offer(make_format("bots/new", "arena"))
    assert not arena_offer(make_format())
