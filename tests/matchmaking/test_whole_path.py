"""A queue match of any shape, from tickets through events and chat to an export and back."""

import pytest

from matchmaking.tasks import pair_queues
from ratings.events.chat import message
from ratings.models import Event, Webhook
from tests.commands import run
from tests.factories import make_format, ratings_of
from tests.matchmaking.helpers import BLITZ, configure

pytestmark = pytest.mark.usefixtures("clock")

SHAPES = {"2v2": {"sides": 2, "team_size": 2}, "four alone": {"sides": 4, "team_size": 1}}


@pytest.fixture(params=SHAPES.values(), ids=SHAPES)
def rules(request):
    return {"preset": "arena", **request.param}


@pytest.fixture
def blitz(db, rules):
    return make_format(**rules)


@pytest.mark.parametrize("flags", [(), ("--csv",)])
def test_a_result_without_teams_is_told_exported_and_imported_alike(
    blitz, rules, server, clock, tmp_path, flags
):
    def post(path, **body):
        return server.post(path, body, content_type="application/json")

    configure(blitz, ready_seconds=10)
    tickets = [post(f"{BLITZ}/tickets", player=who, regions={"eu": 20}).json() for who in "abcd"]
    pair_queues()
    match = [post(f"/api/v1/tickets/{t['id']}/accept").json() for t in tickets][-1]["match"]
    clock.shift(600)
    ending = [
        {"player": one["player"], "place": int(one["team"] or seat)}
        for seat, one in enumerate(match["participants"], 1)
    ]
    results = [post(f"{BLITZ}/matches", id=match["id"], participants=ending) for _ in range(2)]
    assert [result.status_code for result in results] == [201, 200]
    rated = ratings_of(blitz)

    events = server.get("/api/v1/games/chess/events").json()["items"]
    [told] = [event for event in events if event["type"] == "match.rated"]
    assert {one["player"]: one["rating"] for one in told["standings"]} == rated
    assert told["match"]["region"] == "eu"
    channel = Webhook(game=blitz.game, kind=Webhook.Kind.DISCORD)
    said = message(channel, list(Event.objects.filter(type=Event.Type.MATCH_RATED))).decode()
    assert all(f"`{who}` ({rating}, " in said for who, rating in rated.items())

    file = tmp_path / ("all.csv" if flags else "all.jsonl")
    file.write_text(run("export_matches", "chess/blitz", *flags))
    for format in blitz, make_format("chess/copy", **rules):
        run("import_matches", format.path, file)
        assert (ratings_of(format), format.matches.count()) == (rated, 1)
