"""Telling apart players who are shown together under one name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ratings.models.fields import fold_name

_SHORT_ID = 8


def distinct_names(names: Mapping[str, str]) -> dict[str, str]:
    """The name to show for each ID. A shared name gains the ID, or the end of a long ID."""
    holders = defaultdict(list)
    for player, name in names.items():
        holders[fold_name(name)].append(player)
    shown = dict(names)
    for players in holders.values():
        if len(players) > 1:
            ends = [p if len(p) <= 2 * _SHORT_ID else f"…{p[-_SHORT_ID:]}" for p in players]
            tags = ends if len(set(ends)) == len(ends) else players
            shown |= {p: f"{names[p]} ({tag})" for p, tag in zip(players, tags, strict=True)}
    return shown


def tell_apart(entries: Iterable[Any]) -> None:
    """Renames the namesakes among rows or participants, which have a `player` and a `name`."""
    entries = list(entries)
    names = distinct_names({entry["player"]: entry["name"] for entry in entries})
    for entry in entries:
        entry["name"] = names[entry["player"]]
