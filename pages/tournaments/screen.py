"""A tournament on the wall. Nobody can scroll there, so long lists turn their own pages."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from django.utils import timezone

from matchmaking.tournaments.models import Status, System, Tournament
from matchmaking.tournaments.reading import get_tournament
from pages.layout.addresses import whole_number
from pages.tournaments.bracket import show_bracket
from pages.tournaments.club_night import NIGHT_LASTS
from pages.tournaments.pairings import table_lines
from pages.tournaments.standings import ranked_rows, standing_line
from pages.tournaments.viewing import Viewing
from ratings.models import Format

CURRENT = "current"
_ROWS, _LARGEST_BRACKET = 15, 16


def tournament_on_screen(request: HttpRequest, format: Format) -> Tournament | None:
    """The one that the address names. `current` is the latest that is under way, if any is."""
    if not (slug := request.GET.get("tournament")):
        return None
    if slug == CURRENT:
        running = format.tournaments.filter(status=Status.RUNNING).order_by("-started_at")
        long_ago = timezone.now() - NIGHT_LASTS
        return running.exclude(system=System.SOCIAL, started_at__lt=long_ago).first()
    return get_tournament(format, slug)


def screen_context(request: HttpRequest, tournament: Tournament) -> dict[str, Any]:
    # Whoever signed in on the screen, the room sees what any visitor would.
    viewing, turn = Viewing(tournament, AnonymousUser()), whole_number(request, "turn") or 0
    board, context = viewing.board, viewing.context() | {"next_turn": turn + 1}
    if not viewing.has_begun:
        return context | {"entrants": _in_turn(viewing.listed, turn)}
    if tournament.system == System.KNOCKOUT and len(board.field) <= _LARGEST_BRACKET:
        return context | show_bracket(request, viewing)
    pairings = board.in_round(tournament.round)
    if tournament.is_knockout and not viewing.is_over:  # Several rounds can be open at once.
        pairings = [row for row in board.pairings.values() if not row.outcome]
        pairings.sort(key=lambda row: (row.round, row.table or 0))
    return context | {
        "tables": table_lines(viewing, _in_turn(pairings, turn)),
        "standings": [standing_line(viewing, row) for row in _in_turn(ranked_rows(viewing), turn)],
    }


def _in_turn(rows: Sequence[Any], turn: int) -> Sequence[Any]:
    starts = range(0, len(rows) or 1, _ROWS)
    start = starts[turn % len(starts)]
    return rows[start : start + _ROWS]
