"""Counts, lists and durations in English."""

from collections.abc import Sequence

from django.utils.text import get_text_list


def plural(count: int, one: str) -> str:
    return f"{count:,} {one}{'' if count == 1 else 'es' if one.endswith('ch') else 's'}"


def listing(items: Sequence[str]) -> str:
    return str(get_text_list(list(items), "and"))


def duration(seconds: float) -> str:
    """Rounded down, so that a match that was too short never seems long enough."""
    minutes, rest = divmod(int(seconds), 60)
    parts = zip((*divmod(minutes, 60), rest), ("h", "min", "s"), strict=True)
    return " ".join(f"{amount} {unit}" for amount, unit in parts if amount) or "0 s"
