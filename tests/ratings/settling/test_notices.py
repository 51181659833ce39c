"""A rating never moves without a visible reason, nor is a reason ever made up."""

from datetime import timedelta
from itertools import count
from unittest import mock

import pytest
from django.utils import timezone

from pages.players.notices import corrections_of
from ratings.corrections.voiding import void_matches
from ratings.matches.storing import store_results
from ratings.models import Cause, Event, Notice
from ratings.players.identities import get_player
from ratings.settling import settle as settling
from ratings.settling.rewrite import Rewrite
from ratings.settling.settle import settle
from ratings.settling.tasks import prune_notices, settle_ladders
from seasons.schedule import create_season
from tests.commands import run
from tests.factories import START, day, make_format, play, ratings_of, record, report

SIGNED = {"actor": "kim", "reason": "Why", "now": day(3)}


def notices():
    return sorted(Notice.objects.values_list("player__name", "scope__slug", "amount", "causes"))


def settle_after_a_crash(format, commits_survived):
    writes, write = count(), Rewrite.write

    def write_or_die(rewrite):
        if next(writes) == commits_survived:
            raise SystemExit
        write(rewrite)

    with (
        mock.patch("ratings.settling.run.ROWS_PER_COMMIT", 1),
        mock.patch.object(Rewrite, "write", write_or_die),
        pytest.raises(SystemExit),
    ):
        settle(format, day(3))
    settle(format, day(3))


@pytest.mark.parametrize("commits_survived", range(3))
def test_a_late_result_s_notices_survive_a_crash(blitz, commits_survived):
    play(blitz, "ann", "bob", at=day(2))
    store_results(format=blitz, reports=[report("ann", "cy", at=day(1))], now=day(3))
    settle_after_a_crash(blitz, commits_survived)
    assert notices() == [("ann", "", 19, "result"), ("bob", "", 1, "result")]


@pytest.mark.parametrize("commits_survived", range(3))
def test_a_new_match_is_not_blamed_on_a_void_after_a_crash(blitz, commits_survived):
    receipt = record(blitz, report("ann", "bob", at=day(1)), report("cy", "di", at=day(2)))
    void_matches(format=blitz, match_ids=receipt.match_ids[:1], **SIGNED)
    store_results(format=blitz, reports=[report("cy", "di", at=day(3))], now=day(3))
    settle_after_a_crash(blitz, commits_survived)
    assert notices() == [("ann", "", -20, "void"), ("bob", "", 20, "void")]


def test_a_void_made_during_a_replay_is_named_as_the_cause(blitz):
    receipt = record(blitz, report("ann", "bob", at=day(2)))
    store_results(format=blitz, reports=[report("cy", "di", at=day(1))], now=day(3))

    def void_then_read(format_id, read_setup=settling.read_setup):
        void_matches(format=blitz, match_ids=receipt.match_ids, **SIGNED)
        return read_setup(format_id)

    with mock.patch.object(settling, "read_setup", void_then_read):
        settle(blitz, day(3))
    assert notices() == [("ann", "", -20, "void"), ("bob", "", 20, "void")]


def test_decay_that_a_late_result_refunds_is_noticed_and_decay_before_a_new_one_is_not(db):
    format = make_format(decay_enabled=True)
    create_season(game=format.game, slug="s", starts_at=START, ends_at=day(60), now=START)
    record(format, report("ann", "bob", at=day(1)), report("eve", "fay", at=day(1)), now=day(21))
    assert ratings_of(format, "s")["ann"] == 1008
    record(format, report("ann", "cy", at=day(10)), report("eve", "di", at=day(23)), now=day(23))
    assert notices() == [("ann", "s", 31, "result")]


def told(name):
    [correction] = corrections_of(get_player(name))
    figures = [(p.scope.slug, p.rating_before, p.rating_after) for p in correction.parts]
    return correction.explanation, figures


def test_a_notice_gives_the_ratings_that_the_table_showed_in_every_scope(blitz, client):
    create_season(game=blitz.game, slug="s", starts_at=START, ends_at=day(60), now=START)
    play(blitz, "ann", "bob", at=day(2))
    ruled = [report("cy", "ann", at=day(1))]
    store_results(format=blitz, reports=ruled, now=day(3), cause=Cause.RULING)
    settle(blitz, timezone.now())
    assert ratings_of(blitz)["ann"] == 1001
    assert told("ann") == ("staff settled a dispute", [("", 1020, 1001), ("s", 1020, 1001)])
    [correction] = corrections_of(get_player("ann"))
    assert "From 2 January 2025, 00:00 on" in client.get(correction.matches_url).text


def test_an_import_is_told_whole(blitz, tmp_path):
    play(blitz, "ann", "bob", at=day(2))
    (file := tmp_path / "old.csv").write_text(
        "Date,Winner,Loser\n2025-01-02,cy,ann\n2025-01-09,cy,ann"
    )
    run("import_matches", "chess/blitz", file)
    assert told("ann") == ("earlier results were imported", [("", 1020, ratings_of(blitz)["ann"])])


def test_a_day_s_late_results_make_one_notice_and_a_minute_s_one_event(blitz):
    record(blitz, report("bot", "ann", at=day(2)), now=day(2))
    for n in range(20):
        record(blitz, report("bot", f"p{n}", at=day(1, seconds=n)), now=day(2, seconds=n))
    notice = get_player("bot").notices.get()
    assert (notice.times, 1020 + notice.amount) == (20, ratings_of(blitz)["bot"])
    corrected = Event.objects.filter(type="ratings.corrected")
    assert corrected.count() == 1
    settle_ladders(day(2, minutes=1))
    settle_ladders(day(2, minutes=9))
    moved = sum(Notice.objects.values_list("times", flat=True))
    assert [event.data["ratings_moved"] for event in corrected.order_by("pk")] == [2, moved - 2]


def test_no_notice_is_hidden_until_it_is_pruned(blitz, client):
    now = timezone.now()
    receipt = record(blitz, *(report("ann", f"p{n}", at=day(1)) for n in range(7)))
    for n, match_id in enumerate(receipt.match_ids):
        void_matches(format=blitz, match_ids=[match_id], **SIGNED)
        settle(blitz, now - timedelta(days=n))
    assert "2 earlier corrections" in client.get("/players/ann/").text
    assert client.get("/players/ann/corrections/").text.count("a match was voided") == 7
    prune_notices(now + timedelta(days=88))
    assert get_player("ann").notices.count() == 3
