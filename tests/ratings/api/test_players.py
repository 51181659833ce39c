import pytest
from django.utils import timezone

from matchmaking.queue.tickets import join_queue
from ratings.events.feed import prune_events
from ratings.exporting.player import all_about
from ratings.models import Player
from ratings.players.identities import get_player
from seasons.closing import close_season
from tests.every_row import every_row
from tests.factories import UserFactory, day, make_format, match_json, play
from tests.ratings.api.helpers import F, G, fault, holding
from tests.seasons.helpers import SIGNED, add_season, merge

JSON = "application/json"


@pytest.fixture
def server(blitz):
    return holding(blitz.game)


def rename(server, name, player="ann"):
    return server.patch(f"{G}/players/{player}", {"name": name}, JSON)


def test_a_new_name_outlasts_a_late_result(blitz, server):
    play(blitz, at=day(1))
    assert rename(server, "Annie").json() == {
        "player": "ann",
        "name": "Annie",
        "ai_level": None,
        "tags": {},
    }
    play(blitz, {"player": "ann", "name": "Old"}, at=day(2))
    assert (get_player("ann").name, get_player("ann").folded_name) == ("Annie", "annie")
    assert fault(rename(server, "a\nb")) == (422, "name")


def test_a_name_that_staff_fixed_stays(blitz, server):
    play(blitz)
    Player.objects.update(keeps_name=True)
    assert fault(rename(server, "Rude")) == (409, "name")


def test_a_game_reaches_only_the_players_that_it_introduced(blitz, server):
    play(make_format("go/nine"))
    play(blitz)
    answers = (
        rename(server, "X"),
        server.get(f"{G}/player-exports/ann"),
        server.delete(f"{G}/players/ann"),
    )
    assert list(map(fault, answers)) == [(403, "id")] * 3


@pytest.mark.parametrize("tie", ["match", "password"])
def test_erasing_is_left_to_staff_where_more_is_at_stake(blitz, server, tie):
    play(blitz)
    if tie == "match":
        play(make_format("go/nine"))
    else:
        Player.objects.filter(external_id="ann").update(user=UserFactory())
    assert fault(server.delete(f"{G}/players/ann")) == (409, "id")
    assert get_player("ann")


def test_only_the_event_holds_an_erased_id_and_a_resent_match_changes_nothing(blitz, server):
    match = match_json({"player": "steam:77", "name": "Mirabel"}, at=day(1))
    server.post(f"{F}/matches", match, JSON)
    play(blitz, "steam:78", "bob")
    merge(blitz, "steam:78", "steam:77")
    new_id = server.delete(f"{G}/players/steam:77").json()["player"]
    assert server.post(f"{F}/matches", match, JSON).status_code == 200
    assert server.post(f"{F}/matches", match | {"duration": 1}, JSON).status_code == 409
    assert server.delete(f"{G}/players/steam:77").status_code == 404
    event = server.get(f"{G}/events").json()["items"][-1]
    assert (event["type"], event["player"]) == ("player.erased", new_id)
    assert event["data"] == {"old_ids": ["steam:77", "steam:78"]}
    assert str(every_row()).count("steam:7") == 2
    prune_events(before=day(9999))
    assert "steam:7" not in str(every_row())
    assert "Mirabel" not in str(every_row())


def test_an_export_holds_one_game_and_the_players_own_holds_all(blitz, server):
    spring = add_season(blitz)
    play(blitz, at=day(11), metadata={"map": "x"})
    close_season(spring, now=day(23), **SIGNED)
    join_queue(format=blitz, player="ann", now=timezone.now())
    play(make_format("go/nine"))
    Player.objects.filter(external_id="ann").update(user=UserFactory(email="ann@example.com"))

    response = server.get(f"{G}/player-exports/ann")
    [history], records = response.json()["formats"], response.json()["records"]
    assert history["matches"][0]["metadata"] == {"map": "x"}
    assert [len(records[kind]) for kind in ("standings", "finishes", "tickets")] == [2, 1, 1]
    assert "nine" not in response.text
    assert "example.com" not in response.text

    own = all_about(get_player("ann"))
    assert [history["matches"][0]["metadata"] for history in own["formats"]] == [None, None]
    assert own["records"]["account"][0]["email"] == "ann@example.com"


def test_every_table_that_names_a_player_is_exported_or_known_not_to_be():
    exported = "AuditEntry Notice Participant Player Restriction SnapshotRow"
    exported += " Standing StartingRating Ticket Ban PartyMember ClaimRequest FixtureSeat"
    exported += " PlayerName PlayerReport"
    exported += " Challenge Member Tournament Strength StatTotal"
    only_pointers = "DirtyMark Event Note PlayerLink SummedStats TagLine"
    relations = [f for f in Player._meta.get_fields(include_hidden=True) if f.auto_created]
    naming = {f.related_model.__name__ for f in relations if f.related_model}
    assert naming == {*exported.split(), *only_pointers.split()}
