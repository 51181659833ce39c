"""Snapshots, as they read after players are hidden, shown and merged."""

import random

import pytest

from pages.players.past_seasons import finishes_of
from ratings.messages.refusals import Refusal
from ratings.models import Board
from ratings.players.identities import get_player
from ratings.tables.live import LiveTable
from seasons.closing import amend_season
from seasons.models import Snapshot, SnapshotRow
from seasons.tasks import turn_seasons
from tests.factories import day, make_format, play, record, report
from tests.pages.helpers import BLITZ, links, rows, signed_in_as, text
from tests.seasons.helpers import SIGNED, add_season, hide, merge, ranks, spring_table
from tests.work import work_done_by

API = "/api/v1/games/chess/formats/blitz/standings?season=spring"


@pytest.fixture
def spring(blitz):
    """It ends with ann, bob and cy, in that order."""
    season = add_season(blitz)
    record(blitz, report("ann", "bob", at=day(11)), report("bob", "cy", at=day(12)))
    return season


def test_a_winner_who_was_hidden_during_an_amendment_comes_back(blitz, spring):
    turn_seasons(day(21))
    hide(blitz, "ann")
    play(blitz, "bob", "cy", "draw", at=day(13))
    amend_season(spring, now=day(23), **SIGNED)
    assert ranks(blitz) == [(1, "bob"), (2, "cy")]
    hide(blitz, "ann", hidden=False)
    assert ranks(blitz) == ranks(blitz, revision=1) == [(1, "ann"), (2, "bob"), (3, "cy")]


def test_those_hidden_at_closing_come_back_each_to_their_own_board(db):
    format = make_format(preset="skill", rate_ai=True)
    add_season(format)
    play(format, "ann", {"player": "hal", "ai_level": 5}, at=day(11))
    hide(format, "ann", "hal")
    turn_seasons(day(23))
    assert ranks(format) == ranks(format, ai=True) == []
    hide(format, "ann", "hal", hidden=False)
    assert (ranks(format), ranks(format, ai=True)) == ([(1, "ann")], [(1, "hal")])


def test_every_reading_of_a_snapshot_closes_up_as_the_live_table_does(blitz):
    dice, names = random.Random(1), [f"p{n}" for n in range(130)]
    season = add_season(blitz)
    record(blitz, *(report(*dice.sample(names, 2), at=day(11)) for _ in range(60)))
    record(blitz, *(report(*names[n : n + 2], at=day(12)) for n in range(0, 130, 2)))
    turn_seasons(day(21))
    stored = list(SnapshotRow.objects.order_by("position").values())
    order = [name for _, name in ranks(blitz)]
    hide(blitz, *{*order[:2], *order[49:52], order[-1], *dice.sample(names, 15)})

    final = spring_table(blitz)
    live = LiveTable(season.scopes.get().pk, Board.HUMANS, blitz.rules)
    assert (list(final), final.count()) == (list(live), live.count())
    assert final.distribution() == live.distribution()
    assert [final.page(n) for n in range(1, 5)] == [live.page(n) for n in range(1, 5)]
    for player in map(get_player, names):
        assert final.around(player.pk) == live.around(player.pk)
        assert final.position_of(player.pk) == live.position_of(player.pk)
        assert final.rows_of([player.pk]) == (listed := live.rows_of([player.pk]))
        finishes = finishes_of(player)[blitz.pk]
        assert [finish.row.rank for finish in finishes] == [row["rank"] for row in listed]
    assert list(SnapshotRow.objects.order_by("position").values()) == stored


def test_a_snapshot_that_left_a_hidden_player_out_reads_as_before_until_amended(blitz, spring):
    hide(blitz, "cy")
    turn_seasons(day(23))
    SnapshotRow.objects.filter(player=get_player("cy")).delete()
    Snapshot.objects.update(distributions={"0": [[1001, 1], [1020, 1]], "1": []})
    assert (ranks(blitz), spring_table(blitz).count()) == ([(1, "ann"), (2, "bob")], 2)
    with pytest.raises(Refusal, match="already agree"):
        amend_season(spring, now=day(23), **SIGNED)
    hide(blitz, "cy", hidden=False)
    amend_season(spring, now=day(23), **SIGNED)
    assert ranks(blitz)[-1] == (3, "cy")


def test_a_closed_season_costs_the_same_to_read_at_ten_times_the_size(client, db):
    blitz = make_format()

    def costs(slug, starts, size):
        add_season(blitz, slug, starts, starts + 5)
        record(blitz, *(report(f"w{n}", f"l{n}", at=day(starts)) for n in range(size)))
        hide(blitz, "w1", "l2")
        turn_seasons(day(starts + 6))
        urls = [
            f"{BLITZ}?season={slug}&page=3",
            f"{BLITZ}players/w7/?season={slug}",
            API.replace("spring", f"{slug}&around=w7"),
        ]
        return [work_done_by(lambda url=url: text(client.get(url))) for url in urls]

    small, large = costs("small", 0, 200), costs("large", 30, 2000)
    assert all(b < 2 * a + 150 for a, b in zip(small, large, strict=True)), (small, large)


def test_a_merged_player_s_finish_is_the_survivor_s(client, blitz, spring):
    play(blitz, "zed", "cy", at=day(1))
    turn_seasons(day(21))
    merge(blitz, "ann", "zed")
    zed = signed_in_as("zed")
    for url in "/me/", f"{BLITZ}players/zed/?season=spring":
        assert "Spring As ann. placement 1/10 #1 1020" in text(zed.get(url))
    for name in "ze", "an":
        [found] = rows(client.get(f"{BLITZ}?season=spring&q={name}"), "standings")
        assert found.startswith("1 ann")
    page = zed.get(f"{BLITZ}?season=spring")
    assert ("Jump to me" in links(page), page.text.count('id="you"')) == (True, 1)
    for name in "zed", "ann":
        assert client.get(f"{API}&around={name}").json()["items"][0]["player"] == "ann"

    amend_season(spring, now=day(23), **SIGNED)
    assert "Originally #1 with 1020 as ann." in text(zed.get("/me/"))
    assert "#1 · 1020" in rows(client.get(f"{BLITZ}?season=spring&q=zed"), "standings")[0]


def test_merged_players_who_finished_the_same_season_keep_both_lines(client, blitz):
    season = add_season(blitz)
    record(blitz, *(report(f"w{n}", f"l{n}", at=day(11)) for n in range(60)))
    turn_seasons(day(21))
    merge(blitz, "w59", "l0")
    me = signed_in_as("l0")
    assert [f.row.rank for f in finishes_of(get_player("l0"))[blitz.pk]] == [61, 1]
    page = me.get(f"{BLITZ}?season=spring&q=w59")
    assert (page.text.count('class="you"'), page.text.count('id="you"')) == (2, 1)
    assert ("page=3" in links(page)["Jump to me"], page.context["you"]["rank"]) == (True, 61)
    for name in "w59", "l0":
        items = client.get(f"{API}&around={name}").json()["items"]
        assert name in [row["player"] for row in items]

    amend_season(season, now=day(23), **SIGNED)
    assert "Originally #61 with 980, and #1 with 1020 as w59." in text(me.get("/me/"))


def test_a_format_added_after_a_season_closed_does_not_wait_for_it_to_close(client, spring):
    turn_seasons(day(21))
    make_format("chess/rapid")
    page = text(client.get("/games/chess/rapid/?season=spring"))
    assert ("not final until" in page, "added after Spring closed" in page) == (False, True)
