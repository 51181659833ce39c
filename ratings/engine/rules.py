"""A ruleset: validated data that says how one format is rated."""

from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from ratings.engine.rounding import round_half_away
from ratings.engine.vocabulary import Kind

Rating = Annotated[int, Field(ge=0, le=100_000)]
Count = Annotated[int, Field(ge=1, le=100_000)]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class KStep(_Frozen):
    """K for a player who is under every limit that the step names."""

    k: Annotated[int, Field(ge=1, le=1000)]
    under_matches: Count | None = None
    under_rating: Count | None = None

    @property
    def is_unconditional(self) -> bool:
        return self.under_matches is None and self.under_rating is None


class Tier(_Frozen):
    name: Annotated[str, Field(min_length=1, max_length=30, pattern=r"^[^\x00-\x1f]+$")]
    from_rating: Rating


class PairLimit(_Frozen):
    matches: Annotated[int, Field(ge=1, le=1000)]
    hours: Annotated[int, Field(ge=1, le=24 * 366)]


class Rules(_Frozen):
    start_rating: Rating
    divisor: Annotated[int, Field(ge=10, le=100_000)]
    k_schedule: Annotated[tuple[KStep, ...], Field(min_length=1, max_length=10)]
    floor: Rating
    placement_matches: Annotated[int, Field(ge=0, le=1000)]
    tiers: Annotated[tuple[Tier, ...], Field(max_length=20)]
    counted_kinds: Annotated[tuple[Kind, ...], Field(min_length=1)]
    rate_ai: bool
    beginner_limits: dict[Annotated[int, Field(ge=0, le=1000)], Rating]
    allow_draws: bool
    required_handicap: Annotated[float, Field(ge=0, le=1000)] | None
    min_duration: Annotated[int, Field(ge=1, le=10_000_000)] | None
    pair_limit: PairLimit | None
    season_carry: Annotated[Decimal, Field(ge=0, le=1, decimal_places=4)]
    decay_enabled: bool
    decay_grace_days: Annotated[int, Field(ge=0, le=3650)]
    decay_per_day: Annotated[int, Field(ge=1, le=1000)]
    decay_floor: Rating

    @field_validator("k_schedule", mode="before")
    @classmethod
    def _a_number_is_a_constant_k(cls, value: Any) -> Any:
        return [{"k": value}] if isinstance(value, int) else value

    @field_validator("k_schedule")
    @classmethod
    def _every_player_has_a_k(cls, steps: tuple[KStep, ...]) -> tuple[KStep, ...]:
        if not steps[-1].is_unconditional or any(step.is_unconditional for step in steps[:-1]):
            raise ValueError("every step but the last needs a limit, and the last must have none")
        return steps

    @field_validator("tiers")
    @classmethod
    def _tiers_ascend(cls, tiers: tuple[Tier, ...]) -> tuple[Tier, ...]:
        if len(tiers) == 1:
            raise ValueError("give at least two tiers, or none")
        if any(higher.from_rating - lower.from_rating < 3 for lower, higher in pairwise(tiers)):
            raise ValueError("each tier must start at least 3 points above the one before")
        return tiers

    @model_validator(mode="after")
    def _start_is_not_under_the_floor(self) -> Self:
        if self.start_rating < self.floor:
            raise ValueError("start_rating must not be under floor")
        return self

    def replace(self, **changes: Any) -> "Rules":
        """A copy with other values, validated like any ruleset."""
        return Rules.model_validate(self.model_dump() | changes)

    def unlike(self, other: "Rules") -> dict[str, Any]:
        """Those of its values that differ from the other's, as JSON holds them."""
        theirs = other.model_dump(mode="json")
        return {
            key: value
            for key, value in self.model_dump(mode="json").items()
            if value != theirs[key]
        }

    def carried(self, all_time_rating: int) -> int:
        """The rating with which a player enters a season."""
        return carried_rating(all_time_rating, self.start_rating, self.season_carry)

    def k_step(self, played: int, rating: int) -> KStep:
        """The step for a player with this many counted matches and this rating."""
        for step in self.k_schedule:
            if (step.under_matches is None or played < step.under_matches) and (
                step.under_rating is None or rating < step.under_rating
            ):
                break
        return step


def carried_rating(all_time_rating: int, start_rating: int, carry: Decimal) -> int:
    """The rating with which a player enters a season."""
    rating = start_rating + carry * (all_time_rating - start_rating)
    return round_half_away(*rating.as_integer_ratio())
