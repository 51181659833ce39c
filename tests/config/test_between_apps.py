"""Where the queue meets seasons and corrections."""

import pytest

from matchmaking.queue.passes import run_pass
from matchmaking.queue.tickets import current_ticket
from matchmaking.reporting.reports import close_due_reports, report_own_match
from matchmaking.tasks import pair_queues
from ratings.corrections.anonymising import anonymise_player
from ratings.matches.storing import store_results
from ratings.messages.refusals import Conflict
from ratings.models import Format
from ratings.settling.tasks import charge_decay, settle_ladders
from seasons.models import Snapshot
from seasons.schedule import create_season
from seasons.tasks import turn_seasons
from tests.factories import START, PlayerFactory, day, make_format, ratings_of, report
from tests.matchmaking.helpers import (
    NOW,
    STAFF,
    fresh,
    join,
    later,
    let_members_report,
    make_match,
    merge,
    player,
)


def test_a_silent_loser_cannot_keep_a_loss_out_of_the_snapshot(blitz):
    create_season(game=blitz.game, slug="s", starts_at=START, ends_at=later(minutes=30), now=START)
    let_members_report(blitz)
    claim = {"match_id": make_match(blitz), "player": player("ann"), "outcome": "won"}
    report_own_match(format=blitz, **claim, now=later(minutes=20))
    for minutes in 36, 81:
        close_due_reports(later(minutes=minutes))
        turn_seasons(later(minutes=minutes))
    assert list(Snapshot.objects.get().rows.order_by("rank").values_list("rating")) == [
        (1020,),
        (980,),
    ]


def test_a_player_in_an_open_match_cannot_be_anonymised_yet(blitz):
    make_match(blitz)
    with pytest.raises(Conflict, match="in a match"):
        anonymise_player(player=player("bob"), now=NOW, **STAFF)


def test_avoid_follows_a_merge_made_while_the_ticket_waits(blitz):
    for name in "bob", "rob":
        PlayerFactory(external_id=name)
    ticket = join(blitz, "ann", avoid=["bob"])
    merge("bob", "rob")
    join(blitz, "rob")
    run_pass(blitz, later(1))
    assert fresh(ticket).status == "waiting"


def test_an_open_match_follows_a_merge_to_the_survivor(blitz):
    match_id, ticket = make_match(blitz), join(blitz, "rob")
    merge("bob", "rob")
    assert current_ticket(blitz, player("rob")).fixture.external_id == match_id
    assert fresh(ticket).reason == "matched_elsewhere"


def test_an_open_match_between_two_who_are_merged_is_cancelled(blitz):
    make_match(blitz)
    merge("bob", "ann")
    assert blitz.fixtures.get().status == "cancelled"


def test_a_format_with_unreadable_rules_stops_no_sweep_for_the_others(blitz):
    sound = make_format("go/nine", decay_enabled=True)
    create_season(game=sound.game, slug="s", starts_at=START, ends_at=day(900), now=START)
    for n, format in enumerate([blitz, sound]):
        store_results(format=format, reports=[report(at=day(1))], now=day(1))
        join(format, f"a{n}"), join(format, f"b{n}")
    Format.objects.filter(pk=blitz.pk).update(rule_history="[[0, {}]]")
    for sweep in settle_ladders, charge_decay, pair_queues:
        sweep(later(1))
    assert ratings_of(sound, "s") == {"ann": 1000, "bob": 980}
    assert sound.fixtures.open().count() == 1
