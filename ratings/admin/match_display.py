"""A match of any shape, as admin shows it."""

from typing import Any

from django.utils.html import format_html

from ratings.admin.display import grid, link_to
from ratings.engine.sides import Seat
from ratings.matches.reading import describe_matches
from ratings.matches.shapes import MatchView
from ratings.matches.wording import seats_in_words
from ratings.messages.words import why_excluded
from ratings.models import Match

_MOST_NAMED = 10
_COLUMNS = {
    "team": "Team",
    "place": "Place",
    "result": "Result",
    "score": "Score",
    "advantage": "Advantage",
    "substitute": "Substitute",
    "part": "Part",
    "party": "Party",
    "handicap": "Handicap",
    "ai_level": "AI level",
    "before": "Before",
    "after": "After",
    "deviation": "Deviation",
    "k": "K",
    "share": "Scored",
    "expected": "Expected",
}


def sides_in_words(match: Match) -> str:
    players = list(match.participants.all())
    if len(players) > _MOST_NAMED:
        return f"{len(players)} players"
    seats = [Seat(*(getattr(player, name) for name in Seat._fields)) for player in players]
    return seats_in_words([str(seat.player) for seat in players], seats)


def participants_table(match: Match) -> str:
    """Without the columns that this match has no use for."""
    [view] = describe_matches(match.format, [match.pk])
    rows: list[Any] = view["participants"]
    columns = [name for name in _COLUMNS if any(_cell(row[name]) is not None for row in rows)]
    if all(row["part"] == 1 for row in rows):
        columns.remove("part")
    table = grid(
        ["Player", *(_COLUMNS[name] for name in columns)],
        (
            [link_to(seat.player), *(_cell(row[name]) for name in columns)]
            for seat, row in zip(match.participants.all(), rows, strict=True)
        ),
    )
    return format_html("{}<p>{}</p>", table, view["advice"]) if view["advice"] else table


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else None
    return f"{round(value, 6):.15g}" if isinstance(value, float) else value


def outcome_in_words(match: MatchView) -> str:
    if match["counted"]:
        named, rest = match["participants"][:_MOST_NAMED], len(match["participants"]) - _MOST_NAMED
        moves = ", ".join(f"{p['name']} {p['before']} → {p['after']}" for p in named)
        return f"{moves}, and {rest} more" if rest > 0 else moves
    if match["reasons"]:
        outcome = f"it does not count ({why_excluded(match['reasons'], match['kind'])})"
        return f"{outcome}. {match['advice'].removesuffix('.')}" if match["advice"] else outcome
    return "not yet rated"
