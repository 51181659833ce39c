import pytest

from matchmaking.models import PlayerReport
from matchmaking.overview import queue_counts
from matchmaking.queue.open_matches import cancel_match
from matchmaking.reporting.claims import (
    confirm_report,
    dispute_report,
    report_own_match,
    resolve_dispute,
)
from matchmaking.tasks import close_stale_matches
from ratings.errors import Conflict, Forbidden
from ratings.models import Match
from tests.factories import PlayerFactory, play, ratings_of
from tests.matchmaking.helpers import (
    NOW,
    STAFF,
    configure,
    join,
    later,
    make_match,
    player,
    results_of,
    status_of,
)


@pytest.fixture
def match_id(blitz):
    configure(blitz, player_reporting=True)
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
            format=blitz, match_id=match_id, player=player("ann"), claim="won", now=NOW
        )


@pytest.mark.parametrize(
    ("claim", "bobs", "anns"),
    [
        ("won", "win", "loss"),
        ("lost", "loss", "win"),
        ("drew", "draw", "draw"),
        ("opponent_left", "win", "abandoned"),
    ],
)
def test_a_confirmed_report_is_the_result_as_of_the_report(act, match_id, claim, bobs, anns):
    act(report_own_match, "bob", claim=claim)
    assert status_of(match_id) == "open"
    act(confirm_report, "ann", later(900))
    match = Match.objects.get()
    assert results_of(match_id) == {"bob": bobs, "ann": anns}
    assert (match.ended_at, match.duration, match.verdict.counted) == (later(400), 400, True)


def test_only_the_opponent_can_answer_and_a_report_cannot_be_changed(act, match_id):
    PlayerFactory(external_id="cat")
    act(report_own_match, "ann", claim="won")
    act(report_own_match, "ann", claim="won")
    with pytest.raises(Conflict):
        act(report_own_match, "ann", claim="drew")
    with pytest.raises(Conflict):
        act(confirm_report, "ann")
    with pytest.raises(Forbidden):
        act(confirm_report, "cat")
    assert (status_of(match_id), report_status()) == ("open", "pending")


@pytest.mark.parametrize(("claim", "status"), [("lost", "confirmed"), ("won", "disputed")])
def test_a_second_report_confirms_or_disputes_the_first(act, claim, status):
    act(report_own_match, "ann", claim="won")
    act(report_own_match, "bob", claim=claim)
    assert report_status() == status


def test_an_unanswered_report_stands_after_an_hour_even_past_the_timeout(act, blitz):
    act(report_own_match, "ann", later(hours=5.5), claim="won")
    close_stale_matches(later(-1, hours=6.5))
    assert report_status() == "pending"
    close_stale_matches(later(hours=6.5))
    assert (report_status(), ratings_of(blitz)) == ("unanswered", {"ann": 1020, "bob": 980})


def test_a_report_does_not_stand_once_the_server_has_cancelled_the_match(act, blitz, match_id):
    act(report_own_match, "ann", claim="won")
    cancel_match(format=blitz, match_id=match_id, now=later(500))
    close_stale_matches(later(hours=2))
    assert (report_status(), status_of(match_id)) == ("superseded", "cancelled")


@pytest.mark.parametrize(("results", "status"), [(["draw"] * 2, "finished"), (None, "cancelled")])
def test_a_dispute_frees_the_players_and_waits_for_staff(act, blitz, match_id, results, status):
    report = act(report_own_match, "ann", claim="won")
    act(dispute_report, "bob", objection="It was a draw.")
    join(blitz, "ann")
    close_stale_matches(later(days=3))
    assert (queue_counts(NOW).open_disputes, ratings_of(blitz)) == (1, {})
    resolve_dispute(report, results=results, now=later(days=3), **STAFF)
    assert (report_status(), status_of(match_id)) == ("resolved", status)
    with pytest.raises(Conflict):
        resolve_dispute(report, results=["win", "loss"], now=later(days=3), **STAFF)


def test_a_servers_result_ends_a_dispute(act, blitz, match_id):
    act(report_own_match, "ann", claim="won")
    act(dispute_report, "bob", objection="")
    play(blitz, "bob", "ann", id=match_id, at=later(500))
    close_stale_matches(later(510))
    assert (report_status(), results_of(match_id)["bob"]) == ("superseded", "win")
