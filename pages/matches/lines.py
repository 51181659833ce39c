"""Matches as lines of a list, with one scope's figures."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from pages.layout.markup import number, place
from pages.layout.namesakes import tell_apart
from ratings.engine.sides import Side
from ratings.engine.vocabulary import Result
from ratings.matches.reading import sides_in
from ratings.matches.scores import score_text_of
from ratings.matches.shapes import MatchView, ParticipantView
from ratings.matches.wording import result_between
from ratings.messages.words import why_excluded
from ratings.models import Scope

#: The most players that a line names in each of its two columns.
NAMED = 3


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
    ours: list[LinePlayer]
    more_ours: int
    theirs: list[LinePlayer]  # from all the other sides, the best first
    more_theirs: int
    sides: int
    side: Side  # ours
    result: str  # a score, or such as "beat" or "=1st of 5"
    shown_score: str  # with ours first, if one was reported
    event: str | None
    note: str  # why no rating moved
    combined_rating: int | None
    is_decay: bool = False  # a history mixes these with lines of decay

    @property
    def first(self) -> LinePlayer:
        return self.ours[0]

    @property
    def second(self) -> LinePlayer | None:
        return self.theirs[0] if self.theirs else None


def figures_in(player: ParticipantView, *, season: bool) -> Any:
    """A player's arithmetic in its season or in all time, or None if there is none."""
    figures = player["season"] if season else player
    return figures if figures and figures["before"] is not None else None


def side_score(members: Sequence[ParticipantView]) -> str | None:
    """The score that a side's members share. If theirs differ, the side has none."""
    scores = {member["score"] for member in members if member["score"] is not None}
    return number(scores.pop()) if len(scores) == 1 else None


def score_of(sides: Sequence[Sequence[ParticipantView]]) -> str:
    """The scores of two sides, if both were given one."""
    scores = [score for side in sides if (score := side_score(side))]
    return "–".join(scores) if len(scores) == len(sides) == 2 else ""


def has_places(match: MatchView) -> bool:
    """Nobody came first in a match that is still on, or that everyone left."""
    return any(one["result"] not in (None, Result.ABANDONED) for one in match["participants"])


def _result(match: MatchView, ours: Side, teams: Sequence[Sequence[ParticipantView]]) -> str:
    if len(teams) > 2:
        if not has_places(match):
            return _("No winner")
        return _("{place} of {sides}").format(place=place(ours), sides=len(teams))
    if score := score_of(teams):
        return score
    return result_between(ours) if len(teams) == 2 and has_places(match) else _("vs")


def lines_of(
    matches: Sequence[MatchView], scope: Scope, viewpoint: str | None = None
) -> list[Line]:
    """The player whose ID is `viewpoint` comes first, or else the winners."""
    tell_apart(one for match in matches for one in match["participants"])
    return [_line(match, not scope.is_all_time, viewpoint) for match in matches]


def _line(match: MatchView, season: bool, viewpoint: str | None) -> Line:
    sides = sorted(sides_in(match), key=lambda side: all(m["player"] != viewpoint for m in side[1]))
    teams = [members for _side, members in sides]
    side = sides[0][0]
    # A list of matches names together all who shared first place in a race.
    is_shared = viewpoint is None and len(sides) > 2 and has_places(match)
    leading = 1 + side.tied_with if is_shared else 1
    ours = [member for team in teams[:leading] for member in team]
    ours.sort(key=lambda member: member["player"] != viewpoint)
    theirs = [member for team in teams[leading:] for member in team]
    return Line(
        match["id"],
        match["ended_at"],
        ours=[_line_player(member, season) for member in ours[:NAMED]],
        more_ours=len(ours[NAMED:]),
        theirs=[_line_player(member, season) for member in theirs[:NAMED]],
        more_theirs=len(theirs[NAMED:]),
        sides=len(sides),
        side=side,
        result=_result(match, side, teams),
        shown_score=score_of(teams) or score_text_of(match, side),
        event=match["event"],
        note=_note(match, figures_in(ours[0], season=season)),
        combined_rating=match["combined_rating"],
    )


def exclusion_note(reasons: Sequence[str], kind: str) -> str:
    return _("Excluded: {reasons}").format(reasons=why_excluded(reasons, kind))


def _line_player(one: ParticipantView, season: bool) -> LinePlayer:
    figures = figures_in(one, season=season) or {}
    numbers = map(figures.get, ("before", "after", "change", "played"))
    return LinePlayer(one["player"], one["name"], one["result"], one["ai_level"], *numbers)


def _note(match: MatchView, figures: Any) -> str:
    if match["counted"] is None:
        return _("Not yet rated")
    if match["reasons"]:
        return exclusion_note(match["reasons"], match["kind"])
    return _("Beginner limit") if figures and figures["beginner_limit"] else ""
