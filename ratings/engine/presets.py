"""The starting points for a format's rules."""

from ratings.engine.rules import Rules

_TIER_FLOORS = {
    "Bronze": 0,
    "Silver": 1200,
    "Gold": 1600,
    "Platinum": 2000,
    "Diamond": 2400,
    "Master": 2800,
    "Grandmaster": 3200,
}

TIERED = Rules.model_validate(
    {
        "start_rating": 1000,
        "divisor": 400,
        "k_schedule": [{"k": 40, "under_matches": 10}, {"k": 24}],
        "floor": 0,
        "placement_matches": 10,
        "tiers": [{"name": name, "from_rating": floor} for name, floor in _TIER_FLOORS.items()],
        "counted_kinds": ["ranked"],
        "rate_ai": False,
        "beginner_limits": {},
        "allow_draws": True,
        "required_handicap": None,
        "min_duration": None,
        "pair_limit": None,
        "season_carry": 1,
        "decay_enabled": False,
        "decay_grace_days": 14,
        "decay_per_day": 2,
        "decay_floor": 1000,
    }
)

SKILL = TIERED.replace(
    k_schedule=[{"k": 40, "under_matches": 30}, {"k": 20, "under_rating": 2400}, {"k": 10}],
    floor=1,
    placement_matches=0,
    tiers=[],
    counted_kinds=["ranked", "bot"],
    rate_ai=True,
    beginner_limits={1: 1025, 2: 1050},
)

COMMUNITY = TIERED.replace(
    k_schedule=40,
    placement_matches=0,
    tiers=[],
    counted_kinds=["ranked", "casual", "custom"],
    allow_draws=False,
    required_handicap=1,
    min_duration=300,
    pair_limit={"matches": 4, "hours": 24},
    season_carry=0,
)

CLUB = TIERED.replace(
    system="glicko",
    run_by="members",
    tiers=[],
    placement_matches=5,
    rank_during_placement=False,
    counted_kinds=["ranked", "casual", "custom"],
)

ARENA = CLUB.replace(
    start_deviation=400,
    min_deviation=45,
    drift=0,
    placement_matches=10,
    counted_kinds=["ranked", "bot"],
    rate_ai=True,
    run_by="server",
    rank_by="strength",
)

#: Admin offers to widen a format with these values, under which a strong bot's wins round to 0.
NARROW_ARENA = {"system": "glicko", "start_deviation": 200, "min_deviation": 30, "drift": 0}

PRESETS = {"tiered": TIERED, "skill": SKILL, "community": COMMUNITY, "club": CLUB, "arena": ARENA}
