"""A match as a game's server or a file reports it."""

import unicodedata
from datetime import UTC, datetime
from typing import Annotated, Any

from django.utils import timezone
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from ratings.engine.moments import to_moment
from ratings.engine.vocabulary import Kind, Result, is_duel_ending
from ratings.matches.checked import CheckedReport, Entrant
from ratings.models.players import MAX_ID_LENGTH

MAX_PARTICIPANTS = 256
MAX_DURATION_SECONDS = 10**8
YEARS = range(1000, 9000)
# A day wider, since an export writes in UTC what may have been given in any zone.
_EARLIEST, _LATEST = datetime(999, 12, 31, tzinfo=UTC), datetime(YEARS.stop, 1, 1, tzinfo=UTC)

# A URL could not reach a match with one of these IDs.
RESERVED_IDS = {"batch", ".", ".."}


def has_control_characters(text: str) -> bool:
    """Unlike `isprintable`, it lets no-break spaces and joined emoji be."""
    return not text.isprintable() and any(unicodedata.category(c) in ("Cc", "Cs") for c in text)


def _plain_text(text: str) -> str:
    if has_control_characters(text):
        raise ValueError("must not contain control characters")
    if text.isspace():
        raise ValueError("must not be blank")
    return text


def read_time(value: Any) -> datetime:
    """An ISO 8601 date or time. A date is its midnight, and no zone means the site's."""
    try:
        when = value if isinstance(value, datetime) else datetime.fromisoformat(value)
    except (TypeError, ValueError):
        raise ValueError("must be a date or time like 2025-03-02 or 2025-03-02T18:30:00Z") from None
    when = when if when.tzinfo else when.replace(tzinfo=timezone.get_default_timezone())
    if not _EARLIEST <= when < _LATEST:
        raise ValueError(f"must be in a year from {YEARS[0]} to {YEARS[-1]}")
    return when


Text = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH), AfterValidator(_plain_text)]
Time = Annotated[datetime, BeforeValidator(read_time)]
Duration = Annotated[float, Field(ge=0, le=MAX_DURATION_SECONDS, description="In seconds.")]


class Input(BaseModel):
    """Data from outside. A misspelt field is refused, since ignoring it could change a rating."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class ParticipantReport(Input):
    player: Text = Field(description="Your own ID for the player.")
    result: Result
    name: Text | None = Field(None, description="The display name. The latest replaces the others.")
    handicap: float = Field(1.0, ge=0, le=1000)
    ai_level: int | None = Field(None, ge=0, le=1000, description="Makes a new player an AI.")
    owner: Text | None = Field(None, description="The ID of the human who owns this AI.")


class MatchReport(Input):
    id: Text = Field(description="Your own ID for the match, unique within the format.")
    ended_at: Time | None = Field(None, description="Defaults to the first arrival.")
    kind: Kind = Kind.RANKED
    duration: Duration | None = None
    voided: bool = False
    participants: list[ParticipantReport] = Field(min_length=1, max_length=MAX_PARTICIPANTS)

    @field_validator("id")
    @classmethod
    def _is_not_reserved(cls, match_id: str) -> str:
        if match_id in RESERVED_IDS:
            raise ValueError(f"{match_id!r} is reserved")
        return match_id

    @field_validator("participants")
    @classmethod
    def _results_agree(cls, entrants: list[ParticipantReport]) -> list[ParticipantReport]:
        if len(entrants) == 2:
            check_duel_ending(entrants[0].result, entrants[1].result)
        return entrants

    def checked(self) -> CheckedReport:
        entrants = [
            Entrant(p.player, p.result.value, p.handicap, p.name, p.ai_level, p.owner)
            for p in self.participants
        ]
        ended_at = to_moment(self.ended_at) if self.ended_at else None
        return CheckedReport(
            self.id, ended_at, self.kind.value, self.duration, self.voided, tuple(entrants)
        )


def check_duel_ending(first: str, second: str) -> None:
    if not is_duel_ending(first, second):
        raise ValueError(
            f"the results {first}/{second} do not agree: a 1v1 ends win/loss, draw/draw, "
            "win/abandoned or abandoned/abandoned"
        )
