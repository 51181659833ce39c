"""A match as a game's server or a file reports it."""

import math
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Any

import orjson
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
)

from ratings.engine.moments import to_moment
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.engine.sides import Contradiction, Seat, contradictions_in
from ratings.engine.vocabulary import Kind, Result
from ratings.matches.checked import CheckedReport, Details, Entrant
from ratings.messages.message import Invalid
from ratings.models.players import MAX_ID_LENGTH

MAX_METADATA_BYTES = 4096
MAX_DURATION_SECONDS = 10**8
MAX_STATS = 32
#: Up to here a float holds every whole number.
MAX_STAT = 10**15
YEARS = range(1000, 9000)
# A day wider, since an export writes in UTC what may have been given in any zone.
_EARLIEST, _LATEST = datetime(999, 12, 31, tzinfo=UTC), datetime(YEARS.stop, 1, 1, tzinfo=UTC)


# A URL could not reach a match with one of these IDs.
RESERVED_IDS = {"batch", ".", ".."}


def has_control_characters(text: str) -> bool:
    """Unlike `isprintable`, it accepts no-break spaces and the joiners inside emoji."""
    return not text.isprintable() and any(unicodedata.category(c) in ("Cc", "Cs") for c in text)


def _not_infinite(value: Any) -> Any:
    """A number may stand for text. But 1e999 is read as infinity, and would become "inf"."""
    if type(value) is float and not math.isfinite(value):
        raise Invalid("number_too_large_for_text", "is too large a number: send it as text")
    return value


def _plain_text(text: str) -> str:
    if has_control_characters(text):
        raise Invalid("control_characters", _("must not contain control characters"))
    if text.isspace():
        raise Invalid("only_spaces", _("must not be blank"))
    return text


def read_time(value: Any) -> datetime:
    """An ISO 8601 date or time. A date is its midnight, and no zone means the site's."""
    try:
        when = value if isinstance(value, datetime) else datetime.fromisoformat(value)
    except (TypeError, ValueError):
        raise Invalid(
            "not_iso_time", "must be a date or time like 2025-03-02 or 2025-03-02T18:30:00Z"
        ) from None
    when = when if when.tzinfo else when.replace(tzinfo=timezone.get_current_timezone())
    if not _EARLIEST <= when < _LATEST:
        raise Invalid(
            "year_out_of_range",
            "must be in a year from {first} to {last}",
            first=YEARS[0],
            last=YEARS[-1],
        )
    return when


def metadata_json(metadata: dict[str, Any] | None) -> str | None:
    return (
        None if metadata is None else orjson.dumps(metadata, option=orjson.OPT_SORT_KEYS).decode()
    )


def stats_json(stats: Mapping[str, float] | None) -> str | None:
    """Equal stats give equal text, in whatever order they came, and 2.0 is written as 2."""
    if not stats:
        return None
    return metadata_json({name: int(n) if n == int(n) else n for name, n in stats.items()})


def stored_part(part: float | None) -> float | None:
    return None if part == 1 else part


def _number_too_large() -> Invalid:
    return Invalid("metadata_number_too_large", "must have no number past 64 bits: send it as text")


def _small_json(metadata: dict[str, Any]) -> dict[str, Any]:
    try:
        written = orjson.dumps(metadata)
    except orjson.JSONEncodeError:
        raise _number_too_large() from None
    if (size := len(written)) > MAX_METADATA_BYTES:
        raise Invalid(
            "metadata_too_large",
            "must be at most {most:,} bytes of JSON, not {size:,}",
            most=MAX_METADATA_BYTES,
            size=size,
        )
    # A number such as 1e999 is read as infinity, which orjson writes as null.
    if b"null" in written and orjson.loads(written) != metadata:
        raise _number_too_large()
    return metadata


Metadata = Annotated[dict[str, Any], AfterValidator(_small_json)]
Place = Annotated[int, Field(ge=1, le=1_000_000)]
Text = Annotated[
    str,
    Field(min_length=1, max_length=MAX_ID_LENGTH),
    AfterValidator(_plain_text),
    BeforeValidator(_not_infinite),
]
Part = Annotated[float, Field(gt=0, le=1)]
Stats = Annotated[
    dict[Text, Annotated[float, Field(ge=-MAX_STAT, le=MAX_STAT)]], Field(max_length=MAX_STATS)
]
Time = Annotated[datetime, BeforeValidator(read_time)]
Duration = Annotated[float, Field(ge=0, le=MAX_DURATION_SECONDS, description="In seconds.")]


class Input(BaseModel):
    """Data from outside. A misspelt field is refused, since ignoring it could change a rating."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class ParticipantReport(Input):
    player: Text = Field(description="Your own ID for the player.")
    result: Result | None = Field(None, description="Optional beside a `place`.")
    name: Text | None = Field(None, description="The display name. The latest replaces the others.")
    handicap: float = Field(1.0, ge=0, le=1000)
    ai_level: int | None = Field(None, ge=0, le=1000, description="Makes a new player an AI.")
    owner: Text | None = Field(None, description="The ID of the human who owns this AI.")
    team: Text | None = Field(None, description="Those with the same team are one side.")
    place: Place | None = Field(None, description="1 is best, and equal places tie.")
    advantage: bool = Field(False, description="Their side played at home, or moved first.")
    score: float | None = Field(None, description="Shown, and never rated.")
    substitute: bool = Field(False, description="They took over a teammate's seat.")
    part: Part | None = Field(None, description="The share of the match played. By default, 1.")
    party: Text | None = Field(None, description="Any label, shared by those who came together.")
    stats: Stats | None = Field(None, description="Named numbers. Shown, and never rated.")

    def entrant(self) -> Entrant:
        return Entrant(
            self.player,
            self.result.value if self.result else "",
            self.handicap,
            self.name,
            self.ai_level,
            self.owner,
            self.substitute or None,
            self.part and stored_part(self.part),
            self.party,
            stats_json(self.stats) if self.stats else None,
            self.team,
            self.place,
            self.advantage or None,
            self.score,
        )


def _not_reserved(match_id: str) -> str:
    if match_id in RESERVED_IDS:
        raise Invalid("match_id_reserved", "{match!r} is reserved", match=match_id)
    return match_id


MatchId = Annotated[Text, AfterValidator(_not_reserved)]


class MatchReport(Input):
    id: MatchId = Field(description="Your own ID for the match, unique within the format.")
    ended_at: Time | None = Field(None, description="Defaults to the first arrival.")
    kind: Kind = Kind.RANKED
    duration: Duration | None = None
    voided: bool = False
    score_text: Text | None = Field(None, description="Such as `6-4 3-6 7-5`.")
    event: Text | None = Field(None, description="The tournament, league or evening.")
    metadata: Metadata | None = Field(None, description="Shown only to staff and the game's keys.")
    participants: list[ParticipantReport] = Field(min_length=1, max_length=MAX_PARTICIPANTS)
    regroup: bool = Field(False, description="These teams replace those of the open match.")

    @field_validator("participants")
    @classmethod
    def _ending_holds(cls, participants: list[ParticipantReport]) -> list[ParticipantReport]:
        ending = tuple(
            [
                (p.result or "", 1, None, p.team, p.place, None, p.substitute, p.part)
                for p in participants
            ]
        )
        if wrong := _first_contradiction(ending):
            if wrong.seat is None:
                raise Invalid.saying(wrong.message)
            error = Invalid.saying(wrong.about(participants[wrong.seat].player))
            fault: Any = {"type": "value_error", "loc": (wrong.seat, wrong.field), "input": None}
            raise ValidationError.from_exception_data("", [fault | {"ctx": {"error": error}}])
        return participants

    def checked(self) -> CheckedReport:
        return CheckedReport(
            self.id,
            to_moment(self.ended_at) if self.ended_at else None,
            self.kind.value,
            self.duration,
            self.voided,
            tuple([participant.entrant() for participant in self.participants]),
            details=Details(self.score_text, self.event, metadata_json(self.metadata)),
            regroups=self.regroup,
        )


@lru_cache(maxsize=256)
def _first_contradiction(ending: tuple[tuple, ...]) -> Contradiction | None:
    return next(contradictions_in([Seat(*seat) for seat in ending]), None)
