"""Real transactions, side by side. These passes take no lock, so only their commit guards them."""

import time
from collections import Counter
from functools import partial
from threading import Event

import pytest

from matchmaking.conduct.bans import remove_cheater
from matchmaking.models import Ticket
from matchmaking.queue import open_matches
from matchmaking.queue.backfill import ask_for_backfill
from matchmaking.queue.open_matches import cancel_match, time_out_matches
from matchmaking.queue.passes import run_pass
from matchmaking.queue.rosters import open_match, seat_player
from matchmaking.reporting.reports import confirm_report, report_own_match
from ratings.matches.checked import Entrant
from ratings.matches.storing import store_results
from ratings.messages.refusals import Conflict
from ratings.models import Participant
from ratings.models.fixtures import Fixture, FixtureSeat
from tests.concurrency import all_at_once
from tests.factories import make_format, report
from tests.matchmaking.helpers import (
    NOW,
    join,
    later,
    let_members_report,
    make_match,
    player,
    results_of,
    status_of,
)

pytestmark = pytest.mark.django_db(transaction=True)


def or_conflict(call, *arguments, **keywords):
    def attempt():
        try:
            return call(*arguments, **keywords)
        except Conflict as conflict:
            return conflict

    return attempt


def test_joins_at_once_share_one_ticket(blitz):
    tickets = all_at_once(*[partial(join, blitz, "ann")] * 4)
    assert {ticket.pk for ticket in tickets} == {Ticket.objects.get().pk}


def test_passes_at_once_in_two_games_match_each_player_once(blitz):
    go = make_format("go/9x9")
    for number in range(20):
        join(blitz, str(number))
        join(go, str(19 - number))
    all_at_once(*[partial(run_pass, format, NOW) for format in (blitz, go) * 2])
    assert Counter(Counter(FixtureSeat.objects.values_list("player")).values()) == {1: 20}
    assert not Ticket.objects.waiting().exists()


def test_a_join_repeated_during_a_pass_leaves_no_ticket_beside_the_match(blitz):
    for round in range(8):
        names = [f"a{round}", f"b{round}"]
        for name in names:
            join(blitz, name)
        all_at_once(partial(run_pass, blitz, NOW), *[or_conflict(join, blitz, n) for n in names])
    assert (Fixture.objects.count(), Ticket.objects.waiting().count()) == (8, 0)


def test_a_result_is_kept_once_whatever_it_crosses_with(blitz):
    for round in range(5):
        names = [f"a{round}", f"b{round}"]
        match_id = make_match(blitz, *names)
        finish = partial(
            store_results, format=blitz, reports=[report(*names, id=match_id)], now=NOW
        )
        first, second, *_ = all_at_once(
            finish,
            finish,
            or_conflict(cancel_match, format=blitz, match_id=match_id, now=NOW),
            partial(time_out_matches, later(hours=6)),
        )
        assert (len(first.created) + len(second.created), status_of(match_id)) == (1, "finished")
    assert Participant.objects.count() == 10


def test_of_a_confirmation_and_a_servers_other_result_exactly_one_is_taken(blitz):
    let_members_report(blitz)
    for round in range(5):
        one, other = f"a{round}", f"b{round}"
        about = {"format": blitz, "match_id": make_match(blitz, one, other), "now": NOW}
        report_own_match(player=player(one), outcome="won", **about)
        servers = [report(other, one, id=about["match_id"])]
        confirmed, stored = all_at_once(
            or_conflict(confirm_report, player=player(other), **about),
            or_conflict(store_results, format=blitz, reports=servers, now=NOW),
        )
        assert isinstance(confirmed, Conflict) != isinstance(stored, Conflict)
        assert results_of(about["match_id"])[one] == ("loss" if confirmed else "win")


@pytest.mark.parametrize("by_staff", [False, True])
def test_a_cheater_is_removed_while_their_match_is_being_requeued(blitz, monkeypatch, by_staff):
    """The ban locks the player and then the fixture, so the other order would deadlock."""
    match_id, signed = make_match(blitz), {"actor": "kim", "reason": "Why", "now": NOW}
    is_cancelled, cancel_open = Event(), open_matches.cancel_open

    def cancel_and_let_the_ban_begin(*arguments):
        count = cancel_open(*arguments)
        is_cancelled.set()
        time.sleep(0.2)
        return count

    def requeue():
        if by_staff:
            return open_matches.cancel_for_staff(Fixture.objects.all(), requeue=True, **signed)
        return cancel_match(format=blitz, match_id=match_id, requeue=True, now=NOW)

    def ban():
        assert is_cancelled.wait(30)
        remove_cheater(player=player("ann"), game=None, until=None, **signed)

    monkeypatch.setattr(open_matches, "cancel_open", cancel_and_let_the_ban_begin)
    all_at_once(requeue, ban)
    assert [ticket.player for ticket in Ticket.objects.waiting()] == [player("bob")]


def open_pairs(format, match_id, players):
    entrants = [Entrant(who, "", team=team) for who, team in zip(players, "xxyy", strict=True)]
    open_match(format=format, match_id=match_id, kind="ranked", entrants=entrants, now=NOW)


def test_a_player_wanted_by_two_servers_and_a_backfill_at_once_gets_one_seat():
    pairs = make_format(team_size=2)
    open_pairs(pairs, "m", "abcd")
    open_pairs(pairs, "n", "efgh")
    ask_for_backfill(format=pairs, match_id="m", team="x", seats=1, now=NOW)
    join(pairs, "z")
    newcomer = Entrant("z", "", team="x")
    all_at_once(
        partial(run_pass, pairs, NOW),
        or_conflict(seat_player, format=pairs, match_id="n", entrant=newcomer, now=NOW),
        or_conflict(open_pairs, pairs, "o", "ijkz"),
    )
    assert player("z").fixture_seats.count() == 1
    assert not Ticket.objects.active().exists()


def test_passes_at_once_fill_a_request_once():
    pairs = make_format(team_size=2)
    open_pairs(pairs, "m", "abcd")
    ask_for_backfill(format=pairs, match_id="m", team="x", seats=1, now=NOW)
    for who in "efg":
        join(pairs, who)
    assert sum(all_at_once(*[partial(run_pass, pairs, NOW)] * 3)) == 1
    assert (FixtureSeat.objects.count(), Ticket.objects.waiting().count()) == (5, 2)
