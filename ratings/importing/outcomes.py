"""What a cell says about who won. A reader that cannot tell raises `Invalid`."""

import re
from collections.abc import Sequence

from ratings.engine.vocabulary import Result
from ratings.importing.cells import (
    BLANKS,
    NUMBER,
    UNPLAYED,
    as_number,
    excerpt,
    says_no,
    simplified,
)
from ratings.importing.options import column_setting
from ratings.messages.message import Invalid

#: The results of the first side and the second.
Ending = tuple[str, str]
FIRST_WON: Ending = (Result.WIN.value, Result.LOSS.value)
SECOND_WON: Ending = (Result.LOSS.value, Result.WIN.value)
DRAWN: Ending = (Result.DRAW.value, Result.DRAW.value)

#: The place of one who did not finish.
LEFT = -1
#: The place, and the result, of one who is listed but did not take part.
NO_PLACE, ABSENT = -2, "absent"

_IGNORING = {role: column_setting(role) for role in ("result", "draw", "neutral", "substitute")}

_DRAWS = {"draw", "drawn", "drew", "tie", "tied", "d", "=", "1/2", "1/2-1/2", "both_bad"}
_SIDES = {
    **dict.fromkeys(("p1", "player1", "team1", "home", "white", "first"), FIRST_WON),
    **dict.fromkeys(("p2", "player2", "team2", "away", "black", "second"), SECOND_WON),
}
_FIRST_SIDES_RESULT = {
    **dict.fromkeys(("w", "win", "won", "h"), FIRST_WON),
    **dict.fromkeys(("l", "loss", "lost", "lose", "a"), SECOND_WON),
}
_DECISIVE = {"win", "loss", "p1", "p2"}
_POINTS = {1.0: FIRST_WON, 0.5: DRAWN, 0.0: SECOND_WON}
_YES = {"yes", "y", "true", "t", "1", "1.0", "x", "✓", "✔", "ja", "oui", "si"}
_YES |= {"wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}  # a spreadsheet's TRUE
_LEAVING = {"dnf", "dq", "dsq", "ret", "retired", "abandoned", "left", "quit", "forfeit"}
_DRAWING = re.compile(
    r"(draw|drawn|tie|tied)( (by|on) .*| ?\(.*\)| [-\d:]+)?|[-\d:]+ \(?(draw|tie)\)?"
    r"|0?[.,]5(-0?[.,]5)?|stalemate|(threefold )?repetition"
    r"|insufficient material|(50|fifty)[- ]moves?( rule)?"
)
# How a match was won, in words that cast no doubt on its winner.
_WINNING = re.compile(
    r"w|wins?|won|winner|victory|by|on|in|after|(check)?mate|resign(s|ed|ation)?|time(out)?|out|of"
    r"|t?ko|knockout|decision|submission|points|runs?|wickets?|sets?|pens?|penalties|shootout"
    r"|ft|aet|ot|so|overtime|extra|final|finished|played|completed?|normal|dq|disqualification"
)

_SET = r"(\d{1,3})[-:](\d{1,3})"
_ASIDE = r" ?[(\[][-\d:, ]*[)\]]"  # a tie-break or a half-time score
_MATCH_TIE_BREAK = r" \[(\d\d[-:]\d+|\d[-:]\d\d)\]$"
_EXTRA_TIME = r" ?\(?(a\.?e\.?t|ot)\.?\)?$"
_CUT_SHORT = re.compile(
    r""" [ (\[]{0,2} (?<![a-z]) (?:by\ )?
        (?: (?P<retired> ret(?:ired|'?d)? | abandoned | abd | def )
          | forfeit(?:ed)? | ff | default | walk-?\ ?over | w[/.]?o )
        (?![a-z]) [.)\]]* """,
    re.VERBOSE,
)


def is_cut_short(result: str) -> bool:
    return bool(_CUT_SHORT.search(simplified(result)))


def is_called_off(text: str) -> bool:
    return simplified(text) in UNPLAYED - BLANKS


def says_draw(text: str) -> bool:
    return simplified(text) in _DRAWS or bool(_DRAWING.fullmatch(simplified(text)))


def says_yes(text: str) -> bool:
    return simplified(text) in _YES


def higher_wins(first: float, second: float) -> Ending:
    return DRAWN if first == second else FIRST_WON if first > second else SECOND_WON


def read_result(text: str) -> Ending | None:
    """A result from the first side's point of view, or None for a match not yet played."""
    plain = simplified(text)
    if plain in UNPLAYED:
        return None
    cut_short = _CUT_SHORT.search(plain)
    plain = _CUT_SHORT.sub("", plain).strip()
    if ending := _stated(plain):
        return ending
    scores = scores_in(plain)
    if cut_short or plain == "-/-":
        # An awarded score is to nil. Any other is where play stopped, and a leader may retire.
        is_nil = [not any(side) for side in zip(*scores, strict=True)]
        if not cut_short or cut_short["retired"] or sum(is_nil) != 1:
            raise Invalid(
                "undecided_walkover",
                "{cell!r} is a retirement or walkover that does not say who won: "
                "write the winner's name, or draw",
                cell=excerpt(text),
            )
        return SECOND_WON if is_nil[0] else FIRST_WON
    if not scores:
        raise Invalid(
            "cell_not_a_result",
            "{cell!r} is not a result such as 1-0, 1/2-1/2, 3:1, .5 or 6-1 3-6 7-5",
            cell=excerpt(text),
        )
    sets = [higher_wins(*score) for score in scores]
    ending = higher_wins(sets.count(FIRST_WON), sets.count(SECOND_WON))
    if len(sets) > 1 and DRAWN in (ending, sets[-1]):
        raise Invalid(
            "unfinished_sets",
            "{cell!r} looks unfinished: write the winner's name, or draw",
            cell=excerpt(text),
        )
    return ending


def _stated(plain: str) -> Ending | None:
    """A result that is given outright, rather than as a score."""
    if re.fullmatch(NUMBER, plain):
        return _POINTS.get(as_number(plain))
    if re.fullmatch(r"\+[-/: ]*-|1f-0f?|1-0f", plain):
        return FIRST_WON
    if re.fullmatch(r"-[-/: ]*\+|0f-1f?|0-1f", plain):
        return SECOND_WON
    return _FIRST_SIDES_RESULT.get(plain) or _side_named(plain)


def scores_in(text: str) -> list[tuple[float, float]]:
    """One score, or one for each set. Empty if the text is neither."""
    plain = _CUT_SHORT.sub("", simplified(text)).strip()
    if plain != "1/2" and re.fullmatch(r"\d+/\d+(\(\d+\))?([,; ]+\d+/\d+(\(\d+\))?)*", plain):
        plain = plain.replace("/", "-")
    plain = re.sub(r"^(\d+) ?[x×] ?(?=\d+$)", r"\1-", plain)  # as Brazil writes a score
    plain = re.sub(_MATCH_TIE_BREAK, r" \1", plain)
    plain = re.sub(_EXTRA_TIME, "", re.sub(_ASIDE, "", plain))
    # A workbook keeps a typed 3:1 as the time 03:01:00.
    if score := re.fullmatch(f"({NUMBER})[-:]({NUMBER})(?::00)?", plain):
        return [(as_number(score[1]), as_number(score[2]))]
    if re.fullmatch(f"{_SET}([,;/ ]+{_SET})+", plain):
        return [(int(one), int(other)) for one, other in re.findall(_SET, plain)]
    return []


def read_winner(text: str) -> Ending | None:
    """A winner's cell that holds neither side's name."""
    plain = simplified(text)
    if plain in UNPLAYED:
        return None
    by_place = {"1": FIRST_WON, "a": FIRST_WON, "2": SECOND_WON, "b": SECOND_WON}
    if ending := by_place.get(plain) or _side_named(plain):
        return ending
    raise Invalid(
        "cell_not_a_side",
        "{cell!r} is not one of this row's players, p1, p2 or draw",
        cell=excerpt(text),
    )


def _side_named(plain: str) -> Ending | None:
    return DRAWN if says_draw(plain) else _SIDES.get(re.sub(r"[ _]|wins?$|won$", "", plain))


def read_remark(text: str) -> Ending | None:
    """A result beside a winner and a loser. A score does not override them, but a draw does."""
    plain = simplified(text)
    if plain in UNPLAYED:
        return FIRST_WON if plain in BLANKS else None
    if says_draw(text):
        return DRAWN
    if not all(
        map(
            _WINNING.fullmatch,
            re.findall(r"[^\W\d]+", _CUT_SHORT.sub(" ", re.sub(_EXTRA_TIME, "", plain))),
        )
    ):
        raise Invalid(
            "cell_not_a_remark",
            "{cell!r} is not a score, a win or a draw. To ignore it, add {ignoring}",
            cell=excerpt(text),
            ignoring=_IGNORING["result"],
        )
    return FIRST_WON


def read_draw(text: str) -> bool:
    return says_draw(text) or (simplified(text) not in _DECISIVE and _read_yes(text, "draw"))


def read_substitute(text: str) -> bool:
    return simplified(text) in ("sub", "substitute") or _read_yes(text, "substitute")


def read_neutral(text: str) -> bool:
    return simplified(text) == "neutral" or _read_yes(text, "neutral")


def _read_yes(text: str, role: str) -> bool:
    if not (is_yes := says_yes(text)) and not says_no(text):
        raise Invalid(
            "cell_not_yes_or_no",
            "{cell!r} is not yes or no. To ignore it, add {ignoring}",
            cell=excerpt(text),
            ignoring=_IGNORING[role],
        )
    return is_yes


def read_place(text: str) -> int | None:
    plain = simplified(text)
    if plain in BLANKS:
        return None
    if plain == ABSENT:
        return NO_PLACE
    if plain in _LEAVING:
        return LEFT
    if (
        not (place := re.fullmatch(r"[=t#p]?-?0*([1-9]\d{0,4})(st|nd|rd|th|\.0?)?=?", plain))
        or plain[0] == "-"
    ):
        raise Invalid(
            "cell_not_a_place", "{cell!r} is not a place such as 1, 2nd or DNF", cell=excerpt(text)
        )
    return int(place[1])


def read_own_result(text: str) -> str:
    """The result of a row's one player, which is empty before they have played."""
    plain = simplified(text)
    if plain in UNPLAYED:
        return ABSENT if plain == ABSENT else ""
    if plain in _LEAVING:
        return Result.ABANDONED.value
    ending = FIRST_WON if plain in _YES else SECOND_WON if says_no(text) else _stated(plain)
    if not ending or plain in ("h", "a", *_SIDES):
        raise Invalid(
            "cell_not_an_own_result",
            "{cell!r} is not win, loss, draw or abandoned",
            cell=excerpt(text),
        )
    return ending[0]


def places_by(points: Sequence[float], lowest_wins: bool) -> list[int]:
    order = sorted(points, reverse=not lowest_wins)
    return [order.index(own) + 1 for own in points]
