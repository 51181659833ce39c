import json

import pytest
from django.test import Client
from django.utils import timezone

from ratings.models import ApiKey, Match, Player
from ratings.site.api_keys import create_api_key, revoke_api_keys
from tests.factories import day, make_format, match_json, play, ratings_of

FORMAT = "/api/v1/games/chess/formats/blitz"
MATCHES = f"{FORMAT}/matches"


def post(client, body, path=MATCHES):
    return client.post(path, body, "application/json")


def test_a_result_is_answered_with_its_arithmetic(server):
    answer = post(server, match_json({"player": "steam:1", "name": "Mira"}, id="m17", at=day(1)))
    assert answer.status_code == 201
    match = answer.json()
    assert (match["id"], match["counted"], match["reasons"]) == ("m17", True, [])
    assert match["ended_at"] == "2025-01-02T00:00:00Z"
    shown = ("player", "name", "before", "after", "k", "expected")
    assert [[side[key] for key in shown] for side in match["participants"]] == [
        ["steam:1", "Mira", 1000, 1020, 40, 0.5],
        ["bob", "bob", 1000, 980, 40, 0.5],
    ]


def test_an_excluded_match_is_stored_with_its_reasons(server, blitz):
    match = post(server, match_json("ann", {"player": "hal", "ai_level": 2}, kind="casual")).json()
    assert (match["counted"], match["reasons"]) == (False, ["kind", "ai"])
    assert (ratings_of(blitz), Player.objects.get(name="hal").ai_level) == ({}, 2)


def test_an_identical_repeat_is_200_and_other_content_409(server):
    body = match_json()
    first = post(server, body)
    swapped = body | {"participants": body["participants"][::-1]}
    spelt_out = body | {"ended_at": first.json()["ended_at"]}
    for repeat in (body, swapped, spelt_out):
        answer = post(server, repeat)
        assert (answer.status_code, answer.json()) == (200, first.json())
    for other in (match_json(result="loss"), match_json(at=day(1)), match_json("ann", "cat")):
        answer = post(server, other | {"id": body["id"]})
        assert (answer.status_code, answer.json()["errors"][0]["field"]) == (409, "id")
    assert (Match.objects.count(), Player.objects.count()) == (1, 2)


def test_ids_are_exact_and_may_hold_anything(server):
    for match_id in ("a/b c:d?%", "A/B C:D?%"):
        assert post(server, match_json("Ann", "ann", id=match_id)).status_code == 201
    assert server.get(f"{MATCHES}/a%2Fb%20c:d%3F%25").json()["id"] == "a/b c:d?%"
    assert Player.objects.count() == 2


def test_a_report_renames_a_player_and_records_each_match_s_ai_level(server):
    post(server, match_json("ann", {"player": "hal", "ai_level": 1, "owner": "dave"}, id="first"))
    post(server, match_json({"player": "ann", "name": "Anna"}, {"player": "hal", "ai_level": 2}))
    third = post(server, match_json("ann", "hal")).json()
    first = server.get(f"{MATCHES}/first").json()
    assert [m["participants"][1]["ai_level"] for m in (first, third)] == [1, 2]
    assert first["participants"][0]["name"] == "Anna"
    assert Player.objects.get(name="hal").owner.external_id == "dave"


def side(**fields):
    return {"player": "new", **fields}


@pytest.mark.parametrize(
    ("body", "field"),
    [
        (match_json("ann", side(result="win")), "participants"),
        (match_json("ann", side(result="draw")), "participants"),
        (match_json("ann", side(result="abandoned"), "loss"), "participants"),
        (match_json(participants=[]), "participants"),
        (match_json(participants=[side(result="win")] * 257), "participants"),
        (match_json(at=day(365 * 100)), "ended_at"),
        (match_json(ended_at="yesterday"), "ended_at"),
        (match_json(ended_at=1700000000), "ended_at"),
        (match_json(ended_at="0001-01-01T00:00:00+14:00"), "ended_at"),
        (match_json(duration=-1), "duration"),
        (match_json(duration=1e30), "duration"),
        (match_json(kind="friendly"), "kind"),
        (match_json(knd="casual"), "knd"),
        (match_json(id=""), "id"),
        (match_json(id="x" * 201), "id"),
        (match_json(id="batch"), "id"),
        (match_json(side(name="a\0b")), "participants[0].name"),
        (match_json(side(player="  ")), "participants[0].player"),
        (match_json(side(ai_level=10**12)), "participants[0].ai_level"),
        (match_json(side(handicap=-1)), "participants[0].handicap"),
        (match_json("new", side(player="human", ai_level=1)), "participants[1].ai_level"),
        (match_json("new", side(player="human", owner="new")), "participants[1].owner"),
        ([], "body"),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(server, body, field):
    Player.objects.create(external_id="human", name="human")
    answer = post(server, body)
    assert (answer.status_code, answer["Content-Type"]) == (422, "application/problem+json")
    assert answer.json()["errors"][0]["field"] == field
    assert (Match.objects.count(), Player.objects.count()) == (0, 1)


@pytest.mark.parametrize(("seconds", "status"), [(300, 201), (301, 422)])
def test_an_end_may_be_five_minutes_ahead(server, time_machine, seconds, status):
    time_machine.move_to(day(9), tick=False)
    assert post(server, match_json(at=day(9, seconds=seconds))).status_code == status


def test_a_format_with_a_minimum_needs_a_duration(server):
    make_format("chess/long", "community")
    answer = post(server, match_json(duration=None), MATCHES.replace("blitz", "long"))
    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (422, "duration")


@pytest.mark.parametrize(
    ("body", "status"),
    [(b'{"id": ', 400), (b"\xff", 400), (b'{"id": "\\ud800"}', 400)],
    ids=["cut short", "not text", "half a character"],
)
def test_an_unreadable_body_is_refused(server, body, status):
    answer = post(server, body)
    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (status, "body")


def test_only_a_live_key_for_the_game_may_write(server, blitz):
    _, other = create_api_key(game=make_format("go/nine").game)
    assert post(Client(), match_json()).status_code == 401
    assert (
        post(Client(headers={"Authorization": f"Bearer {other}"}), match_json()).status_code == 403
    )
    assert post(server, match_json(), MATCHES.replace("blitz", "nope")).status_code == 404
    revoke_api_keys(blitz.game.api_keys.all(), actor="kim", reason="Why", now=timezone.now())
    assert post(server, match_json()).status_code == 401
    assert not Match.objects.exists()
    assert other not in str(list(ApiKey.objects.values()))


def test_a_batch_is_stored_together_and_counts_its_repeats(server, blitz):
    matches = [match_json(at=day(2)), match_json("bob", "cat", at=day(1))]
    answer = post(server, {"matches": [*matches, matches[0]]}, f"{MATCHES}/batch")
    assert (answer.status_code, answer.json()["created"], answer.json()["repeated"]) == (201, 2, 1)
    assert ratings_of(blitz) == {"ann": 1021, "bob": 999, "cat": 980}
    assert post(server, {"matches": matches}, f"{MATCHES}/batch").status_code == 200


@pytest.mark.parametrize(
    ("more", "status", "field"),
    [
        ([match_json(at=day(36500))], 422, "matches[1].ended_at"),
        ([match_json(duration=-1)], 422, "matches[1].duration"),
        ([match_json(id="same", result="loss")], 409, "matches[1].id"),
        ([match_json()] * 1000, 422, "matches"),
    ],
)
def test_one_bad_match_stops_its_whole_batch(server, more, status, field):
    answer = post(server, {"matches": [match_json(id="same"), *more]}, f"{MATCHES}/batch")
    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (status, field)
    assert (Match.objects.count(), Player.objects.count()) == (0, 0)


def history(client, **filters):
    ids, cursor = [], {}
    while True:
        page = client.get(MATCHES, {"limit": 2, **filters, **cursor}).json()
        ids += [match["id"] for match in page["items"]]
        if not page["next_cursor"]:
            return "".join(ids)
        cursor = {"cursor": page["next_cursor"]}


def test_the_history_pages_newest_first_through_ties_and_filters(client, blitz):
    for match_id, days, players, kind in [
        ("a", 1, "ann bob", "ranked"),
        ("b", 2, "ann ann", "ranked"),
        ("c", 2, "bob cat", "casual"),
        ("d", 2, "ann cat", "ranked"),
        ("e", 0, "bob cat", "ranked"),
    ]:
        play(blitz, *players.split(), id=match_id, at=day(days), kind=kind)
    assert history(client) == "dcbae"
    assert history(client, player="ann") == "dba"
    assert history(client, counted=False) == "cb"
    assert history(client, player="bob", kind="ranked", counted=True) == "ae"
    assert history(client, since="2025-01-02", until=day(2).isoformat()) == "a"


@pytest.mark.parametrize(
    "query", ["cursor=x", "cursor=9" + "9" * 30 + "_1", "limit=0", "since=x", "player=%00"]
)
def test_a_nonsense_filter_is_refused_by_name(client, blitz, query):
    answer = client.get(f"{MATCHES}?{query}")
    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (422, query.split("=")[0])


@pytest.mark.parametrize("number", ["1e999", "-1e999"])
def test_a_number_too_large_to_read_does_not_become_the_id_inf(server, number):
    body = json.dumps(match_json(side(player="NUMBER"))).replace('"NUMBER"', number)
    answer = post(server, body)
    assert answer.status_code == 422
    assert answer.json()["errors"][0]["field"] == "participants[0].player"
    assert not Player.objects.exists()
