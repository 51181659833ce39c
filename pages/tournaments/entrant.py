"""One entrant's rounds, with what each added to their tie-breaks."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from matchmaking.tournaments.scoreboard import EntrantRow, StandingRow
from pages.layout.markup import number
from pages.tournaments.desk import may_seed
from pages.tournaments.pairings import MARK_WORDS
from pages.tournaments.standings import measures_of, ranked_rows, standing_line
from pages.tournaments.viewing import Viewing, tournament_at

#: How far ahead byes are offered where the number of rounds is not known yet.
_ROUNDS_AHEAD = 9


@never_cache
@require_safe
def show_entrant(request: HttpRequest, entrant: int, **address: str) -> HttpResponse:
    viewing = Viewing(tournament_at(**address), request.user)
    tournament, row = viewing.tournament, viewing.board.entrant(entrant)
    ranked = ranked_rows(viewing) if viewing.has_begun else []
    standing = next((one for one in ranked if one.entrant.id == entrant), None)
    context = viewing.context() | {
        "entrant": row,
        "bye_rounds": () if tournament.is_knockout else _bye_rounds(viewing, row),
        "may_seed": viewing.is_organiser and may_seed(viewing),
        **_rounds(viewing, row, standing),
    }
    if standing:
        line = standing_line(viewing, standing)
        figures = list(zip(measures_of(viewing), line.figures, strict=True))
        context |= {"standing": line, "figures": figures}
    return render(request, "pages/tournaments/entrant.html", context)


def _bye_rounds(viewing: Viewing, entrant: EntrantRow) -> list[int]:
    """Those that they can still have off, and those that they asked for."""
    tournament = viewing.tournament
    last = max(tournament.rounds or tournament.round + _ROUNDS_AHEAD, *entrant.byes, 0)
    paired = {cell.pairing.round for cell in viewing.board.cells[entrant.id]}
    return [n for n in range(1, last + 1) if n in entrant.byes or n not in paired]


def _rounds(viewing: Viewing, entrant: EntrantRow, standing: StandingRow | None) -> dict[str, Any]:
    """A round that they missed has no pairing, but can still add to a tie-break."""
    figures = zip(measures_of(viewing), standing.figures if standing else (), strict=False)
    summed = [(measure, dict(it.by_round), it.cut) for measure, it in figures if it.by_round]
    cells = viewing.board.cells[entrant.id]
    missed = {n for _, parts, _ in summed for n in parts} - {cell.pairing.round for cell in cells}
    rounds = [*((cell.pairing.round, cell) for cell in cells), *((n, None) for n in missed)]
    return {
        "summed": [measure for measure, _, _ in summed],
        "rounds": [
            {
                "number": round,
                "cell": cell,
                "result": cell and cell.mark and MARK_WORDS[cell.mark],
                "parts": [
                    (number(float(parts[round])) if round in parts else "", round in cut)
                    for _, parts, cut in summed
                ],
            }
            for round, cell in sorted(rounds, key=lambda each: each[0])
        ],
    }
