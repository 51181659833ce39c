"""Matches as lines of a list, with one scope's figures."""

from datetime import datetime
from typing import Any, NamedTuple

from ratings.engine.vocabulary import HALF_POINTS, Result
from ratings.matches.reading import MatchView, ParticipantView
from ratings.models import Scope

_SCORES = ("0", "½", "1")
_REASON_LABELS = {
    "void": "void",
    "not_1v1": "not 1v1",
    "shape": "shape",
    "self_play": "self-play",
    "ai": "AI",
    "draw": "draw",
    "both_abandoned": "both left",
    "handicap": "handicap",
    "too_short": "too short",
    "farming": "repeat pairing",
}


class LinePlayer(NamedTuple):
    player: str
    name: str
    result: str | None
    ai_level: int | None
    before: int | None
    after: int | None
    change: int | None
    played: int | None


class Line(NamedTuple):
    id: str
    ended_at: datetime | None
    first: LinePlayer
    second: LinePlayer | None  # none unless it is a 1v1
    others: int
    score: str
    note: str  # why no rating moved
    combined_rating: int | None
    is_decay: bool = False  # a history mixes these with lines of decay


def figures_in(side: ParticipantView, *, season: bool) -> Any:
    """A side's arithmetic in its season or in all time, or None if there is none."""
    figures = side["season"] if season else side
    return figures if figures and figures["before"] is not None else None


def score_of(match: MatchView, sides: list[ParticipantView]) -> str:
    if len(sides) != 2 or match["ended_at"] is None:
        return "vs"
    return "–".join(_SCORES[HALF_POINTS[str(side["result"])]] for side in sides)


def line_of(match: MatchView, scope: Scope | None = None, viewpoint: str | None = None) -> Line:
    """The player whose ID is `viewpoint` comes first, or else the winner."""
    sides = sorted(
        match["participants"], key=lambda s: (s["player"] != viewpoint, s["result"] != Result.WIN)
    )
    season = scope is not None and not scope.is_all_time
    return Line(
        match["id"],
        match["ended_at"],
        first=_side(sides[0], season),
        second=_side(sides[1], season) if len(sides) == 2 else None,
        others=len(sides) - 1,
        score=score_of(match, sides),
        note=_note(match, figures_in(sides[0], season=season)),
        combined_rating=match["combined_rating"],
    )


def _side(side: ParticipantView, season: bool) -> LinePlayer:
    figures = figures_in(side, season=season) or {}
    numbers = map(figures.get, ("before", "after", "change", "played"))
    return LinePlayer(side["player"], side["name"], side["result"], side["ai_level"], *numbers)


def _note(match: MatchView, figures: Any) -> str:
    if match["counted"] is None:
        return "Not yet rated"
    if match["reasons"]:
        labels = _REASON_LABELS | {"kind": match["kind"]}
        return f"Excluded: {', '.join(labels[reason] for reason in match['reasons'])}"
    return "Beginner limit" if figures and figures["beginner_limit"] else ""
