"""The ways in which one game could be rated twice, erased, or left wrong."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from matchmaking.conduct.bans import remove_cheater
from matchmaking.models import PlayerReport
from matchmaking.reporting.endings import SeatEnding
from matchmaking.reporting.reports import close_due_reports
from matchmaking.reporting.rulings import resolve_dispute
from ratings.accounts.claim_requests import ask_to_claim
from ratings.corrections.fixing import Fix, fix_match
from ratings.corrections.players import merge_players, preview_merge
from ratings.corrections.twins import twins_in_merge
from ratings.messages.refusals import Conflict
from ratings.models import ClaimRequest, Match, Player
from ratings.models.fixtures import Fixture
from ratings.models.players import SELF_REGISTERED
from ratings.settling.settle import settle
from tests.factories import PlayerFactory, UserFactory, play, ratings_of
from tests.matchmaking.helpers import NOW, configure, join, make_match, player, results_of
from tests.pages.helpers import links, signed_in_as, staff_says, text
from tests.pages.play.test_record import PLAY, RECORD, answer, every_game, ladder, send, statuses

ANN_WON = [SeatEnding("win"), SeatEnding("loss")]


@pytest.fixture
def pong(db, clock):
    return ladder()


def press(who, match_id, **button):
    return text(signed_in_as(who).post(PLAY, {"match": match_id, **button}, follow=True))


def page_of(match_id, who="bob"):
    return text(signed_in_as(who).get(f"/games/pong/open/matches/{match_id}/"))


def confirmed(pong):
    send("ann", score0=11, score1=7, score_text="11-7")
    answer("bob", "confirm")
    return Match.objects.get().external_id


def unanswered(pong):
    send("ann")
    close_due_reports(NOW + timedelta(hours=2))
    return Match.objects.get().external_id


def by_staff(pong):
    return play(pong, "ann", "bob", at=NOW)


def by_a_server(pong):
    match_id = make_match(pong, "bob", "ann")
    press("bob", match_id, claim="won")
    return play(pong, "ann", "bob", id=match_id)


def pending(pong):
    send("ann")
    return Fixture.objects.get().external_id


def disputed(pong):
    match_id = pending(pong)
    answer("bob", "dispute")
    return match_id


def queued(pong):
    return make_match(pong)


RESULTS = [confirmed, unanswered, by_staff, by_a_server]


@pytest.mark.parametrize("earlier", [*RESULTS, pending, disputed, queued])
@pytest.mark.parametrize(
    ("who", "query", "claim"), [("ann", "?against=bob", "won"), ("bob", "?against=ann", "lost")]
)
def test_whoever_records_a_known_game_is_asked_and_adds_none(pong, earlier, who, query, claim):
    match_id = earlier(pong)
    assert "This game, or another?" in text(send(who, query, claim=claim, token="new"))
    for _ in range(2):
        sent = send(who, query, claim=claim, token="new", same_as=match_id, other_than=match_id)
        assert "notice error" not in sent.text
    known = {*Fixture.objects.values_list("external_id"), *Match.objects.values_list("external_id")}
    assert known == {(match_id,)}


def test_again_asks_only_about_a_game_recorded_since(pong):
    confirmed(pong)
    anns, bobs = (
        links(signed_in_as(who).get(RECORD))["Again"].removeprefix(RECORD) for who in ("ann", "bob")
    )
    assert "Waiting for bob" in text(send("ann", anns, token="2"))
    assert len(send("ann", anns, token="back").context["twins"]) == 1
    assert len(send("bob", bobs, claim="lost").context["twins"]) == 1
    assert statuses() == ["confirmed", "pending"]


def test_a_game_that_was_taken_back_can_be_recorded_from_the_same_form(pong):
    match_id = pending(pong)
    answer("ann", "take_back")
    assert "It was cancelled" in text(send("ann"))
    for _ in range(2):
        send("ann", same_as=match_id)
    assert statuses() == ["superseded", "pending"]


def test_a_game_from_yesterday_is_not_asked_about(pong, clock):
    confirmed(pong)
    clock.shift(timedelta(hours=13))
    assert "Waiting for bob" in text(send("ann", token="next"))


def entered_twice(pong):
    """Ann has a new account. She and Bob each record her loss, under her two names."""
    old = PlayerFactory(external_id="old")
    send("ann", claim="lost")
    configure(pong, records_stand_at_once=True)
    send("bob", "?against=old")
    return old


def test_approving_a_claim_shows_its_twins_and_keeps_one_of_each(pong):
    old = entered_twice(pong)
    send("bob", "?against=old", claim="lost", **every_game())
    Player.objects.filter(external_id="ann").update(external_id=f"{SELF_REGISTERED}ann")
    ask_to_claim(user=player(f"{SELF_REGISTERED}ann").user, player=old, now=NOW)
    staff = Client()
    staff.force_login(UserFactory(is_staff=True, is_superuser=True))
    url = "/admin/ratings/claimrequest/"
    form = {"action": "approve", "_selected_action": ClaimRequest.objects.get().pk}
    form |= {"opened": staff.post(url, form).context["opened"], "reason": "It is she."}
    shown = staff.post(url, form | {"step": "preview"})
    assert "1 match would be there twice" in text(shown)
    staff.post(url, form | {"step": "apply", "seal": shown.context["seal"]})
    assert list(Match.objects.order_by("pk").values_list("voided", flat=True)) == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize("keeps_twins", [False, True])
@pytest.mark.parametrize("pair", [("ann", "old"), ("old", "ann")])
def test_a_merge_moves_ratings_as_its_preview_says(pong, pair, keeps_twins):
    entered_twice(pong)
    merge = {"source": player(pair[0]), "into": player(pair[1]), "keeps_twins": keeps_twins}
    expected = ratings_of(pong)
    [impact] = preview_merge(**merge, now=NOW)
    expected |= {mover.player.external_id: mover.after for mover in impact.movers}
    merge_players(**merge, **staff_says())
    settle(pong, NOW)
    assert ratings_of(pong) == {who: rating for who, rating in expected.items() if rating}
    assert Match.objects.filter(voided=False).count() == 1 + keeps_twins


@pytest.mark.parametrize("stands", [False, True])
@pytest.mark.parametrize("score", [{"score0": 11, "score1": 7}, {"score_text": "11-7"}])
def test_a_merge_keeps_the_twin_that_has_a_score(pong, clock, score, stands):
    old = PlayerFactory(external_id="old")
    configure(pong, records_stand_at_once=stands)
    send("bob", "?against=ann")
    clock.shift(timedelta(minutes=5))
    send("bob", "?against=old", token="2", **score)
    [twins] = twins_in_merge(player("ann"), old)
    assert (old.pk in twins.kept.players, bool(twins.kept.match)) == (True, stands)


def test_a_merge_cancels_a_pending_twin_and_leaves_a_servers_matches(pong):
    for who in "old", "old", "ann":
        play(pong, who, "cat", at=NOW)
    play(pong, "old", "bob", at=NOW)
    send("ann")
    merge_players(source=player("ann"), into=player("old"), **staff_says())
    close_due_reports(NOW + timedelta(days=1))
    assert (statuses(), Match.objects.filter(voided=False).count()) == (["superseded"], 4)


@pytest.mark.parametrize("claim", ["won", "opponent_left"])
def test_an_old_request_cannot_call_off_a_reported_result(pong, claim):
    match_id = queued(pong)
    press("ann", match_id, call_off="")
    press("ann", match_id, claim=claim)
    assert "call it off" not in text(signed_in_as("bob").get(PLAY))
    assert "cannot be called off" in press("bob", match_id, call_off="")
    assert statuses() == ["pending"]


@pytest.mark.parametrize("result", RESULTS)
def test_any_result_can_be_disputed_and_reversed_once(pong, result):
    match_id = result(pong)
    assert "That is not what happened" not in page_of(match_id, "cat")
    assert "did not play" in press("cat", match_id, dispute="")
    assert "That is not what happened" in page_of(match_id)
    press("bob", match_id, dispute="")
    assert "This result is disputed" in page_of(match_id)
    assert ratings_of(pong)["ann"] > ratings_of(pong)["bob"]
    report, staff = PlayerReport.objects.get(), Client()
    staff.force_login(UserFactory(is_staff=True, is_superuser=True))
    assert "bob disputes it" in text(
        staff.get(f"/admin/matchmaking/playerreport/{report.pk}/change/")
    )
    ending = [
        SeatEnding("win" if s.player.name == "bob" else "loss") for s in report.fixture.seats.all()
    ]
    resolve_dispute(report, ending=ending, **staff_says())
    match = Match.objects.get()
    assert results_of(match_id) == {"ann": "loss", "bob": "win"}
    assert (match.score_text, {seat.score for seat in match.participants.all()}) == (None, {None})
    assert "That is not what happened" not in page_of(match_id, "ann")
    press("ann", match_id, dispute="")
    assert statuses() == ["resolved"]


@pytest.mark.parametrize("result", RESULTS)
def test_no_result_is_disputed_after_a_week(pong, clock, result):
    match_id = result(pong)
    clock.shift(timedelta(days=7, hours=3))
    assert "no longer open" in press("bob", match_id, dispute="")


def test_no_result_is_disputed_where_a_server_runs_the_games(db, clock):
    match_id = by_staff(ladder(run_by="server"))
    assert "no longer open" in press("bob", match_id, dispute="")
    assert not Fixture.objects.exists()


def test_a_dispute_with_no_match_reads_disputed_and_its_reversal_has_no_score(pong):
    send("ann", score0=11, score1=7, score_text="11-7")
    answer("bob", "dispute")
    shown = page_of(Fixture.objects.get().external_id)
    assert "is disputed" in shown
    assert "cancelled" not in shown
    resolve_dispute(PlayerReport.objects.get(), ending=ANN_WON[::-1], **staff_says())
    assert "The result: bob won." in text(signed_in_as("ann").get(RECORD))


def test_record_shows_a_fix_and_an_upheld_dispute_keeps_its_time(pong):
    match_id, earlier = unanswered(pong), NOW - timedelta(hours=1)
    fix = Fix(results=["loss", "win"], ended_at=earlier, details={"score_text": "6-4 6-4"})
    fix_match(match=Match.objects.get(), fix=fix, **staff_says())
    assert "The result: bob won, 6-4 6-4." in text(signed_in_as("ann").get(RECORD))
    press("ann", match_id, dispute="")
    resolve_dispute(PlayerReport.objects.get(), ending=ANN_WON[::-1], **staff_says())
    assert Match.objects.values_list("ended_at", "score_text").get() == (earlier, "6-4 6-4")


@pytest.mark.parametrize(
    ("posted", "is_refused"),
    [
        ({"score0": 7, "score1": 11}, True),
        ({"score0": 11, "score1": 7, "claim": "lost"}, True),
        ({"score0": 2, "score1": 1, "claim": "drew"}, True),
        ({"score_text": "4-6 3-6"}, True),
        ({"score_text": "2-1", "claim": "drew"}, True),
        ({"score0": 1, "score1": 1}, False),
        ({"score_text": "6-4 6-3", "claim": "lost"}, False),
        ({"score_text": "4-6 1-2 retired"}, False),
    ],
)
def test_a_score_must_fit_the_winner(pong, posted, is_refused):
    assert ("does not fit" in text(send("ann", **posted))) == is_refused
    assert Fixture.objects.exists() != is_refused


@pytest.mark.parametrize("game", [queued, pending, disputed])
def test_a_removed_cheaters_game_is_never_rated_and_frees_the_others(pong, game):
    match_id = game(pong)
    remove_cheater(player=player("ann"), game=None, until=None, **staff_says())
    press("bob", match_id, claim="lost")
    close_due_reports(timezone.now() + timedelta(days=1))
    with pytest.raises(Conflict, match="closed without a result"):
        play(pong, "ann", "bob", id=match_id)
    assert not Match.objects.exists()
    assert join(pong, "bob").status == "waiting"
