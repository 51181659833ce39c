from threading import Event as Flag

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from ratings.events import feed
from ratings.events.feed import current_feed, prune_events, read_feed
from ratings.events.tasks import prune_feeds
from ratings.journal.outbox import emit
from ratings.models import Event, Match, Player, Webhook
from tests.concurrency import all_at_once
from tests.factories import day, make_format, play, record, report

FEED = "/api/v1/games/chess/events"


def announce(format, season="spring", now=None):
    emit(Event.Type.SEASON_CLOSED, game_id=format.game_id, season=season, now=now or day(0))


def ids_in(response):
    return [event["id"] for event in response.json()["items"]]


def test_a_rated_match_is_in_the_feed_with_its_arithmetic(blitz, server):
    match_id = play(blitz, now=day(1))
    page = server.get(FEED).json()
    match = server.get(f"/api/v1/games/chess/formats/blitz/matches/{match_id}").json()
    assert match["participants"][0]["after"] == 1020
    assert page == {
        "next_cursor": 1,
        "items": [
            {
                "id": 1,
                "type": "match.rated",
                "timestamp": "2025-01-02T00:00:00Z",
                "format": "blitz",
                "match": match,
                "player": None,
                "standings": [
                    {"player": p, "format": "blitz", "season": None, "rating": r, "tier": None}
                    for p, r in [("ann", 1020), ("bob", 980)]
                ],
                "data": {},
            }
        ],
    }


def test_an_event_names_its_player_as_they_are_now(blitz, server):
    player = Player.objects.create(external_id="ann", name="Ann")
    emit(Event.Type.RESTRICTION_ISSUED, game_id=blitz.game_id, player_id=player.pk, now=day(0))
    Player.objects.update(external_id="anonymous")
    assert server.get(FEED).json()["items"][0]["player"] == "anonymous"


def test_an_event_outlives_its_match(blitz, server):
    play(blitz)
    Match.objects.all().delete()
    assert [event["match"] for event in server.get(FEED).json()["items"]] == [None]


def test_the_cursor_pages_through_the_feed_and_then_waits_at_its_end(blitz, server):
    for _ in range(3):
        announce(blitz)
    assert ids_in(server.get(FEED, {"limit": 2})) == [1, 2]
    assert ids_in(server.get(FEED, {"cursor": 2})) == [3]
    assert server.get(FEED, {"cursor": 3}).json() == {"items": [], "next_cursor": 3}
    assert server.get(FEED, {"cursor": 4}).status_code == 422


def test_a_feed_holds_only_its_own_game_and_needs_its_key(blitz, server, client):
    announce(make_format("go/standard"))
    announce(blitz, "ours")
    [event] = server.get(FEED).json()["items"]
    assert (event["id"], event["data"]) == (1, {"season": "ours"})
    assert server.get("/api/v1/games/go/events").status_code == 403
    assert client.get(FEED).status_code == 401


def test_a_long_page_takes_no_more_queries_than_a_short_one(blitz, server):
    record(blitz, *(report(f"a{n}", f"b{n}") for n in range(40)))
    current_feed(blitz.game_id)
    server.get(FEED)
    counts = []
    for limit in (1, 40):
        with CaptureQueriesContext(connection) as queries:
            assert len(ids_in(server.get(FEED, {"limit": limit}))) == limit
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_an_event_that_commits_after_a_later_one_is_not_skipped(blitz):
    announce(blitz, "slow")
    announce(blitz, "quick")
    slow = Event.objects.earliest("id")
    Event.objects.filter(pk=slow.pk).delete()  # as a reader sees it before it commits
    _, cursor = read_feed(blitz.game_id, None, 10)
    slow.save()
    events, _ = read_feed(blitz.game_id, cursor, 10)
    assert [event.data["season"] for event in events] == ["slow"]


@pytest.mark.django_db(transaction=True)
def test_readers_among_concurrent_writers_each_get_every_event_once():
    blitz = make_format()
    writers = {name: Flag() for name in "abc"}

    def write(name):
        try:
            for n in range(15):
                with transaction.atomic():
                    announce(blitz, f"{name}{n}")
                    writers[name].wait(0.002)  # for another to overtake it
        finally:
            writers[name].set()

    def read():
        seen, cursor = [], 0
        while True:
            was_over = all(flag.is_set() for flag in writers.values())
            events, cursor = read_feed(blitz.game_id, cursor, 7)
            seen += [event.data["season"] for event in events]
            if was_over and not events:
                return seen

    first, second, *_ = all_at_once(read, read, *(lambda n=name: write(n) for name in writers))
    assert first == second
    assert sorted(first) == sorted(f"{name}{n}" for name in writers for n in range(15))


def test_pruning_drops_old_events_and_positions_go_on_rising(blitz, server):
    announce(blitz, now=day(0))
    announce(blitz, now=day(0))
    prune_feeds(day(8))
    assert not Event.objects.exists()
    announce(blitz, now=day(8))
    assert ids_in(server.get(FEED)) == ids_in(server.get(FEED, {"cursor": 2})) == [3]


def test_a_reader_who_has_missed_pruned_events_is_told(blitz, server):
    announce(blitz, now=day(0))
    announce(blitz, now=day(5))
    prune_feeds(day(8))
    response = server.get(FEED, {"cursor": 0})
    assert (response.status_code, response.json()["errors"][0]["field"]) == (410, "cursor")


def test_pruning_leaves_no_hole_where_times_are_out_of_order(blitz, server, monkeypatch):
    monkeypatch.setattr(feed, "_EVENTS_PER_COMMIT", 2)
    for days in (0, 0, 0, 5, 0):
        announce(blitz, now=day(days))
    prune_events(before=day(1))
    assert ids_in(server.get(FEED)) == [4, 5]


@pytest.mark.parametrize(("is_active", "kept"), [(True, [2, 3]), (False, [])])
def test_pruning_waits_only_for_active_webhooks(blitz, server, is_active, kept):
    for _ in range(3):
        announce(blitz)
    Webhook.objects.create(game=blitz.game, position=1, is_active=is_active)
    prune_events(before=day(1))
    assert ids_in(server.get(FEED)) == kept
