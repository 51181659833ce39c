"""An action that could only be refused is no button, and from a list it says why at once."""

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from matchmaking.conduct.bans import ban_player, lift_ban
from matchmaking.conduct.restrictions import follow_strikes, pardon
from matchmaking.models import Abandonment, Ban, Queue, Restriction
from ratings.corrections.anonymising import anonymise_player
from ratings.models import ApiKey, ClaimRequest, Import, Match, Participant, Player
from ratings.site.api_keys import create_api_key
from seasons.models import Season
from seasons.tasks import turn_seasons
from tests.admin_actions import choose, list_url
from tests.commands import run
from tests.factories import PlayerFactory, UserFactory, day, make_format, play
from tests.matchmaking.helpers import abandon, make_match, player
from tests.pages.helpers import staff_says, text, void
from tests.seasons.helpers import add_season


@pytest.fixture
def offered(admin_client):
    def offered(obj):
        page = admin_client.get(f"{list_url(type(obj))}{obj.pk}/change/")
        return {name for name, _ in page.context["object_actions"]}

    return offered


@pytest.fixture
def refusal(admin_client):
    def refusal(action, obj):
        page = choose(admin_client, action, obj)
        assert page.redirect_chain
        return text(page)

    return refusal


def test_on_a_player(blitz, offered, refusal, admin_user):
    usual = {"hide", "merge", "change_kind", "anonymise", "claim_link"}
    idle = PlayerFactory()
    assert offered(idle) == usual
    play(blitz, id="m")
    assert offered(player("ann")) == usual | {"void_all"}
    assert offered(PlayerFactory(user=admin_user)) == {"hide", "merge"}
    assert "staff" in refusal("anonymise", admin_user.player)
    make_match(blitz, "cat", "dan")
    assert offered(player("cat")) == usual - {"anonymise"}
    anonymise_player(player=idle, **staff_says())
    assert not offered(Player.objects.get(pk=idle.pk)) & {"anonymise", "claim_link"}


def test_restoring_a_players_matches_needs_one_that_was_voided_with_them(
    blitz, admin_client, offered
):
    play(blitz, id="m")
    void(blitz, "m")
    ann = player("ann")
    assert "restore_all" not in offered(ann)
    seal = choose(admin_client, "void_all", ann).context["seal"]
    choose(admin_client, "void_all", ann, step="apply", seal=seal, reason="Why")
    assert offered(ann) & {"void_all", "restore_all"} == {"restore_all"}


def test_on_what_has_already_happened(blitz, offered, refusal):
    now = timezone.now()
    key, _ = create_api_key(game=blitz.game, name="Old", can=["read"])
    assert offered(key) == {"revoke"}
    ApiKey.objects.update(revoked_at=now)
    assert (offered(key), "revoked already" in refusal("revoke", key)) == (set(), True)
    abandon(blitz, at=now), abandon(blitz, at=now)
    follow_strikes(now)
    pardon(Participant.objects.filter(result="abandoned"), **staff_says())
    assert "no longer in force" in refusal("lift", Restriction.objects.get())
    assert "pardoned already" in refusal("pardon_some", Abandonment.objects.first())
    ban_player(player=player("ann"), game=None, until=None, **staff_says())
    lift_ban(Ban.objects.get(), **staff_says())
    assert "no longer in force" in refusal("lift", Ban.objects.get())
    assert "running already" in refusal("resume", Queue.objects.get())
    assert "not void" in refusal("restore", Match.objects.first())


def test_a_request_for_a_record_that_has_an_account_can_only_be_declined(db, offered):
    taken = PlayerFactory(user=UserFactory())
    asked = ClaimRequest.objects.create(user=UserFactory(), player=taken, created_at=day(1))
    assert offered(asked) == {"decline"}


def test_a_snapshot_is_offered_for_amending_only_after_a_correction(blitz, offered):
    add_season(blitz)
    play(blitz, id="m", at=day(11))
    turn_seasons(day(21))
    assert "amend" not in offered(Season.objects.get())
    void(blitz, "m")
    assert "amend" in offered(Season.objects.get())


def test_an_import_that_was_synced_names_the_one_to_undo_first(admin_client, tmp_path):
    make_format(preset="club")
    for last in "Bob,Cat", "Cat,Bob":
        rows = f"date,winner,loser\n2024-01-02,Ann,Bob\n2024-01-03,Ann,Cat\n2024-01-04,{last}\n"
        (path := tmp_path / "results.csv").write_text(rows)
        run("import_matches", "chess/blitz", str(path), "--sync")
    page = admin_client.get(list_url(Import)).text
    assert page.count(">Undo</a>") == 1
    assert f"Undo import {Import.objects.latest('pk').pk} first" in page


def test_the_last_superuser_has_no_delete_button(admin_client, admin_user):
    def has_button():
        return "deletelink" in admin_client.get(f"{list_url(User)}{admin_user.pk}/change/").text

    assert not has_button()
    User.objects.create_superuser("heir", password="x")
    assert has_button()
