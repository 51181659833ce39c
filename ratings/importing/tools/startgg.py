"""Answers of start.gg's GraphQL API. Their shape is the query's, so sets are sought anywhere."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pydantic import AliasChoices, AliasPath, Field

from ratings.importing.bad_rows import BadRow
from ratings.importing.cells import is_placeholder
from ratings.importing.tools.items import (
    Item,
    Played,
    Shape,
    Skipped,
    ToolFile,
    shaped,
    stranger_won,
)
from ratings.messages.message import Message

_HEADERS = ["Match", "Match ID", "Date", "Player", "Team", "Result", "Points", "Event"]
_COMPLETED = ("3", "COMPLETED")


def _at(*path: str) -> Any:
    return Field(None, validation_alias=AliasPath(*path))


class _Participant(Shape):
    tag: str | None = Field(
        None, validation_alias=AliasChoices("gamerTag", AliasPath("player", "gamerTag"))
    )


class _Entrant(Shape):
    id: str | None = None
    name: str | None = None
    participants: list[_Participant] | None = None

    @property
    def players(self) -> list[str]:
        tags = [one.tag or "" for one in self.participants or ()]
        if tags and all(tags):
            return tags
        # A sponsor stands before a bar, and changes between events. Partners have a slash between.
        partners = re.split(r"\s/\s", self.name or "")
        return [re.split(r"\s\|\s", name)[-1] for name in partners]


class _Slot(Shape):
    entrant: _Entrant | None
    place: int | None = _at("standing", "placement")
    score: float | None = _at("standing", "stats", "score", "value")


class _Set(Shape):
    id: str | None = None
    state: str | None = None
    slots: list[_Slot]
    winner: str | None = _at("winnerId")
    shown_score: str | None = _at("displayScore")
    completed_at: str | None = _at("completedAt")


class _Event(NamedTuple):
    """What the objects around a set say of it."""

    tournament: str = ""
    name: str = ""
    game: str = ""
    start: str = ""

    def within(self, key: str, value: Any) -> "_Event":
        if not isinstance(value, dict):
            return self
        name, start = str(value.get("name") or ""), str(value.get("startAt") or self.start)
        if key in ("tournament", "tournaments"):
            return self._replace(tournament=name or self.tournament, start=start)
        if key in ("event", "events"):
            around = self.within("tournament", value.get("tournament"))
            named = around._replace(name=name or self.name, start=start or around.start)
            return named.within("videogame", value.get("videogame"))
        return self._replace(game=name) if key == "videogame" else self


def startgg_file(document: Any) -> ToolFile | None:
    sets = list(_sets_in(document, "", _Event()))
    slots = (slot for written, _ in sets for slot in written["slots"] or ())
    if not any(isinstance(slot, dict) and "entrant" in slot for slot in slots):
        return None
    description = Message("read_as_startgg", "Read as start.gg's, each set counted as a line.")
    return ToolFile(description, _HEADERS, lambda: _items(sets))


def _sets_in(value: Any, key: str, event: _Event) -> Iterator[tuple[dict, _Event]]:
    if isinstance(value, list):
        for item in value:
            yield from _sets_in(item, key, event)
    elif isinstance(value, dict):
        event = event.within(key, value)
        if isinstance(value.get("slots", 0), list | None):
            yield value, event.within("event", value.get("event"))
            return
        for name, inner in value.items():
            if isinstance(inner, dict | list):
                yield from _sets_in(inner, key if name == "nodes" else name, event)


def _items(sets: list[tuple[dict, _Event]]) -> Iterator[Item]:
    seen: dict[str | None, _Set] = {}
    for line, (written, event) in enumerate(sets, 1):
        if isinstance(one := shaped(_Set, written, line), BadRow):
            yield one
        elif one.id and seen.get(one.id) == one:
            yield Skipped.REPEATED  # Pages overlap if a set ends while they are fetched.
        else:
            seen[one.id] = one
            yield _item(line, one, event)


def _item(line: int, match: _Set, event: _Event) -> Item:
    entrants = [slot.entrant for slot in match.slots if slot.entrant]
    is_over = match.winner or match.completed_at or match.state in _COMPLETED
    if match.shown_score == "DQ" or any((slot.score or 0) < 0 for slot in match.slots):
        return Skipped.DISQUALIFICATION
    if len(entrants) < len(match.slots) or len(entrants) < 2:
        return Skipped.BYE if is_over else Skipped.FIXTURE
    if any(one.name and is_placeholder(one.name) for one in entrants):
        return Skipped.BYE
    if not is_over and (match.state or match.model_fields_set & {"winner", "completed_at"}):
        return Skipped.FIXTURE
    if not isinstance(results := _results(line, match), list):
        return results
    key = [str(line), f"startgg-{match.id}" if match.id else "", match.completed_at or event.start]
    title = ": ".join(filter(None, (event.tournament, event.name)))
    has_teams = any(one.players[1:] for one in entrants)
    rows = [
        [*key, player, str(side) if has_teams else "", result, _text(slot.score), title]
        for side, (slot, one, result) in enumerate(
            zip(match.slots, entrants, results, strict=True), 1
        )
        for player in one.players
    ]
    return Played(line, rows, event.game or event.name)


def _results(line: int, match: _Set) -> list[str] | BadRow:
    keys = [slot.entrant and slot.entrant.id for slot in match.slots]
    places = [-slot.place for slot in match.slots if slot.place]
    scores = [slot.score for slot in match.slots if slot.score is not None]
    merits: Sequence[float] = places if len(places) == len(keys) else scores
    if match.winner and all(keys):
        merits = [key == match.winner for key in keys]
        if not any(merits):
            return stranger_won(line)
    elif len(merits) < len(keys):
        cause = Message(
            "startgg_without_winner",
            "does not say who won: ask start.gg for winnerId and each entrant's id",
        )
        return BadRow(line, "", cause)
    best = max(merits)
    for_best = "win" if merits.count(best) == 1 else "draw"
    return [for_best if merit == best else "loss" for merit in merits]


def _text(score: float | None) -> str:
    return "" if score is None else f"{score:f}"
