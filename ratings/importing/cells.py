"""What a cell says about a match. Each reader raises `ValueError` with the cause."""

import re
import sys
import unicodedata

from pydantic import TypeAdapter, ValidationError

from ratings.engine.vocabulary import Kind, Result
from ratings.errors import faults_in
from ratings.matches.schema import Duration, Text
from ratings.models.fields import fold_name

#: The results of the first side and the second.
Ending = tuple[str, str]
FIRST_WON: Ending = (Result.WIN.value, Result.LOSS.value)
SECOND_WON: Ending = (Result.LOSS.value, Result.WIN.value)
DRAWN: Ending = (Result.DRAW.value, Result.DRAW.value)

_BLANKS = {"", "-", "--", "*", "?", "na", "n/a", "null", "none", "nan", ":", "-:-", "v", "vs"}
_UNPLAYED = _BLANKS | {"tbd", "tba", "postponed", "cancelled", "canceled", "not played", "p-p"}
_DRAWS = {"draw", "drawn", "drew", "tie", "tied", "d", "=", "1/2", "1/2-1/2", "remis"}
_SIDES = {
    **dict.fromkeys(("p1", "player1", "team1", "home", "white", "first"), FIRST_WON),
    **dict.fromkeys(("p2", "player2", "team2", "away", "black", "second"), SECOND_WON),
}
_FIRST_SIDES_RESULT = {
    **dict.fromkeys(("w", "win", "won", "h"), FIRST_WON),
    **dict.fromkeys(("l", "loss", "lost", "lose", "a"), SECOND_WON),
}
_POINTS = {1.0: FIRST_WON, 0.5: DRAWN, 0.0: SECOND_WON}
_KINDS = {
    **dict.fromkeys(("", "rated", "league", "competitive"), Kind.RANKED),
    **dict.fromkeys(("friendly", "unranked", "unrated"), Kind.CASUAL),
}
_MAX_HANDICAP = 1000

_NUMBER = r"(?:\d+(?:[.,]\d+)?|[.,]\d+)(?:e\+\d\d?)?"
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
_NOBODY = re.compile(
    r"[-?*_.]+|\W*(bye( ?\d+)?|tb[acd]|n/a|w/o|walkover|forfeit|no opponent|freilos|spielfrei)\W*"
)
_TYPOGRAPHY = str.maketrans("–—−‐⁄", "----/")

_text = TypeAdapter(Text).validate_python
_duration = TypeAdapter(Duration).validate_python


def tidy(text: str) -> str:
    """Text without its case, spare spaces or Unicode form."""
    return " ".join(fold_name(text).split())


def _plain(text: str) -> str:
    halved = re.sub(r"(?<=\d)½", ".5", text)
    return re.sub(" ?([-:]) ?", r"\1", tidy(halved).translate(_TYPOGRAPHY)).lstrip("'")


def _unreadable(text: str, expected: str) -> ValueError:
    return ValueError(f"{text.strip()[:40]!r} is not {expected}")


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def read_text(text: str) -> str:
    try:
        return _text(text)
    except ValidationError as error:
        raise ValueError(faults_in(error)[0].message) from None


def read_name(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())
    if "\n" in text.strip():
        raise ValueError("has a name that runs over several lines")
    if re.fullmatch(r"#(N/A|[A-Z/0]+[!?])", name):
        raise ValueError(f"holds the spreadsheet error {name}")
    return name and sys.intern(read_text(name))


def is_unplayed(text: str) -> bool:
    return _plain(text) in _UNPLAYED


def is_placeholder(name: str) -> bool:
    """Whether a name, such as BYE, usually stands for nobody."""
    return bool(_NOBODY.fullmatch(_plain(name)))


def is_cut_short(result: str) -> bool:
    return bool(_CUT_SHORT.search(_plain(result)))


def says_draw(text: str) -> bool:
    return _plain(text) in _DRAWS


def higher_wins(first: float, second: float) -> Ending:
    return DRAWN if first == second else FIRST_WON if first > second else SECOND_WON


def read_score(text: str) -> float | None:
    plain = _plain(text).replace("1/2", ".5")
    if plain in _UNPLAYED:
        return None
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", plain):
        return float(plain.replace(",", ""))
    if not re.fullmatch(f"-?{_NUMBER}", plain):
        raise _unreadable(text, "a score")
    return _number(plain)


def read_result(text: str) -> Ending | None:
    """A result from the first side's point of view, or None for a match not yet played."""
    plain = _plain(text)
    if plain in _UNPLAYED:
        return None
    cut_short = _CUT_SHORT.search(plain)
    plain = _CUT_SHORT.sub("", plain).strip()
    if ending := _stated(plain):
        return ending
    scores = _scores_in(plain)
    if cut_short or plain == "-/-":
        # An awarded score is to nil. Any other is where play stopped, and a leader may retire.
        is_nil = [not any(side) for side in zip(*scores, strict=True)]
        if not cut_short or cut_short["retired"] or sum(is_nil) != 1:
            raise _undecided(text, "is a retirement or walkover that does not say who won")
        return SECOND_WON if is_nil[0] else FIRST_WON
    if not scores:
        raise _unreadable(text, "a result such as 1-0, 1/2-1/2, 3:1, .5 or 6-1 3-6 7-5")
    sets = [higher_wins(*score) for score in scores]
    ending = higher_wins(sets.count(FIRST_WON), sets.count(SECOND_WON))
    if len(sets) > 1 and DRAWN in (ending, sets[-1]):
        raise _undecided(text, "looks unfinished")
    return ending


def _stated(plain: str) -> Ending | None:
    """A result that is given outright, rather than as a score."""
    if re.fullmatch(_NUMBER, plain):
        return _POINTS.get(_number(plain))
    if re.fullmatch(r"\+[-/: ]*-|1f-0f?|1-0f", plain):
        return FIRST_WON
    if re.fullmatch(r"-[-/: ]*\+|0f-1f?|0-1f", plain):
        return SECOND_WON
    return _FIRST_SIDES_RESULT.get(plain) or _side_named(plain)


def _scores_in(plain: str) -> list[tuple[float, float]]:
    """One score, or one for each set. Empty if the text is neither."""
    plain = re.sub(_MATCH_TIE_BREAK, r" \1", plain)
    plain = re.sub(_EXTRA_TIME, "", re.sub(_ASIDE, "", plain))
    # A workbook keeps a typed 3:1 as the time 03:01:00.
    if score := re.fullmatch(f"({_NUMBER})[-:]({_NUMBER})(?::00)?", plain):
        return [(_number(score[1]), _number(score[2]))]
    if re.fullmatch(f"{_SET}([,;/ ]+{_SET})+", plain):
        return [(int(one), int(other)) for one, other in re.findall(_SET, plain)]
    return []


def _undecided(text: str, cause: str) -> ValueError:
    return ValueError(f"{text.strip()[:40]!r} {cause}: write the winner's name, or draw")


def read_winner(text: str) -> Ending | None:
    """A winner's cell that holds neither side's name."""
    plain = _plain(text)
    if plain in _UNPLAYED:
        return None
    by_place = {"1": FIRST_WON, "a": FIRST_WON, "2": SECOND_WON, "b": SECOND_WON}
    if ending := by_place.get(plain) or _side_named(plain):
        return ending
    raise _unreadable(text, "one of this row's players, p1, p2 or draw")


def _side_named(plain: str) -> Ending | None:
    return DRAWN if plain in _DRAWS else _SIDES.get(re.sub(r"[ _]|wins?$|won$", "", plain))


def read_kind(text: str) -> str:
    try:
        return Kind(_KINDS.get(word := tidy(text), word)).value
    except ValueError:
        raise _unreadable(text, f"a kind: {', '.join(Kind)}") from None


def read_duration(text: str, unit_seconds: int) -> float | None:
    plain = _plain(text)
    if plain in _BLANKS:
        return None
    if re.fullmatch(r"\d+(:[0-5]\d){1,2}(\.\d+)?", plain):
        seconds = sum(float(part) * 60**n for n, part in enumerate(reversed(plain.split(":"))))
    elif unit_seconds == 1 and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", plain):
        seconds = float(plain.replace(",", ""))
    elif amount := re.fullmatch(f"({_NUMBER}) ?(?:(s|secs?|seconds?)|(m|mins?|minutes?))?", plain):
        seconds = _number(amount[1]) * (1 if amount[2] else 60 if amount[3] else unit_seconds)
    else:
        raise _unreadable(text, "a duration such as 540 or 9:00")
    try:
        return _duration(round(seconds, 6))
    except ValidationError:
        raise _unreadable(text, "a possible duration") from None


def read_handicap(text: str) -> float:
    plain = _plain(text)
    if plain in _BLANKS:
        return 1.0
    if not re.fullmatch(_NUMBER, plain) or _number(plain) > _MAX_HANDICAP:
        raise _unreadable(text, f"a handicap from 0 to {_MAX_HANDICAP}")
    return _number(plain)
