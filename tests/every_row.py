"""A site with something of each sort in it, and all that it holds, for comparing copies."""

from allauth.account.models import EmailAddress
from django.apps import apps
from django.contrib.auth.models import Group, Permission
from django.utils import timezone

from matchmaking.tournaments.models import Note
from matchmaking.tournaments.notes import tell_organiser
from ratings.models import Delivery, Player, Webhook
from ratings.models.games import PERMISSIONS
from ratings.site.api_keys import create_api_key
from ratings.strengths.publishing import refit
from seasons.closing import close_season
from seasons.schedule import create_season
from tests.factories import UserFactory, day, make_format, play
from tests.matchmaking.tournaments.helpers import enter, make_tournament, pair, rule, to_play

AWKWARD_NAME = "Zoë \\N 'tab' \"100%\" 🏆"


def populate():
    """Returns an API key for chess."""
    blitz = make_format()
    dates = {"starts_at": day(0), "ends_at": day(9)}
    spring = create_season(game=blitz.game, slug="spring", now=day(0), **dates)
    play(blitz, {"player": "ann", "name": AWKWARD_NAME, "handicap": 0.1}, at=day(1))
    play(blitz, "bob", "cy", "draw", at=day(2, microseconds=7))
    close_season(spring, now=day(10), actor="staff", reason="Two lines\nand a\ttab")
    refit(blitz.all_time_id, day(10))
    ann = UserFactory(username="ann")
    EmailAddress.objects.create(user=ann, email="ann@example.com", primary=True)
    Player.objects.filter(external_id="ann").update(user=ann)
    referees = Group.objects.create(name="Referees")
    referees.permissions.set(Permission.objects.filter(codename="view_match"))
    ann.groups.add(referees)
    webhook = Webhook.objects.create(game=blitz.game, types=["match.rated"], is_active=False)
    Delivery.objects.create(
        webhook=webhook, first_position=1, last_position=1, created_at=timezone.now()
    )
    cup = make_tournament(blitz, "swiss", 0, organiser=Player.objects.get(user=ann), rounds=2)
    for player in "ann", "bob", "cy":
        enter(cup, player)
    pair(cup)
    rule(cup, to_play(cup)[0], "first_by_forfeit")
    tell_organiser(cup, Note.Kind.NOT_PAIRED, timezone.now(), round=2)
    return create_api_key(game=blitz.game, can=PERMISSIONS)[1]


def every_row():
    """As the ORM reads them, and so alike on both databases."""
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
    }
