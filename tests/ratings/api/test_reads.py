import pytest

from ratings.corrections.rules import change_rules
from ratings.matches.schema import MatchReport
from seasons.closing import close_season
from tests.factories import day, make_format, play, record, report
from tests.ratings.api.helpers import F, G, fault
from tests.seasons.helpers import SIGNED, add_season, hide, merge

NAMES = ["ann", "bob", "cy", "di/e", "flo", "gus"]


def play_rounds(format):
    pairs = [(a, b) for a in NAMES[:5] for b in NAMES[:5] if a < b] + [("ann", "gus")]
    record(format, *(report(a, b, at=day(11, minutes=n)) for n, (a, b) in enumerate(pairs)))


def test_games_formats_and_rules_are_listed(blitz, client, server):
    make_format("go/nine")
    add_season(blitz)
    first = client.get("/api/v1/games?limit=1").json()
    assert first == {"items": [{"slug": "chess", "name": "Chess"}], "next_cursor": "chess"}
    last = client.get("/api/v1/games?limit=1&cursor=chess").json()
    assert (last["items"][0]["slug"], last["next_cursor"]) == ("go", None)
    assert server.get("/api/v1/games").json()["items"] == first["items"]
    game = client.get(G).json()
    assert (game["formats"][0]["slug"], game["seasons"][0]["slug"]) == ("blitz", "spring")
    change_rules(format=blitz, values={"floor": 5}, since=day(9999), now=day(1), **SIGNED)
    format = client.get(F).json()
    assert (format["rules"]["floor"], format["coming_rules"][0]["rules"]["floor"]) == (0, 5)
    assert format["divisions"][3] == {"name": "Silver 3", "tier_level": 1, "from_rating": 1200}


@pytest.mark.parametrize("season", ["", "open", "closed"])
@pytest.mark.parametrize("ranks_newcomers", [True, False])
def test_cards_and_friends_agree_with_the_table(db, client, season, ranks_newcomers):
    blitz = make_format(placement_matches=3, rank_during_placement=ranks_newcomers)
    spring = add_season(blitz)
    play_rounds(blitz)
    hide(blitz, "bob")
    if season == "closed":
        close_season(spring, now=day(23), **SIGNED)
    scope = {"season": "spring"} if season else {}
    table = client.get(f"{F}/standings", scope).json()
    assert len(table["items"]) == 5
    for row in table["items"]:
        assert client.get(f"{F}/players/{row['player']}", scope).json().items() >= row.items()
    asked = ["gus", "flo", "bob", "nobody", "cy", "cy"]
    friends = client.get(f"{F}/standings", scope | {"player": asked}).json()
    assert friends == table | {"items": [r for r in table["items"] if r["player"] in asked]}
    assert fault(client.get(f"{F}/players/bob", scope)) == (404, "id")


def test_a_card_has_peak_and_streak_and_follows_a_merge(blitz, client):
    play(blitz, "old", "bob")
    play(blitz, "ann", "bob", "loss")
    merge(blitz, "old", "ann")
    card = client.get(f"{F}/players/old").json()
    shown = [card[key] for key in ("player", "peak", "streak", "best_streak", "placement")]
    assert shown == ["ann", 1020, -1, 1, "2/10"]
    assert client.get(f"{G}/players/ann").json()["cards"] == [card]
    assert len(client.get(f"{F}/standings?player=old&player=ann").json()["items"]) == 1


def test_friends_ranks_follow_each_result(blitz, client):
    for pair, rank in [(("ann", "bob"), 2), (("cy", "di"), 3)]:
        play(blitz, *pair)
        assert client.get(f"{F}/standings?player=bob").json()["items"][0]["rank"] == rank


def test_another_games_player_is_not_found(blitz, client):
    play(make_format("go/nine"))
    assert fault(client.get(f"{G}/players/ann")) == (404, "id")


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("standings?" + "player=a&" * 201, (422, "player")),
        ("standings?player=", (422, "player")),
        ("standings?player=ann&around=ann", (422, "player")),
        ("players/a%00", (404, "id")),
        ("players/ann?season=none", (404, "season")),
        ("matches?opponent=bob", (422, "opponent")),
        ("matches?player=ann&opponent=", (422, "opponent")),
        ("matches?player=ann&opponent=nobody", (404, "opponent")),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_names_its_field(blitz, client, path, expected):
    play(blitz)
    assert fault(client.get(f"{F}/{path}")) == expected


def test_a_card_and_any_number_of_friends_take_two_queries(
    blitz, client, django_assert_num_queries
):
    play_rounds(blitz)
    client.get(f"{F}/standings?player=ann")
    with django_assert_num_queries(4):
        assert client.get(f"{F}/players/ann").status_code == 200
        assert client.get(f"{F}/standings", {"player": NAMES}).status_code == 200


def test_head_to_head_pages_through_meetings_on_other_sides(blitz, client):
    def doubles(id, *players):
        seats = [
            {"player": p, "team": "ab"[n // 2], "place": 1 + n // 2} for n, p in enumerate(players)
        ]
        return MatchReport(id=id, participants=seats)

    play(blitz, id="first", at=day(1))
    play(blitz, "ann", "cy")
    record(
        blitz, doubles("with", "ann", "bob", "cy", "di"), doubles("vs", "ann", "cy", "bob", "di")
    )
    for query in "player=ann&opponent=bob&limit=1", "player=bob&opponent=ann&limit=1":
        first = client.get(f"{F}/matches?{query}").json()
        last = client.get(f"{F}/matches?{query}&cursor={first['next_cursor']}").json()
        assert [match["id"] for match in first["items"] + last["items"]] == ["vs", "first"]
        assert last["next_cursor"] is None
