"""A club's members, its game's server and its staff, each at their own door."""

import itertools
import random

from django.contrib.auth.models import User
from django.test import Client

from matchmaking.queue.admission import fixtures_holding
from ratings.accounts.players import ensure_account
from ratings.models import Match, Player
from ratings.models.fixtures import Fixture
from ratings.site.api_keys import create_api_key
from tests.factories import PlayerFactory, make_format

PAGES, API = "/games/pong/open/", "/api/v1/games/pong/formats/open/"


class Club:
    def __init__(self, seed, team_size):
        self.dice, self.serial, self.team_size = random.Random(seed), itertools.count(), team_size
        self.format = make_format("pong/open", "club", team_size=team_size)
        can = ["read", "report", "queue", "correct", "tournaments"]
        self._key = create_api_key(game=self.format.game, can=can)[1]
        self._sessions, self._guests = {}, []
        self._staff = self._sign_in(User.objects.create_superuser("staff"))
        self.focus = None  # While this is a fixture, every step is about it.
        self.closed_by_a_ban = set()

    # Doors. Each call makes a new client, so that steps can run in threads.

    def browser(self, player):
        return self._browser_of(player.user_id)

    def admin(self):
        return self._browser_of(self._staff)

    def server(self):
        return Client(headers={"Authorization": f"Bearer {self._key}"})

    def call(self, method, path, body=None):
        return getattr(self.server(), method)(API + path, body or {}, "application/json")

    def _sign_in(self, user):
        (client := Client()).force_login(user)
        self._sessions[user.pk] = client.cookies.output(attrs=[], header="", sep=";")
        return user.pk

    def _browser_of(self, user_id):
        (client := Client()).cookies.load(self._sessions.get(user_id, ""))
        return client

    # Who and what a step is about

    def members(self):
        """Newcomers replace those who are erased or hidden."""
        active = Player.objects.filter(user__is_active=True, hidden=False).order_by("pk")
        for _ in range(4 * self.team_size - active.count()):
            self._sign_in(ensure_account(self._newcomer()))
        return list(active)

    def guest(self):
        if not (guest := Player.objects.filter(pk__in=self._guests, merged_into=None).first()):
            self._guests.append((guest := self._newcomer()).pk)
        return guest

    def lineup(self, mostly_free=False):
        """Enough members for a match, one side after the other."""
        members = self.dice.sample(members := self.members(), len(members))
        if mostly_free:
            members.sort(key=lambda one: fixtures_holding(one.pk, self.format.game_id).exists())
        return members[: 2 * self.team_size]

    def recent(self, rows):
        return self.dice.choice(list(rows.order_by("-pk")[:2]) or [None])

    def contest(self):
        """The ID and seats of a recent fixture, most often an open one, or of a match."""
        pools = [Fixture.objects.open()] * 3 + [Fixture.objects.all(), Match.objects.all()]
        one = self.focus or self.recent(self.dice.choice(pools)) or self.recent(Fixture.objects)
        seats = one.seats if isinstance(one, Fixture) else one.participants
        return one.external_id, list(seats.select_related("player").order_by("seat"))

    def someone(self):
        return self.dice.choice(self.contest()[1]).player

    def match(self):
        own = Match.objects.filter(fixture=self.focus) if self.focus else Match.objects
        return self.recent(own)

    def _newcomer(self):
        return PlayerFactory(external_id=f"player{next(self.serial)}")
