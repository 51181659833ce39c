"""The Organise page, and the next step that an organiser sees above the tournament."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from matchmaking.tournaments.models import Status, System
from matchmaking.tournaments.notes import note_in_words, unread_notes
from matchmaking.tournaments.pairing_job import is_pairing
from pages.tournaments.organising import Organising, pairings_seen
from pages.tournaments.people import entrant_size, offered_players
from pages.tournaments.pressing import answer, for_organisers
from pages.tournaments.viewing import Viewing, one_page, tournament_at

_TICKED_AT_ONCE = 200
_MOST_GROUPS = 64


@for_organisers
def show_desk(request: HttpRequest, **address: str) -> HttpResponse:
    tournament = tournament_at(**address)
    if request.method == "POST":
        return answer(request, Organising(request, tournament).act)
    viewing, find = Viewing(tournament, request.user), request.GET.get("find", "").strip()
    board = viewing.board
    staying = [one for one in board.entrants.values() if not one.is_withdrawn]
    staying.sort(key=lambda one: one.name.casefold())
    entered = [player.key for one in staying for player in one.players]
    size = entrant_size(tournament)
    offered = offered_players(tournament.format, search=find, besides=entered)
    if find and size > 1:  # A team is ticked in one go, so whoever is found joins the others.
        offered = list(dict(offered + offered_players(tournament.format, besides=entered)).items())
    tables = [row for row in board.in_round(tournament.round) if row.second]
    seated = {one.id for row in tables for one in row.first + row.second}
    unseated = [one for one in staying if one.id not in seated and one.seed]
    side = range((tournament.team_size or 1) if viewing.is_social else 1)
    finished = tournament.format.tournaments.filter(status=Status.FINISHED).order_by("-pk")
    context = {
        **viewing.context("organise"),
        **next_step(viewing),
        **one_page(request, staying, lambda row: [row], _TICKED_AT_ONCE),
        "staying": staying,
        "find": find,
        "offered": offered,
        "entrant_size": size,
        "is_unplayed": not any(row.has_result for row in tables),
        "has_results": any(row.is_played for row in board.pairings.values()),
        "unseated": unseated if len(unseated) >= 2 * len(side) else [],
        "side": side,
        "may_keep_apart": tournament.system in (System.SWISS, System.SOCIAL),
        "apart": [
            [board.entrants[key] for key in group if key in board.entrants]
            for group in tournament.apart
        ],
        "may_seed": may_seed(viewing),
        "groups": () if viewing.has_begun else finished[:_MOST_GROUPS],
    }
    return render(request, "pages/tournaments/desk.html", context)


def next_step(viewing: Viewing) -> dict[str, Any]:
    tournament, board = viewing.tournament, viewing.board
    present = [one for one in board.entrants.values() if one.is_present and not one.is_withdrawn]
    return {
        "notes": [(note.pk, note_in_words(note)) for note in unread_notes(tournament)],
        "to_undo": board.to_undo() if viewing.has_begun else [],
        "is_pairing": is_pairing(tournament),
        "awaited": tournament.pairings.filter(outcome=None).count(),
        "next_round": None if viewing.is_over or board.is_all_paired else tournament.round + 1,
        "present": len(present),
        "pairings_seen": pairings_seen(tournament),
    }


def may_seed(viewing: Viewing) -> bool:
    if not viewing.has_begun:
        return not viewing.is_social
    is_open = viewing.tournament.is_knockout and not viewing.is_over
    return is_open and not any(row.has_result for row in viewing.board.pairings.values())
