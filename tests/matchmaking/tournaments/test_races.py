import time
from functools import partial
from threading import Event

import pytest

from matchmaking.tournaments import advancing, rounds
from ratings.messages.refusals import Conflict
from ratings.models.fixtures import Fixture
from tests.concurrency import all_at_once
from tests.factories import make_format, play
from tests.matchmaking.tournaments.helpers import (
    awaited,
    make_tournament,
    names,
    signed,
    started,
    to_play,
)

pytestmark = pytest.mark.django_db(transaction=True)


def test_results_that_arrive_together_open_each_next_match_once():
    tournament = started(format := make_format(), "knockout", 8)
    rows = awaited(tournament)
    all_at_once(*(partial(play, format, *names(row).split(), id=row.match) for row in rows))
    assert (sorted(to_play(tournament)), Fixture.objects.count()) == (["p1 p4", "p2 p3"], 6)


def test_two_organisers_pair_one_round():
    tournament = make_tournament(format := make_format())

    def pair():
        try:
            rounds.pair_round(format.tournaments.get(), rounds.Request(1), **signed())
        except Conflict as refusal:
            return refusal.message.code
        return "paired"

    assert sorted(all_at_once(pair, pair)) == ["paired", "round_already_paired"]
    assert tournament.pairings.count() == Fixture.objects.count() == 2


def test_a_match_that_is_cancelled_twice_at_once_is_replaced_once(blitz, server, monkeypatch):
    """One locks the fixture and then its players, for a new one. A requeue locks them first."""
    [row] = awaited(tournament := started(blitz, "knockout", 2))
    url = f"/api/v1/games/chess/formats/blitz/open-matches/{row.match}/cancel"
    is_cancelled, open_fixtures = Event(), advancing.open_fixtures

    def let_the_other_begin(*arguments):
        is_cancelled.set()
        time.sleep(0.2)
        open_fixtures(*arguments)

    def cancel(requeue):
        assert not requeue or is_cancelled.wait(30)
        return server.post(url, {"requeue": requeue}, "application/json").status_code

    monkeypatch.setattr(advancing, "open_fixtures", let_the_other_begin)
    assert all_at_once(partial(cancel, False), partial(cancel, True)) == [200, 200]
    assert (to_play(tournament), Fixture.objects.count()) == (["p1 p2"], 2)
