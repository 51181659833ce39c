"""The `data` of each type of event, for the OpenAPI document."""

from datetime import datetime
from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from ratings.events.reading import EventView
from ratings.fixtures.states import PUBLIC_REASONS
from ratings.models import Cause, Event


class NoData(TypedDict):
    pass


class CancellationData(TypedDict):
    reason: Literal[*[reason.value for reason in PUBLIC_REASONS]]  # type: ignore[valid-type]


class BackfillData(TypedDict):
    team: str
    seats: int


class RosterData(TypedDict):
    change: Literal["joined", "released", "returned"]


class TicketData(TypedDict):
    ticket: int


class ProposalData(TicketData):
    accept_by: datetime


class TicketEndData(TicketData):
    status: Literal["cancelled", "expired"]
    reason: str


class ImportData(TypedDict):
    import_id: int
    added: int
    voided: int


class CorrectionData(TypedDict):
    causes: list[Cause]
    ratings_moved: int


class PlacementData(TypedDict):
    season: str | None
    rating: int | None
    tier: str | None


class TierData(PlacementData):
    tier_before: str | None
    promoted: bool


class BanData(TypedDict):
    ban: int
    until: datetime | None
    whole_site: bool


class ErasureData(TypedDict):
    old_ids: list[str]


class RestrictionData(TypedDict):
    strikes: int
    until: datetime


class SeasonData(TypedDict):
    season: str


class AmendmentData(SeasonData):
    revision: int


class TournamentData(TypedDict):
    tournament: str


class RoundData(TournamentData):
    round: int


class WinnersData(TournamentData):
    winners: Annotated[list[int], Field(description="Entrants' IDs. Several share a first place.")]


class NoteData(TournamentData):
    kind: str
    round: int | None
    table: int | None


_DATA = {
    Event.Type.BACKFILL_EXPIRED: BackfillData,
    Event.Type.CONNECTION_CHANGED: NoData,
    Event.Type.MATCH_CANCELLED: CancellationData,
    Event.Type.MATCH_MADE: NoData,
    Event.Type.MATCH_RATED: NoData,
    Event.Type.MATCHES_IMPORTED: ImportData,
    Event.Type.RATINGS_CORRECTED: CorrectionData,
    Event.Type.TIER_CHANGED: TierData,
    Event.Type.PLACEMENT_FINISHED: PlacementData,
    Event.Type.PLAYER_BANNED: BanData,
    Event.Type.PLAYER_ERASED: ErasureData,
    Event.Type.RESTRICTION_ISSUED: RestrictionData,
    Event.Type.ROSTER_CHANGED: RosterData,
    Event.Type.SEASON_STARTED: SeasonData,
    Event.Type.SEASON_CLOSED: SeasonData,
    Event.Type.SEASON_AMENDED: AmendmentData,
    Event.Type.TICKET_PROPOSED: ProposalData,
    Event.Type.TICKET_RESUMED: TicketData,
    Event.Type.TICKET_ENDED: TicketEndData,
    Event.Type.TOURNAMENT_ROUND: RoundData,
    Event.Type.TOURNAMENT_FINISHED: WinnersData,
    Event.Type.TOURNAMENT_NOTE: NoteData,
}


def _shape_of(kind: Event.Type) -> Any:
    """`EventView`, narrowed to one type, under a name such as `MatchRatedEvent`."""
    name = f"{kind.name.title().replace('_', '')}Event"
    fields = EventView.__annotations__ | {"type": Literal[kind.value], "data": _DATA[kind]}
    shape = TypedDict(name, fields)  # type: ignore[misc]
    shape.__doc__ = EventView.__doc__
    return shape


AnyEvent: Any = Annotated[reduce(or_, map(_shape_of, Event.Type)), Field(discriminator="type")]
