import pytest
from django.contrib.auth.models import User
from django.test import Client

from ratings.accounts.players import ensure_player
from ratings.journal.audit import THEMSELVES
from ratings.models import ClaimRequest, Player
from tests.factories import PlayerFactory, UserFactory

pytestmark = pytest.mark.django_db
PASSWORD = "a long and odd phrase"


def sign_up(username, **more):
    return Client().post("/accounts/signup/", {"username": username, "password1": PASSWORD, **more})


@pytest.mark.parametrize("name", ["Ann Lee", "Seán O'Brien"])
def test_a_name_with_a_space_signs_up_signs_in_and_can_be_edited(client, admin_client, name):
    sign_up(name)
    user = User.objects.get(username=name, player__name=name)
    signed_in = client.post("/accounts/login/", {"login": name.lower(), "password": PASSWORD})
    assert signed_in.status_code == 302
    form = {"username": name, "date_joined_0": "2025-01-01", "date_joined_1": "12:00"}
    assert admin_client.post(f"/admin/auth/user/{user.pk}/change/", form).status_code == 302


@pytest.mark.parametrize("name", ["José", "jose", "Anonymous", "ANONYMOUS"])
def test_a_name_in_use_is_refused(name):
    PlayerFactory(external_id="j", name="José")
    assert "Another player has that name. Add an initial, or ask staff." in sign_up(name).text
    assert not User.objects.exists()


@pytest.mark.parametrize("name", ["Ann  Lee", "Ann\tLee", "<b>", THEMSELVES, "claim link"])
def test_a_name_that_could_pass_for_another_is_refused(name):
    assert "username" in sign_up(name).context["form"].errors


def test_whoever_asks_for_a_record_may_use_its_name_and_is_told_apart_meanwhile():
    PlayerFactory(external_id="a", name="Ann"), PlayerFactory(external_id="b", name="Bob")
    assert (
        "Another player has that name. Add an initial, or ask staff."
        in sign_up("Ann", record="b").text
    )
    sign_up("Ann", record="a")
    assert ClaimRequest.objects.get().user.username == "Ann"
    assert Player.objects.get(user__username="Ann").name == "Ann 2"


def test_an_account_that_was_made_another_way_gets_a_free_name():
    PlayerFactory(name="Ann"), PlayerFactory(name="Ann 2")
    names = [ensure_player(UserFactory(username=name)).name for name in ("ann", "Anonymous", "bob")]
    assert names == ["ann 3", "Anonymous 2", "bob"]


@pytest.mark.parametrize(
    ("name", "may_be_theirs"), [("Ann", True), ("Bob", False), ("Anonymous", False)]
)
def test_only_a_name_that_can_be_claimed_is_said_to_be(name, may_be_theirs):
    PlayerFactory(name="Ann"), PlayerFactory(name="Bob", user=UserFactory())
    page = sign_up(name).text
    assert "Another player has that name" in page
    assert ("If it is you" in page) == may_be_theirs
