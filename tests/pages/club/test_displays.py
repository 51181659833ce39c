import pytest
from django.utils.html import strip_tags

from ratings.corrections.players import hide_player
from ratings.players.identities import get_player
from seasons.closing import close_season
from tests.factories import make_format, play, record, report
from tests.pages.helpers import ago, season, staff_says, void

BASE = "/games/chess/blitz"


def words(response):
    return " ".join(strip_tags(response.text).replace("&amp;", "&").split())


def test_only_the_displays_may_be_framed(blitz, client):
    embed, table = client.get(f"{BASE}/embed/"), client.get(f"{BASE}/")
    assert "X-Frame-Options" not in embed
    assert "frame-ancestors" not in embed["Content-Security-Policy"]
    assert "default-src 'self'" in embed["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in table["Content-Security-Policy"]


@pytest.mark.parametrize(("rows", "shown"), [("", 10), ("3", 3), ("999", 50), ("-1", 1), ("x", 10)])
def test_the_embed_says_that_it_is_cut_short(blitz, client, rows, shown):
    record(blitz, *(report(f"w{n}", f"l{n}") for n in range(30)))
    assert f"Top {shown} of 60" in words(client.get(f"{BASE}/embed/?rows={rows}"))


def test_unranked_players_have_a_deviation_and_hidden_ones_no_row(db, client):
    play(make_format(preset="club"), {"player": "ann", "name": "<b>Ann</b>"})
    hide_player(player=get_player("bob"), **staff_says())
    play(get_player("ann").participations.get().format, "ann", "cy")
    page = client.get(f"{BASE}/embed/").text
    assert all(part in page for part in ("Unranked", "±", "2/5", "&lt;b&gt;Ann"))
    assert "bob" not in page
    assert "None" not in page


def test_a_screen_outlives_its_season(blitz, client):
    play(blitz, at=ago(5))
    close_season(season(blitz, "past", ago(9), ago(2)), **staff_says())
    play(blitz, "cy", "di")
    assert "cy beat di" in words(client.get(f"{BASE}/screen/?season=current"))
    past = words(client.get(f"{BASE}/screen/?season=past"))
    assert "ann beat bob" in past
    assert "cy" not in past


def test_the_screen_words_teams_and_draws_and_leaves_out_voids(db, client):
    format = make_format(preset="club", team_size=[1, 2])
    seats = [("a", "x", "loss"), ("b", "x", "loss"), ("c", "y", "win"), ("d", "y", "win")]
    play(format, participants=[{"player": p, "team": t, "result": r} for p, t, r in seats])
    play(format, "a", "b", "draw")
    void(format, play(format, "a", "c"))
    page = words(client.get(f"{BASE}/screen/"))
    assert "c & d beat a & b" in page
    assert "a drew with b" in page
    assert "a beat c" not in page
