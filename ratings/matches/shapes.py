"""The shape in which the API and the pages are given a match."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from typing_extensions import TypedDict


class SeasonChange(TypedDict):
    slug: str
    before: int
    after: int
    change: int
    k: int
    expected: float
    beginner_limit: bool
    played: int
    deviation: float | None
    tier_before: str | None
    tier_after: str | None


class ParticipantView(TypedDict):
    """A player in a match. The all-time arithmetic is null unless the match counted.

    `change` is `k * (share - expected)`, rounded. Where only places were given, `result` follows
    from them. `deviation` is that after the match. Until there is a result, `role` is the one that
    the queue gave them, and `released` says that their server has let them go.
    """

    player: str
    name: str
    result: str | None
    handicap: float
    ai_level: int | None
    team: str | None
    place: int | None
    score: float | None
    advantage: bool
    substitute: bool
    part: float
    party: str | None
    role: str | None
    released: bool
    stats: dict[str, float] | None
    share: float | None
    before: int | None
    after: int | None
    change: int | None
    k: int | None
    expected: float | None
    beginner_limit: bool | None
    played: int | None
    deviation: float | None
    tier_before: str | None
    tier_after: str | None
    season: SeasonChange | None


class BotSeat(TypedDict):
    team: str | None
    role: str | None


class MatchView(TypedDict):
    """A match. `counted` is null until it is rated; if false, `reasons` says why.

    For uneven sides, `advice` says which rules would count it. `metadata` and `connection` are null
    without the game's key. `attributes` and `bot_seats` are shown until there is a result.
    """

    id: str
    status: str
    kind: str
    started_at: datetime | None
    ended_at: datetime | None
    duration: float | None
    voided: bool
    score_text: str | None
    event: str | None
    pool: str | None
    region: str | None
    attributes: dict[str, str] | None
    bot_seats: list[BotSeat] | None
    connection: dict[str, Any] | None
    metadata: dict[str, Any] | None
    counted: bool | None
    reasons: Sequence[str]
    advice: str | None
    combined_rating: int | None
    participants: list[ParticipantView]
