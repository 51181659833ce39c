import orjson
import pytest

from ratings.events import chat
from ratings.events.tasks import announce_calendar, deliver_webhooks
from ratings.matches.schema import MatchReport
from seasons.closing import amend_season, close_season
from tests.factories import day, make_format, play, record, report
from tests.ratings.events.test_webhooks import subscribe
from tests.receiver import Receiver
from tests.seasons.helpers import SIGNED, add_season, hide


@pytest.fixture
def channel():
    with Receiver() as receiver:
        yield receiver


def posted(channel):
    return [orjson.loads(body) for _, body in channel.requests]


def test_discord_hears_results_promotions_and_a_seasons_winners(db, channel):
    tiers = [{"name": "Tin", "from_rating": 0}, {"name": "Gold", "from_rating": 1010}]
    blitz = make_format(tiers=tiers, placement_matches=0)
    spring = add_season(blitz)
    subscribe(blitz, channel, kind="discord")
    announce_calendar(day(10))
    play(blitz, at=day(11), score_text="2-0")
    close_season(spring, now=day(23), **SIGNED)
    deliver_webhooks(day(24))
    deliver_webhooks(day(25))
    assert "\n".join(message["content"] for message in posted(channel)).splitlines() == [
        "The season `Spring` has begun.",
        "`Blitz`: `ann` (1020, +20) beat `bob` (980, -20), `2-0`.",
        "`Blitz`: `ann` reached `Gold 3`.",
        "`Blitz`: `bob` reached `Tin 1`.",
        "The season `Spring` is over.",
        "`Blitz`: 1. `ann` (1020), 2. `bob` (980).",
    ]


def test_a_seasons_winners_are_those_of_its_final_standings(blitz, channel):
    spring = add_season(blitz)
    record(blitz, *(report("cy", loser, at=day(11)) for loser in ("di", "di", "bob")))
    play(blitz, "ann", "eve", at=day(13))
    subscribe(blitz, channel, kind="discord", types=["season.closed", "season.amended"])
    close_season(spring, now=day(23), **SIGNED)
    play(blitz, "eve", "ann", at=day(14))
    amend_season(spring, now=day(24), **SIGNED)
    play(blitz, "di", "bob", at=day(15))
    hide(blitz, "cy")
    deliver_webhooks(day(25))
    assert posted(channel)[0]["content"].splitlines() == [
        "The season `Spring` is over.",
        "`Blitz`: 1. `ann` (1020), 2. `bob` (982), 3. `eve` (980).",
        "The season `Spring` was amended.",
        "`Blitz`: 1. `eve` (1002), 2. `ann` (998), 3. `bob` (982).",
    ]


def test_names_cannot_ping_or_format(blitz, channel):
    for kind in "discord", "slack":
        subscribe(blitz, channel, kind=kind)
    play(blitz, "`@everyone` **x**\\", "<!channel> & \u202e<@1>", kind="casual")
    deliver_webhooks(day(1))
    discord, slack = sorted(posted(channel), key=lambda body: "blocks" in body)
    assert discord == {
        "content": "`Blitz`: `'@everyone' **x**'` beat `<!channel> & <@1>` (not rated).",
        "allowed_mentions": {"parse": []},
        "flags": 4,
    }
    assert "&lt;!channel&gt; &amp; &lt;@1&gt;" in slack["text"]
    assert slack["mrkdwn"] is False
    assert slack["blocks"][0]["text"] == {
        "type": "plain_text",
        "text": slack["text"],
        "emoji": False,
    }


def test_every_result_is_posted_within_the_size_and_rate_limits(db, channel):
    race = make_format(sides=[2, 8])
    subscribe(race, channel, kind="discord")
    seats = [{"player": f"{n}{'🏆' * 199}", "place": n + 1} for n in range(8)]
    record(race, *(MatchReport(id=str(n), participants=seats) for n in range(7)))
    for seconds, messages in (0, 1), (1, 1), (60, 2):
        deliver_webhooks(day(1, seconds=seconds))
        assert len(channel.requests) == messages
    texts = [message["content"] for message in posted(channel)]
    assert [text.count("and 4 more.") for text in texts] == [5, 2]
    assert len(texts[0].encode("utf-16-le")) <= 2 * 2000


def test_a_channel_far_behind_gets_a_digest(blitz, channel, monkeypatch):
    monkeypatch.setattr(chat, "MAX_EVENTS_AT_ONCE", 60)
    subscribe(blitz, channel, kind="discord")
    record(blitz, *(report(f"a{n}", f"b{n}") for n in range(60)))
    deliver_webhooks(day(1))
    [message] = posted(channel)
    *lines, last = message["content"].splitlines()
    assert len(message["content"]) <= 2000
    assert last == f"… and {60 - len(lines)} more."


def test_a_channel_that_asks_for_a_wait_gets_it(blitz, channel):
    subscribe(blitz, channel, kind="slack")
    play(blitz)
    channel.status, channel.headers = 429, {"Retry-After": "30"}
    for seconds, requests in (0, 1), (29, 1), (60, 2):
        deliver_webhooks(day(1, seconds=seconds))
        assert len(channel.requests) == requests
