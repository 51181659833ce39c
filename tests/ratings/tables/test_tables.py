from unittest import mock

import pytest
from django.utils import timezone

from ratings.corrections.players import hide_player
from ratings.formats.registry import get_format
from ratings.models import Board, Player
from ratings.players.search import search_players
from ratings.settling.settle import settle
from ratings.tables.live import LiveTable
from tests.factories import PlayerFactory, day, make_format, play, record, report

STANDINGS = "/api/v1/games/chess/formats/blitz/standings"


def table_of(format, board=Board.HUMANS):
    return LiveTable(format.scopes.get(slug="").pk, board, format.rules)


def test_equal_ratings_share_a_rank(client, blitz):
    record(blitz, report("a", "x"), report("b", "y"), report("a", "z"), report("c", "w"))
    answer = client.get(STANDINGS).json()
    assert answer["count"] == 7
    assert [(row["rank"], row["rating"]) for row in answer["items"]] == [
        *[(1, 1039), (2, 1020), (2, 1020), (4, 981)],
        *[(5, 980)] * 3,
    ]
    top = {"player": "a", "change": 19, "wins": 2, "avg_opponent": 1000, "placement": "2/10"}
    assert answer["items"][0].items() >= (top | {"tier": None}).items()


def test_any_window_of_a_table_full_of_ties_equals_that_slice_of_the_whole(blitz):
    with (
        mock.patch("ratings.tables.live.TIE_BLOCK", 4),
        mock.patch("ratings.settling.comparison.TIE_BLOCK", 4),
    ):
        record(blitz, *(report(f"w{n % 27}", f"l{n}", at=day(n)) for n in range(30)))
        table, blitz = table_of(blitz), get_format("chess", "blitz")
        whole = list(table)
        assert [row["rank"] for row in whole] == [
            1 + sum(other["rating"] > row["rating"] for other in whole) for row in whole
        ]
        assert table.count() == len(whole) == sum(n for _, n in table.distribution()) == 57
        ids = dict(Player.objects.values_list("external_id", "pk"))
        for position, row in enumerate(whole):
            assert table.rows(position, 7) == whole[position : position + 7]
            assert table.position_of(ids[row["player"]]) == position
            window = whole[max(0, position - 25) :][:50]
            assert table.around(ids[row["player"]]) == window
            assert table.around_id(row["player"], blitz.tables_version) == window
        assert table.rows_of(ids.values()) == whole
        assert table.rows(57, 7) == []


def test_pages_hold_fifty_rows_and_around_centres_on_the_player(client, blitz):
    record(blitz, *(report(f"w{n}", f"l{n}") for n in range(60)))
    pages = [client.get(STANDINGS, {"page": n}).json()["items"] for n in (1, 2, 3, 4)]
    assert list(map(len, pages)) == [50, 50, 20, 0]
    assert client.get(STANDINGS, {"around": pages[1][10]["player"]}).json()["items"] == [
        *pages[0][35:],
        *pages[1][:35],
    ]


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("page=0", 422),
        ("page=" + "9" * 30, 422),
        ("season=nope", 404),
        ("season=current", 404),
        ("around=%00", 404),
    ],
)
def test_a_nonsense_table_query_is_refused(client, blitz, query, status):
    assert client.get(f"{STANDINGS}?{query}").status_code == status


def test_ais_and_hidden_players_are_not_in_the_league_table(db):
    format = make_format(preset="skill")
    play(format, "ann", {"player": "hal", "ai_level": 5})
    play(format, "bob", "ann")
    now = timezone.now()
    hide_player(player=Player.objects.get(name="bob"), actor="x", reason="y", now=now)
    settle(format, now)
    assert [(row["rank"], row["player"]) for row in table_of(format)] == [(1, "ann")]
    assert [(row["player"], row["ai_level"]) for row in table_of(format, Board.AIS)] == [("hal", 5)]


def test_search_ignores_case_in_any_script_and_puts_the_closest_first(blitz):
    names = ["Annabel", "ÅSA", "Дмитрий", "100%", "Ann", "a_b"]
    ids = {name: PlayerFactory(name=name).pk for name in names}
    for text, found in [("ANN", ["Ann", "Annabel"]), ("a\u030asa", ["ÅSA"]), ("дмит", ["Дмитрий"])]:
        assert search_players(text, 10) == [ids[name] for name in found]
    assert [search_players(text, 10) for text in ("%", "_", "\0")] == [
        [ids["100%"]],
        [ids["a_b"]],
        [],
    ]
    play(blitz, {"player": "x:1", "name": "Joanna"})
    joanna = Player.objects.get(name="Joanna").pk
    assert search_players("x:1", 10) == [joanna]


def test_a_page_is_shared_between_requests_until_a_rating_changes(
    client, blitz, django_assert_num_queries
):
    def top():
        return client.get(STANDINGS).json()["items"][0]["rating"]

    with mock.patch("seasons.api.time", monotonic=lambda: 0):
        play(blitz)
        assert top() == 1020
        with django_assert_num_queries(1):
            assert top() == 1020
        play(blitz)
        assert top() == 1038
