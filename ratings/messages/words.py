"""Counts, lists, durations and reasons for exclusion, in English."""

from collections.abc import Sequence

from django.utils.text import get_text_list

_EXCLUSIONS = {
    "void": "voided",
    "not_1v1": "not one against one",
    "shape": "wrong number of sides or players",
    "self_play": "a player took part twice",
    "kind": "an unrated kind of match",
    "ai": "an AI took part",
    "draw": "a draw",
    "both_abandoned": "everyone left",
    "handicap": "wrong handicap",
    "too_short": "too short",
    "farming": "the same players met too often",
}


def plural(count: int, one: str) -> str:
    return f"{count:,} {one}{'' if count == 1 else 'es' if one.endswith('ch') else 's'}"


def listing(items: Sequence[str]) -> str:
    return str(get_text_list(list(items), "and"))


def duration(seconds: float) -> str:
    """Rounded down, so that a match that was too short never seems long enough."""
    minutes, rest = divmod(int(seconds), 60)
    parts = zip((*divmod(minutes, 60), rest), ("h", "min", "s"), strict=True)
    return " ".join(f"{amount} {unit}" for amount, unit in parts if amount) or "0 s"


def why_excluded(reasons: Sequence[str], kind: str | None = None) -> str:
    """The API's codes in words. `kind` is the match's, where there is only one match."""
    words = _EXCLUSIONS | {"kind": f"a {kind} match"} if kind else _EXCLUSIONS
    return ", ".join(words[reason] for reason in reasons)
