import pytest
from django.utils import timezone

from pages.layout.charts import histogram
from pages.layout.markup import top_percent
from ratings.corrections.players import hide_player
from ratings.engine.moments import BEGINNING
from ratings.engine.presets import TIERED
from ratings.engine.tiers import Badges
from ratings.journal.dirty_marks import mark_dirty
from ratings.models import Cause, Settlement
from ratings.players.identities import get_player
from ratings.settling.settle import settle
from seasons.closing import amend_season, close_season
from tests.factories import make_format, play, record, report
from tests.pages.helpers import (
    BLITZ,
    ago,
    finish,
    links,
    rows,
    season,
    signed_in_as,
    staff_says,
    text,
    void,
)

pytestmark = pytest.mark.django_db


def standings(client, query=""):
    return rows(client.get(BLITZ + query), "standings")


def test_a_row_has_a_badge_or_a_placement_mark(client):
    format = make_format(placement_matches=2)
    record(format, report("ann", "bob"), report("ann", "cy"))
    assert standings(client) == [
        "1 ann Bronze 1 1039 +19 2 0 0",
        "2 cy placement 1/2 981 −19 0 1 0",
        "3 bob placement 1/2 980 −20 0 1 0",
    ]


def test_jump_to_me_finds_my_page_inside_a_tie(blitz):
    record(blitz, *(report(f"winner{n:02}", f"loser{n:02}") for n in range(60)))
    client = signed_in_as("loser00")
    first = client.get(BLITZ)
    assert 'id="you"' not in first.text
    assert "#61 Top 51%, with 980 points" in text(first)
    assert "You are here" in text(first)
    assert links(first)["Jump to me"] == "?page=3#you"
    assert 'id="you"' in client.get(f"{BLITZ}?page=3").text
    assert standings(client, "?page=99") == standings(client, "?page=3")
    assert standings(client, "?page=x") == standings(client)


def test_a_search_keeps_the_true_ranks(client, blitz):
    play(blitz, "ann", {"player": "b", "name": "Big Bob"})
    assert standings(client, "?q=bob") == ["2 Big Bob placement 1/10 980 −20 0 1 0"]
    assert "Nobody in this table matches" in text(client.get(f"{BLITZ}?q=zed"))


def test_the_scopes_are_independent_and_download_as_shown(client):
    format = make_format(preset="community")
    play(format, "ann", "bob", at=ago(20))
    play(format, "bob", "ann", at=ago(1))
    season(format, "spring", ago(10), ago(-10.5))
    assert standings(client) == ["1 bob 1002 +22 1 1 0", "2 ann 998 −22 1 1 0"]
    assert standings(client, "?season=current") == ["1 bob 1020 +20 1 0 0", "2 ann 980 −20 0 1 0"]
    download = client.get(links(client.get(f"{BLITZ}?season=current"))["Download CSV"])
    assert download["Content-Disposition"] == 'attachment; filename="chess-blitz-spring.csv"'
    assert download.getvalue().splitlines()[1].startswith(b"1,bob,1020,20,1,0,0")


def test_home_has_the_seasons_leaders_and_time_left_and_recent_matches(client):
    format = make_format(preset="community")
    play(format, "ann", "bob", at=ago(20))
    season(format, "spring", ago(10), ago(-10.5))
    assert "1 ann 1020 2 bob 980 All Time table" in text(client.get("/"))
    play(format, "cy", "dee", "loss")
    shown = text(client.get("/"))
    assert "10 days left" in shown
    assert "1 dee 1020 2 cy 980 Spring table" in shown
    assert shown.index("dee beat cy") < shown.index("ann beat bob")


@pytest.mark.parametrize(
    ("sides", "tied", "headline"),
    [
        (("a", "b"), True, "a drew with b"),
        (("a", "b", "c"), False, "a won a match of 3"),
        (("a", "b", "c"), True, "a shared first place in a match of 3"),
        (("a {b}", "c d", "e f"), False, "a and {b} won a match of 3 teams"),
        (("<i> b c d e", "f g h i j"), False, "<i>, b, c and 2 more beat f, g, h and 2 more"),
    ],
)
def test_home_says_how_each_recent_match_ended(client, blitz, sides, tied, headline):
    record(blitz, finish(*sides, extra={"b": {"place": 1}} if tied else None))
    assert headline in text(client.get("/"))


def test_a_closed_season_keeps_its_snapshot_and_an_amendment_stands_beside_it(client):
    format = make_format(preset="community")
    cheated = play(format, "ann", "bob", at=ago(20))
    play(format, "bob", "cy", at=ago(19))
    spring = season(format, "spring", ago(30), ago(10))
    assert "not final until it is closed" in text(client.get(f"{BLITZ}?season=spring"))
    close_season(spring, **staff_says())
    original = standings(client, "?season=spring")
    void(format, cheated)
    assert standings(client, "?season=spring") == original

    amend_season(spring, **staff_says())
    assert standings(client, "?season=spring") == [
        "1 bob 1020 #2 · 1001 1 0 0",
        "2 cy 980 #3 · 979 0 1 0",
    ]
    assert standings(client, links(client.get(f"{BLITZ}?season=spring"))["Original"]) == original
    assert "Originally #2 with 1001. #1 1020" in text(client.get("/players/bob/"))
    profile = client.get(f"{BLITZ}players/ann/?season=spring")
    assert "Originally #1 with 1020. unlisted" in text(profile)


def test_a_hidden_player_is_in_no_table(client, blitz):
    play(blitz, "ann", "bob")
    hide_player(player=get_player("ann"), **staff_says())
    settle(blitz, timezone.now())
    assert standings(client) == standings(client, "?q=b") == ["1 bob placement 1/10 980 −20 0 1 0"]
    assert {"ann", "bob"} & set(links(client.get("/"))) == {"bob"}
    assert "Hidden from the tables" in text(signed_in_as("ann").get("/me/"))


def test_pages_say_how_far_a_recalculation_is(blitz):
    play(blitz)
    client = signed_in_as("ann")
    assert "Recalculating" not in text(client.get(BLITZ))
    mark_dirty(blitz.pk, BEGINNING, Cause.RULES, timezone.now())
    Settlement.objects.update(replayed=40, to_replay=100)
    for url in ("/", "/me/", BLITZ, f"{BLITZ}players/ann/"):
        assert "Recalculating Chess · Blitz: 40% done" in text(client.get(url))


def test_the_histogram_holds_everyone_and_marks_the_viewer():
    chart = histogram([(1000, 3), (1009, 1), (1300, 2)], Badges(TIERED), you=1300)
    assert [(bar.title, bar.height) for bar in chart.bars] == [
        ("1000 to 1009: 4", 100),
        ("1300 to 1309: 2", 50),
    ]
    assert (chart.median, chart.you) == (1000, chart.bars[1].x)


@pytest.mark.parametrize(
    ("rank", "total", "shown"),
    [(1, 10**6, "0.1%"), (9, 1000, "0.9%"), (10, 1000, "1%"), (11, 1000, "2%"), (7, 7, "")],
)
def test_a_percentile_is_rounded_up(rank, total, shown):
    assert top_percent(rank, total) == shown
