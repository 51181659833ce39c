"""Teams, races, Glicko and starting ratings, as the pages show them."""

import re
from decimal import ROUND_HALF_UP, Decimal
from math import log

import pytest

from pages.matches.arithmetic import printed_terms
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
    start_at,
    text,
)

pytestmark = pytest.mark.django_db

ANN = f"{BLITZ}players/ann/"


def test_doubles_show_as_teams_with_their_scores(client):
    format = make_format(team_size=2, advantage=200)
    extra = {"ann": {"score": 10, "advantage": True}, "cy": {"score": 7}}
    extra["bob"] = {"result": "abandoned"}
    record(format, finish("ann bob", "cy dee", id="m", extra=extra, event="Cup"))
    shown = text(client.get(f"{BLITZ}matches/m/"))
    assert "Cup Team 1 ann 1000 → 1010 +10 bob 1000 → 970 −30 Abandoned Win Advantage 10–7" in shown
    assert "The team's mean is 1200, with +200 for the advantage, against 1000" in shown
    assert rows(client.get(f"{BLITZ}last/"), "matches") == [
        "ann 1000 +10bob 1000 −30 left 10–7 just now Cup cy 1000 −10dee 1000 −10"
    ]
    assert "ann and bob beat cy and dee" in text(client.get("/"))
    assert rows(client.get(f"{BLITZ}players/dee/"), "history")[0].startswith(
        "L ann, bob 7–10with cy"
    )


def test_a_race_shows_as_places(client):
    format = make_format(sides=[3, 8])
    record(format, finish("bob", "ann", "cy", "dee", "eve", id="m", extra={"cy": {"place": 2}}))
    record(format, finish("ann", "bob", "cy"))
    shown = text(client.get(f"{BLITZ}matches/m/"))
    assert "1st bob 1000 → 1020 +20 =2nd ann 1000 → 1005 +5 =2nd cy" in shown
    assert "ann came 2nd: ahead of 2 and level with 1 of the 4 other sides" in shown
    assert "bob won a match of 5" in text(client.get("/"))
    assert "1st of 5" in rows(client.get(f"{BLITZ}last/"), "matches")[1]
    profile = client.get(ANN)
    assert "=2nd of 5 against bob, cy, dee and 1 more" in rows(profile, "history")[1]
    assert "Avg. place 1.5" in text(profile)
    assert [row.split()[-4] for row in rows(client.get(BLITZ), "standings") if "cy" in row] == [
        "2.5"
    ]
    assert re.search(r"bob 1–1–0 \S+ cy 1–0–1", text(profile))


def test_partners_are_listed_by_what_was_gained_with_them(client):
    format = make_format(team_size=2)
    record(format, finish("cy dee", "ann bob"), finish("ann cy", "bob dee"))
    partners, rivals = text(client.get(ANN)).split("Best partners")[1].split("Head to head")
    assert "cy 1–0–0 +20 bob 0–1–0 −20" in partners
    assert "dee 1–1–0 ±0" in rivals


def test_a_match_of_the_wrong_shape_says_so(client):
    record(make_format(team_size=2), finish("ann bob", "cy", id="m"), finish("ann", id="alone"))
    said = "It had 2 sides of 1 and 2, and a match must have 2 sides of 2 players."
    assert said in text(client.get(f"{BLITZ}matches/m/"))
    assert (
        "Nobody Excluded: wrong number of sides or players" in rows(client.get(ANN), "history")[0]
    )


def test_a_sum_gets_more_decimals_where_four_would_mislead():
    assert printed_terms(24, 1, 0.687512) == ("1", "0.68751")
    assert printed_terms(40, 2 / 3, 0.5) == ("0.6667", "0.5")


@pytest.mark.parametrize("carry", [0, 1])
def test_every_glicko_sum_can_be_checked_by_hand(client, carry):
    format = make_format(preset="club", sides=[2, 3], team_size=[1, 2], season_carry=carry)
    start_at(format, ann=1300, deviation=90)
    season(format, "spring", ago(45), ago(-10))
    endings = [("ann", "b"), ("b c", "ann d"), ("d", "ann", "c"), ("c d", "b e", "f ann")] * 2
    record(format, *(finish(*e, id=f"m{n}", at=ago(70 - 9 * n)) for n, e in enumerate(endings)))
    for n, ending in enumerate(endings):
        response = client.get(f"{BLITZ}matches/m{n}/")
        found = re.findall(r"(\d+) × \((\S+) − (\S+)\) rounds to ±?(\S?\d+)", text(response))
        assert len(found) == len(" ".join(ending).split()) * (2 if n > 2 else 1)
        for k, score, expected, change in found:
            by_hand = int(k) * (Decimal(score) - Decimal(expected))
            assert by_hand.to_integral_value(ROUND_HALF_UP) == int(change.replace("−", "-"))
        weight = 3 * (len(ending) - 1) / (len(ending) + 1) / len(ending[0].split())
        for one in (one for _, sums in response.context["sums"] for one in sums):
            g, deviation = float(one.printed_g), float(one.printed_deviation)
            odds = [10 ** (g * (theirs - one.strength) / 400) for theirs in one.opposition]
            assert sum(1 / (1 + o) for o in odds) / len(odds) == pytest.approx(
                one.expected, abs=1e-6
            )
            assert round(weight * g * deviation**2 * log(10) / 400) == one.k


def test_deviations_show_and_players_in_placement_have_no_rank_anywhere(client):
    format = make_format(preset="club", placement_matches=2)
    record(format, report("ann", "bob", at=ago(20)), report("ann", "cy", at=ago(19)))
    close_season(season(format, "spring", ago(30), ago(10)), **staff_says())
    bob = signed_in_as("bob")
    for query in "", "?season=spring":
        table = bob.get(BLITZ + query)
        assert rows(table, "standings")[2] == "– bob placement 1/2 921 ±180 −79 0 1 0"
        assert "Unranked In placement (1/2)" in text(table)
    for url in "/", "/me/", BLITZ, f"{BLITZ}players/bob/?season=spring":
        assert not re.search(r"None(?! Best)|Hidden|# ", text(bob.get(url))), url
    assert "Unranked during placement" in text(bob.get("/me/"))
    assert len(client.get(ANN).context["graph"].doubt.split()) == 6


def test_a_starting_rating_shows_wherever_a_player_starts():
    format = make_format(preset="skill", season_carry="0.5")
    start_at(format, ann=1400)
    season(format, "spring", ago(10), ago(-10))
    ann = signed_in_as("ann")
    assert "Chess · Blitz 1400" in text(ann.get("/me/"))
    assert "Starts at 1400" in text(ann.get(ANN))
    assert "starts at 1200" in text(ann.get(f"{ANN}?season=current"))
    assert "your 1400 is above" in text(ann.get("/ai/"))
    assert "win +4 " in text(ann.get(f"{BLITZ}rules/?opponent=1000"))
    play(format, "bob", "ann")
    assert "Started at 1400" in rows(ann.get(ANN), "history")[-1]
    assert "Peak 1400" in text(ann.get(ANN))
