"""Staff's forms, when their player has been merged or erased, or a key that they post is none."""

import pytest
from django.contrib import admin

from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.players import hide_player
from ratings.messages.refusals import Conflict
from ratings.models import AuditEntry, Player
from tests.admin_actions import choose, list_url
from tests.factories import play
from tests.matchmaking.helpers import NOW, STAFF, merge, player

NO_KEYS = ["abc", "1.5", "9" * 30, "\0"]


@pytest.fixture
def ann(blitz):
    play(blitz)
    play(blitz, "cy", "di")
    return player("ann")


@pytest.mark.parametrize("action", ["hide", "anonymise", "void_all"])
def test_a_form_left_open_over_a_merge_says_so(ann, admin_client, action):
    seal = choose(admin_client, action, ann).context["seal"]
    merge("ann", "cy")
    page = choose(admin_client, action, ann, step="apply", seal=seal, reason="Why")
    assert "has been merged into another player, so nothing was done" in page.text
    assert [entry.action for entry in AuditEntry.objects.all()] == ["merge players"]


def test_nor_is_a_merged_player_renamed(ann, admin_client):
    merge("ann", "cy")
    page = admin_client.post(f"{list_url(Player)}{ann.pk}/change/", {"name": "New"}, follow=True)
    assert "nothing was done" in page.text
    assert not Player.objects.filter(name="New").exists()


@pytest.mark.parametrize("change", [hide_player, anonymise_player])
def test_a_merge_at_the_last_moment_is_noticed_too(ann, change):
    merge("ann", "cy")
    with pytest.raises(Conflict, match="merged"):
        change(player=ann, now=NOW, **STAFF)


def test_an_erased_player_is_merged_in_neither_direction(ann, admin_client):
    anonymise_player(player=ann, now=NOW, **STAFF)
    for source, into in (ann, player("cy")), (player("cy"), ann):
        page = choose(admin_client, "merge", source, step="preview", into=into.pk)
        assert "An erased player cannot be merged" in page.text


@pytest.mark.parametrize("key", NO_KEYS)
def test_a_picker_refuses_what_is_no_key(ann, admin_client, key):
    pages = [
        choose(admin_client, "merge", ann, step="preview", into=key),
        admin_client.post(f"{list_url(Player)}{ann.pk}/change/", {"name": "Ann", "user": key}),
        admin_client.post("/admin/ratings/apikey/add/", {"game": key}),
        admin_client.post("/admin/matchmaking/ban/add/", {"step": "preview", "player": key}),
    ]
    assert all("errorlist" in page.text for page in pages)
    assert admin_client.get("/admin/ratings/apikey/add/", {"game": key}).status_code == 200


def test_no_list_fails_on_a_ticked_row_that_is_no_key(ann, admin_client, admin_user, rf):
    request = rf.get("/")
    request.user = admin_user
    for model, model_admin in admin.site._registry.items():
        for action in list(model_admin.get_actions(request))[:1]:
            body = {"action": action, "_selected_action": NO_KEYS, "index": 0}
            page = admin_client.post(list_url(model), body, follow=True)
            assert "There is no such" in page.text, model
