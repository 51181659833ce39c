"""A ruleset: validated data that says how one format is rated."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    field_validator,
    model_validator,
)

from ratings.engine.rounding import round_half_away
from ratings.engine.vocabulary import Kind
from ratings.messages.message import Invalid, Named

MAX_PARTICIPANTS = 256

Rating = Annotated[int, Field(ge=0, le=100_000)]
Count = Annotated[int, Field(ge=1, le=100_000)]


class Span(NamedTuple):
    least: int
    most: int

    def holds(self, number: int) -> bool:
        return self.least <= number <= self.most

    def __str__(self) -> str:
        return str(self.least) if self.least == self.most else f"{self.least} to {self.most}"


def _span_from(least: int) -> PlainValidator:
    def read(value: Any) -> Span:
        ends = re.split(r"\s*(?:-|–|to)\s*", value.strip()) if isinstance(value, str) else value
        ends = [str(end) for end in (ends if isinstance(ends, list | tuple) else [ends])]
        if len(ends) in (1, 2) and all(end.isdecimal() for end in ends):
            span = Span(int(ends[0]), int(ends[-1]))
            if least <= span.least <= span.most <= MAX_PARTICIPANTS:
                return span
        raise Invalid(
            "not_a_number_or_range",
            "must be a number from {least} to {most}, or a range like [2, 8]",
            least=least,
            most=MAX_PARTICIPANTS,
        )

    return PlainValidator(read, json_schema_input_type=int | list[int])


_AS_WRITTEN = PlainSerializer(lambda s: s.least if s.least == s.most else list(s), int | list[int])
_AS_INT_IF_WHOLE = PlainSerializer(lambda n: int(n) if n == int(n) else n, int | float)
Deviation = Annotated[float, Field(ge=1, le=1000), _AS_INT_IF_WHOLE]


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
    # Rules that were stored without these have the defaults.
    system: Literal["elo", "glicko"] = "elo"
    sides: Annotated[Span, _span_from(2), _AS_WRITTEN] = Span(2, 2)
    team_size: Annotated[Span, _span_from(1), _AS_WRITTEN] = Span(1, 1)
    advantage: Annotated[int, Field(ge=-1000, le=1000)] = 0
    size_advantage: Annotated[int, Field(ge=-1000, le=1000)] | None = None
    leaver_relief: Annotated[float, Field(ge=0, le=1), _AS_INT_IF_WHOLE] = 0.0
    start_deviation: Deviation = 200.0
    min_deviation: Deviation = 45.0
    drift: Annotated[float, Field(ge=0, le=1000), _AS_INT_IF_WHOLE] = 3.0
    rank_during_placement: bool = True
    rank_by: Literal["rating", "strength"] = "rating"
    run_by: Literal["server", "members"] = "server"  # who reports; no rating depends on it

    @field_validator("k_schedule", mode="before")
    @classmethod
    def _a_number_is_a_constant_k(cls, value: Any) -> Any:
        return [{"k": value}] if isinstance(value, int) else value

    @field_validator("k_schedule")
    @classmethod
    def _every_player_has_a_k(cls, steps: tuple[KStep, ...]) -> tuple[KStep, ...]:
        if not steps[-1].is_unconditional or any(step.is_unconditional for step in steps[:-1]):
            raise Invalid(
                "k_steps_need_limits",
                "every step but the last needs a limit, and the last must have none",
            )
        return steps

    @field_validator("tiers")
    @classmethod
    def _tiers_ascend(cls, tiers: tuple[Tier, ...]) -> tuple[Tier, ...]:
        if len(tiers) == 1:
            raise Invalid("only_one_tier", "give at least two tiers, or none")
        if any(higher.from_rating - lower.from_rating < 3 for lower, higher in pairwise(tiers)):
            raise Invalid(
                "tiers_too_close", "each tier must start at least 3 points above the one before"
            )
        return tiers

    @model_validator(mode="after")
    def _values_agree(self) -> Self:
        if self.start_deviation < self.min_deviation:
            raise Invalid(
                "start_deviation_too_low",
                "{start} must not be under {least}",
                start=Named("start_deviation"),
                least=Named("min_deviation"),
            )
        if self.sides.least * self.team_size.least > MAX_PARTICIPANTS:
            raise Invalid(
                "shape_too_large",
                "{sides} and {team_size} must allow {most} players or fewer",
                sides=Named("sides"),
                team_size=Named("team_size"),
                most=MAX_PARTICIPANTS,
            )
        if self.start_rating < self.floor:
            raise Invalid(
                "start_rating_under_floor",
                "{start} must not be under {floor}",
                start=Named("start_rating"),
                floor=Named("floor"),
            )
        return self

    def allows_shape(self, side_sizes: Sequence[int]) -> bool:
        """Whether sides with so many starters each make a match that these rules rate."""
        sizes = set(side_sizes)
        return (
            (len(sizes) == 1 or self.size_advantage is not None)
            and self.sides.holds(len(side_sizes))
            and all(map(self.team_size.holds, sizes))
        )

    @property
    def is_one_against_one(self) -> bool:
        return self.sides.most == 2 and self.team_size.most == 1

    @property
    def allows_uneven_sides(self) -> bool:
        return self.size_advantage is not None and self.team_size.least < self.team_size.most

    @property
    def allows_duels(self) -> bool:
        """Whether one against one is among its shapes."""
        return self.allows_shape([1, 1])

    @property
    def working_beginner_limits(self) -> dict[int, int]:
        """They hold only for a rated match of one against one with an AI."""
        return self.beginner_limits if self.rate_ai and self.allows_duels else {}

    @property
    def ranked_from(self) -> int:
        """The counted matches that a player needs for a rank."""
        return 0 if self.rank_during_placement else self.placement_matches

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
