import pytest
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.contrib.sessions.models import Session

from matchmaking.models import Ticket
from ratings.corrections.anonymising import anonymise_player
from ratings.messages.refusals import Conflict
from ratings.models import AuditEntry, Event, Player
from seasons.closing import amend_season, close_season
from seasons.schedule import create_season
from tests.admin_actions import list_url
from tests.commands import run
from tests.every_row import every_row
from tests.factories import START, UserFactory, day, play
from tests.matchmaking.helpers import NOW, STAFF, fresh, join, player


def test_no_table_holds_the_old_name_or_id(blitz, client, admin_client):
    season = create_season(game=blitz.game, slug="s", starts_at=START, ends_at=day(2), now=START)
    play(blitz, {"player": "steam:77", "name": "Zelda Quux"}, at=day(1))
    close_season(season, now=day(3), **STAFF)
    zelda = player("steam:77")
    user = UserFactory(username="zelda", email="zelda@example.com", last_name="Quux")
    EmailAddress.objects.create(user=user, email=user.email)
    SocialAccount.objects.create(user=user, provider="steam", uid="77", extra_data={"n": "Zelda"})
    client.force_login(user)
    for name in "Zelda Quux", "Princess Zelda":
        admin_client.post(f"{list_url(Player)}{zelda.pk}/change/", {"name": name, "user": user.pk})
    run("void_matches", "chess/blitz", "--player", "steam:77", "--reason", "zelda quux cheated")
    amend_season(season, now=day(4), actor="kim", reason="Without Princess Zelda.")
    own, wary = join(blitz, "steam:77"), join(blitz, "cy", avoid=["steam:77"])

    anonymise_player(player=zelda, actor="kim", reason="steam:77 asked", now=NOW)

    Event.objects.filter(type="player.erased").delete()  # which holds the ID until it is pruned
    for table, rows in every_row().items():
        assert not any(word in str(rows).lower() for word in ("zelda", "quux", "steam:77")), table
    assert (fresh(own).status, fresh(wary).avoid) == ("cancelled", [zelda.external_id])
    assert AuditEntry.objects.get(action="void matches").reason == "Anonymous cheated"
    assert Session.objects.count() == 1  # that of staff


def test_a_staff_account_is_not_wiped_with_its_player(blitz, admin_user):
    play(blitz)
    Player.objects.filter(name="ann").update(user=admin_user)
    with pytest.raises(Conflict, match="staff"):
        anonymise_player(player=player("ann"), now=NOW, **STAFF)


def test_a_disabled_account_s_ticket_ends(blitz):
    join(blitz, "ann")
    Player.objects.update(user=(user := UserFactory()))
    user.is_active = False
    user.save()
    assert Ticket.objects.get().status == "cancelled"
