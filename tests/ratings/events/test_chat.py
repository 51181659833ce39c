import orjson
import pytest

from ratings.events import chat
from ratings.events.tasks import announce_calendar, deliver_webhooks
from ratings.matches.schema import MatchReport
from ratings.models import Delivery, Webhook
from seasons.closing import amend_season, close_season
from tests.factories import day, make_format, play, record, report
from tests.matchmaking.api.studio import Studio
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


def lines_posted(channel):
    """Deliver until nothing is left."""
    for minute in range(10):
        deliver_webhooks(day(1, seconds=60 * minute))
    texts = [message["content"] for message in posted(channel)]
    assert all(len(text.encode("utf-16-le")) <= 2 * 2000 for text in texts)
    return "\n".join(texts).splitlines()


def test_a_message_holds_five_events_and_the_next_waits(blitz, channel):
    subscribe(blitz, channel, kind="discord")
    record(blitz, *(report(f"a{n}", f"b{n}") for n in range(7)))
    for seconds, messages in (0, 1), (1, 1), (60, 2):
        deliver_webhooks(day(1, seconds=seconds))
        assert len(channel.requests) == messages
    assert [message["content"].count("beat") for message in posted(channel)] == [5, 2]


@pytest.mark.parametrize("size", [5, 11])
def test_every_team_match_is_posted_with_every_name(db, channel, size):
    teams = make_format(team_size=size)
    subscribe(teams, channel, kind="discord", types=["match.rated"])
    seats = [
        {"player": f"{team}{n}".ljust(32, "x"), "team": team, "result": result}
        for team, result in (("red", "win"), ("blue", "loss"))
        for n in range(size)
    ]
    record(teams, *(MatchReport(id=str(n), participants=seats) for n in range(7)))
    named = [sum(seat["player"] in line for seat in seats) for line in lines_posted(channel)]
    assert named == [2 * size] * 7


def test_a_match_too_large_for_a_message_counts_those_it_cannot_name(db, channel):
    squads = make_format(sides=16, team_size=4)
    subscribe(squads, channel, kind="discord", types=["match.rated"])
    seats = [
        {"player": f"{n}{'🏆' * 99}", "team": str(n // 4), "place": n // 4 + 1} for n in range(64)
    ]
    record(squads, *(MatchReport(id=str(n), participants=seats) for n in range(2)))
    lines = lines_posted(channel)
    assert [(line.count("🏆…"), ", and 10 more" in line) for line in lines] == [(24, True)] * 2


LEFT = {"result": "abandoned"}


@pytest.mark.parametrize(
    ("endings", "words"),
    [
        ([LEFT, LEFT], "`a` and `b` both left"),
        ([LEFT, LEFT, LEFT], "`a`, `b` and `c` all left"),
        ([LEFT | {"team": team} for team in "xxyy"], "`a`, `b`, `c` and `d` all left"),
        ([{"result": "draw"}] * 2, "`a` drew with `b`"),
        ([LEFT, {"result": "win"}], "`b` beat `a` (left)"),
        ([LEFT, {"place": 1}, {"place": 1}], "1. `b`, 1. `c`, 3. `a` (left)"),
        (
            [LEFT | {"team": "x"}, {"result": "win", "team": "x"}, {"result": "loss"}],
            "`a` (left) and `b` beat `c`",
        ),
    ],
)
def test_a_post_says_who_left(blitz, channel, endings, words):
    subscribe(blitz, channel, kind="discord")
    seats = [{"player": name, **ending} for name, ending in zip("abcd", endings, strict=False)]
    record(blitz, MatchReport(id="1", kind="casual", participants=seats))
    assert lines_posted(channel) == [f"`Blitz`: {words} (not rated)."]


@pytest.mark.parametrize(
    ("kind", "query", "path", "user_agent"),
    [
        ("discord", "", "/hook?wait=true", "DiscordBot (https://club.example, 1.0) Ladderhouse"),
        ("discord", "?thread_id=7&wait=false", "/hook?thread_id=7&wait=true", "DiscordBot ("),
        ("slack", "", "/hook", "Ladderhouse"),
    ],
)
def test_each_service_is_asked_in_its_own_way(
    blitz, channel, settings, kind, query, path, user_agent
):
    settings.SITE_URL = "https://club.example"
    channel.url += query
    subscribe(blitz, channel, kind=kind)
    play(blitz)
    deliver_webhooks(day(1))
    [(headers, _)] = channel.requests
    assert channel.paths == [path]
    assert headers["user-agent"].startswith(user_agent)


@pytest.mark.parametrize(
    ("kind", "status", "is_gone"),
    [
        *(("discord", status, status < 405) for status in (401, 404, 429, 500)),
        *(("slack", status, status < 500) for status in (403, 404, 410, 500)),
        ("", 404, False),
    ],
)
def test_a_deleted_webhook_is_asked_once_and_keeps_its_place(
    blitz, channel, admin_client, kind, status, is_gone
):
    subscribe(blitz, channel, kind=kind)
    play(blitz)
    channel.status = status
    deliver_webhooks(day(1))
    deliver_webhooks(day(2))
    assert (len(channel.requests), Webhook.objects.get().is_active) == (
        (1, False) if is_gone else (2, True)
    )
    assert Delivery.objects.get().delivered_at is None
    assert ("is switched off" in admin_client.get("/admin/").text) == is_gone


def test_a_message_that_the_channel_refuses_does_not_hold_up_the_next(blitz, channel):
    subscribe(blitz, channel, kind="discord")
    play(blitz, "rude", "bob")
    channel.status = 400
    deliver_webhooks(day(1))
    play(blitz, "cy", "di")
    channel.status = 200
    deliver_webhooks(day(2))
    assert ["rude" in message["content"] for message in posted(channel)] == [True, False]
    answers = Delivery.objects.order_by("pk").values_list("answer", flat=True)
    assert list(answers) == ["HTTP 400, so it was passed over", "HTTP 200"]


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


def test_a_score_in_text_has_the_winners_figures_first(blitz, channel):
    subscribe(blitz, channel, kind="discord")
    play(blitz, "ann", "bob", "loss", at=day(1), score_text="4-6 3-6")
    deliver_webhooks(day(25))
    assert posted(channel)[0]["content"].endswith("beat `ann` (980, -20), `6-4 6-3`.")


@pytest.mark.parametrize(
    ("types", "lines"),
    [([], []), (["match.made"], ["`Teams`: new match, `a` and `b` vs `c` and `d`."])],
)
def test_a_channel_hears_of_new_matches_only_if_it_asks(db, channel, types, lines):
    studio = Studio()
    subscribe(studio.format, channel, kind="discord", types=types)
    studio.open(connection={"password": "secret"})
    studio.open("ef", "gh", id="over")
    studio.call("post", "open-matches/over/cancel")
    deliver_webhooks(day(9999))
    assert [message["content"] for message in posted(channel)] == lines
