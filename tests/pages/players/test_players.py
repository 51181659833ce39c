import re
from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from pages.layout.markup import short_date
from pages.players import career
from ratings.corrections.players import merge_players
from ratings.matches.verdicts import Career, latest_changes
from ratings.players.identities import get_player
from tests.factories import make_format, play, ratings_of, record, report
from tests.pages.helpers import (
    BLITZ,
    ago,
    links,
    rows,
    season,
    signed_in_as,
    staff_says,
    text,
    void,
)

pytestmark = pytest.mark.django_db

ANN = f"{BLITZ}players/ann/"


def test_my_ratings_asks_a_visitor_to_sign_in(client):
    assert client.get("/me/").url == "/accounts/login/?next=/me/"


def test_my_ratings_shows_each_format_played_or_not(blitz):
    play(blitz, "ann", "bob", "loss")
    rapid = make_format("chess/rapid", placement_matches=2)
    record(rapid, report("ann", "bob", "draw"), report("ann", "bob"))
    make_format("go/standard", start_rating=1500)
    shown = text(signed_in_as("ann").get("/me/"))
    assert "Rapid DW All Time 1020 +20 Bronze 1 #1 of 2 · top 50% 180 points to Silver 3" in shown
    assert "Blitz L All Time 980 −20 #2 of 2 Placement 1/10: 9 more matches" in shown
    assert "Go · Standard 1500" in shown


def test_a_warning_for_leaving_is_shown_only_to_the_player(client, blitz):
    play(blitz, "ann", "bob", "abandoned")
    assert "Warning: you left 1 ranked match" in text(signed_in_as("ann").get("/me/"))
    assert "Warning" not in text(client.get("/players/ann/"))


def test_a_correction_is_told_with_its_amount_and_cause(blitz):
    cheated = play(blitz, "bob", "ann")
    play(blitz, "ann", "cy", "draw")
    void(blitz, cheated)
    client = signed_in_as("ann")
    for page in "/me/", ANN:
        assert "Blitz: a match was voided. All Time: from 981 to 1000 (+19)" in text(
            client.get(page)
        )


def test_a_profile_sums_up_the_counted_matches(client, blitz):
    results = [("bob", "win"), ("bob", "win"), ("bob", "draw"), ("cy", "loss")]
    record(blitz, *(report("ann", *result) for result in results), report(kind="casual"))
    response = client.get(ANN)
    shown = text(response)
    assert "Win rate 50% 2 W · 1 L · 1 D Peak 1038 Streak 1 lost Best: 2 won" in shown
    assert "Avg. opponent 986" in shown
    assert "bob 2–0–1 +34 cy 0–1–0 −22" in shown
    assert "went from 1000 to 1012 over 4 matches" in response.text
    assert rows(response, "history")[:2] == [
        "W bob Excluded: a casual match just now",
        "L cy 1000 −22 1012 just now",
    ]


def test_a_long_career_is_sampled_and_head_to_head_says_how_far_it_looks(
    client, blitz, monkeypatch
):
    monkeypatch.setattr(career, "GRAPH_POINTS", 5)
    monkeypatch.setattr(career, "RIVALRY_MATCHES", 8)
    record(blitz, *(report("ann", "bob") for _ in range(30)))
    response = client.get(ANN)
    graph = response.context["graph"]
    assert (graph.first, graph.last) == (1000, ratings_of(blitz)["ann"])
    assert len(graph.line.split()) == 7
    bronze, silver = graph.bands
    assert (bronze.label, bronze.y + bronze.height) == ("Bronze 1", 100)
    assert (silver.y, silver.height) == (0, bronze.y)
    assert "in the last 8 counted matches" in text(response)
    assert "bob 8–0–0" in text(response)


@pytest.mark.parametrize("days", [[1] * 90, [*range(10), *[50] * 70, *range(300, 310)], range(90)])
def test_a_sample_is_even_however_the_matches_are_spread_in_time(client, blitz, monkeypatch, days):
    monkeypatch.setattr(career, "GRAPH_POINTS", 10)
    monkeypatch.setattr(career, "RIVALRY_MATCHES", 2)
    first = ago(400)
    record(blitz, *(report("ann", "bob", at=first + timedelta(day)) for day in days))
    line = client.get(ANN).context["graph"].line
    across = [float(corner.split(",")[0]) for corner in line.split()]
    assert (across[0], across[-1]) == (0, 100)
    assert max(right - left for left, right in pairwise(across)) < 20


def test_a_history_with_decay_adds_up_to_the_rating_across_its_pages(client, monkeypatch):
    monkeypatch.setattr("pages.players.profile._MATCHES_A_PAGE", 2)
    format = make_format(decay_enabled=True)
    season(format, "spring", ago(100), ago(-10))
    record(format, *(report("ann", f"rival{d}", at=ago(d)) for d in (90, 89, 69.5, 49, 17.5)))
    play(format, kind="casual", at=ago(1))
    lines, query = [], "?season=current"
    while query:
        response = client.get(ANN + query)
        lines += rows(response, "history")
        query = links(response).get("Older", "").removesuffix("#matches")
    decay = [re.search(r"(\d+) idle days .* −(\d+)", line) for line in lines if "Decay" in line]
    assert [found.groups() for found in decay] == [
        ("3", "6"),
        ("17", "34"),
        ("6", "12"),
        ("5", "10"),
    ]
    changes = re.findall(r" ([+−]\d+) ", " ".join(lines))
    total = sum(int(change.replace("−", "-")) for change in changes)
    assert 1000 + total == ratings_of(format, "spring")["ann"]
    assert "Decay has taken 6 points" in text(response)
    assert "Decay" not in text(client.get(ANN))


def test_a_seasons_history_starts_with_the_rating_entered_at(client, blitz, monkeypatch):
    monkeypatch.setattr("pages.players.profile._MATCHES_A_PAGE", 2)
    season(blitz, "spring", ago(10), ago(-10))
    record(blitz, *(report("ann", f"rival{days}", at=ago(days)) for days in (20, 3, 2, 1)))
    newest = client.get(f"{ANN}?season=current")
    oldest = client.get(ANN + links(newest)["Older"].removesuffix("#matches"))
    assert "Entered the season at 1020" in rows(oldest, "history")[-1]
    assert "Entered" not in text(newest) + text(client.get(ANN))


def test_the_graph_shows_decay_between_matches_and_up_to_today(client):
    format = make_format(decay_enabled=True)
    season(format, "spring", ago(100), ago(-10))
    record(format, report("ann", "bob", at=ago(37)), report("ann", "cy", at=ago(17.5)))
    context = client.get(f"{ANN}?season=current").context
    standing = context["place"].standing
    [latest] = latest_changes([Career.of(standing.player_id, standing.scope)], 1).values()
    points = career.rating_points(standing, latest, timezone.now())
    course = [(point.played, point.rating) for point in points]
    assert course == [(0, 1000), (1, 1020), (1.5, 1010), (2, 1029), (3, 1023)]
    assert context["graph"].dates[-1] == short_date(timezone.now())


def test_a_season_that_is_over_leaves_nothing_to_go(client, blitz):
    season(blitz, "spring", ago(20), ago(10))
    play(blitz, at=ago(15))
    shown = text(client.get(f"{ANN}?season=spring"))
    assert "ended after 1 of 10 placement matches" in shown
    assert "to go" not in shown
    assert "9 more matches to go" in text(client.get(ANN))


def test_a_player_sees_when_decay_will_start(db):
    format, played_at = make_format(decay_enabled=True), ago(3)
    season(format, "spring", ago(10), ago(-60))
    play(format, at=played_at)
    due = played_at + timedelta(days=15)
    assert f"Decay starts on {due.day} {due:%B at %H:%M}" in text(signed_in_as("ann").get("/me/"))
    assert "Decay" not in text(signed_in_as("bob").get("/me/"))  # he is under its floor


def test_a_merged_player_redirects(client, blitz):
    play(blitz, "old", "bob")
    play(blitz, "ann", "bob")
    merge_players(source=get_player("old"), into=get_player("ann"), **staff_says())
    assert client.get("/players/old/").url == "/players/ann/"
    assert client.get(f"{BLITZ}players/old/?season=x").url == f"{ANN}?season=x"


def test_ai_ratings_put_my_own_first_and_say_which_wins_no_longer_count(client):
    format = make_format(preset="skill")
    own = {"player": "Pet", "ai_level": 3, "owner": "ann"}
    record(format, report("ann", own), report("ann", {"player": "Oracle", "ai_level": 8}))
    shown = text(signed_in_as("ann").get("/ai/"))
    assert shown.index("Your AIs") < shown.index("2 Pet 0 W · 1 L · 0 D Level 3 980")
    assert shown.index("All AIs") < shown.index("1 Oracle Level 8 981")
    assert "level 1 no longer move your rating: your 1039 is above 1025" in shown
    assert "level 2 still move your rating" in shown
    assert "Your AIs" not in text(client.get("/ai/"))
    assert rows(client.get(f"{BLITZ}?ai=1"), "standings")[0] == "1 Oracle Level 8 981 −19 0 1 0"

    season(format, "spring", timezone.now(), ago(-10))
    assert "your 1039 is above 1025" in text(signed_in_as("ann").get("/ai/?season=current"))
