"""Matches in the API's own shape: JSON, and the CSV that we export."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from sys import intern
from typing import Any

from pydantic import Field, ValidationError

from ratings.engine.moments import to_moment
from ratings.engine.rules import MAX_PARTICIPANTS, Deviation, Rating
from ratings.exporting import matches as export
from ratings.exporting.text import as_written
from ratings.importing.bad_rows import BadRow
from ratings.importing.entries import (
    NO_ORIGIN,
    Entry,
    FiledStart,
    Origin,
    Reading,
    Row,
    SharedEntrants,
    UntimedEntry,
)
from ratings.importing.headers import squash
from ratings.matches.checked import NO_DETAILS, Entrant
from ratings.matches.json_input import NotJson, read_json
from ratings.matches.schema import Input, MatchReport, ParticipantReport, Text, Time
from ratings.matches.tag_schema import Tags
from ratings.messages.message import Invalid, Message
from ratings.messages.validation import faults_in

_NOT_AN_OBJECT = Message("row_not_an_object", "is not a JSON object")


class _FiledStart(Input):
    player: Text
    starting_rating: Rating
    starting_deviation: Deviation | None = None
    name: Text | None = None
    ai_level: int | None = Field(None, ge=0, le=1000)
    owner: Text | None = None
    hidden: bool = False
    tags: Tags | None = None

    def add_to(self, reading: Reading, line: int) -> None:
        entrant = Entrant(self.player, "", name=self.name, ai_level=self.ai_level, owner=self.owner)
        reading.starts.append(
            FiledStart(line, entrant, self.starting_rating, self.starting_deviation)
        )
        if self.hidden:
            reading.hidden.add(self.player)
        if self.tags:
            reading.tags[self.player] = self.tags


class _FiledParticipant(ParticipantReport):
    hidden: bool = False
    tags: Tags | None = None


class _FiledMatch(MatchReport):
    untimed: bool = False
    started_at: Time | None = None
    pool: Text | None = None
    region: Text | None = None
    participants: list[_FiledParticipant] = Field(min_length=1, max_length=MAX_PARTICIPANTS)  # type: ignore[assignment]

    def origin(self) -> Origin:
        if not (self.started_at or self.pool or self.region):
            return NO_ORIGIN
        started_at = to_moment(self.started_at) if self.started_at else None
        return Origin(started_at, *(text and intern(text) for text in (self.pool, self.region)))


def is_api_item(value: dict) -> bool:
    return "participants" in value or value.keys() >= {"player", "starting_rating"}


def read_items(items: Iterable[tuple[int, Any]]) -> Reading:
    reading = Reading()
    shared = SharedEntrants()
    for line, item in items:
        if not isinstance(item, dict):
            cause = item.message if isinstance(item, Invalid) else _NOT_AN_OBJECT
            reading.bad_rows.append(BadRow(line, "", cause))
            continue
        try:
            if "starting_rating" in item:
                _FiledStart.model_validate(item).add_to(reading, line)
                continue
            match = _FiledMatch.model_validate(item)
        except ValidationError as error:
            reading.bad_rows += (BadRow(line, f.field, f.message) for f in faults_in(error))
            continue
        report = match.checked()
        entrants = tuple([shared[entrant] for entrant in report.entrants])
        details = NO_DETAILS if report.details == NO_DETAILS else report.details
        reading.hidden.update(p.player for p in match.participants if p.hidden)
        reading.tags.update((p.player, p.tags) for p in match.participants if p.tags)
        entry = UntimedEntry if match.untimed else Entry
        reading.entries.append(
            entry(
                match.id,
                report.ended_at,
                report.kind,
                match.duration,
                match.voided,
                entrants,
                line,
                details=details,
                origin=match.origin(),
            )
        )
    return reading


def is_export_header(cells: list[str]) -> bool:
    telling = (
        column
        for column in export.csv_header(seats=2)
        if not column.startswith(("hidden", "untimed"))
    )
    return set(map(squash, telling)) <= set(map(squash, cells))


def exported_items(header: Row, rows: Iterable[Row]) -> Iterator[tuple[int, Any]]:
    """The rows of an exported CSV, as the JSON objects from which they were written."""
    header_line, names = header[0], [squash(name) for name in header[1]]
    seats = sum(name.startswith("player") for name in names)

    def places(columns: Iterable[str], seat: object = "") -> list[tuple[str, int]]:
        wanted = ((column, squash(f"{column}{seat}")) for column in columns)
        return [(column, names.index(name)) for column, name in wanted if name in names]

    of_match = places([*export.MATCH_COLUMNS, *export.DETAIL_COLUMNS, *export.START_COLUMNS])
    of_seat = [*export.PARTICIPANT_COLUMNS, *export.SHAPE_COLUMNS, export.TAGS_COLUMN]
    of_entrants = [places(of_seat, seat) for seat in range(1, seats + 1)]
    for line, row in rows:
        if line > header_line and "".join(row).strip():
            row += [""] * (len(names) - len(row))
            match, *entrants = (
                {column: as_written(row[index]) for column, index in columns if row[index]}
                for columns in (of_match, *of_entrants)
            )
            for item, column in (match, "metadata"), *product(entrants, ("stats", "tags")):
                if column in item:
                    with suppress(NotJson):  # left as text, it is refused as no object
                        item[column] = read_json(item[column])
            if "starting_rating" in match:
                yield line, match | entrants[0]
            else:
                yield line, {**match, "participants": [entrant for entrant in entrants if entrant]}
