from datetime import timedelta

import pytest

from matchmaking.conduct.restrictions import grant_amnesty, lift_restrictions, pardon
from matchmaking.conduct.strikes import abandonments, conduct_in
from matchmaking.models import Restriction
from matchmaking.overview import queue_counts
from matchmaking.tasks import update_restrictions
from ratings.corrections.fixing import Fix, fix_match
from ratings.matches.reading import get_match
from ratings.matches.storing import store_results
from ratings.messages.refusals import Forbidden, Refusal
from ratings.models import AuditEntry, Event, Import, Match
from tests.factories import make_format, play, record, report
from tests.matchmaking.helpers import (
    NOW,
    STAFF,
    abandon,
    ending,
    join,
    later,
    merge,
    player,
    restricted_until,
)


def strikes(format, who="ann", at=NOW):
    return conduct_in(format.game_id, player(who).pk, at).strikes


def statuses():
    return list(Restriction.objects.order_by("starts_at").values_list("status", flat=True))


def abandon_times(format, count):
    """A second apart, the last of them now."""
    return [abandon(format, at=later(number + 1 - count)) for number in range(count)]


@pytest.mark.parametrize(("count", "minutes"), [(1, None), (2, 10), (3, 60), (4, 1440), (5, 1440)])
def test_the_ladder_is_a_warning_ten_minutes_an_hour_and_then_a_day(blitz, count, minutes):
    abandon_times(blitz, count)
    assert strikes(blitz) == count
    assert restricted_until(blitz) == (minutes and later(minutes=minutes))


def test_joining_asks_the_log_without_waiting_for_the_task(blitz):
    abandon_times(blitz, 2)
    with pytest.raises(Forbidden):
        join(blitz, "ann", later(599))
    assert join(blitz, "ann", later(600)).status == "waiting"


@pytest.mark.parametrize(("seconds_inside", "is_restricted"), [(1, True), (0, False)])
def test_a_strike_counts_for_seven_days(blitz, seconds_inside, is_restricted):
    abandon(blitz, at=later(seconds_inside, days=-7))
    abandon(blitz)
    assert bool(restricted_until(blitz, at=later(300))) == is_restricted


def test_strikes_add_up_across_the_formats_of_a_game_and_not_across_games(blitz):
    go = make_format("go/9x9")
    for format in (blitz, make_format("chess/rapid"), go):
        abandon(format)
    assert (restricted_until(blitz), restricted_until(go)) == (later(600), None)


def test_an_excluded_match_is_a_strike_but_a_casual_or_void_one_is_not(db):
    duel = make_format(preset="community")
    abandon(duel, kind="casual")
    abandon(duel, voided=True)
    assert strikes(duel) == 0
    abandon(duel, duration=5)
    play(duel, "ann", {"player": "bob", "result": "abandoned"}, "abandoned", at=NOW)
    play(duel, "ann", {"player": "ann", "result": "abandoned"}, "abandoned", at=NOW)
    assert (strikes(duel), strikes(duel, "bob")) == (3, 1)


def test_history_restricts_nobody_whether_it_is_old_or_imported_without_dates(blitz):
    record(blitz, *[report("ann", "bob", "abandoned", at=later(days=-2 - n)) for n in range(5)])
    undated = [report("cat", "bob", "abandoned") for _ in range(5)]
    source = Import.objects.create(format=blitz, file_name="old.csv")
    store_results(format=blitz, reports=undated, now=NOW, imported_by=source)
    update_restrictions(NOW)
    assert (restricted_until(blitz), restricted_until(blitz, "cat"), statuses()) == (None, None, [])


def test_the_task_issues_once_cancels_the_ranked_ticket_and_expires(blitz):
    ranked, casual = join(blitz, "ann"), join(blitz, "ann", mode="casual")
    other_game = join(make_format("go/9x9"), "ann")
    abandon_times(blitz, 2)
    update_restrictions(NOW)
    update_restrictions(later(599))
    event = Event.objects.get(type="restriction.issued")
    assert (event.player, event.data["until"]) == (player("ann"), "2025-01-31T00:10:00Z")
    assert ending(ranked) == ("cancelled", "restricted")
    assert ending(casual) == ending(other_game) == ("waiting", "")
    assert queue_counts(NOW) == (2, 0, 0, 1)
    update_restrictions(later(600))
    assert statuses() == ["expired"]


def test_restrictions_follow_a_void_and_its_undoing(blitz):
    first, *_ = abandon_times(blitz, 3)
    update_restrictions(NOW)
    Match.objects.filter(external_id=first).update(voided=True)
    update_restrictions(NOW)
    assert statuses() == ["withdrawn", "active"]
    assert Restriction.objects.get(status="active").ends_at == later(minutes=10)
    Match.objects.update(voided=False)
    update_restrictions(NOW)
    assert (statuses(), restricted_until(blitz)) == (["active", "active"], later(hours=1))


def test_a_restriction_follows_a_corrected_result(blitz):
    _, second = abandon_times(blitz, 2)
    update_restrictions(NOW)
    fix_match(match=get_match(blitz, second), fix=Fix(["loss", "win"]), now=NOW, **STAFF)
    update_restrictions(NOW)
    assert (statuses(), restricted_until(blitz)) == (["withdrawn"], None)


def test_a_lift_reopens_the_queue_for_good_and_leaves_the_strikes(blitz):
    abandon_times(blitz, 3)
    update_restrictions(NOW)
    assert lift_restrictions(Restriction.objects.filter(strikes=3), now=NOW, **STAFF) == 1
    update_restrictions(NOW)
    assert (statuses(), restricted_until(blitz)) == (["lifted", "lifted"], None)
    abandon(blitz, at=later(5))
    assert restricted_until(blitz, at=later(5)) == later(5, hours=24)


def test_a_pardon_takes_back_a_strike_and_holds_through_a_merge(blitz):
    first, _ = abandon_times(blitz, 2)
    update_restrictions(NOW)
    seats = abandonments(NOW).filter(match__external_id=first)
    assert [pardon(seats, now=NOW, **STAFF) for _ in range(2)] == [1, 0]
    assert (statuses(), AuditEntry.objects.get().player) == (["withdrawn"], player("ann"))
    play(blitz, "anna", "bob", at=NOW)
    merge("ann", into="anna")
    assert strikes(blitz, "anna") == 1


def test_a_pardon_needs_a_reason(blitz):
    abandon(blitz)
    with pytest.raises(Refusal):
        pardon(abandonments(NOW), now=NOW, actor="mod", reason=" ")
    assert strikes(blitz) == 1


def test_an_amnesty_covers_its_game_and_period_even_for_results_that_come_later(blitz):
    go = make_format("go/9x9")
    abandon(blitz, at=later(-61))
    abandon(blitz, at=later(-60))
    period = {"starts_at": NOW - timedelta(minutes=1), "ends_at": NOW}
    grant_amnesty(game=blitz.game, now=NOW, **period, **STAFF)
    abandon(blitz)
    abandon(go)
    assert (strikes(blitz), strikes(go)) == (1, 1)
