"""A ruleset in a sentence or two, worked out from its values so that the two cannot disagree."""

from ratings.engine.rules import Rules
from ratings.messages.words import duration, listing


def summary_of(rules: Rules) -> str:
    ks = ", then ".join(str(step.k) for step in rules.k_schedule)
    glicko = "Glicko, so newcomers find their level quickly"
    idle = "doubt grows during an absence" if rules.drift else "an absence changes nothing"
    placement = "a badge" if rules.rank_during_placement else "a rank"
    limit = rules.pair_limit
    parts = [
        f"Elo with K {ks}" if rules.system == "elo" else f"{glicko}, and {idle}",
        rules.rank_by == "strength" and "Ranks by strength, whatever the order of the matches",
        rules.tiers and f"Tiers from {rules.tiers[0].name} to {rules.tiers[-1].name}",
        rules.placement_matches and f"{rules.placement_matches} matches earn {placement}",
        f"Counts {listing([kind.value for kind in rules.counted_kinds])} matches",
        rules.rate_ai and "Rates AIs too",
        rules.working_beginner_limits and "Beating an easy AI soon stops paying",
        not rules.allow_draws and "Draws do not count",
        rules.min_duration and f"A match must last {duration(rules.min_duration)}",
        limit and f"A pair may play {limit.matches} in {limit.hours} h",
        not rules.season_carry and "Each season starts afresh",
    ]
    return " ".join(f"{part}." for part in parts if part)
