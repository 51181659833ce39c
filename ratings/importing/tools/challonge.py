"""Tournaments as version 1 of Challonge's API gives them, with their participants and matches."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any, Literal

from ratings.importing.bad_rows import BadRow
from ratings.importing.tools.items import (
    DRAW,
    Item,
    Played,
    Shape,
    SharedNames,
    Skipped,
    ToolFile,
    shaped,
    shaped_or_refused,
    stranger_won,
    unlisted,
)
from ratings.messages.message import Message

_HEADERS = ["ID", "Date", "Player 1", "Player 2", "Winner", "Result", "Event"]
# Organisers mark a disqualification with a score below zero, as in 0--1.
_NEGATIVE_SCORE = re.compile(r"(^|[-,])\s*-\d")


class _Participant(Shape):
    id: str
    name: str | None = None
    display_name: str | None = None
    username: str | None = None
    #: The matches of a group stage know a participant by one of these.
    group_player_ids: list[str] | None = None

    @property
    def known_as(self) -> str:
        return self.name or self.display_name or self.username or ""


class _Tournament(Shape):
    name: str | None = None
    started_at: str | None = None
    participants: list[_Participant]


class _Match(Shape):
    id: str
    state: Literal["pending", "open", "complete"]
    player1_id: str | None = None
    player2_id: str | None = None
    winner_id: str | None
    scores_csv: str | None = None
    forfeited: bool | None = None
    completed_at: str | None = None
    updated_at: str | None = None


def challonge_file(document: Any) -> ToolFile | None:
    listed = document if isinstance(document, list) else [document]
    if not listed or not _is_tournament(_unwrapped(listed[0], "tournament")):
        return None
    description = Message("read_as_challonge", "Read as Challonge's, each match counted as a line.")
    return ToolFile(description, _HEADERS, lambda: _items(listed))


def _unwrapped(value: Any, key: str) -> Any:
    return value.get(key, value) if isinstance(value, dict) else value


def _is_tournament(value: Any) -> bool:
    if not isinstance(value, dict) or not isinstance(value.get("matches"), list):
        return False
    matches = (_unwrapped(match, "match") for match in value["matches"])
    return ("tournament_type" in value or "participants" in value) and any(
        isinstance(match, dict) and match.keys() >= {"player1_id", "state"} for match in matches
    )


class _Lists(Shape):
    participants: list[Any]
    matches: list[Any]


def _items(listed: list[Any]) -> Iterator[Item]:
    lines = count(1)
    for wrapped in listed:
        written = _unwrapped(wrapped, "tournament")
        lists = shaped_or_refused(_Lists, written, "Challonge")
        entered = [_unwrapped(one, "participant") for one in lists.participants]
        tournament = shaped_or_refused(
            _Tournament, written | {"participants": entered}, "Challonge"
        )
        people = tournament.participants
        names = {key: one.known_as for one in people for key in one.group_player_ids or ()}
        names |= {one.id: one.known_as for one in people}
        namesakes = SharedNames(one.known_as for one in people)
        for value, line in zip(lists.matches, lines, strict=False):
            match = shaped(_Match, _unwrapped(value, "match"), line)
            if isinstance(match, BadRow):
                yield match
            else:
                yield _why_skipped(match) or _item(line, match, tournament, names, namesakes)


def _why_skipped(match: _Match) -> Skipped | None:
    if match.state != "complete":
        return Skipped.FIXTURE
    if not (match.player1_id and match.player2_id):
        return Skipped.BYE
    if match.forfeited:
        return Skipped.FORFEIT
    return Skipped.DISQUALIFICATION if _NEGATIVE_SCORE.search(match.scores_csv or "") else None


def _item(
    line: int, match: _Match, tournament: _Tournament, names: dict[str, str], namesakes: SharedNames
) -> Item:
    keys = [match.player1_id or "", match.player2_id or ""]
    for key in keys:
        if not names.get(key):
            return unlisted(line, key)
    sides = [names[key] for key in keys]
    winner = DRAW if match.winner_id in (None, "tie") else names.get(match.winner_id or "")
    if winner is None or winner not in (DRAW, *sides):
        return stranger_won(line)
    when = match.completed_at or match.updated_at or tournament.started_at or ""
    shown = [match.scores_csv or "", tournament.name or ""]
    row = [f"challonge-{match.id}", when, *sides, winner, *shown]
    return namesakes.among(sides, line) or Played(line, [row])
