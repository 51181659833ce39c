"""A round's tables, in words."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from matchmaking.tournaments.scoreboard import PairingRow
from matchmaking.tournaments.systems.sheet import MARKS, Mark
from pages.layout.addresses import whole_number
from pages.layout.markup import number
from pages.tournaments.bracket import series_titles
from pages.tournaments.viewing import Viewing, one_page, side_name
from ratings.engine.moments import to_moment
from ratings.models.fixtures import FixtureSeat
from ratings.predicting.contenders import contenders_in
from ratings.predicting.trials import Trial

MARK_WORDS = {
    Mark.WIN: pgettext_lazy("result of a match", "Win"),
    Mark.DRAW: pgettext_lazy("result of a match", "Draw"),
    Mark.LOSS: pgettext_lazy("result of a match", "Loss"),
    Mark.FORFEIT_WIN: gettext_lazy("Won by forfeit"),
    Mark.FORFEIT_LOSS: gettext_lazy("Forfeited"),
    Mark.BYE: gettext_lazy("Bye"),
    Mark.REQUESTED_BYE: gettext_lazy("Requested bye"),
    Mark.REST: gettext_lazy("Sits out"),
}
_WINS = (Mark.WIN, Mark.FORFEIT_WIN)
_NOTED = (Mark.FORFEIT_LOSS, Mark.BYE, Mark.REQUESTED_BYE, Mark.REST)


class TableSide(NamedTuple):
    entrants: list[Any]
    name: str
    points: str  # empty until there is a result
    has_won: bool
    note: str


class TableLine(NamedTuple):
    pairing: PairingRow
    sides: list[TableSide]
    title: str  # of its series in a knockout
    is_own: bool


def table_lines(viewing: Viewing, pairings: Sequence[PairingRow]) -> list[TableLine]:
    worth, titles = viewing.tournament.points.by_mark(), series_titles(viewing)
    claims, games, lines = _claims(pairings), _game_numbers(viewing), []
    for pairing in pairings:
        marks = MARKS[pairing.outcome] if pairing.outcome else (None, None)
        sides = [
            TableSide(
                side,
                side_name(side),
                number(float(worth[mark])) if mark and mark != Mark.REST else "",
                mark in _WINS,
                str(MARK_WORDS[mark]) if mark in _NOTED else claims.get((pairing.id, index), ""),
            )
            for index, (side, mark) in enumerate(
                zip((pairing.first, pairing.second), marks, strict=False)
            )
        ]
        is_own = viewing.own in pairing.first + pairing.second
        title = titles.get(pairing.series, "")
        if game := games.get(pairing.id):
            title = _("{series}, game {number}").format(series=title, number=game)
        lines.append(TableLine(pairing, sides, title, is_own))
    return lines


def _game_numbers(viewing: Viewing) -> dict[int, int]:
    """By a pairing's key, its number in a series that can have several games."""
    if not viewing.tournament.is_knockout:
        return {}
    return {
        line.key: game
        for series in viewing.board.progress.series
        if viewing.tournament.best_of > 1 or len(series.lines) > 1
        for game, line in enumerate(series.lines, 1)
    }


def _claims(pairings: Sequence[PairingRow]) -> dict[tuple[int, int], str]:
    """By a pairing's key and a side's index, what a report that is not confirmed says of it."""
    if not (keys := [row.id for row in pairings if row.is_played and not row.outcome]):
        return {}
    words = {"win": _("Said to have won"), "draw": _("Said to have drawn")}
    seats = FixtureSeat.objects.filter(fixture__pairing__in=keys, result__in=list(words))
    claims = seats.values_list("fixture__pairing", "side", "result")
    return {(key, side): words[result] for key, side, result in claims}


def show_pairings(request: HttpRequest, viewing: Viewing) -> dict[str, Any]:
    board, tournament = viewing.board, viewing.tournament
    rounds = range(1, board.last_round + 1)
    asked = whole_number(request, "round") or 0
    round = asked if asked in rounds else tournament.round
    page = one_page(request, board.in_round(round), lambda row: row.first + row.second)
    chances = _chances(viewing, page["rows"]) if viewing.is_social else {}
    lines = [(line, chances.get(line.pairing.id)) for line in table_lines(viewing, page["rows"])]
    return page | {"round": round, "rounds": rounds, "rows": lines}


def _chances(viewing: Viewing, pairings: Sequence[PairingRow]) -> dict[int, tuple[str, str]]:
    """By the key of each open pairing, its sides' chances to win."""
    format, now = viewing.tournament.format, to_moment(timezone.now())
    sides = {
        row.id: [[one.players[0].id for one in side] for side in (row.first, row.second)]
        for row in pairings
        if not row.outcome
    }
    # After a merge, one player can be in two seats until the report is decided.
    players = list({player for both in sides.values() for side in both for player in side})
    known = dict(zip(players, contenders_in(format, players, "players"), strict=True))
    chances = {}
    for key, both in sides.items():
        teams = [[known[player] for player in side] for side in both]
        percent = round(100 * Trial(format.rules, teams, now).chances()[0][-1])
        chances[key] = (str(percent), str(100 - percent))
    return chances
