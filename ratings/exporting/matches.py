"""A format's whole log, in the order of rating, as files that an import reads back exactly."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import orjson
from django.db.models import Count, Max, TextField
from django.db.models.functions import Cast

from ratings.engine.moments import BEGINNING, to_datetime
from ratings.exporting.text import csv_lines, json_lines
from ratings.models import Format, Participant, StartingRating
from ratings.models.fields import as_moment

MATCH_COLUMNS = ("id", "ended_at", "kind", "duration", "voided", "untimed")
PARTICIPANT_COLUMNS = ("player", "name", "result", "handicap", "ai_level", "owner", "hidden")
# A CSV has each of these only if it is ever filled.
DETAIL_COLUMNS = ("started_at", "pool", "region", "score_text", "event", "metadata")
SHAPE_COLUMNS = ("team", "place", "advantage", "score", "substitute", "part", "party", "stats")
TAGS_COLUMN = "tags"
START_COLUMNS = ("starting_rating", "starting_deviation")
# Each field of an exported item, and where a participant's row finds it.
_OF_MATCH: dict[str, Any] = {
    "id": "match__external_id",
    "ended_at": as_moment("match__ended_at"),
    **{name: f"match__{name}" for name in ("kind", "duration", "voided", *DETAIL_COLUMNS)},
    "started_at": as_moment("match__started_at"),
}
_OF_PARTICIPANT: dict[str, Any] = {
    "player": "player__external_id",
    "result": "result",
    "name": "player__name",
    "handicap": "handicap",
    "ai_level": "ai_level",
    "owner": "player__owner__external_id",
    "hidden": "player__hidden",
    TAGS_COLUMN: Cast("player__tags", TextField()),
    **{name: name for name in SHAPE_COLUMNS},
}
_OF_START = {
    **{name: _OF_PARTICIPANT[name] for name in ("player", "name", "owner", "hidden", TAGS_COLUMN)},
    "ai_level": "player__ai_level",
    "starting_rating": "rating",
    "starting_deviation": "deviation",
}
_DEFAULTS = {"result": "", "voided": False, "handicap": 1, "hidden": False}


def matches_jsonl(format: Format) -> Iterator[str]:
    return json_lines(map(_with_nested_json, chain(_starts(format), _finished_matches(format))))


def matches_csv(format: Format) -> Iterator[str]:
    """A row for each starting rating, then for each match, as wide as the largest match."""
    seats = Participant.objects.filter(format=format).aggregate(
        Max("seat"), *map(Count, SHAPE_COLUMNS)
    )
    matches = format.matches.filter(ended_at__gte=BEGINNING)
    used = seats | matches.aggregate(*map(Count, DETAIL_COLUMNS))
    details, shapes = (
        [name for name in names if used[f"{name}__count"]]
        for names in (DETAIL_COLUMNS, SHAPE_COLUMNS)
    )
    of_match = [
        *MATCH_COLUMNS,
        *details,
        *(START_COLUMNS if format.starting_ratings.exists() else ()),
    ]
    of_seat = [*PARTICIPANT_COLUMNS, *shapes, *[TAGS_COLUMN] * _has_tagged_players(format)]
    header = csv_header(max(2, (seats["seat__max"] or 0) + 1), of_match, of_seat)

    def cells(item: dict[str, Any]) -> list[Any]:
        row = [item.get(column) for column in of_match]
        row += [seat.get(column) for seat in item.get("participants", [item]) for column in of_seat]
        return row + [None] * (len(header) - len(row))

    return csv_lines(header, map(cells, chain(_starts(format), _finished_matches(format))))


def csv_header(
    seats: int,
    of_match: Sequence[str] = MATCH_COLUMNS,
    of_seat: Sequence[str] = PARTICIPANT_COLUMNS,
) -> list[str]:
    return [*of_match, *(f"{column}_{seat}" for seat in range(1, seats + 1) for column in of_seat)]


def _has_tagged_players(format: Format) -> bool:
    return format.has_tags and any(
        rows.filter(format=format, player__tags__isnull=False).exists()
        for rows in (Participant.objects, StartingRating.objects)
    )


def _starts(format: Format) -> Iterator[dict[str, Any]]:
    starts = format.starting_ratings.order_by("player__external_id")
    for row in starts.values_list(*_OF_START.values()).iterator(5000):
        item = _player(_OF_START, row)
        if "starting_deviation" in item:
            item["starting_deviation"] /= 100
        yield item


def _with_nested_json(item: dict[str, Any]) -> dict[str, Any]:
    if "metadata" in item:
        item["metadata"] = orjson.Fragment(item["metadata"])
    for participant in item.get("participants", [item]):
        for name in participant.keys() & {"stats", TAGS_COLUMN}:
            participant[name] = orjson.Fragment(participant[name])
    return item


def _finished_matches(format: Format) -> Iterator[dict[str, Any]]:
    """Each finished match, without the fields that hold their defaults."""
    has_minimum = any(era.rules.min_duration for era in format.rulebook.eras)
    seats = Participant.objects.filter(match__format=format, match__ended_at__gte=BEGINNING)
    if unfinished := list(format.imports.filter(is_unfinished=True)):
        seats = seats.exclude(match__imported_by__in=unfinished)
    rows = seats.order_by("match__ended_at", "match_id", "seat").values_list(
        *_OF_MATCH.values(), *_OF_PARTICIPANT.values()
    )
    for columns, group in groupby(rows.iterator(5000), itemgetter(slice(len(_OF_MATCH)))):
        item = _without_defaults(_OF_MATCH, columns)
        for name in "ended_at", "started_at":
            if name in item:
                item[name] = to_datetime(item[name]).isoformat().replace("+00:00", "Z")
        if has_minimum and "duration" not in item:
            item["untimed"] = True
        item["participants"] = [_player(_OF_PARTICIPANT, row[len(_OF_MATCH) :]) for row in group]
        yield item


def _player(names: Iterable[str], columns: Sequence[Any]) -> dict[str, Any]:
    participant = _without_defaults(names, columns)
    if participant["name"] == participant["player"]:
        del participant["name"]
    return participant


def _without_defaults(names: Iterable[str], values: Sequence[Any]) -> dict[str, Any]:
    return {
        n: v for n, v in zip(names, values, strict=True) if v is not None and v != _DEFAULTS.get(n)
    }
