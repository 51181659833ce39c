"""Finding a player, a row or a season, and keeping it from page to page."""

from datetime import UTC, datetime
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from ratings.corrections.players import merge_players
from ratings.models import Player
from ratings.players import search
from ratings.players.identities import get_player
from seasons.closing import close_season
from tests.factories import PlayerFactory, make_format, play, record, report
from tests.pages.helpers import (
    BLITZ,
    ago,
    links,
    rows,
    season,
    signed_in_as,
    staff_says,
    start_at,
    text,
)

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("candidates", [5, 2000])
@pytest.mark.parametrize("scope", ["", "spring"])
def test_search_filters_before_it_cuts(client, blitz, monkeypatch, scope, candidates):
    monkeypatch.setattr(search, "_CANDIDATES", candidates)
    play(blitz, {"player": "a", "name": "Alexandra"}, at=ago(20))
    close_season(season(blitz, "spring", ago(30), ago(10)), **staff_says())
    PlayerFactory.create_batch(51, name="Alex")
    [found] = rows(client.get(f"{BLITZ}?q=alex&season={scope}"), "standings")
    assert found.startswith("1 Alexandra")


def test_a_closed_season_finds_a_merged_player_by_either_name(client, blitz):
    play(blitz, "oldname", at=ago(20))
    close_season(season(blitz, "spring", ago(30), ago(10)), **staff_says())
    play(blitz, "newname")
    merge_players(source=get_player("oldname"), into=get_player("newname"), **staff_says())
    for name in "oldn", "newn":
        assert len(rows(client.get(f"{BLITZ}?q={name}&season=spring"), "standings")) == 1


@pytest.mark.parametrize("typed", ["jose moller", "  MØLLER   José ", "oll jos"])
def test_search_ignores_accents_word_order_and_spare_spaces(client, blitz, typed):
    play(blitz, {"player": "a", "name": "José  Møller"}, {"player": "b", "name": "José Ruiz"})
    assert len(rows(client.get(BLITZ, {"q": typed}), "standings")) == 1


def test_names_stored_with_their_accents_are_migrated():
    zoe = PlayerFactory(name="Zoë")
    Player.objects.update(folded_name="zoë")
    migration = import_module("ratings.migrations.0008_search_without_accents")
    migration.fold_again(apps, SimpleNamespace(connection=connection))
    assert search.search_players("zoe", 5) == [zoe.pk]


def test_my_rank_leads_to_my_row(client, blitz):
    record(blitz, *(report(f"winner{n:02}", f"loser{n:02}") for n in range(30)))
    url = links(signed_in_as("loser00").get("/me/"))["#31 of 60"]
    assert url.endswith("#row")
    response = client.get(url)
    assert response.context["page"] == 2
    assert "loser00" in response.text.split('id="row"')[1].split("</tr>")[0]


def test_the_season_survives_every_tab_and_heads_a_match(client):
    format = make_format(season_carry=0)
    play(format, at=ago(20))
    season(format, "spring", ago(10), ago(-10))
    play(format)
    page = client.get(f"{BLITZ}?season=spring")
    for tab in "Rules", "Top":
        page = client.get(links(page)[tab])
    assert rows(page, "matches") == ["2000 ann 1000 +20 beat just now bob 1000 −20"]
    url = links(page)["beat"]
    headline = text(client.get(url)).split("How the")[0]
    assert "ann 1000 → 1020" in headline
    assert "Spring ratings" in headline
    assert "All Time ratings ·" in text(client.get(url.partition("?")[0]))


def test_a_saved_link_outlives_its_season_in_the_sites_own_zone(
    client, blitz, settings, time_machine
):
    settings.TIME_ZONE = "Pacific/Auckland"
    starts, ends = datetime(2026, 5, 31, 12, tzinfo=UTC), datetime(2026, 6, 30, 12, tzinfo=UTC)
    time_machine.move_to(datetime(2026, 6, 30, 11, 30, tzinfo=UTC), tick=False)
    season(blitz, "june", starts, ends)
    match_id = play(blitz, at=datetime(2026, 6, 9, 13, tzinfo=UTC))
    assert "10 June 2026, 01:00 NZST" in text(client.get(f"{BLITZ}matches/{match_id}/"))
    assert "June ends in 30 min" in text(client.get(f"{BLITZ}last/?season=current"))
    time_machine.move_to(ends, tick=False)
    play(blitz, "cy", "ann")
    for page in "", "last/", "top/", "players/ann/":
        shown = text(client.get(f"{BLITZ}{page}?season=current"))
        assert "No season is running 1 Jun 2026 to 1 Jul 2026" in shown
        assert "bob" in shown
        assert " cy " not in shown
    assert "10 Jun 2026" in shown
    download = links(client.get(f"{BLITZ}?season=current"))["Download CSV"]
    assert download == f"{BLITZ}table.csv?season=june"


def test_namesakes_are_told_apart(client, blitz):
    play(
        blitz,
        {"player": "a1", "name": "Sam"},
        {"player": "account:" + "7" * 32, "name": "sam"},
        id="m",
    )
    for url in "/", BLITZ, f"{BLITZ}last/", f"{BLITZ}matches/m/":
        shown = text(client.get(url))
        assert "Sam (a1)" in shown
        assert "sam (…77777777)" in shown
    assert "ID a1" in text(client.get("/players/a1/"))


def test_home_marks_an_excluded_match(client, blitz):
    play(blitz, "ann", "ann")
    assert "Excluded: a player took part twice" in text(client.get("/"))


def test_ai_ratings_offer_the_ais_near_my_rating():
    format = make_format(preset="skill")
    bots = [{"player": f"bot{n}", "ai_level": 5} for n in range(20)]
    record(format, *(report(bot, f"human{n}", "draw") for n, bot in enumerate(bots)))
    start_at(format, ann=800, **{f"bot{n}": 700 + 100 * n for n in range(20)})
    play(format, "ann", bots[1])
    near = rows(signed_in_as("ann").get("/ai/"), "near")
    assert [row.split()[0] for row in near] == [f"bot{n}" for n in range(5, -1, -1)]
    assert near[4] == "bot1 Level 5 789 1–0–0 +18"


@pytest.mark.parametrize("others", ["ann", "bot"])
def test_the_record_against_an_ai_covers_the_whole_history(monkeypatch, others):
    monkeypatch.setattr("pages.players.career.RIVALRY_MATCHES", 2)
    format, bot = make_format(preset="skill"), {"player": "bot", "ai_level": 5}
    record(format, *(report("ann", bot, result) for result in ("win", "win", "loss", "draw")))
    record(format, *(report(bot if others == "bot" else others, "cy") for _ in range(3)))
    assert "2–1–1" in rows(signed_in_as("ann").get("/ai/"), "near")[0]


def test_a_ladder_of_only_bots_shows_them(client):
    play(make_format(preset="arena"), *({"player": p, "ai_level": 3} for p in ("hal", "eve")))
    assert "hal Level 3 – 1189" in text(client.get("/"))
    table = client.get(BLITZ)
    assert len(rows(table, "standings")) == 2
    assert links(table)["Download CSV"].endswith("?ai=1")
    assert "Nobody is listed" in text(client.get(links(table)["Humans"]))


def test_visitors_share_a_table_until_a_rating_changes(
    client, blitz, monkeypatch, django_assert_max_num_queries
):
    clock = SimpleNamespace(monotonic=lambda: 1)
    monkeypatch.setattr("pages.tables.page_cache.time", clock)
    play(blitz)
    assert "Jump to me" in text(signed_in_as("ann").get(BLITZ))
    first = client.get(BLITZ)
    assert "Jump to me" not in text(first)
    with django_assert_max_num_queries(2):
        assert client.get(BLITZ).content == first.content
    assert "Jump to me" in text(signed_in_as("ann").get(BLITZ))
    play(blitz)
    assert "1038" in rows(client.get(BLITZ), "standings")[0]
    Player.objects.filter(name="ann").update(name="Annie")
    clock.monotonic = lambda: 2
    assert "Annie" in text(client.get(BLITZ))


def test_languages_share_no_cached_page_or_row(client, blitz, monkeypatch):
    monkeypatch.setattr("pages.tables.page_cache.time", SimpleNamespace(monotonic=lambda: 3))
    play(blitz)
    assert "placement 1/10" in text(client.get(BLITZ))
    for module in "page_cache", "league_table":
        monkeypatch.setattr(f"pages.tables.{module}.get_language", lambda: "shouting")
    monkeypatch.setattr(
        "django.utils.translation.gettext", lambda words: words.replace(">placement", ">PLACEMENT")
    )
    assert "PLACEMENT 1/10" in text(client.get(BLITZ))
