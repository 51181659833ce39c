"""A rating never moves without a visible reason, nor is a reason ever made up."""

from itertools import count
from unittest import mock

import pytest

from ratings.corrections.voiding import void_matches
from ratings.matches.storing import store_results
from ratings.models import Notice
from ratings.settling import settle as settling
from ratings.settling.rewrite import Rewrite
from ratings.settling.settle import settle
from seasons.schedule import create_season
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
        mock.patch.object(settling, "ROWS_PER_COMMIT", 1),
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
    assert notices() == [("ann", "", -1, "result"), ("bob", "", 1, "result")]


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

    def void_then_read(format_id, read_frame=settling.read_frame):
        void_matches(format=blitz, match_ids=receipt.match_ids, **SIGNED)
        return read_frame(format_id)

    with mock.patch.object(settling, "read_frame", void_then_read):
        settle(blitz, day(3))
    assert notices() == [("ann", "", -20, "void"), ("bob", "", 20, "void")]


def test_decay_that_a_late_result_refunds_is_noticed_and_decay_before_a_new_one_is_not(db):
    format = make_format(decay_enabled=True)
    create_season(game=format.game, slug="s", starts_at=START, ends_at=day(60), now=START)
    record(format, report("ann", "bob", at=day(1)), report("eve", "fay", at=day(1)), now=day(21))
    assert ratings_of(format, "s")["ann"] == 1008
    record(format, report("ann", "cy", at=day(10)), report("eve", "di", at=day(23)), now=day(23))
    assert notices() == [("ann", "s", 12, "result")]
