"""The totals of stats, through every way in which a match can begin or cease to count."""

import json

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.fixing import Fix, fix_match
from ratings.corrections.players import merge_players
from ratings.corrections.voiding import void_matches
from ratings.models import Import, Participant, Player, StatTotal, SummedStats
from ratings.settling import run
from ratings.settling.settle import settle
from ratings.settling.verify import repair_ratings, verify_ratings
from tests.factories import day, match_json, play
from tests.ratings.api.helpers import F, G, holding
from tests.seasons.helpers import SIGNED, add_season

pytestmark = pytest.mark.django_db
NOW = {"now": day(50), **SIGNED}


def who(external_id):
    return Player.objects.get(external_id=external_id)


def scoring(player, **stats):
    return {"player": player, "stats": stats}


@pytest.fixture
def goals(blitz, client):
    def total(player="ann", season=""):
        settle(blitz, day(50))
        assert verify_ratings(blitz, day(50)).examples == []
        stats = client.get(f"{F}/players/{player}?season={season}").json()["stats"]
        return stats["goals"]["total"] if "goals" in stats else None

    return total


def test_a_card_and_the_pages_show_totals_and_means_of_counted_matches(blitz, client):
    first = play(blitz, scoring("ann", goals=2000, aim=0.1), scoring("bob", items=1))
    play(blitz, scoring("ann", aim=0.2), "cy")
    play(blitz, scoring("ann", goals=9), kind="practice")
    assert client.get(f"{F}/players/ann").json()["stats"] == {
        "aim": {"total": 0.3, "mean": 0.15, "matches": 2},
        "goals": {"total": 2000, "mean": 2000, "matches": 1},
    }
    assert client.get(f"{F}/players/cy").json()["stats"] == {}
    base = blitz.get_absolute_url()
    assert all(f">{n}</td>" in client.get(f"{base}players/ann/").text for n in ("2,000", "0.15"))
    assert "<bdi>items</bdi>" in client.get(f"{base}players/bob/").text
    [table] = client.get(f"{base}matches/{first}/").context["stats"]
    assert table.names == ["aim", "goals", "items"]
    assert [figures for _, figures in table.rows] == [[0.1, 2000, None], [None, None, 1]]
    own = holding(blitz.game).get(f"{G}/player-exports/ann").json()["records"]["stats"]
    assert {row["stat"]: row["total"] for row in own} == {"aim": 0.3, "goals": 2000}


@pytest.mark.parametrize("rows_per_commit", [1, 15_000])
def test_totals_follow_corrections_and_seasons(blitz, goals, monkeypatch, rows_per_commit):
    monkeypatch.setattr(run, "ROWS_PER_COMMIT", rows_per_commit)
    for n, player in enumerate(["ann", "ann", "ann", "cy"]):
        play(blitz, scoring(player, goals=10**n), at=day(9 + n), id=f"g{n}")
    add_season(blitz)
    assert (goals(), goals(season="spring")) == (111, 110)
    one, ten, hundred, _ = blitz.matches.order_by("pk")
    void_matches(format=blitz, match_ids=[ten.pk], **NOW)
    assert goals() == 101
    void_matches(format=blitz, match_ids=[ten.pk], voided=False, **NOW)
    fix_match(match=hundred, fix=Fix(seats={0: {"stats": {"goals": 200}}}), **NOW)
    assert goals() == 211
    fix_match(match=one, fix=Fix(ended_at=day(15)), **NOW)
    assert (goals(), goals(season="spring")) == (211, 211)
    fix_match(match=ten, fix=Fix(players={0: "bob", 1: "ann"}), **NOW)
    assert (goals(), goals("bob")) == (201, 10)
    merge_players(source=who("cy"), into=who("ann"), **NOW)
    assert goals() == 1201


def test_a_fix_can_bring_a_formats_first_stats(blitz, goals):
    play(blitz)
    fix_match(match=blitz.matches.get(), fix=Fix(seats={0: {"stats": {"goals": 3}}}), **NOW)
    assert goals() == 3


def test_an_undone_import_takes_its_stats_with_it(blitz, goals, tmp_path):
    play(blitz, scoring("ann", goals=1), at=day(5))
    path = tmp_path / "log.jsonl"
    path.write_text(json.dumps(match_json(scoring("ann", goals=4), "dee", at=day(3))))
    call_command("import_matches", "chess/blitz", str(path))
    assert goals() == 5
    call_command("undo_import", "chess/blitz", str(Import.objects.get().pk))
    assert goals() == 1


def test_erasure_removes_their_stats_and_those_named_after_them(blitz, goals):
    play(blitz, scoring("ann_lee", goals=1), scoring("bob", goals=2, hits_on_ann_lee=3))
    anonymise_player(player=who("ann_lee"), **NOW)
    assert goals("bob") == 2
    assert set(Participant.objects.values_list("stats", flat=True)) == {None, '{"goals":2}'}
    assert StatTotal.objects.count() == SummedStats.objects.count() == 1


@pytest.mark.parametrize("damage", [(StatTotal, "billionths"), (SummedStats, "match_id")])
def test_damaged_totals_are_found_and_repaired(blitz, goals, damage):
    play(blitz, scoring("ann", goals=1))
    model, column = damage
    model.objects.update(**{column: 0})
    [finding] = verify_ratings(blitz, day(50)).examples
    assert finding.startswith("the stats of ann")
    repair_ratings(blitz, day(50))
    assert goals() == 1


def test_a_format_without_stats_or_tags_never_reads_their_tables(blitz, client):
    with CaptureQueriesContext(connection) as queries:
        play(blitz)
        for url in f"{F}/players/ann", blitz.get_absolute_url(), "/games/chess/blitz/players/ann/":
            assert client.get(url).status_code == 200
    tables = ("ratings_stattotal", "ratings_summedstats", "ratings_tag")
    assert [query for query in queries if any(name in str(query["sql"]) for name in tables)] == []
