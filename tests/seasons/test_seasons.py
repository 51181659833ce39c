from datetime import UTC, datetime, timedelta
from functools import partial
from unittest import mock

import pytest

from ratings.corrections.players import hide_player, merge_players
from ratings.corrections.rules import change_rules
from ratings.corrections.voiding import void_matches
from ratings.matches.reading import describe_match
from ratings.matches.storing import store_results
from ratings.messages.refusals import Refusal
from ratings.models import Event, Notice, Standing
from ratings.players.identities import get_player
from ratings.settling.settle import settle
from ratings.settling.tasks import charge_decay
from ratings.settling.verify import verify_ratings
from seasons.closing import amend_season, close_due_seasons, close_season
from seasons.models import Season, Snapshot
from seasons.schedule import update_season
from seasons.tables import choose_table
from seasons.tasks import turn_seasons
from tests.concurrency import all_at_once
from tests.factories import day, make_format, play, ratings_of, record, report
from tests.seasons.helpers import SIGNED, add_season

TICK = timedelta(microseconds=1)


def table(format, season="spring", **choice):
    rows = choose_table(format, season=season, now=day(99), **choice).table.page(1)
    return [(row["rank"], row["player"], row["rating"], row["tier"]) for row in rows]


def test_a_season_includes_its_start_and_excludes_its_end_and_gaps_belong_to_none(blitz):
    add_season(blitz)
    add_season(blitz, "summer", 20, 30)
    add_season(blitz, "winter", 40, 50)
    ends = [day(10) - TICK, day(10), day(20) - TICK, day(20), day(30), day(35), day(40)]
    seasons = [
        describe_match(blitz, play(blitz, at=at))["participants"][0]["season"] for at in ends
    ]
    slugs = [season and season["slug"] for season in seasons]
    assert slugs == [None, "spring", "spring", "summer", None, None, "winter"]


@pytest.mark.parametrize(
    ("slug", "starts", "ends", "cause"),
    [
        ("b", 19, 30, "overlap Spring"),
        ("b", 0, 11, "overlap"),
        ("b", 12, 13, "overlap"),
        ("b", 0, 99, "overlap"),
        ("b", 30, 30, "end after"),
        ("spring", 30, 40, "already has"),
        ("current", 30, 40, "reserved"),
        ("a b", 30, 40, "not a valid slug"),
    ],
)
def test_a_season_that_cannot_stand_is_refused(blitz, slug, starts, ends, cause):
    add_season(blitz)
    with pytest.raises(Refusal, match=cause):
        add_season(blitz, slug, starts, ends)
    assert blitz.scopes.count() == 2


@pytest.mark.parametrize(
    ("carry", "entry", "k", "played"), [(1, 1157, 24, 11), ("0.5", 1079, 40, 1), (0, 1000, 40, 1)]
)
def test_a_season_carries_over_softly_or_resets(db, carry, entry, k, played):
    format = make_format(season_carry=carry)
    add_season(format)
    record(format, *(report("ann", f"rival{n}", at=day(1)) for n in range(10)))
    ann = describe_match(format, play(format, at=day(11)))["participants"][0]
    assert (ann["before"], ann["k"]) == (1157, 24)
    assert (ann["season"]["before"], ann["season"]["k"], ann["season"]["played"]) == (
        entry,
        k,
        played,
    )
    assert Standing.objects.get(scope__slug="spring", player__name="ann").wins == 1


def test_each_scope_judges_a_beginner_limit_by_its_own_rating(db):
    format = make_format(preset="skill", season_carry=0)
    add_season(format)
    record(format, report("ann", "x", at=day(1)), report("ann", "y", at=day(1)))
    ann = describe_match(format, play(format, "ann", {"player": "ai", "ai_level": 1}, at=day(11)))[
        "participants"
    ][0]
    assert (ann["change"], ann["beginner_limit"], ann["season"]["change"]) == (0, True, 20)


def test_creating_or_redating_a_season_rates_the_history_inside_it(blitz):
    record(blitz, report("ann", "bob", at=day(5)), report("cat", "dan", at=day(15)))
    season = add_season(blitz)
    settle(blitz, day(30))
    assert ratings_of(blitz, "spring") == {"cat": 1020, "dan": 980}
    season.starts_at, season.ends_at = day(1), day(8)
    update_season(season, now=day(30))
    settle(blitz, day(30))
    assert ratings_of(blitz, "spring") == {"ann": 1020, "bob": 980}
    assert verify_ratings(blitz, day(30)).count == 0


def test_a_format_added_mid_season_joins_it(blitz):
    add_season(blitz)
    rapid = make_format("chess/rapid")
    play(rapid, at=day(11))
    turn_seasons(day(21))
    assert table(rapid) == [(1, "ann", 1020, None), (2, "bob", 980, None)]
    assert Snapshot.objects.count() == 2


def test_beat_closes_a_season_once_five_minutes_after_its_end_with_every_result_rated(blitz):
    add_season(blitz)
    store_results(format=blitz, reports=[report(at=day(19))], now=day(20, minutes=4))
    turn_seasons(day(20, minutes=5) - TICK)
    assert not Snapshot.objects.exists()
    for _ in range(2):
        turn_seasons(day(20, minutes=5))
    assert Snapshot.objects.get().rows.count() == 2
    assert Event.objects.get(type="season.closed").data == {"season": "spring"}


def test_a_close_that_dies_leaves_nothing_and_the_next_finishes(blitz):
    add_season(blitz)
    play(blitz, at=day(11))
    with mock.patch("seasons.closing.emit", side_effect=SystemExit), pytest.raises(SystemExit):
        turn_seasons(day(21))
    assert (Snapshot.objects.count(), Season.objects.get().closed_at) == (0, None)
    turn_seasons(day(21))
    assert Snapshot.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_workers_that_race_to_close_a_season_make_one_snapshot(blitz):
    add_season(blitz)
    play(blitz, at=day(11))
    all_at_once(*[partial(close_due_seasons, day(21))] * 4)
    assert Snapshot.objects.count() == Event.objects.filter(type="season.closed").count() == 1


def test_a_season_that_was_over_when_created_waits_for_staff(blitz):
    season = add_season(blitz, now=day(25))
    turn_seasons(day(26))
    play(blitz, at=day(11))
    assert not Snapshot.objects.exists()
    close_season(season, now=day(27), **SIGNED)
    assert (Snapshot.objects.get().rows.count(), season.ends_at) == (2, day(20))


def test_closing_early_ends_the_season_at_that_moment(blitz):
    season = add_season(blitz, repeat_months=1)
    record(blitz, report(at=day(11)), report(at=day(12, minutes=3)), now=day(12))
    close_season(season, now=day(12), **SIGNED)
    assert (season.ends_at, table(blitz)[0][2]) == (day(12), 1020)
    assert Season.objects.get(closed_at=None).ends_at == day(20).replace(month=2)
    season.ends_at = day(13)
    with pytest.raises(Refusal, match="keeps its dates"):
        update_season(season, now=day(14))


def test_a_snapshot_outlasts_corrections_and_an_amendment_stands_beside_it(client, db):
    format = make_format(placement_matches=0)
    season = add_season(format)
    receipt = record(format, report("cheat", "ann", at=day(11)), report("ann", "bob", at=day(12)))
    turn_seasons(day(21))
    original = table(format)
    assert original[0] == (1, "cheat", 1020, "Bronze 1")
    with pytest.raises(Refusal, match="already agree"):
        amend_season(season, now=day(22), **SIGNED)

    void_matches(format=format, match_ids=receipt.match_ids[:1], now=day(22), **SIGNED)
    change_rules(format=format, values={"tiers": []}, since=None, now=day(22), **SIGNED)
    settle(format, day(22))
    assert table(format) == original
    amend_season(season, now=day(23), **SIGNED)
    assert table(format) == [(1, "ann", 1020, "Bronze 1"), (2, "bob", 980, "Bronze 1")]
    assert table(format, revision=1) == original
    answer = client.get(
        "/api/v1/games/chess/formats/blitz/standings?season=spring&around=bob"
    ).json()
    assert (answer["count"], answer["revision"]) == (2, 2)


def test_a_repeating_season_keeps_one_ahead_and_catches_up_after_an_outage(blitz):
    add_season(blitz, "season-1", 0, 90, repeat_months=3)
    for _ in range(2):
        turn_seasons(datetime(2025, 8, 1, tzinfo=UTC))
    seasons = Season.objects.order_by("starts_at")
    assert [(s.name, s.starts_at.month, s.ends_at.month, bool(s.closed_at)) for s in seasons] == [
        ("Season 1", 1, 4, True),
        ("Season 2", 4, 7, True),
        ("Season 3", 7, 10, False),
        ("Season 4", 10, 1, False),
    ]


def test_back_to_back_repeats_leave_no_gap_around_short_months(blitz):
    add_season(blitz, "jan", -1, 30, now=day(-1), repeat_months=1)
    turn_seasons(day(150))
    seasons = list(Season.objects.order_by("starts_at"))
    assert len(seasons) > 5
    assert [s.ends_at for s in seasons[:-1]] == [s.starts_at for s in seasons[1:]]


@pytest.fixture
def decaying(db):
    """Ann is rated 1020 from day 10, in a season that ends on day 31."""
    format = make_format(decay_enabled=True)
    add_season(format, ends=31)
    play(format, at=day(10), now=day(10))
    return format


@pytest.mark.parametrize(
    ("idle", "rating"), [(14, 1020), (15, 1018), (20, 1008), (21, 1006), (90, 1006)]
)
def test_decay_touches_the_season_only_and_stops_with_it(decaying, idle, rating):
    charge_decay(day(10 + idle))
    assert ratings_of(decaying, "spring") == {"ann": rating, "bob": 980}
    assert ratings_of(decaying) == {"ann": 1020, "bob": 980}
    assert table(decaying)[0][2] == rating
    assert Standing.objects.get(scope__slug="spring", player__name="ann").change == 20


def test_decay_charged_daily_twice_or_out_of_order_is_the_same(decaying):
    for days in [25, 25, 26, 27, 30, 28]:
        charge_decay(day(days))
    assert ratings_of(decaying, "spring")["ann"] == 1008
    assert (verify_ratings(decaying, day(31)).count, Notice.objects.count()) == (0, 0)


def test_an_excluded_match_does_not_restart_the_grace_period(decaying):
    play(decaying, kind="casual", at=day(20), now=day(26))
    assert ratings_of(decaying, "spring")["ann"] == 1016


def test_the_next_match_starts_from_the_decayed_rating(decaying):
    ann = describe_match(decaying, play(decaying, at=day(26), now=day(26)))["participants"][0]
    assert (ann["before"], ann["season"]["before"]) == (1020, 1016)


def test_a_late_result_takes_back_the_decay_that_it_would_have_prevented(decaying):
    charge_decay(day(30))
    play(decaying, at=day(20), now=day(30))
    assert ratings_of(decaying, "spring")["ann"] == 1038


def test_a_season_s_top_lists_only_its_own_matches(client, blitz):
    record(blitz, report("early", "x", at=day(9)), report("inside", "y", at=day(10)))
    add_season(blitz)
    settle(blitz, day(30))
    page = client.get("/games/chess/blitz/top/?season=spring").text
    assert ("inside" in page, "early" in page) == (True, False)


def test_a_short_season_repeats_at_its_own_length(blitz):
    add_season(blitz, "cup1", 0.5, 0.75, repeat_months=1)
    add_season(blitz, "spring", 32, 90)
    turn_seasons(day(2))
    repeat = Season.objects.get(slug="cup2")
    assert (repeat.starts_at, repeat.ends_at) == (day(31.5), day(31.75))


def test_a_hidden_player_leaves_snapshots_under_every_identity_and_the_ranks_close_up(blitz):
    add_season(blitz)
    record(blitz, report("alt", "bob", at=day(11)), report("main", "bob", at=day(12)))
    turn_seasons(day(21))
    merge_players(source=get_player("alt"), into=get_player("main"), now=day(22), **SIGNED)
    hide_player(player=get_player("main"), now=day(22), **SIGNED)
    assert table(blitz) == [(1, "bob", 961, None)]
