"""Tournaments of players `p1`, `p2` and so on, who are seeded in that order."""

import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone

from matchmaking.tournaments import entering, results, rounds
from matchmaking.tournaments.scoreboard import Scoreboard
from matchmaking.tournaments.setup import create_tournament
from matchmaking.tournaments.systems.sheet import Outcome
from ratings.messages.refusals import Refusal
from ratings.models import Player
from tests.factories import UserFactory, play


def signed():
    return {"actor": "kim", "now": timezone.now()}


def person(name):
    return Player.objects.get_or_create(external_id=name, defaults={"name": name})[0]


def organiser(**fields):
    """An account that may organise, and nothing else."""
    user = UserFactory(**fields)
    user.user_permissions.add(Permission.objects.get(codename="organise"))
    return user


def make_tournament(format, system="swiss", size=4, id="open", organiser=None, **settings):
    values = {"id": id, "name": "The Open", "system": system, **settings}
    tournament, _ = create_tournament(format=format, values=values, organiser=organiser, **signed())
    for n in range(1, size + 1):
        enter(tournament, f"p{n}")
    return tournament


def started(*args, **settings):
    tournament = make_tournament(*args, **settings)
    pair(tournament)
    return tournament


def enter(tournament, *names, **more):
    return entering.enter(tournament, list(map(person, names)), now=timezone.now(), **more)[0].pk


def pair(tournament, **options):
    tournament.refresh_from_db()
    round = tournament.round + (not options.get("again"))
    rounds.pair_round(tournament, rounds.Request(round, **options), **signed())


def board(tournament):
    tournament.refresh_from_db()
    return Scoreboard(tournament)


def key(tournament, name):
    return next(one.id for one in board(tournament).entrants.values() if one.name == name)


def names(row):
    return " ".join(one.name for one in row.first + row.second)


def awaited(tournament):
    return [row for row in board(tournament).pairings.values() if not row.outcome]


def to_play(tournament):
    return list(map(names, awaited(tournament)))


def row_of(tournament, who):
    """The latest pairing of exactly these, in either order."""
    rows = board(tournament).pairings.values()
    return [row for row in rows if sorted(names(row).split()) == sorted(who.split())][-1]


def beats(tournament, winner, loser, result="win"):
    """As a game's server reports it."""
    return play(
        tournament.format, winner, loser, result, id=row_of(tournament, f"{winner} {loser}").match
    )


def favourites_win(tournament):
    for row in awaited(tournament):
        beats(tournament, *sorted(names(row).split(), key=lambda name: int(name[1:])))


def rule(tournament, who, outcome, scores=None, **options):
    ruling = results.Ruling(outcome and Outcome(outcome), scores)
    results.set_result(tournament, row_of(tournament, who).id, ruling, **signed(), **options)


def points(tournament):
    return {row.entrant.name: row.points for row in board(tournament).standings}


def ranks(tournament):
    return {row.entrant.name: row.rank for row in board(tournament).standings}


def notes(tournament):
    return list(tournament.notes.order_by("pk").values_list("kind", flat=True))


def refusal_of(call, *args, **kwargs):
    with pytest.raises(Refusal) as raised:
        call(*args, **kwargs)
    return raised.value.message.code
