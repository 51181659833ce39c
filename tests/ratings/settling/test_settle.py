import gc
from functools import partial
from itertools import count
from unittest import mock

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from ratings import db as sql
from ratings.corrections.voiding import void_matches
from ratings.engine.packing import unpack
from ratings.journal.dirty_marks import recalculation_percent
from ratings.live.results import report_results
from ratings.matches.storing import store_results
from ratings.models import DirtyMark, Match, Notice, Standing, Verdict
from ratings.settling.memory import sparing_pages_from_collection
from ratings.settling.rewrite import Rewrite
from ratings.settling.settle import ladder_lock, settle, settle_if_quick
from ratings.settling.tasks import settle_ladders
from ratings.settling.verify import repair_ratings, verify_ratings
from tests.commands import run
from tests.concurrency import all_at_once
from tests.factories import day, make_format, match_json, play, ratings_of, record, report

MATCHES = "/api/v1/games/chess/formats/blitz/matches"
NOW = day(400)
serial = count()

duels = st.tuples(
    st.sampled_from("abcd"), st.sampled_from("abcd"), st.sampled_from(["win", "loss", "draw"])
)


def history_of(format):
    verdicts = Verdict.objects.filter(scope__format=format).order_by("ended_at", "match_id")
    return [
        (player, verdict.ended_at, change.k, change.rating_before, change.rating_after)
        for verdict in verdicts
        for player, change in unpack(verdict.changes).items()
    ]


@pytest.fixture
def small_pages():
    with (
        mock.patch("ratings.settling.log.PAGE_SIZE", 4),
        mock.patch("ratings.settling.run.ROWS_PER_COMMIT", 4),
    ):
        yield


def round_robin(size=20):
    return [report(f"p{n % 5}", f"p{(n + 2) % 5}", at=day(n)) for n in range(size)]


@settings(max_examples=20)
@given(
    st.lists(duels, min_size=1, max_size=14), st.sampled_from(["tiered", "community"]), st.data()
)
def test_any_arrival_order_settled_live_equals_one_replay(db, results, preset, data):
    reports = [report(*duel, at=day(0, hours=n)) for n, duel in enumerate(results)]
    in_order, shuffled = (make_format(f"go/f{next(serial)}", preset) for _ in range(2))
    record(in_order, *reports)
    for one in data.draw(st.permutations(reports)):
        report_results(format=shuffled, reports=[one], now=NOW)

    assert history_of(shuffled) == history_of(in_order)
    assert ratings_of(shuffled) == ratings_of(in_order)
    assert verify_ratings(shuffled, NOW).count == 0
    for standing in Standing.objects.filter(scope__format=shuffled):
        own = [row for row in history_of(shuffled) if row[0] == standing.player_id]
        assert 1000 + sum(after - before for *_, before, after in own) == standing.rating


def test_matches_that_end_together_are_rated_in_order_of_arrival(blitz):
    play(blitz, "ann", "bob", id="z", at=day(1))
    play(blitz, "bob", "ann", id="a", at=day(1))
    assert ratings_of(blitz) == {"ann": 998, "bob": 1002}


def test_a_late_result_tells_only_those_whose_other_matches_moved(blitz):
    play(blitz, "ann", "bob", at=day(2))
    play(blitz, "cat", "dan", at=day(3))
    play(blitz, "ann", "eve", at=day(1))
    notices = Notice.objects.values_list("player__name", "amount", "causes")
    assert sorted(notices) == [("ann", 19, "result"), ("bob", 1, "result")]


def test_a_live_result_costs_the_same_queries_however_long_the_history(blitz):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            report_results(format=blitz, reports=[report("p0", "p1")], now=timezone.now())
        return len(captured)

    record(blitz, *round_robin(5))
    short = queries()
    record(blitz, *round_robin(200))
    assert queries() == short


@pytest.mark.django_db(transaction=True)
def test_a_result_is_stored_and_rated_in_one_commit_or_else_stored_alone(blitz):
    with mock.patch.object(connection, "commit", wraps=connection.commit) as commit:
        [(match, _)] = report_results(format=blitz, reports=[report(at=day(1))], now=NOW)
    assert (match["counted"], commit.call_count) == (True, 1)

    with mock.patch.object(Rewrite, "write", side_effect=EOFError), pytest.raises(EOFError):
        report_results(format=blitz, reports=[report("cy", "di", at=day(2))], now=NOW)
    settle_ladders()
    assert ratings_of(blitz) == {"ann": 1020, "bob": 980, "cy": 1020, "di": 980}


def test_a_request_leaves_a_long_backlog_to_the_worker(blitz, server, small_pages):
    record(blitz, *round_robin())
    answer = server.post(MATCHES, match_json("p0", "p1", at=day(-1)), "application/json")
    assert (answer.status_code, answer.json()["counted"]) == (202, None)
    settle_ladders()
    assert server.get(f"{MATCHES}/{answer.json()['id']}").json()["counted"] is True
    assert not DirtyMark.objects.exists()


def test_a_long_replay_shows_its_progress(blitz, small_pages):
    store_results(format=blitz, reports=round_robin(), now=NOW)
    seen = []
    settle(blitz, NOW, lambda *_: seen.append(recalculation_percent(blitz, day(401))))
    assert seen[:3] == [20, 40, 60]
    assert recalculation_percent(blitz, day(401)) is None


@pytest.mark.parametrize("dies_at", range(1, 6))
def test_a_replay_that_dies_at_any_commit_is_finished_by_the_next(blitz, small_pages, dies_at):
    reports = round_robin()
    receipt = record(blitz, *reports)
    void_matches(format=blitz, match_ids=receipt.match_ids[3:4], actor="x", reason="y", now=NOW)
    commits, write = count(1), Rewrite.write

    def write_then_die(rewrite):
        write(rewrite)
        if next(commits) == dies_at:
            raise SystemExit

    with mock.patch.object(Rewrite, "write", write_then_die), pytest.raises(SystemExit):
        settle(blitz, NOW)
    settle(blitz, NOW)

    truth = make_format("chess/truth")
    record(truth, *reports[:3], *reports[4:])
    assert ratings_of(blitz) == ratings_of(truth)
    assert verify_ratings(blitz, NOW).count == 0
    assert {notice.causes for notice in Notice.objects.all()} == {"void"}


def test_a_result_that_arrives_during_a_replay_keeps_its_mark(blitz, small_pages):
    store_results(format=blitz, reports=round_robin(), now=NOW)
    late = report("p0", "p1", at=day(-1))
    settle(blitz, NOW, lambda *_: store_results(format=blitz, reports=[late], now=NOW))
    assert (DirtyMark.objects.count(), Verdict.objects.count()) == (1, 20)
    settle(blitz, NOW)
    assert (verify_ratings(blitz, NOW).count, Verdict.objects.count()) == (0, 21)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE ratings_standing SET rating = rating + 7",
        "UPDATE ratings_standing SET wins = 99",
        "DELETE FROM ratings_standing WHERE wins > 0",
        "UPDATE ratings_verdict SET changes = REPLACE(changes, ',1020,', ',1021,')",
        "UPDATE ratings_verdict SET changes = '[]' WHERE combined_rating = 2000",
        "UPDATE ratings_verdict SET reasons = 1",
        "UPDATE ratings_verdict SET ended_at = ended_at + 1",
        "DELETE FROM ratings_verdict",
        "UPDATE ratings_ratingcount SET players = 3",
        "DELETE FROM ratings_tiecount",
    ],
)
def test_verify_finds_what_sql_altered_and_repair_mends_it(blitz, damage):
    record(blitz, *round_robin())
    before = ratings_of(blitz), history_of(blitz)
    sql.execute(damage)
    assert verify_ratings(blitz, NOW).count > 0
    repair_ratings(blitz, NOW)
    assert verify_ratings(blitz, NOW).count == 0
    assert (ratings_of(blitz), history_of(blitz)) == before


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM ratings_player WHERE external_id = 'p1'",
        "UPDATE ratings_participant SET match_id = -match_id WHERE seat = 1",
        "UPDATE ratings_participant SET ended_at = ended_at + 1",
        "UPDATE ratings_match SET imported_by_id = 999",
        "UPDATE ratings_match SET format_id = -1",
    ],
)
def test_verify_checks_the_keys_that_no_constraint_does(blitz, damage):
    record(blitz, *round_robin())
    run("verify_ratings")
    sql.execute(damage)
    with pytest.raises(CommandError, match="The log is damaged"):
        run("verify_ratings")


def test_changes_that_were_packed_without_a_later_field_are_equal(blitz):
    record(blitz, *round_robin())
    sql.execute("UPDATE ratings_verdict SET changes = REPLACE(changes, 'null]', 'null,null,null]')")
    assert verify_ratings(blitz, NOW).count == 0


def post_all(server, bodies):
    clients = [Client(**server.defaults) for _ in bodies]
    posts = [
        partial(c.post, MATCHES, b, "application/json")
        for c, b in zip(clients, bodies, strict=True)
    ]
    return [answer.status_code for answer in all_at_once(*posts)]


@pytest.mark.django_db(transaction=True)
def test_ten_simultaneous_reports_of_one_match_rate_it_once(blitz, server):
    with mock.patch("ratings.settling.settle.LOCK_WAIT_SECONDS", 30):
        statuses = post_all(server, [match_json()] * 10)
    assert sorted(statuses) == [200] * 9 + [201]
    assert (Match.objects.count(), ratings_of(blitz)) == (1, {"ann": 1020, "bob": 980})


@pytest.mark.django_db(transaction=True)
def test_concurrent_matches_that_share_a_player_lose_no_update(blitz, server):
    statuses = post_all(server, [match_json("ann", f"rival{n}") for n in range(10)])
    assert set(statuses) <= {201, 202}
    settle_ladders()
    ann = Standing.objects.get(player__name="ann")
    assert (ann.wins, ann.rating) == (10, 1157)
    assert verify_ratings(blitz, timezone.now()).count == 0


@pytest.mark.django_db(transaction=True)
def test_results_are_accepted_while_another_process_holds_the_ladder(blitz, server):
    with ladder_lock(blitz):
        assert post_all(server, [match_json()]) == [202]
    assert settle_if_quick(blitz, timezone.now())
    assert ratings_of(blitz) == {"ann": 1020, "bob": 980}


@pytest.mark.django_db(transaction=True)
def test_a_bad_result_does_not_fail_those_that_arrive_with_it(blitz, server):
    bodies = [match_json(f"p{n}", at=day(36500 if n % 3 == 0 else 1)) for n in range(12)]
    statuses = post_all(server, bodies)
    assert [status == 422 for status in statuses] == [n % 3 == 0 for n in range(12)]
    assert Match.objects.count() == 8


def test_replays_that_overlap_leave_the_collector_as_it_was():
    usual, first, second = gc.get_threshold(), *(sparing_pages_from_collection() for _ in range(2))
    first.__enter__()
    second.__enter__()
    assert gc.get_threshold() > usual
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert gc.get_threshold() == usual
