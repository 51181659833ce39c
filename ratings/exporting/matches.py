"""A format's whole log, in the order of rating, as files that an import reads back exactly."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from ratings import db
from ratings.engine.moments import to_datetime
from ratings.exporting.text import csv_lines, json_lines
from ratings.models import Format

MATCH_COLUMNS = ("id", "ended_at", "kind", "duration", "voided", "untimed")
PARTICIPANT_COLUMNS = ("player", "name", "result", "handicap", "ai_level", "owner", "hidden")


def matches_jsonl(format: Format) -> Iterator[str]:
    return json_lines(_records(format))


def matches_csv(format: Format) -> Iterator[str]:
    """A row for each match, with as many participants as the largest match has."""
    [(last_seat,)] = db.query(
        "SELECT MAX(seat) FROM ratings_participant WHERE format_id = %s", format.pk
    )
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
    rows = db.stream(
        """SELECT m.external_id, m.ended_at, m.kind, m.duration, m.voided,
                  who.external_id, who.name, p.result, p.handicap, p.ai_level, owner.external_id,
                  who.hidden
           FROM ratings_match m
           JOIN ratings_participant p ON p.match_id = m.id
           JOIN ratings_player who ON who.id = p.player_id
           LEFT JOIN ratings_player owner ON owner.id = who.owner_id
           WHERE m.format_id = %s AND m.ended_at IS NOT NULL
           ORDER BY m.ended_at, m.id, p.seat""",
        format.pk,
    )
    for (match_id, ended_at, kind, duration, voided), participants in groupby(
        rows, itemgetter(slice(5))
    ):
        ended = to_datetime(ended_at).isoformat().replace("+00:00", "Z")
        record = {"id": match_id, "ended_at": ended, "kind": kind}
        if duration is not None:
            record["duration"] = duration
        elif has_minimum:
            record["untimed"] = True
        if voided:
            record["voided"] = True
        record["participants"] = [_participant(*participant[5:]) for participant in participants]
        yield record


def _participant(
    player: str,
    name: str,
    result: str,
    handicap: float,
    ai_level: int | None,
    owner: str | None,
    hidden: bool,
) -> dict[str, Any]:
    participant: dict[str, Any] = {"player": player, "result": result}
    if name != player:
        participant["name"] = name
    if handicap != 1:
        participant["handicap"] = handicap
    if ai_level is not None:
        participant["ai_level"] = ai_level
    if owner:
        participant["owner"] = owner
    if hidden:
        participant["hidden"] = True
    return participant
