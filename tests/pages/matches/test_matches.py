import pytest
from django.utils import timezone

from ratings.corrections.rules import change_rules
from ratings.engine.eligibility import Reason, reason_names
from ratings.fixtures.opening import open_fixture
from ratings.fixtures.states import move_one
from ratings.matches.storing import store_results
from ratings.models.fixtures import Cancellation, FixtureSeat, Origin, State
from ratings.settling.settle import settle
from tests.factories import PlayerFactory, make_format, play, record, report
from tests.pages.helpers import BLITZ, ago, links, rows, season, staff_says, text

pytestmark = pytest.mark.django_db

AI = {"player": "bot", "ai_level": 1}


def explained(client, match_id):
    return text(client.get(f"{BLITZ}matches/{match_id}/"))


def sides(*results):
    return [{"player": f"p{n}", "result": result} for n, result in enumerate(results)]


def test_a_match_shows_its_arithmetic_in_each_scope(client):
    schedule = [{"k": 40, "under_matches": 1}, {"k": 20, "under_rating": 2400}, {"k": 10}]
    format = make_format(k_schedule=schedule, season_carry=0)
    play(format, "ann", "cy", at=ago(20))
    season(format, "spring", ago(10), ago(-10))
    all_time, spring = explained(client, play(format, "ann", "bob")).split("How the Spring")
    assert "Expected 52.9% Rated 1020 against 1000: 20 points ahead." in all_time
    assert "at least 1 counted match, rated under 2400. This one had 1 and was" in all_time
    assert "20 × (1 − 0.5288) rounds to +9." in all_time
    assert "40 × (0 − 0.4712) rounds to −19." in all_time
    assert "Rated 1000 against 1000: an even match." in spring
    assert "fewer than 1 counted match. This one had 0." in spring


def test_a_match_is_explained_by_the_rules_of_its_day(client):
    format = make_format(k_schedule=40, floor=990)
    match_id = play(format, at=ago(5))
    change_rules(format=format, values={"floor": 0}, since=ago(2), **staff_says())
    settle(format, timezone.now())
    assert "rounds to −20, but no rating goes below 990." in explained(client, match_id)


def test_a_beginner_limit_gives_its_reason(client):
    format = make_format(preset="skill", start_rating=1100)
    shown = explained(client, play(format, "ann", AI))
    assert shown.count("the winner was rated 1100, and above 1025 a win over a level 1 AI") == 2
    assert "Beginner limit" in text(client.get(f"{BLITZ}last/"))


def test_every_reason_for_not_counting_is_given_in_words(client):
    format = make_format(preset="community")
    record(format, *(report("eve", "fay") for _ in range(4)))
    cases = {
        "void": (report(voided=True), "It was voided"),
        "not_1v1": (report(participants=sides("win", "loss", "loss")), "It had 3 participants"),
        "self_play": (report("ann", "ann"), "The same player was on both sides"),
        "kind": (report(kind="local"), "a local match, and only ranked, casual and custom"),
        "ai": (report("ann", AI), "An AI took part"),
        "draw": (report("ann", "bob", "draw"), "does not count draws"),
        "both_abandoned": (report(participants=sides("abandoned", "abandoned")), "Both players"),
        "handicap": (report({"player": "ann", "handicap": 1.5}), "1.5 and 1, and each must be 1"),
        "too_short": (report(duration=299.9), "4 min 59 s, and a match must last at least 5 min"),
        "farming": (report("eve", "fay"), "already had 4 counted matches in the 24 hours"),
    }
    assert (*cases, "shape") == reason_names(sum(Reason))  # which a 1v1 format never gives
    record(format, *(match for match, _ in cases.values()))
    for match, sentence in cases.values():
        assert sentence in explained(client, match.id)
    assert text(client.get(f"{BLITZ}last/?excluded=1")).count("Excluded:") == len(cases)
    both = explained(client, play(format, "ann", "bob", "draw", duration=5))
    assert "It was a draw" in both
    assert "It lasted 5 s" in both


def test_a_result_that_is_not_yet_rated_says_so(client, blitz):
    store_results(format=blitz, reports=[report(id="new")], now=timezone.now())
    assert "waiting to be rated" in explained(client, "new")
    assert "Not yet rated" in text(client.get(f"{BLITZ}players/ann/"))


@pytest.mark.parametrize(("status", "said"), [("open", "being played"), ("cancelled", "cancelled")])
def test_a_match_without_a_result_has_a_page_but_is_in_no_list(client, blitz, status, said):
    player, other = PlayerFactory.create_batch(2)
    seats, now = [FixtureSeat(player=player), FixtureSeat(player=other)], timezone.now()
    fixture = open_fixture(
        format=blitz, match_id="q", kind="ranked", origin=Origin.QUEUE, seats=seats, now=now
    )
    if status == "cancelled":
        move_one(fixture, State.CANCELLED, now=now, why=Cancellation.TIMED_OUT)
    assert said in explained(client, "q")
    play(blitz, player.external_id, "bob", id="played")
    for url in ("/", f"{BLITZ}last/?excluded=1", f"{BLITZ}players/{player.external_id}/"):
        page = client.get(url).text
        assert "matches/played/" in page
        assert "matches/q/" not in page


def test_last_and_top_order_their_matches_and_can_show_the_excluded(client, blitz):
    play(blitz, "ann", "bob", at=ago(0.3))
    play(blitz, "cy", "ann", "loss", at=ago(0.2))
    play(blitz, "ann", "dee", kind="casual", at=ago(0.1))
    play(blitz, "bob", "cy", "draw")

    def opponents(path):
        return [line.second.name for line in client.get(BLITZ + path).context["lines"]]

    assert opponents("last/") == ["cy", "cy", "bob"]
    assert opponents("last/?excluded=1") == ["cy", "dee", "cy", "bob"]
    assert opponents("top/") == ["cy", "bob", "cy"]
    assert opponents("top/?excluded=1") == ["dee", "cy", "bob", "cy"]
    best = rows(client.get(f"{BLITZ}top/"), "matches")[0]
    assert best == "2020 ann 1020 +19 beat 4 h ago cy 1000 −19"


def test_last_pages_through_one_season_with_its_own_figures(client):
    format = make_format(season_carry=0)
    play(format, "ann", "bob", at=ago(20))
    record(format, *(report("ann", f"rival{n}", at=ago(5)) for n in range(51)))
    season(format, "spring", ago(10), ago(-10))
    older = links(client.get(f"{BLITZ}last/?season=current"))["Older"]
    [oldest] = rows(client.get(f"{BLITZ}last/{older}"), "matches")
    assert oldest.startswith("ann 1000 +20")
