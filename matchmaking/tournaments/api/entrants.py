"""Entering, withdrawing and seeding."""

from typing import Annotated

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Router
from pydantic import Field

from matchmaking.tournaments import entering
from matchmaking.tournaments.api.routing import (
    TAGS,
    TOURNAMENT,
    Key,
    Keys,
    RoundNumber,
    as_it_stands,
    organisers_key,
    own_tournament,
)
from matchmaking.tournaments.api.shapes import EntrantView, TournamentView, describe_entrant
from matchmaking.tournaments.models import Tournament
from matchmaking.tournaments.reading import get_tournament
from matchmaking.tournaments.scoreboard import entrants_of, no_such_entrant
from matchmaking.tournaments.setup import MAX_ENTRANTS, MAX_ROUNDS, Name, Slug
from ratings.api.responses import PROBLEMS, respond
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.matches.schema import Input, Text
from ratings.messages.refusals import Refusal
from ratings.models import Player
from ratings.players.identities import Newcomer, find_or_create_players

router = Router(tags=TAGS, auth=organisers_key)
_ENTRANT = f"{TOURNAMENT}/entrants/{{entrant}}"
_ONE, _WHOLE = {200: EntrantView, **PROBLEMS}, {200: TournamentView, **PROBLEMS}


class NewEntrant(Input):
    players: list[Text] = Field(min_length=1, max_length=MAX_PARTICIPANTS)
    name: Name | None = Field(None, description="A team's own.")
    present: bool | None = Field(None, description="True by default, unless there is a check-in.")


class EntrantChanges(Input):
    present: bool | None = None
    byes: Annotated[list[RoundNumber], Field(max_length=MAX_ROUNDS)] | None = Field(
        None, description="All the rounds that they ask to miss."
    )


class Seeds(Input):
    entrants: Keys = Field(description="The top seeds in order. The rest follow by rating.")


class KeptApart(Input):
    groups: list[Keys] = Field(max_length=MAX_ENTRANTS, description="No two of a group meet.")


class Qualifiers(Input):
    tournaments: list[Slug] = Field(min_length=1, max_length=64, description="Of this format.")
    top: int = Field(ge=1, le=MAX_ENTRANTS, description="How many come through from each.")


@router.post(f"{TOURNAMENT}/entrants", response={frozenset({200, 201}): EntrantView, **PROBLEMS})
def add_entrant(
    request: HttpRequest, game: str, format: str, id: str, asked: NewEntrant
) -> HttpResponse:
    """Enter a player or a team, late too. 200: they were entered, and are back if they withdrew."""
    tournament = own_tournament(request, game, format, id)
    game_id = tournament.format.game_id
    with transaction.atomic():
        found = find_or_create_players({one: Newcomer(one, None, game_id) for one in asked.players})
        for external_id, player in found.items():
            if clash := player.kind_clash(external_id, False, game_id):
                raise Refusal.saying(clash, field="players")
        players = [Player(external_id=one) for one in asked.players]
        entrant, is_new = entering.enter(
            tournament, players, name=asked.name, present=asked.present, now=timezone.now()
        )
        return respond(_describe(tournament, entrant.pk), 201 if is_new else 200)


@router.patch(_ENTRANT, response=_ONE)
def change_entrant(
    request: HttpRequest, game: str, format: str, id: str, entrant: Key, asked: EntrantChanges
) -> HttpResponse:
    """Say whether they are present, or which rounds they ask to miss."""
    tournament, now = own_tournament(request, game, format, id), timezone.now()
    with transaction.atomic():
        if asked.present is not None:
            entering.set_present(tournament, [entrant], asked.present, now=now)
        if asked.byes is not None:
            entering.set_byes(tournament, entrant, asked.byes, now=now)
        return respond(_describe(tournament, entrant))


@router.delete(_ENTRANT, response=_ONE)
def withdraw_entrant(
    request: HttpRequest, game: str, format: str, id: str, entrant: Key
) -> HttpResponse:
    """Their results stay, and they forfeit any open match. Before the start, the entry goes."""
    tournament = own_tournament(request, game, format, id)
    before = _describe(tournament, entrant)
    entering.withdraw(tournament, entrant, now=timezone.now())
    return respond({**before, "withdrawn": True})


@router.put(f"{TOURNAMENT}/seeds", response=_WHOLE)
def seed_entrants(
    request: HttpRequest, game: str, format: str, id: str, asked: Seeds
) -> HttpResponse:
    """Seed by hand, before the start. A knockout can be seeded again until it has a result."""
    tournament = own_tournament(request, game, format, id)
    entering.set_seeds(tournament, asked.entrants, now=timezone.now())
    return as_it_stands(tournament)


@router.put(f"{TOURNAMENT}/apart", response={200: KeptApart, **PROBLEMS})
def keep_entrants_apart(
    request: HttpRequest, game: str, format: str, id: str, asked: KeptApart
) -> HttpResponse:
    """In a Swiss or a club night, from the next pairing on. It replaces the earlier groups."""
    tournament = own_tournament(request, game, format, id)
    entering.keep_apart(tournament, asked.groups, now=timezone.now())
    return respond({"groups": tournament.apart})


@router.put(f"{TOURNAMENT}/qualifiers", response=_WHOLE)
def take_qualifiers(
    request: HttpRequest, game: str, format: str, id: str, asked: Qualifiers
) -> HttpResponse:
    """Replace its entrants with the best of some finished tournaments, seeded."""
    tournament = own_tournament(request, game, format, id)
    groups = [get_tournament(tournament.format, slug) for slug in asked.tournaments]
    entering.take_qualifiers(tournament, groups, top=asked.top, now=timezone.now())
    return as_it_stands(tournament)


def _describe(tournament: Tournament, key: int) -> EntrantView:
    if not (entrant := entrants_of(tournament, only=key).get(key)):
        raise no_such_entrant()
    return describe_entrant(entrant)
