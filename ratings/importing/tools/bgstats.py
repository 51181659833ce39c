"""The export of the BG Stats app, which holds the plays of any number of board games."""

import re
from collections import defaultdict
from collections.abc import Iterator
from math import prod
from typing import Any

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.importing.bad_rows import BadRow
from ratings.importing.cells import as_number, excerpt
from ratings.importing.tools.items import (
    Item,
    Played,
    Shape,
    SharedNames,
    Skipped,
    ToolFile,
    shaped,
    shaped_or_refused,
    unlisted,
)
from ratings.messages.message import Message

_HEADERS = ["Match", "Match ID", "Date", "Minutes", "Player", "Team", "Place", "Points"]
_PRODUCT = r"\d{1,9}(?:[.,]\d{1,9})?(?:\*\d{1,9}(?:[.,]\d{1,9})?){0,3}"


class _CamelCase(Shape):
    model_config = ConfigDict(alias_generator=to_camel)


class _Player(_CamelCase):
    id: str
    name: str = ""
    is_anonymous: bool | None = None


class _Game(_CamelCase):
    id: str
    name: str
    cooperative: bool | None = None
    highest_wins: bool | None = True
    no_points: bool | None = None


class _Export(_CamelCase):
    players: list[_Player]
    games: list[_Game]
    plays: list[Any]


class _Seat(_CamelCase):
    player_ref_id: str
    score: str | None = None
    winner: bool | None = None
    rank: int | None = None
    team: str | None = None


class _Play(_CamelCase):
    uuid: str = ""
    game_ref_id: str
    play_date: str
    duration_min: float | None = None
    ignored: bool | None = None
    uses_teams: bool | None = None
    manual_winner: bool | None = None
    player_scores: list[_Seat] = Field([], max_length=MAX_PARTICIPANTS)


def bgstats_file(document: Any) -> ToolFile | None:
    plays = document.get("plays") if isinstance(document, dict) else None
    if not isinstance(plays, list) or not any(
        isinstance(play, dict) and "gameRefId" in play for play in plays
    ):
        return None
    export = shaped_or_refused(_Export, document, "BG Stats")
    description = Message("read_as_bgstats", "Read as BG Stats', each play counted as a line.")
    return ToolFile(description, _HEADERS, _Plays(export).items)


class _Plays:
    def __init__(self, export: _Export) -> None:
        self._plays = export.plays
        self._players = {player.id: player for player in export.players}
        self._games = {game.id: game for game in export.games}
        self._namesakes = SharedNames(one.name for one in export.players if not one.is_anonymous)

    def items(self) -> Iterator[Item]:
        for line, written in enumerate(self._plays, 1):
            play = shaped(_Play, written, line)
            yield play if isinstance(play, BadRow) else self._item(line, play)

    def _item(self, line: int, play: _Play) -> Item:
        if play.ignored:
            return Skipped.IGNORED
        if not (game := self._games.get(play.game_ref_id)):
            cause = Message("game_not_listed", "is not in the file's list of games")
            return BadRow(line, "gameRefId", cause)
        if game.cooperative:
            return Skipped.COOPERATIVE
        rows = self._rows(line, play, game)
        return rows if isinstance(rows, Skipped) else Played(line, rows, game.name)

    def _rows(self, line: int, play: _Play, game: _Game) -> list[list[str]] | Skipped | BadRow:
        teams: dict[str | int, list[_Seat]] = defaultdict(list)
        for index, seat in enumerate(play.player_scores):
            if seat.player_ref_id not in self._players:
                return unlisted(line, seat.player_ref_id)
            teams[seat.team if play.uses_teams and seat.team else index].append(seat)
        if len(teams) < 2:
            return Skipped.COOPERATIVE if play.player_scores[1:] else Skipped.SOLO
        sides = list(teams.values())
        if not isinstance(finishes := _finishes(line, sides, play, game), list):
            return finishes
        # The anonymous player is someone else each time. Those who played alone keep their order
        # without them, but a team would be a player short.
        has_teams = len(sides) < len(play.player_scores)
        named = [
            (side, finish)
            for side, finish in zip(sides, finishes, strict=True)
            if not any(self._players[seat.player_ref_id].is_anonymous for seat in side)
        ]
        if len(named) < (len(sides) if has_teams else 2):
            return Skipped.ANONYMOUS
        order = sorted(finish for _, finish in named)
        key = [str(line), play.uuid, play.play_date, str(play.duration_min or "")]
        names, rows = [], []
        for team, (side, finish) in enumerate(named, 1):
            for seat in side:
                names.append(name := self._players[seat.player_ref_id].name)
                score = None if game.no_points else _score(seat)
                ending = [str(order.index(finish) + 1), "" if score is None else f"{score:f}"]
                rows.append([*key, name, str(team) if has_teams else "", *ending])
        return self._namesakes.among(names, line) or rows


def _finishes(
    line: int, sides: list[list[_Seat]], play: _Play, game: _Game
) -> list[tuple] | Skipped | BadRow:
    """For each side, a key that is lower the better it did. Winners come first, and then ranks."""
    has_won = [any(seat.winner for seat in side) for side in sides]
    ranks = [min((seat.rank for seat in side if seat.rank), default=0) for side in sides]
    totals = [] if game.no_points else list(map(_total, sides))
    scores = [total for total in totals if total is not None]
    order: list[float] = [0] * len(sides)
    if any(ranks):
        order = [rank or max(ranks) + 1 for rank in ranks]
    elif len(scores) == len(sides):
        order = [-score if game.highest_wins else score for score in scores]
        # A play may have its own rule of scoring, which shows in who is marked as its winner.
        is_reversed = has_won == [key == max(order) for key in order] and not play.manual_winner
        order = [-key for key in order] if is_reversed else order
    elif totals and has_won.count(False) > 1:
        for seat in play.player_scores:
            if (seat.score or "").strip() and _score(seat) is None:
                cause = Message(
                    "score_not_a_sum",
                    "{cell!r} is not a number or a sum",
                    cell=excerpt(seat.score or ""),
                )
                return BadRow(line, "score", cause)
    if not any(has_won) and not any(order):
        return Skipped.FIXTURE
    return [(0, 0) if won else (1, key) for won, key in zip(has_won, order, strict=True)]


def _total(side: list[_Seat]) -> float | None:
    """A score that every teammate repeats is the team's. Otherwise each has their own."""
    scores = [score for seat in side if (score := _score(seat)) is not None]
    return None if not scores else scores[0] if len(set(scores)) == 1 else sum(scores)


def _score(seat: _Seat) -> float | None:
    """The app keeps a score as it was typed, which may be a sum such as 12+3*4-1."""
    text = "".join((seat.score or "").split())
    if not re.fullmatch(f"[-+]?{_PRODUCT}([-+]{_PRODUCT})*", text):
        return None
    terms = re.findall(f"[-+]?{_PRODUCT}", text)
    return round(sum(prod(map(as_number, term.split("*"))) for term in terms), 6)
