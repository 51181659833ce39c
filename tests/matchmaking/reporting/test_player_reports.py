import pytest

from matchmaking.inbox.items import awaiting
from matchmaking.models import PlayerReport
from matchmaking.overview import queue_counts
from matchmaking.queue.open_matches import cancel_match
from matchmaking.reporting.endings import SeatEnding, ending_by_places
from matchmaking.reporting.reports import (
    confirm_report,
    dispute_report,
    report_own_match,
)
from matchmaking.reporting.rulings import resolve_dispute
from matchmaking.tasks import close_stale_matches
from ratings.fixtures.opening import Seating, open_for_queue
from ratings.messages.refusals import Conflict, Forbidden
from ratings.models import Match
from tests.factories import PlayerFactory, make_format, play, ratings_of
from tests.matchmaking.helpers import (
    NOW,
    STAFF,
    abandon,
    join,
    later,
    let_members_report,
    make_match,
    player,
    restricted_until,
    results_of,
    status_of,
)
from tests.verdicts import reasons_of


@pytest.fixture
def match_id(blitz):
    let_members_report(blitz)
    return make_match(blitz)


@pytest.fixture
def act(blitz, match_id):
    def act(step, who, at=None, **more):
        return step(
            format=blitz, match_id=match_id, player=player(who), now=at or later(400), **more
        )

    return act


def report_status():
    return PlayerReport.objects.get().status


def test_reporting_is_off_by_default(blitz):
    match_id = make_match(blitz)
    with pytest.raises(Forbidden):
        report_own_match(
            format=blitz, match_id=match_id, player=player("ann"), outcome="won", now=NOW
        )


@pytest.mark.parametrize(
    ("outcome", "bobs", "anns"),
    [
        ("won", "win", "loss"),
        ("drew", "draw", "draw"),
        ("opponent_left", "win", "abandoned"),
    ],
)
def test_a_confirmed_report_is_the_result_as_of_the_report(act, match_id, outcome, bobs, anns):
    act(report_own_match, "bob", outcome=outcome)
    assert status_of(match_id) == "open"
    act(confirm_report, "ann", later(900))
    match = Match.objects.get()
    assert results_of(match_id) == {"bob": bobs, "ann": anns}
    assert (match.ended_at, match.duration, reasons_of(match)) == (later(400), 400, ())


def test_only_the_opponent_can_answer_and_a_report_cannot_be_changed(act, match_id):
    PlayerFactory(external_id="cat")
    act(report_own_match, "ann", outcome="won")
    act(report_own_match, "ann", outcome="won")
    with pytest.raises(Conflict):
        act(report_own_match, "ann", outcome="drew")
    with pytest.raises(Conflict):
        act(confirm_report, "ann")
    with pytest.raises(Forbidden):
        act(confirm_report, "cat")
    assert (status_of(match_id), report_status()) == ("open", "pending")


@pytest.mark.parametrize(("outcome", "status"), [("lost", "confirmed"), ("won", "disputed")])
def test_a_second_report_confirms_or_disputes_the_first(act, outcome, status):
    act(report_own_match, "ann", outcome="won")
    act(report_own_match, "bob", outcome=outcome)
    assert report_status() == status


@pytest.mark.parametrize(
    ("reply", "status"), [("won", "standing"), ("opponent_left", "disputed"), ("lost", "disputed")]
)
def test_an_own_loss_stands_at_once_and_a_second_report_answers_it(act, blitz, reply, status):
    for _ in range(2):
        act(report_own_match, "bob", outcome="lost")
    assert (report_status(), ratings_of(blitz)) == ("standing", {"ann": 1020, "bob": 980})
    with pytest.raises(Conflict):
        act(report_own_match, "bob", outcome="won")
    assert [item.kind for item in awaiting(player("ann"), NOW)] == ["decision"]
    act(report_own_match, "ann", outcome=reply)
    assert (report_status(), awaiting(player("ann"), NOW)) == (status, [])


def test_a_loss_that_accuses_the_opponent_of_leaving_waits_for_them(act):
    act(report_own_match, "bob", outcome="lost", leavers=[0, 1])
    assert report_status() == "pending"


def test_an_unanswered_report_stands_after_an_hour_even_past_the_timeout(act, blitz):
    act(report_own_match, "ann", later(hours=5.5), outcome="won")
    close_stale_matches(later(-1, hours=6.5))
    assert report_status() == "pending"
    close_stale_matches(later(hours=6.5))
    assert (report_status(), ratings_of(blitz)) == ("unanswered", {"ann": 1020, "bob": 980})


def test_a_report_does_not_stand_once_the_server_has_cancelled_the_match(act, blitz, match_id):
    act(report_own_match, "ann", outcome="won")
    cancel_match(format=blitz, match_id=match_id, now=later(500))
    close_stale_matches(later(hours=2))
    assert (report_status(), status_of(match_id)) == ("superseded", "cancelled")


@pytest.mark.parametrize(("results", "status"), [(["draw"] * 2, "finished"), (None, "cancelled")])
def test_a_dispute_frees_the_players_and_waits_for_staff(act, blitz, match_id, results, status):
    report = act(report_own_match, "ann", outcome="won")
    act(dispute_report, "bob", objection="It was a draw.")
    join(blitz, "ann")
    close_stale_matches(later(days=3))
    assert (queue_counts(NOW).open_disputes, ratings_of(blitz)) == (1, {})
    resolve_dispute(
        report, ending=results and list(map(SeatEnding, results)), now=later(days=3), **STAFF
    )
    assert (report_status(), status_of(match_id)) == ("resolved", status)
    with pytest.raises(Conflict):
        resolve_dispute(
            report, ending=[SeatEnding("win"), SeatEnding("loss")], now=later(days=3), **STAFF
        )


def test_a_servers_result_ends_a_dispute(act, blitz, match_id):
    act(report_own_match, "ann", outcome="won")
    act(dispute_report, "bob", objection="")
    play(blitz, "bob", "ann", id=match_id, at=later(500))
    close_stale_matches(later(510))
    assert (report_status(), results_of(match_id)["bob"]) == ("superseded", "win")


def test_whoever_has_reported_is_free_and_whoever_must_answer_is_not(act, blitz):
    act(report_own_match, "ann", outcome="won")
    join(blitz, "ann")
    with pytest.raises(Conflict):
        join(blitz, "bob", mode="casual")
    assert [[i.kind for i in awaiting(player(who), NOW)] for who in ("ann", "bob")] == [
        [],
        ["report"],
    ]


def test_a_cancel_closes_the_report_at_once(act, blitz, match_id):
    act(report_own_match, "ann", outcome="won")
    cancel_match(format=blitz, match_id=match_id, now=later(500))
    [item] = awaiting(player("bob"), NOW)
    assert (report_status(), item.is_news) == ("superseded", True)


def test_a_restriction_runs_from_when_the_report_was_decided(act, blitz):
    abandon(blitz, "bob", at=later(-60))
    act(report_own_match, "ann", outcome="opponent_left")
    close_stale_matches(later(hours=2))
    assert restricted_until(blitz, "bob", later(hours=2)) == later(hours=2, minutes=10)


def test_a_leaver_who_concedes_is_restricted_from_the_ruling(act, blitz):
    abandon(blitz, "bob", at=later(-60))
    report = act(report_own_match, "bob", outcome="lost")
    act(dispute_report, "ann", objection="He left.")
    ending = [
        SeatEnding("abandoned" if s.player.name == "bob" else "win")
        for s in report.fixture.seats.all()
    ]
    resolve_dispute(report, ending=ending, now=later(hours=2), **STAFF)
    assert restricted_until(blitz, "bob", later(hours=2)) == later(hours=2, minutes=10)


def test_a_later_end_makes_a_conceded_match_long_enough(db):
    duel = make_format("iron/duel", "community", run_by="members")
    about = {"format": duel, "match_id": make_match(duel), "now": later(200)}
    report = report_own_match(player=player("bob"), outcome="lost", **about)
    dispute_report(player=player("ann"), objection="We played on.", **about)
    ending = [SeatEnding("win"), SeatEnding("loss")]
    resolve_dispute(report, ending=ending, ended_at=later(900), now=later(hours=2), **STAFF)
    assert ratings_of(duel) == {"ann": 1020, "bob": 980}


def test_staff_are_warned_of_a_short_match_and_can_set_its_duration(admin_client):
    duel = make_format("iron/duel", "community", run_by="members")
    about = {"format": duel, "match_id": make_match(duel), "now": later(200)}
    report = report_own_match(player=player("ann"), outcome="won", **about)
    dispute_report(player=player("bob"), objection="We played on.", **about)
    path = f"/admin/matchmaking/playerreport/{report.pk}/change/"
    assert "under the minimum of 5 min" in admin_client.get(path).text
    admin_client.post(
        path, {"step": "apply", "outcome": "loss/win", "duration": 900, "reason": "x"}
    )
    assert ratings_of(duel) == {"ann": 980, "bob": 1020}
    assert [item.kind for item in awaiting(player("ann"), NOW)] == ["decision"]


@pytest.fixture
def trios(db):
    """Three sides of two."""
    format = make_format("go/trios", "club", sides=3, team_size=2)
    seating = Seating([PlayerFactory(external_id=name).pk for name in "abcdef"], team_size=2)
    open_for_queue(format=format, kind="custom", seatings=[seating], now=NOW)
    return {"format": format, "match_id": format.fixtures.get().external_id, "now": later(60)}


def test_each_other_side_must_agree_and_so_must_a_leaver(trios):
    ending = ending_by_places([[0, 1], [2, 3], [4, 5]], [2, 1, 3], leavers=[1])
    report_own_match(player=player("a"), outcome=ending, score_text="7-9-2", **trios)
    for who in "cfb":
        assert report_status() == "pending"
        confirm_report(player=player(who), **trios)
    ratings = ratings_of(trios["format"])
    assert ratings["d"] > ratings["a"] > ratings["e"] == ratings["b"]
    assert Match.objects.get().score_text == "7-9-2"


def test_staff_rule_on_any_shape(trios, admin_client):
    ending = ending_by_places([[0, 1], [2, 3], [4, 5]], [1, 2, 3])
    report = report_own_match(player=player("a"), outcome=ending, **trios)
    dispute_report(player=player("e"), objection="", **trios)
    path = f"/admin/matchmaking/playerreport/{report.pk}/change/"
    form = {"step": "apply", "outcome": "places", "place_0": 3, "place_1": 2, "reason": "x"}
    assert "Give each side a place" in admin_client.post(path, form).text
    admin_client.post(path, form | {"place_2": 1})
    ratings = ratings_of(trios["format"])
    assert ratings["e"] > ratings["c"] > ratings["a"]
