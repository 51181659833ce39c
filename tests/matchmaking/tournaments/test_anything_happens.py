"""Tournaments of each system, run to their end through whatever happens at random."""

import random
from collections import Counter
from contextlib import suppress

import pytest
from django.utils.timezone import now

from matchmaking.tournaments import entering, results, rounds
from matchmaking.tournaments.models import System
from matchmaking.tournaments.systems.sheet import FORFEITS, PLAYED
from ratings.corrections.voiding import void_matches
from ratings.messages.refusals import Refusal
from ratings.models.fixtures import Fixture
from tests.matchmaking.tournaments import helpers
from tests.matchmaking.tournaments.helpers import awaited, board, signed
from tests.matchmaking.tournaments.systems.playing import any_outcome


def give(tournament, row, outcome):
    undo = list(board(tournament).pairings)
    results.set_result(tournament, row.id, results.Ruling(outcome), undo=undo, **signed())


def disturb(tournament, dice):
    it = board(tournament)
    entrant = dice.choice(it.field)
    matches = list(tournament.format.matches.order_by("pk").values_list("pk", flat=True))
    tables = [row for row in it.pairings.values() if row.second]
    match dice.randrange(7):
        case 0:
            entering.withdraw(tournament, entrant.id, now=now())
        case 1:
            helpers.enter(tournament, f"p{dice.randint(1, 9)}")
        case 2:
            entering.set_byes(tournament, entrant.id, [tournament.round + 1], now=now())
        case 3 if tables:
            give(tournament, dice.choice(tables), dice.choice([any_outcome(dice), None]))
        case 4 | 5 if matches:
            asked = {"match_ids": [dice.choice(matches)], "voided": dice.random() < 0.7}
            void_matches(format=tournament.format, reason="Why", **asked, **signed())
        case 6:
            rounds.exchange(
                tournament, tournament.round, entrant.id, dice.choice(it.field).id, **signed()
            )


def check(tournament):
    it = board(tournament)
    counted = set(
        tournament.format.matches.filter(voided=False).values_list("external_id", flat=True)
    )
    rows = it.pairings.values()
    assert {row.match for row in rows if row.outcome in PLAYED} <= counted
    assert not any(row.match for row in rows if row.outcome in FORFEITS)
    is_open = set(Fixture.objects.open().values_list("external_id", flat=True))
    assert is_open == {row.match for row in rows if not row.outcome}
    if not tournament.is_knockout:
        seats = Counter((row.round, one.id) for row in rows for one in row.first + row.second)
        assert set(seats.values()) <= {1}
    finishes = dict(tournament.entrants.exclude(finish=None).values_list("pk", "finish"))
    final = it.standings if tournament.status == "finished" else []
    assert finishes == {row.entrant.id: row.rank for row in final}


@pytest.mark.parametrize("seed", [1])
@pytest.mark.parametrize("system", System.values)
def test_it_stays_in_step_with_the_log_and_comes_to_an_end(blitz, system, seed):
    dice = random.Random(f"{system} {seed}")
    settings = {"rounds": 3, "best_of": dice.randint(1, 2), "third_place": True}
    tournament = helpers.started(blitz, system, dice.randint(5, 6), **settings)
    for step in range(200):
        if step < 16 and dice.random() < 0.5:
            with suppress(Refusal):
                disturb(tournament, dice)
        elif rows := awaited(tournament):
            give(tournament, dice.choice(rows), any_outcome(dice))
        elif undo := board(tournament).to_undo():
            results.undo_displaced(tournament, [row.id for row in undo], **signed())
        elif tournament.status == "running":
            helpers.pair(tournament, allow_rematches=True)
        else:
            break
        check(tournament)
    assert tournament.status == "finished"
