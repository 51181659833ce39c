"""Corrections as the API, a command or a file states them."""

from pydantic import Field

from ratings.corrections.fixing import DETAIL_FIELDS, Fix, by_seat, replacements
from ratings.engine.rules import MAX_PARTICIPANTS, Deviation, Rating
from ratings.engine.vocabulary import Result
from ratings.matches.schema import Duration, Input, Metadata, Part, Place, Stats, Text, Time
from ratings.models import Match

_BY_PLAYER = Field(None, max_length=MAX_PARTICIPANTS, description="By player ID. Null clears one.")


class MatchChanges(Input):
    players: dict[Text, Text] | None = Field(
        None,
        max_length=MAX_PARTICIPANTS,
        description="Who really played, by the ID that the match has now, as the other fields are.",
    )
    results: dict[Text, Result | None] | None = _BY_PLAYER
    places: dict[Text, Place | None] | None = _BY_PLAYER
    teams: dict[Text, Text | None] | None = _BY_PLAYER
    scores: dict[Text, float | None] | None = _BY_PLAYER
    advantage: dict[Text, bool | None] | None = _BY_PLAYER
    substitutes: dict[Text, bool | None] | None = _BY_PLAYER
    parts: dict[Text, Part | None] | None = _BY_PLAYER
    parties: dict[Text, Text | None] | None = _BY_PLAYER
    stats: dict[Text, Stats | None] | None = _BY_PLAYER
    ended_at: Time | None = None
    duration: Duration | None = Field(None, description="In seconds. Null clears it.")
    score_text: Text | None = None
    event: Text | None = None
    metadata: Metadata | None = None

    def fix_for(self, match: Match) -> Fix:
        given = self.model_dump(exclude_unset=True)
        details = {name: given[name] for name in DETAIL_FIELDS if name in given}
        return Fix(
            ended_at=self.ended_at,
            duration=self.duration,
            clears_duration="duration" in given and self.duration is None,
            seats=by_seat(match, given),
            details=details,
            players=replacements(match, self.players or {}),
        )


class StartingItem(Input):
    player: Text = Field(description="Your own ID for the player, who is created if new.")
    rating: Rating | None = Field(description="Null removes their starting rating.")
    deviation: Deviation | None = Field(None, description="Used under Glicko.")
    name: Text | None = Field(None, description="For a new player.")
    ai_level: int | None = Field(None, ge=0, le=1000, description="Makes a new player an AI.")
