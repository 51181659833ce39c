"""Builders for tests. They go through the product's own functions wherever one exists."""

import itertools
from datetime import UTC, datetime, timedelta

import factory
from django.contrib.auth.models import User
from django.utils import timezone

from ratings.engine.presets import PRESETS
from ratings.formats.registry import create_format
from ratings.matches.schema import MatchReport
from ratings.matches.storing import store_results
from ratings.models import Player, Standing
from ratings.settling.settle import settle

START = datetime(2025, 1, 1, tzinfo=UTC)
_OTHER_SIDE = {"win": "loss", "loss": "win", "draw": "draw", "abandoned": "win"}
_serial = itertools.count()


class UserFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = User

    username = factory.Sequence("user{}".format)
    password = factory.django.Password("correct horse battery")


class PlayerFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Player

    external_id = factory.Sequence("player{}".format)
    name = factory.SelfAttribute("external_id")


def day(days, **more):
    return START + timedelta(days=days, **more)


def make_format(path="chess/blitz", preset="tiered", **rules):
    game, slug = path.split("/")
    return create_format(game=game, slug=slug, rules=PRESETS[preset].replace(**rules), now=START)


def match_json(first="ann", second="bob", result="win", *, at=None, **fields):
    """A 1v1 as the API takes it. `result` is the first side's; a side may be a dict."""
    sides = [side if isinstance(side, dict) else {"player": side} for side in (first, second)]
    results = [result, _OTHER_SIDE[result]]
    return {
        "id": f"m{next(_serial)}",
        "duration": 600,
        **({"ended_at": at.isoformat()} if at else {}),
        "participants": [{"result": r, **side} for side, r in zip(sides, results, strict=True)],
        **fields,
    }


def report(*args, **fields):
    return MatchReport.model_validate(match_json(*args, **fields))


def record(format, *reports, now=None):
    """Store and rate results."""
    now = now or timezone.now()
    receipt = store_results(format=format, reports=reports, now=now)
    settle(format, now)
    return receipt


def play(format, *args, now=None, **fields):
    """Store and rate one 1v1, and return its ID."""
    match = report(*args, **fields)
    record(format, match, now=now)
    return match.id


def ratings_of(format, season=""):
    standings = Standing.objects.filter(scope__format=format, scope__slug=season)
    return dict(standings.values_list("player__external_id", "rating"))
