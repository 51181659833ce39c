"""Giving players names in admin, and what an erased player is left out of."""

import pytest
from django.utils import timezone

from ratings.corrections.anonymising import anonymise_player
from ratings.corrections.renaming import rename_player
from ratings.messages.refusals import Conflict
from ratings.models import Match, Player
from ratings.players.identities import get_player
from tests.admin_actions import choose, list_url
from tests.factories import play
from tests.matchmaking.tournaments.helpers import make_tournament
from tests.pages.helpers import BLITZ, staff_says, text


@pytest.fixture
def erased(blitz):
    play(blitz, "ann", "bob")
    anonymise_player(player=(player := get_player("ann")), **staff_says())
    return player


def test_no_door_names_an_erased_player(admin_client, blitz, erased):
    Player.objects.update(keeps_name=False)
    url = f"{list_url(Player)}{erased.pk}/change/"
    assert 'name="name"' not in admin_client.get(url).text
    assert admin_client.post(url, {"name": "Ann"}).status_code == 403
    with pytest.raises(Conflict):
        rename_player(player=erased, name="Ann", actor="key", now=timezone.now())
    play(blitz, {"player": erased.external_id, "name": "Ann"}, "bob", at=timezone.now())
    assert Player.objects.get(pk=erased.pk).name == "Anonymous"


def test_no_picker_offers_an_erased_player(admin_client, blitz, erased):
    query = {"app_label": "ratings", "model_name": "participant", "field_name": "player"}
    offered = admin_client.get("/admin/autocomplete/", query).json()["results"]
    assert [one["text"] for one in offered] == ["bob"]
    desk = f"{make_tournament(blitz, size=0).get_absolute_url()}organise/"
    for url, ids in (f"{BLITZ}lineups/", ["bob"]), (desk, ["bob"]), (f"{desk}?find=anon", []):
        assert [id for id, _ in admin_client.get(url).context["offered"]] == ids
    form = {"step": "apply", "format": blitz.pk, "first": erased.pk}
    assert "This player is erased" in admin_client.post(f"{list_url(Match)}add/", form).text


def test_an_erased_players_match_can_still_be_fixed(admin_client, erased):
    page = choose(admin_client, "fix", Match.objects.get(), step="preview", player_0=erased.pk)
    assert "player_0" not in page.context["form"].errors


@pytest.mark.parametrize(("name", "warns"), [("BOB", True), ("Ann", False), ("Annie", False)])
def test_renaming_to_anothers_name_warns(admin_client, blitz, name, warns):
    play(blitz, "ann", "bob")
    url = f"{list_url(Player)}{get_player('ann').pk}/change/"
    page = admin_client.post(url, {"name": name}, follow=True)
    assert get_player("ann").name == name
    assert ("was in use already" in text(page)) == warns
