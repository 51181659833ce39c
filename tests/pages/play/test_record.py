import re
from datetime import timedelta
from functools import partial

import pytest
from django.test import Client
from django.utils import timezone

from matchmaking.challenges.offers import offer_challenge
from matchmaking.conduct.bans import ban_player, remove_cheater
from matchmaking.models import PlayerReport
from matchmaking.queue.reading import list_open
from matchmaking.reporting import recording
from matchmaking.reporting.endings import SeatEnding
from matchmaking.reporting.people import players_to_offer
from matchmaking.reporting.reports import close_due_reports
from matchmaking.reporting.rulings import resolve_dispute
from ratings.accounts.claim_requests import ask_to_claim
from ratings.accounts.players import ensure_player
from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.fixing import Fix, fix_match
from ratings.corrections.players import hide_player
from ratings.corrections.voiding import void_matches
from ratings.models import Event, Match, Player
from ratings.models.fixtures import Fixture
from seasons.closing import amend_season, close_season
from seasons.schedule import create_season
from seasons.staleness import compare_doubted_snapshots, stale_seasons
from tests.factories import PlayerFactory, UserFactory, make_format, play, ratings_of
from tests.matchmaking.helpers import configure, merge, player
from tests.pages.helpers import ago, links, signed_in_as, staff_says, text
from tests.seasons.helpers import ranks
from tests.verdicts import reasons_of

RECORD, PLAY = "/games/pong/open/record/", "/games/pong/open/play/"


def ladder(**rules):
    for name in "ann", "bob", "cat", "dan":
        PlayerFactory(external_id=name)
    return make_format("pong/open", "club", **rules)


@pytest.fixture
def pong(db):
    return ladder()


def send(who, query="?against=bob", **posted):
    client = signed_in_as(who) if isinstance(who, str) else who
    return client.post(RECORD + query, {"token": "t", "claim": "won"} | posted, follow=True)


def every_game():
    """The answer "another game", to whatever is asked."""
    return {"other_than": list(Fixture.objects.values_list("external_id", flat=True))}


def answer(who, button):
    match = PlayerReport.objects.latest("pk").fixture.external_id
    return text(signed_in_as(who).post(PLAY, {"match": match, button: ""}, follow=True))


def statuses():
    return [report.status for report in PlayerReport.objects.order_by("pk")]


def test_a_win_waits_for_the_opponent_and_moves_ratings_by_its_stakes(pong):
    form = text(signed_in_as("ann").get(RECORD + "?against=bob"))
    assert "This game counts." in form
    [stake, _] = re.findall(r"Win \+(\d+)", form)
    for _ in range(2):
        sent = send("ann", score0="11", score1="7")
    assert "ann won, 11–7" in text(sent)
    assert "Waiting for bob" in text(sent)
    assert (statuses(), ratings_of(pong)) == (["pending"], {})
    assert "ann recorded: ann won" in text(signed_in_as("bob").get(PLAY))
    answer("bob", "confirm")
    assert ratings_of(pong)["ann"] == pong.rules.start_rating + int(stake)
    match = Match.objects.get()
    assert (match.kind, match.duration) == ("custom", None)
    assert [seat.score for seat in match.participants.order_by("seat")] == [11, 7]
    assert not Event.objects.filter(type=Event.Type.MATCH_MADE).exists()
    page = signed_in_as("bob").get(RECORD)
    assert f"+{stake}" in text(page)
    assert "bob won" in text(signed_in_as("bob").get(links(page)["Again"]))


def test_an_own_loss_stands_at_once_and_an_unanswered_win_later_at_its_time(pong, settings):
    settings.TIME_ZONE = "Pacific/Auckland"
    send("ann", claim="lost")
    when = timezone.localtime(ago(2)).replace(second=0, microsecond=0)
    send("ann", **every_game(), ended_at=f"{when:%Y-%m-%dT%H:%M}")
    assert statuses() == ["standing", "pending"]
    close_due_reports(timezone.now() + timedelta(hours=2))
    assert statuses() == ["standing", "unanswered"]
    assert Match.objects.earliest("ended_at").ended_at == when


def test_a_game_from_a_closed_season_is_rated_there_and_leaves_its_final_table(pong):
    now = timezone.now()
    season = create_season(game=pong.game, slug="spring", starts_at=ago(5), ends_at=ago(1), now=now)
    play(pong, "cat", "dan", at=ago(3))
    close_season(season, **staff_says())
    final = ranks(pong)
    send("ann", claim="lost", ended_at=f"{timezone.localtime(ago(2)):%Y-%m-%dT%H:%M}")
    compare_doubted_snapshots()
    assert ratings_of(pong, "spring").keys() == ratings_of(pong).keys() >= {"ann", "bob"}
    assert (ranks(pong), list(stale_seasons())) == (final, [season])
    amend_season(season, **staff_says())
    assert (len(final), len(ranks(pong))) == (2, 4)


@pytest.mark.parametrize("ending", [[SeatEnding("loss"), SeatEnding("win")], None])
def test_a_game_that_stood_at_once_counts_until_staff_decide_its_dispute(pong, ending):
    configure(pong, records_stand_at_once=True)
    send("ann")
    assert "You did not play" in answer("cat", "dispute")
    assert "That is not what happened" in text(signed_in_as("bob").get(PLAY))
    answer("bob", "dispute")
    close_due_reports(timezone.now())
    assert statuses() == ["disputed"]
    assert ratings_of(pong)["ann"] > ratings_of(pong)["bob"]
    resolve_dispute(PlayerReport.objects.get(), ending=ending, **staff_says())
    assert statuses() == ["resolved"]
    after = ratings_of(pong)
    assert after["ann"] < after["bob"] if ending else not after


@pytest.mark.parametrize(
    ("claim", "reply", "expected"),
    [
        ("lost", "same_as", ["confirmed"]),
        ("won", "same_as", ["disputed"]),
        ("lost", "other_than", ["pending", "standing"]),
    ],
)
def test_the_second_to_record_a_game_is_asked(pong, claim, reply, expected):
    send("ann")
    assert "or another?" in text(send("bob", "?against=ann", claim=claim))
    match = PlayerReport.objects.get().fixture.external_id
    for _ in range(2):
        sent = send("bob", "?against=ann", claim=claim, **{reply: match})
        assert "notice error" not in sent.text
    assert statuses() == expected


def test_the_second_to_record_is_asked_about_each_game_and_first_the_likeliest(pong):
    send("ann", token="first")
    send("ann", token="second", claim="lost", **every_game())
    first, second = PlayerReport.objects.order_by("pk").values_list(
        "fixture__external_id", flat=True
    )
    again = partial(send, "bob", "?against=ann", claim="lost")
    assert [one["meeting"].external_id for one in again().context["twins"]] == [first, second]
    assert f'type="hidden" name="other_than" value="{second}"' in again(other_than=first).text
    again(other_than=[first, second])
    assert statuses() == ["pending", "standing", "standing"]


def test_a_second_record_meets_the_first_as_staff_left_it(pong):
    configure(pong, records_stand_at_once=True)
    send("ann")
    match = Match.objects.get()
    fix_match(match=match, fix=Fix(results=["loss", "win"]), **staff_says())
    send("bob", "?against=ann", same_as=match.external_id)
    assert statuses() == ["standing"]
    send("ann", "?against=cat", token="next")
    void_matches(format=pong, match_ids=[Match.objects.latest("pk").pk], **staff_says())
    again = partial(send, "cat", "?against=ann", claim="lost")
    assert "Staff voided it" in text(again())
    assert "left unrated" in text(again(same_as=Match.objects.latest("pk").external_id))
    assert Match.objects.count() == 2


def test_an_upheld_report_keeps_its_scores(pong):
    send("ann", score0="11", score1="9")
    answer("bob", "dispute")
    upheld = [SeatEnding("win"), SeatEnding("loss")]
    resolve_dispute(PlayerReport.objects.get(), ending=upheld, **staff_says())
    assert [seat.score for seat in Match.objects.get().participants.order_by("seat")] == [11, 9]


@pytest.mark.parametrize("way", ["fix", "ruling", "ruling on one that stood"])
def test_staff_can_move_a_timed_game_to_an_earlier_day(db, way):
    configure(ladder(min_duration=120), records_stand_at_once=way != "ruling")
    send("ann", minutes=30)
    yesterday = timezone.now() - timedelta(days=1)
    if way == "fix":
        fix_match(match=Match.objects.get(), fix=Fix(ended_at=yesterday), **staff_says())
    else:
        answer("bob", "dispute")
        ruling = {"ending": [SeatEnding("win"), SeatEnding("loss")], "ended_at": yesterday}
        resolve_dispute(PlayerReport.objects.get(), **ruling, **staff_says())
    match = Match.objects.get()
    assert (match.ended_at, match.duration) == (yesterday, 1800)
    assert match.started_at == yesterday - timedelta(minutes=30)


def test_a_removed_cheaters_unanswered_reports_never_stand(pong):
    send("ann")
    send("cat", "?against=dan")
    remove_cheater(player=player("ann"), game=pong.game, until=None, **staff_says())
    close_due_reports(timezone.now() + timedelta(days=1))
    assert statuses() == ["superseded", "unanswered"]
    assert ratings_of(pong).keys() == {"cat", "dan"}


def test_a_recorded_game_is_no_open_match_for_a_server(pong):
    send("ann")
    assert list_open(pong, after=0, limit=10)["items"] == []


def test_erasing_a_player_takes_their_name_out_of_a_score(pong):
    Player.objects.filter(external_id="bob").update(external_id="3", name="Bob")
    words = "7-6(3) against Bob".ljust(200, "!")
    send("ann", "?against=3", claim="lost", score_text=words)
    anonymise_player(player=player("3"), **staff_says())
    for row in Match.objects.get(), PlayerReport.objects.get():
        assert row.score_text == "7-6(3) against Anonymous".ljust(200, "!")


def test_an_accepted_challenge_leads_to_its_record_and_that_to_the_opponents_inbox(pong):
    configure(pong, records_stand_at_once=True)
    ann, bob = signed_in_as("ann"), signed_in_as("bob")
    for one, other in ("ann", "bob"), ("bob", "ann"):
        offer_challenge(format=pong, player=player(one), opponent=player(other), now=timezone.now())
    assert f"{RECORD}?against=bob" in ann.get("/").text
    send(ann)
    assert "was recorded" in text(bob.get("/"))
    assert f"{RECORD}?against=bob" not in ann.get("/").text


def test_only_its_recorder_takes_a_game_back(pong):
    send("ann")
    assert "Only whoever recorded" in answer("bob", "take_back")
    answer("ann", "take_back")
    assert (statuses(), Fixture.objects.get().status) == (["superseded"], "cancelled")


def test_more_sides_take_places_and_a_length_and_an_advantage_are_kept(db):
    ladder(sides=[2, 4], min_duration=120, advantage=30)
    query = "?sides=3&side1=bob&side2=cat&advantage=1"
    assert "Minutes played: This field is required" in text(send("ann", query))
    send("ann", query, place0=2, place1=1, place2=3, minutes=5)
    answer("bob", "confirm")
    answer("cat", "confirm")
    match = Match.objects.get()
    assert (match.duration, reasons_of(match)) == (300, ())
    seats = match.participants.order_by("seat").values_list("place", "advantage")
    assert list(seats) == [(2, None), (1, True), (3, None)]


def test_the_form_says_when_a_game_will_not_count(db):
    ladder(counted_kinds=["ranked"])
    assert "This game will not count" in text(signed_in_as("ann").get(RECORD))
    assert "It did not count" in text(send("ann", claim="lost"))


def test_recent_opponents_come_first_and_hidden_and_merged_players_never(pong):
    play(pong, "ann", "bob", at=ago(2))
    play(pong, "cat", "eve", at=ago(1))
    hide_player(player=player("dan"), **staff_says())
    merge("eve", "bob")
    ann = signed_in_as("ann")

    def offered(query):
        return [name for name, url in links(ann.get(RECORD + query)).items() if "side1" in url]

    assert (offered(""), offered("?q=CA"), offered("?q=dan")) == (["bob", "cat"], ["cat"], [])
    assert "bob won" in text(ann.get(RECORD + "?against=eve"))


@pytest.mark.parametrize(
    ("query", "posted", "message"),
    [
        ("?against=ann", {}, "Choose everyone"),
        ("?against=%00&sides=x&size=99999", {}, "Choose everyone"),
        ("?against=bob", {"ended_at": "2020-01-01T10:00"}, "more than 7 days ago"),
        ("?against=bob", {"ended_at": "2999-01-01T10:00"}, "in the future"),
        ("?against=bob", {"ended_at": "0001-01-01T00:00"}, "When it ended"),
        ("?against=bob", {"score0": "nan"}, "Enter a number"),
        ("?against=bob", {"score_text": "a\x07"}, "control characters"),
        ("?against=bob", {"guest": "Zoe"}, "Only staff and scorekeepers"),
        ("", {"appoint": "ann"}, "Only staff who"),
    ],
)
def test_bad_input_stores_nothing(pong, query, posted, message):
    assert message in text(send("ann", query, **posted))
    assert not Fixture.objects.exists()


def test_members_are_held_to_their_own_games_a_rate_and_bans(pong, monkeypatch):
    monkeypatch.setattr(recording, "MOST_PER_HOUR", 1)
    send("ann", "?sides=2&side0=cat&side1=bob")
    assert "cat" not in {seat.player.name for seat in Fixture.objects.get().seats.all()}
    assert "in an hour" in text(send("ann", token="second", **every_game()))
    ban_player(player=player("bob"), game=None, until=None, **staff_says())
    assert "bob is banned" in text(send("cat"))
    assert "bob is banned" in text(send("bob", "?against=cat"))
    assert Fixture.objects.count() == 1


def test_nobody_records_where_a_server_runs_the_games(db):
    ladder(run_by="server")
    assert "results come from the game's server" in text(send("ann"))
    assert not Fixture.objects.exists()


def test_an_appointed_member_records_for_others_and_adds_guests(pong):
    dan, kim = signed_in_as("dan"), Client()
    kim.force_login(UserFactory(is_staff=True, is_superuser=True))
    kim.post(RECORD, {"appoint": player("dan").user.username})
    with_guest = dan.post(RECORD + "?sides=2&side0=ann", {"guest": " Zoë  Li "}).url
    assert "already a player" in text(dan.post(RECORD, {"guest": "zoe li"}))
    assert "dan recorded: ann won" in text(send(dan, with_guest.removeprefix(RECORD)))
    assert set(ratings_of(pong)) == {"ann", Player.objects.get(name="Zoë Li").external_id}
    answer("ann", "dispute")
    report = PlayerReport.objects.get()
    assert "dan says" in text(kim.get(f"/admin/matchmaking/playerreport/{report.pk}/change/"))
    send("ann")
    assert "awaiting an answer" in text(kim.get("/admin/matchmaking/openmatch/"))
    kim.post(RECORD, {"unappoint": player("dan").user.username})
    assert "Only staff and" in text(dan.post(RECORD, {"guest": "Yan"}))


@pytest.mark.parametrize(
    ("posted", "shown"),
    [({"score0": "7", "score1": "11"}, "11–7"), ({"score_text": "4-6 3-6"}, "6-4 6-3")],
)
def test_a_recorded_score_has_the_winners_figures_first(pong, posted, shown):
    assert f"bob won, {shown}." in text(send("ann", claim="lost", **posted))


@pytest.mark.parametrize(
    "query",
    ["size=2&size=1&side0=cat&side1=bob", "size=1&size=2&side1=bob&side1=cat"],
    ids=["with a partner", "alone"],
)
def test_two_against_one_is_recorded_and_moves_ratings_by_its_stakes(db, query):
    format, query = ladder(team_size=[1, 2], size_advantage=120), f"?sides=2&{query}"
    form = text(signed_in_as("ann").get(RECORD + query))
    assert "Players on side 2" in form
    [stake, _, _] = re.findall(r"Win \+(\d+)", form)
    sent = send("ann", query, score0="10", score1="4")
    assert "won, 10–4" in text(sent)
    answer("bob", "confirm")
    ratings = ratings_of(format)
    assert (ratings["ann"], len(ratings)) == (1000 + int(stake), 3)
    assert (ratings["cat"] > 1000) == ("side0=cat" in query)


def test_record_keeps_sides_even_until_the_rules_count_others_and_says_how(db):
    ladder(team_size=[1, 2])
    form = text(signed_in_as("ann").get(RECORD + "?sides=2&size=2&size=1&side0=cat&side1=bob"))
    assert "Side 2: 1 of 2 chosen" in form
    assert "To count uneven sides, staff can set the rules' size advantage" in form


def test_a_substitute_is_recorded_with_their_part_and_gets_the_stakes_shown(db):
    format = ladder(team_size=[1, 2])
    starters = "?sides=2&size=1&side1=bob"
    assert "Did a substitute come on?" in text(signed_in_as("ann").get(RECORD + starters))
    # The second names someone who is on the court already, and is dropped.
    query = (
        f"{starters}&substitute=cat&replaced=ann&percent=30&substitute=bob&replaced=bob&percent=5"
    )
    form = text(signed_in_as("ann").get(RECORD + query))
    assert "cat played 30% for ann" in form
    ann, _, cat = map(int, re.findall(r"Win \+(\d+)", form))
    send("ann", query)
    answer("bob", "confirm")
    seats = format.matches.get().participants.order_by("seat").values_list("substitute", "part")
    assert list(seats) == [(None, 0.7), (True, 0.3), (None, None)]
    assert (ratings_of(format)["ann"], ratings_of(format)["cat"]) == (1000 + ann, 1000 + cat)


def test_the_record_that_a_member_claims_is_not_offered_as_their_opponent(pong):
    user = UserFactory()
    ask_to_claim(user=user, player=player("ann"), now=timezone.now())
    own = ensure_player(user)
    assert {one.name for one in players_to_offer(pong, own, [own])} == {"bob", "cat", "dan"}


def test_staff_see_both_results_and_the_score_of_a_game_recorded_two_ways(pong, admin_client):
    send("ann", score0="11", score1="7")
    send("bob", "?against=ann", same_as=Fixture.objects.get().external_id)
    [(_, line)] = admin_client.get("/").context["entries"]
    assert "“My result: bob won.” The score: ann 11, bob 7." in admin_client.get(line.url).text


def test_taking_a_game_back_says_so(pong):
    send("ann")
    assert "was taken back" in answer("ann", "take_back")


def test_a_page_that_shows_a_game_has_no_inbox_line_for_it_too(pong):
    send("ann", claim="lost")
    bob = signed_in_as("bob")
    lines = ["was recorded" in text(bob.get(page)) for page in ("/", PLAY, RECORD)]
    assert lines == [True, False, False]
