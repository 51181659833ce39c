"""The OpenAPI document, against what the API really answers."""

from datetime import timedelta

import jsonschema_rs
import pytest
from django.utils import timezone

from matchmaking.queue.backfill import expire_requests
from matchmaking.tasks import pair_queues, update_restrictions
from ratings.events.calendar import announce_started_seasons
from ratings.models import Event
from seasons.closing import close_season
from seasons.schedule import create_season
from tests.commands import run
from tests.factories import day, make_format, match_json, play
from tests.matchmaking.api.studio import seats
from tests.matchmaking.helpers import (
    BLITZ,
    NOW,
    STAFF,
    abandon,
    configure,
    later,
    make_match,
    merge,
)
from tests.matchmaking.tournaments.helpers import favourites_win, person, started
from tests.ratings.api.helpers import holding

GAME = "/api/v1/games/chess"


@pytest.fixture
def document(client):
    return client.get("/api/v1/openapi.json").json()


def operations(document):
    return {one["operationId"]: one for path in document["paths"].values() for one in path.values()}


def assert_described(document, name, value):
    """It fits the schema of that name, and has no field that the schema leaves out."""
    schemas = {
        key: {"additionalProperties": False} | schema if "properties" in schema else schema
        for key, schema in document["components"]["schemas"].items()
    }
    root = {"$ref": f"#/components/schemas/{name}", "components": {"schemas": schemas}}
    jsonschema_rs.validate(root, value, validate_formats=True)


def post(server, path, **body):
    return server.post(path, body, content_type="application/json")


def test_every_operation_lists_the_408_and_a_key(document):
    for operation in operations(document).values():
        assert "408" in operation["responses"]
        assert "Retry-After" in operation["responses"]["429"]["headers"]
        assert {"GameKey": []} in operation["security"]
    assert "GameKey" in document["components"]["securitySchemes"]
    assert {} in operations(document)["show_match"]["security"]
    assert {} not in operations(document)["report_match"]["security"]


def test_an_id_has_one_type_in_paths_and_in_answers(document):
    views = dict.fromkeys(
        ["show_ticket", "cancel_ticket", "accept_ticket", "decline_ticket"], "TicketView"
    )
    for name, view in (views | {"lift_ban": "BanView"}).items():
        in_answers = document["components"]["schemas"][view]["properties"]["id"]
        assert operations(document)[name]["parameters"][-1]["schema"]["type"] == in_answers["type"]


def test_every_field_of_a_refused_join_is_described(document, server, blitz, clock):
    make_format("chess/rapid")
    make_match(blitz, "playing", "other")
    post(server, f"{GAME}/formats/rapid/tickets", player="waiting")
    post(server, f"{GAME}/bans", player="other", reason="Cheating.")
    for minutes in range(-6, 0):
        abandon(blitz, "leaver", later(minutes=minutes))
    players = ["playing", "waiting", "other", "leaver"]
    problems = [post(server, f"{BLITZ}/tickets", player=player).json() for player in players]
    configure(blitz, paused=True)
    problems.append(post(server, f"{BLITZ}/tickets", player="new").json())
    for problem in problems:
        assert_described(document, "Problem", problem)
    described = set(document["components"]["schemas"]["Problem"]["properties"])
    assert set().union(*problems) == described - {"undo"}  # Only a tournament's refusal has that.


def change_a_roster(server):
    configure(make_format("chess/pairs", team_size=2), ready_seconds=10)
    pairs = f"{GAME}/formats/pairs"
    tickets = [post(server, f"{pairs}/tickets", player=player).json()["id"] for player in "wxyz"]
    pair_queues(NOW)
    post(server, f"/api/v1/tickets/{tickets[0]}/decline")
    post(server, f"{pairs}/open-matches", id="m", participants=seats("ab", "cd"))
    match = f"{pairs}/open-matches/m"
    server.patch(match, {"connection": {"port": 7777}}, content_type="application/json")
    server.delete(f"{match}/seats/a")
    post(server, f"{match}/backfill", team="red", seats=1)
    expire_requests(later(hours=1))


def play_a_tournament(format, capture_commits):
    with capture_commits(execute=True):
        final = started(format, "knockout", size=2)
        merge(person("again").external_id, "p1")
        favourites_win(final)


def test_every_type_of_event_is_described(
    document, server, blitz, clock, tmp_path, django_capture_on_commit_callbacks
):
    spring = create_season(
        game=blitz.game, slug="spring", starts_at=day(0), ends_at=day(40), now=day(0)
    )
    announce_started_seasons(NOW)
    rows = "date,winner,loser\n" + f"{day(1):%Y-%m-%d},old,older\n"
    (sheet := tmp_path / "sheet.csv").write_text(rows)
    run("import_matches", "chess/blitz", str(sheet))
    post(server, f"{BLITZ}/open-matches/{make_match(blitz)}/cancel")
    for minutes in range(-30, -10):
        play(
            blitz, "ann", f"rival{minutes}", at=later(minutes=minutes), now=NOW, id=f"won{-minutes}"
        )
    for minutes in range(-6, 0):
        abandon(blitz, "leaver", later(minutes=minutes))
    post(server, f"{GAME}/bans", player="ann", reason="Cheating.")
    update_restrictions(NOW)
    change_a_roster(server)
    play_a_tournament(blitz, django_capture_on_commit_callbacks)
    post(server, f"{BLITZ}/matches", **match_json("gone", "rival"))
    assert holding(blitz.game).delete(f"{GAME}/players/gone").status_code == 200
    clock.shift(timedelta(days=11))
    close_season(spring, now=timezone.now(), **STAFF)
    post(server, f"{BLITZ}/corrections/void", matches=["won30"], reason="Cheating.")
    run("amend_season", "chess", "spring", "--reason", "A match was voided.")
    feed = server.get(f"{GAME}/events?limit=1000").json()
    assert {event["type"] for event in feed["items"]} == set(Event.Type)
    assert_described(document, "FeedPage", feed)
