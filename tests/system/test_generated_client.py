"""A studio generates a client from our OpenAPI document, and plays a 2v2 season through it."""

from datetime import UTC, datetime, timedelta

from tests.system.generated import GeneratedClient

DOUBLES = {"game": "pong", "format_": "doubles"}
SET_UP = """
from django.core.management import call_command
from ratings.site.api_keys import create_api_key
from ratings.models.games import PERMISSIONS
from seasons.schedule import create_season
from tests.factories import day, make_format
call_command("migrate", verbosity=0)
game = make_format("pong/doubles", team_size=2, placement_matches=3).game
create_season(game=game, slug="one", starts_at=day(0), ends_at=day(9999), now=day(0))
print(create_api_key(game=game, can=PERMISSIONS)[1])
"""


def test_a_generated_client_plays_a_season_of_doubles(embedded, monkeypatch):
    key = embedded.python(SET_UP).split()[-1]
    client = GeneratedClient(embedded.start(), key, "doubles_client", monkeypatch)
    paths = client.document.json()["paths"].values()
    operations = {about["operationId"] for path in paths for about in path.values()}
    assert client.modules.keys() == operations
    models, call = client.models, client.call

    assert call("show_format", **DOUBLES).rules["team_size"] == 2
    for n in range(3):
        seats = [
            models.ParticipantReport(player=player, team=team, result=models.Result(result))
            for team, result in [("ab", "win"), ("cd", "loss")]
            for player in team
        ]
        ended_at = datetime.now(UTC) - timedelta(minutes=9 - n)
        match = models.MatchReport(id=f"m{n}", ended_at=ended_at, participants=seats)
        call("report_match", **DOUBLES, body=match)
    call("rename_player", game="pong", id="a", body=models.NewName(name="Ann"))
    embedded.run("close_season", "pong", "one", "--reason", "The final was played.")

    card = call("show_card", **DOUBLES, id="a", season="one")
    assert (card.name, card.rank, card.streak, card.tier) == ("Ann", 1, 3, "Bronze 1")
    friends = call("show_standings", **DOUBLES, season="one", player=["a", "c"])
    assert ([row.rank for row in friends.items], friends.revision) == ([1, 3], 1)
    assert len(call("list_matches", **DOUBLES, player="a", opponent="c").items) == 3
    types = {event.type_ for event in call("list_events", game="pong").items}
    assert types >= {"match.rated", "placement.finished", "tier.changed", "season.closed"}
    assert len(call("export_player", game="pong", id="d").formats[0].matches) == 3
    assert call("erase_player", game="pong", id="d").name == "Anonymous"
