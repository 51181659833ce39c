import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from matchmaking.models import Ticket
from matchmaking.queue import passes, starting
from matchmaking.queue.passes import run_pass
from matchmaking.queue.tickets import keep_alive, leave_queue
from matchmaking.tasks import close_stale_matches, pair_queues, prune_tickets
from ratings.models import Event
from ratings.models.fixtures import Fixture
from tests.factories import make_format, play
from tests.matchmaking.helpers import (
    NOW,
    configure,
    ending,
    fresh,
    join,
    later,
    make_match,
    merge,
    status_of,
)

WAITING, MATCHED = ("waiting", ""), ("matched", "matched")


@pytest.fixture
def before_the_commit(monkeypatch):
    """Takes something to happen after a pass has paired its tickets, and before it commits them."""

    def arrange(interruption):
        commit = passes._commit

        def interrupted(*arguments):
            monkeypatch.undo()
            interruption()
            return commit(*arguments)

        monkeypatch.setattr(passes, "_commit", interrupted)

    return arrange


def test_the_tick_costs_one_query_while_nobody_waits(blitz, django_assert_num_queries):
    with django_assert_num_queries(1):
        pair_queues(NOW)


def test_a_pass_costs_no_more_queries_for_more_tickets(blitz):
    def queries_for(players):
        for player in players:
            join(blitz, str(player))
        with CaptureQueriesContext(connection) as queries:
            assert run_pass(blitz, NOW) == len(players) // 2
        return len(queries)

    assert queries_for(range(2)) >= queries_for(range(2, 30))


def test_pairing_uses_the_rating_of_the_moment_and_widens_with_the_wait(blitz):
    tickets = [join(blitz, "ann"), join(blitz, "bob")]
    play(blitz, "ann", "cat", at=NOW)
    configure(blitz, base_tolerance=5, tolerance_per_second=5)
    assert [run_pass(blitz, later(seconds)) for seconds in (2, 3)] == [0, 1]
    assert [fresh(ticket).rating for ticket in tickets] == [1020, 1000]


def test_modes_and_pools_are_separate_queues(blitz):
    join(blitz, "ann")
    join(blitz, "bob", mode="casual")
    join(blitz, "cat", pool="eu")
    assert run_pass(blitz, later(200)) == 0


def test_a_player_can_be_avoided_before_we_know_them_or_under_a_merged_id(blitz):
    play(blitz, "old", "cat", at=NOW)
    merge("old", into="cat")
    join(blitz, "ann", avoid=["bob", "old"])
    join(blitz, "bob", avoid=["cat"])
    join(blitz, "cat")
    assert run_pass(blitz, later(200)) == 0


def test_a_rematch_waits_twenty_seconds(blitz):
    play(blitz, "ann", "bob", "draw", at=NOW)
    join(blitz, "ann")
    join(blitz, "bob", later(5))
    assert [run_pass(blitz, later(seconds)) for seconds in (24, 25)] == [0, 1]


def test_a_player_in_three_queues_is_matched_once(blitz):
    go = make_format("go/9x9")
    queues = [(blitz, "ranked"), (blitz, "casual"), (go, "ranked")]
    anns = [join(format, "ann", mode=mode) for format, mode in queues]
    others = [join(format, f"{format.slug}-{mode}", mode=mode) for format, mode in queues]
    pair_queues(NOW)
    assert list(map(ending, anns)) == [MATCHED, *[("cancelled", "matched_elsewhere")] * 2]
    assert list(map(ending, others)) == [MATCHED, WAITING, WAITING]


def test_a_ticket_expires_after_ten_minutes_and_says_so(blitz):
    ticket = join(blitz, "ann")
    run_pass(blitz, later(599))
    assert ending(ticket) == WAITING
    join(blitz, "bob", later(600))
    assert run_pass(blitz, later(600)) == 0
    assert ending(ticket) == ("expired", "timed_out")


def test_a_browsers_ticket_expires_ninety_seconds_after_its_page_last_asked(blitz):
    ticket = join(blitz, "ann", from_browser=True)
    keep_alive(ticket, now=later(60))
    run_pass(blitz, later(149))
    assert ending(ticket) == WAITING
    run_pass(blitz, later(150))
    assert ending(ticket) == ("expired", "page_closed")


def test_a_paused_queue_pairs_nobody_until_it_resumes(blitz):
    join(blitz, "ann")
    join(blitz, "bob")
    configure(blitz, paused=True)
    assert run_pass(blitz, NOW) == 0
    configure(blitz, paused=False)
    assert run_pass(blitz, NOW) == 1


def test_one_who_leaves_mid_pass_costs_only_their_own_pair(blitz, before_the_commit):
    ann, bob, *others = [join(blitz, p, pool=str(n // 2)) for n, p in enumerate("abcd")]
    before_the_commit(lambda: leave_queue(ann, now=NOW))
    assert run_pass(blitz, NOW) == 1
    assert list(map(ending, [ann, bob, *others])) == [
        ("cancelled", "left"),
        WAITING,
        *[MATCHED] * 2,
    ]


def test_a_pass_that_was_overtaken_makes_no_second_match(blitz, before_the_commit):
    join(blitz, "ann")
    join(blitz, "bob")
    before_the_commit(lambda: run_pass(blitz, NOW))
    assert (run_pass(blitz, NOW), Fixture.objects.count()) == (0, 1)


def test_two_players_that_are_merged_mid_pass_do_not_play_each_other(blitz, before_the_commit):
    old, new = join(blitz, "old"), join(blitz, "new")
    before_the_commit(lambda: merge("old", into="new"))
    assert [run_pass(blitz, NOW), run_pass(blitz, NOW)] == [0, 0]
    assert (ending(old), ending(new)) == (("cancelled", "merged"), WAITING)


def test_a_pass_that_dies_while_writing_leaves_nothing_behind(blitz, monkeypatch):
    join(blitz, "ann")
    join(blitz, "bob")
    monkeypatch.setattr(starting._MATCHED, "update", lambda rows: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run_pass(blitz, NOW)
    assert (Fixture.objects.count(), Event.objects.count()) == (0, 0)
    monkeypatch.undo()
    assert run_pass(blitz, NOW) == 1


def test_a_match_times_out_after_six_hours_and_a_newer_one_is_untouched(blitz):
    old = make_match(blitz)
    close_stale_matches(later(hours=6, seconds=-1))
    assert status_of(old) == "open"
    close_stale_matches(later(hours=6))
    newer = make_match(blitz, at=later(hours=6))
    close_stale_matches(later(hours=7))
    assert (status_of(old), status_of(newer)) == ("cancelled", "open")


def test_tickets_are_pruned_a_day_after_they_end_unless_their_match_is_open(blitz):
    make_match(blitz)
    leave_queue(join(blitz, "old"), now=NOW)
    leave_queue(join(blitz, "recent"), now=later(hours=2))
    join(blitz, "waiting")
    prune_tickets(later(hours=25))
    kept = Ticket.objects.values_list("player__external_id", flat=True)
    assert set(kept) == {"ann", "bob", "recent", "waiting"}
