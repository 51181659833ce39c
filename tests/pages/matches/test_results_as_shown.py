"""A result reads the same on every page, whatever its shape and whichever side comes first."""

import pytest

from seasons.closing import close_season
from tests.factories import make_format, play, record, report
from tests.pages.helpers import (
    BLITZ,
    ago,
    finish,
    rows,
    season,
    signed_in_as,
    staff_says,
    text,
    void,
)

pytestmark = pytest.mark.django_db

LAST = f"{BLITZ}last/?excluded=1"
AIS = {"hal": {"ai_level": 1}, "eve": {"ai_level": 1}}


def history(client, player):
    return rows(client.get(f"{BLITZ}players/{player}/"), "history")


def test_a_shared_first_place_is_never_a_sole_win(client):
    record(make_format(sides=3), finish("ann", "bob", "cy", id="m", extra={"bob": {"place": 1}}))
    [line] = rows(client.get(LAST), "matches")
    assert line == "ann 1000 +10bob 1000 +10 =1st of 3 just now cy 1000 −20"
    assert history(client, "bob")[0].startswith("=1 =1st of 3 against ann, cy")
    assert "=1st ann · =1st bob · 3rd cy" in text(client.get(f"{BLITZ}screen/"))
    assert "shared first place" in text(client.get("/"))


def test_nobody_is_first_in_a_race_that_everyone_left(client):
    left = {player: {"result": "abandoned", "place": None} for player in ("ann", "bob", "cy")}
    record(make_format(sides=3), finish("ann", "bob", "cy", id="m", extra=left))
    assert "No winner" in text(client.get(LAST))
    for url in LAST, f"{BLITZ}matches/m/", f"{BLITZ}players/ann/":
        assert "1st" not in text(client.get(url)), url


def test_teams_have_no_score_unless_one_was_given(client):
    level = {"cy": {"place": 1}, "dee": {"place": 1}}
    won, drawn = finish("ann bob", "cy dee", id="m"), finish("ann bob", "cy dee", extra=level)
    record(make_format(team_size=2), won, drawn)
    newest, oldest = rows(client.get(LAST), "matches")
    assert " drew " in newest
    assert " beat " in oldest
    assert "Win vs Team 2" in text(client.get(f"{BLITZ}matches/m/"))


@pytest.mark.parametrize(
    ("anns_result", "written", "for_ann", "for_bob"),
    [
        ("win", "6-4 3-6 7-5", "6-4 3-6 7-5", "4-6 6-3 5-7"),
        ("loss", "4-6, 6-7(5)", "4-6, 6-7(5)", "6-4, 7-6(5)"),
        ("loss", "6-4 3-6 [10-8]", "4-6 6-3 [8-10]", "6-4 3-6 [10-8]"),
        ("loss", "1:3 (0:1)", "1:3 (0:1)", "3:1 (1:0)"),
        ("draw", "6-4 2-6", "6-4 2-6", "4-6 6-2"),
        ("win", "checkmate", "checkmate", "checkmate"),
        ("win", "72-75", "reported as 72-75", "reported as 72-75"),
        ("win", "251/4 250/8", "reported as 251/4 250/8", "reported as 251/4 250/8"),
        ("loss", "6-4 2-1 ret.", "reported as 6-4 2-1 ret.", "reported as 6-4 2-1 ret."),
        ("abandoned", "6-4 2-1", "reported as 6-4 2-1", "reported as 6-4 2-1"),
    ],
)
def test_a_score_in_text_follows_the_sides(client, blitz, anns_result, written, for_ann, for_bob):
    play(blitz, "ann", "bob", anns_result, id="m", score_text=written)
    assert f"bob 1000{for_ann} " in history(client, "ann")[0]
    assert f"ann 1000{for_bob} " in history(client, "bob")[0]
    best_first = for_ann if anns_result in ("win", "draw") else for_bob
    assert f" {best_first} All Time" in text(client.get(f"{BLITZ}matches/m/"))


def test_the_record_against_an_ai_counts_races_and_teams_but_not_partners():
    format = make_format(preset="skill", sides=[2, 3], team_size=[1, 2])
    endings = [("ann", "hal"), ("bob", "ann", "hal"), ("hal bob", "ann eve"), ("eve", "ann", "cy")]
    record(format, *(finish(*ending, extra=AIS) for ending in endings))
    [board] = signed_in_as("ann").get("/ai/").context["boards"]
    records = {one.ai.name: (one.wins, one.losses, one.draws) for one in board.near}
    assert records == {"hal": (2, 1, 0), "eve": (0, 1, 0)}


@pytest.mark.parametrize("shape", [{"team_size": 2}, {"sides": [3, 8]}])
def test_a_format_without_duels_claims_no_beginner_limit(shape):
    sides = ["ann bob", "hal eve"] if "team_size" in shape else ["ann", "hal", "eve"]
    record(make_format(preset="skill", **shape), finish(*sides, extra=AIS))
    ann = signed_in_as("ann")
    assert "level" not in text(ann.get(f"{BLITZ}rules/"))
    shown = text(ann.get("/ai/"))
    assert "Wins over every level are rated" in shown
    assert "A win" not in shown


def test_a_format_of_several_shapes_says_that_its_limits_are_for_duels(client):
    make_format(preset="skill", team_size=[1, 2])
    assert "a 1v1 win over a level 1 AI" in text(client.get(f"{BLITZ}rules/"))
    assert "These limits hold only in a 1v1" in text(client.get("/ai/"))


def test_each_page_of_a_closed_season_says_whether_it_is_the_snapshot(client, blitz):
    record(blitz, report(id="cheat", at=ago(20)), report("bob", "ann", id="m", at=ago(19)))
    spring = season(blitz, "spring", ago(30), ago(10))
    live = "This is Spring as it is rated today"
    pages = [
        f"{BLITZ}{page}/?season=spring" for page in ("last", "top", "players/ann", "matches/m")
    ]
    assert not any(live in text(client.get(url)) for url in pages)
    close_season(spring, **staff_says())
    void(blitz, "cheat")
    play(blitz, "cy", "ann", at=ago(18))
    for url in *pages, f"{BLITZ}players/cy/?season=spring":
        assert live in text(client.get(url)), url
    assert "#row" not in client.get(pages[2]).text  # today's rank is not in the snapshot
    assert "These standings are a snapshot" in text(client.get(f"{BLITZ}?season=spring"))
    assert "Spring: final standings" in text(client.get(f"{BLITZ}embed/?season=spring"))


def test_a_long_table_says_that_its_print_is_partial_and_offers_all_of_it(client, blitz):
    record(blitz, *(report(f"winner{n}", f"loser{n}") for n in range(101)))
    shown = text(client.get(BLITZ))
    assert "Rows 1 to 50 of 202" in shown
    assert "Print view" in shown
    whole = client.get(f"{BLITZ}?print=1")
    assert len(rows(whole, "standings")) == 202
    assert "Rows 1" not in text(whole)


@pytest.mark.parametrize("given", [{}, {"score_text": "6-4 6-2"}])
def test_a_duel_shows_no_score_that_nobody_gave(client, blitz, given):
    match = play(blitz, **given)
    assert " beat " in rows(client.get(LAST), "matches")[0]
    page = text(client.get(f"{BLITZ}matches/{match}/"))
    assert "1–0" not in page
    assert ("6-4 6-2" in page) == bool(given)
