"""A format's whole log, in the order of rating, as files that an import reads back exactly."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import Max

from ratings.engine.moments import to_datetime
from ratings.exporting.text import csv_lines, json_lines
from ratings.models import Format, Participant
from ratings.models.fields import as_moment

MATCH_COLUMNS = ("id", "ended_at", "kind", "duration", "voided", "untimed")
PARTICIPANT_COLUMNS = ("player", "name", "result", "handicap", "ai_level", "owner", "hidden")
# Each field of a record, and where a participant's row finds it.
_OF_MATCH: dict[str, Any] = {
    "id": "match__external_id",
    "ended_at": as_moment("match__ended_at"),
    **{name: f"match__{name}" for name in ("kind", "duration", "voided")},
}
_OF_PARTICIPANT = {
    "player": "player__external_id",
    "result": "result",
    "name": "player__name",
    "handicap": "handicap",
    "ai_level": "ai_level",
    "owner": "player__owner__external_id",
    "hidden": "player__hidden",
}
_DEFAULTS = {"voided": False, "handicap": 1, "hidden": False}


def matches_jsonl(format: Format) -> Iterator[str]:
    return json_lines(_records(format))


def matches_csv(format: Format) -> Iterator[str]:
    """A row for each match, with as many participants as the largest match has."""
    last_seat = Participant.objects.filter(format=format).aggregate(last=Max("seat"))["last"]
    header = csv_header(seats=max(2, (last_seat or 0) + 1))
    return csv_lines(header, (_cells(record, len(header)) for record in _records(format)))


def csv_header(seats: int) -> list[str]:
    participants = [
        f"{column}_{seat}" for seat in range(1, seats + 1) for column in PARTICIPANT_COLUMNS
    ]
    return [*MATCH_COLUMNS, *participants]


def _cells(record: dict[str, Any], width: int) -> list[Any]:
    cells = [record.get(column) for column in MATCH_COLUMNS]
    cells += [
        participant.get(column)
        for participant in record["participants"]
        for column in PARTICIPANT_COLUMNS
    ]
    return cells + [None] * (width - len(cells))


def _records(format: Format) -> Iterator[dict[str, Any]]:
    """Each finished match, without the fields that hold their defaults."""
    has_minimum = any(era.rules.min_duration for era in format.rulebook.eras)
    seats = Participant.objects.filter(match__format=format, match__ended_at__isnull=False)
    rows = seats.order_by("match__ended_at", "match_id", "seat").values_list(
        *_OF_MATCH.values(), *_OF_PARTICIPANT.values()
    )
    for columns, group in groupby(rows.iterator(5000), itemgetter(slice(len(_OF_MATCH)))):
        record = _without_defaults(_OF_MATCH, columns)
        record["ended_at"] = to_datetime(record["ended_at"]).isoformat().replace("+00:00", "Z")
        if has_minimum and "duration" not in record:
            record["untimed"] = True
        record["participants"] = [_participant(row[len(_OF_MATCH) :]) for row in group]
        yield record


def _participant(columns: Sequence[Any]) -> dict[str, Any]:
    participant = _without_defaults(_OF_PARTICIPANT, columns)
    if participant["name"] == participant["player"]:
        del participant["name"]
    return participant


def _without_defaults(names: Iterable[str], values: Sequence[Any]) -> dict[str, Any]:
    return {
        n: v for n, v in zip(names, values, strict=True) if v is not None and v != _DEFAULTS.get(n)
    }
