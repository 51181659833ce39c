import re

import pytest
from django.contrib.auth.models import Permission
from django.core.management import CommandError

from ratings.api.document import EXAMPLES
from ratings.models import ApiKey, AuditEntry
from ratings.models.games import PERMISSIONS
from ratings.site.api_keys import create_api_key, find_api_key
from tests.commands import run
from tests.factories import UserFactory, day, play
from tests.ratings.api.helpers import F, G, fault, holding

NEEDS = {
    "read": "list_events list_moved",
    "report": "report_match report_batch",
    "queue": "join_queue find_ticket show_ticket cancel_ticket list_open_matches cancel_open_match "
    "accept_ticket decline_ticket list_tickets open_match set_connection add_seat release_seat "
    "ask_for_backfill list_backfill withdraw_backfill",
    "correct": "void restore fix set_starts ban list_bans lift_ban",
    "players": "rename_player export_player erase_player",
    "tournaments": "make_tournament change_tournament remove_tournament finish_tournament "
    "add_entrant change_entrant withdraw_entrant seed_entrants keep_entrants_apart take_qualifiers "
    "pair_next_round pair_round_by_hand take_back_round set_pairing_result undo_displaced_results",
    "sign-in": "make_sign_in_link",
    "seasons": "schedule_season edit_season close_season",
}


@pytest.fixture
def operations(client, blitz):
    """By ID: the method, a URL and the description."""
    values = {"game": "chess", "format": "blitz"}
    return {
        about["operationId"]: (
            method,
            re.sub(r"{(\w+)}", lambda m: values.get(m[1], "1"), path),
            about,
        )
        for path, methods in client.get("/api/v1/openapi.json").json()["paths"].items()
        for method, about in methods.items()
    }


def test_each_guarded_endpoint_needs_its_one_permission(blitz, operations):
    needed = {name: can for can, names in NEEDS.items() for name in names.split()}
    assert needed.keys() == {
        name for name, (*_, about) in operations.items() if {} not in about["security"]
    }
    for can in PERMISSIONS:
        server = holding(blitz.game, [can])
        for name, need in needed.items():
            method, url, _ = operations[name]
            response = server.generic(method.upper(), url)
            assert (response.status_code == 403) == (can != need), (name, can)
            assert can == need or f"`{need}`" in response.json()["detail"]


def test_every_endpoint_refuses_an_unknown_parameter(blitz, operations):
    server = holding(blitz.game)
    for name, (method, url, _) in operations.items():
        assert fault(server.generic(method.upper(), f"{url}?players=a,b")) == (422, "players"), name


def test_a_parameter_that_is_no_list_is_given_once(blitz, client):
    assert fault(client.get(f"{F}/matches?kind=ranked&kind=casual")) == (422, "kind")


def test_the_examples_work(blitz, operations):
    play(blitz)
    server = holding(blitz.game)
    for name, example in EXAMPLES.items():
        method, url, about = operations[name]
        assert about["requestBody"]["content"]["application/json"]["example"] == example
        url = url.replace("players/1", "players/ann")
        response = getattr(server, method)(url, example, "application/json")
        assert response.status_code < 300 or name == "cancel_open_match", response.text
        assert response.status_code != 422


@pytest.mark.parametrize(
    ("options", "permissions"),
    [
        ("", "read report queue"),
        ("--can read,players", "read players"),
        ("--can read --can-sign-in-players", "read sign-in"),
    ],
)
def test_the_command_gives_the_permissions_named(blitz, options, permissions):
    secret = run("create_api_key", "chess", *options.split()).strip()
    assert find_api_key(secret).permissions == permissions.split()


def test_an_unknown_permission_makes_no_key(blitz):
    with pytest.raises(CommandError, match="'write' is not a permission"):
        run("create_api_key", "chess", "--can", "read,write")
    assert not ApiKey.objects.exists()


def test_admin_gives_the_permissions_ticked_and_shows_them(blitz, admin_client):
    form = {"game": blitz.game_id, "can_read": "on", "can_manage_players": "on"}
    admin_client.post("/admin/ratings/apikey/add/", form)
    assert "read, players" in admin_client.get("/admin/ratings/apikey/").text


def test_a_keys_use_is_written_at_most_once_a_minute(
    blitz, time_machine, django_assert_num_queries
):
    _, secret = create_api_key(game=blitz.game)
    for seconds, queries, noted in [(0, 2, 0), (59, 1, 0), (60, 2, 60)]:
        time_machine.move_to(day(1, seconds=seconds), tick=False)
        with django_assert_num_queries(queries):
            find_api_key(secret)
        assert ApiKey.objects.get().last_used_at == day(1, seconds=noted)


def test_a_key_that_only_reads_cannot_void(blitz):
    play(blitz)
    bot = holding(blitz.game, ["read"])
    void = bot.post(f"{F}/corrections/void", {"player": "ann", "reason": "x"}, "application/json")
    assert fault(void) == (403, "Authorization")
    assert not bot.get(f"{G}/events").json()["items"][0]["match"]["voided"]


def test_admin_ticks_the_same_permissions_as_the_command_gives(blitz, admin_client):
    page = admin_client.get("/admin/ratings/apikey/add/").text
    assert re.findall(r'id="id_(\w+)" checked', page) == ["can_read", "can_report", "can_queue"]


def test_making_or_changing_a_key_is_audited_without_its_secret(blitz, admin_client):
    secret = run("create_api_key", "chess", "--trusted").strip()
    admin_client.post("/admin/ratings/apikey/add/", {"game": blitz.game_id, "can_read": "on"})
    key = ApiKey.objects.latest("pk")
    admin_client.post(f"/admin/ratings/apikey/{key.pk}/change/", {"is_trusted": "on"})
    entries = AuditEntry.objects.order_by("pk")
    assert [
        (e.action, e.actor == "admin", e.details["can"], e.details["trusted"]) for e in entries
    ] == [
        ("make key", False, ["read", "report", "queue"], True),
        ("make key", True, ["read"], False),
        ("change key", True, [], True),
    ]
    assert secret not in str(entries.values())
    assert admin_client.get(f"/admin/ratings/auditentry/{entries[0].pk}/change/").status_code == 200


def test_only_a_superuser_trusts_a_key_or_lets_a_trusted_one_sign_in(blitz, client):
    staff = UserFactory(is_staff=True)
    staff.user_permissions.set(Permission.objects.filter(codename__endswith="_apikey"))
    client.force_login(staff)
    form = {"game": blitz.game_id, "is_trusted": "on", "can_sign_in_players": "on"}
    client.post("/admin/ratings/apikey/add/", form)
    assert not ApiKey.objects.get().is_trusted
    key, _ = create_api_key(game=blitz.game, is_trusted=True)
    client.post(f"/admin/ratings/apikey/{key.pk}/change/", form | {"name": "Edited"})
    key.refresh_from_db()
    assert (key.name, key.is_trusted, key.can_sign_in_players) == ("Edited", True, False)
