"""A ruleset in sentences. The Rules page has no others, so it cannot go stale."""

from collections.abc import Iterator

from ratings.engine.rules import KStep, Rules
from ratings.engine.systems.elo import expected_score
from ratings.words import duration, listing, plural


def describe_rules(rules: Rules) -> dict[str, list[str]]:
    topics = {
        "How a rating moves": _ratings(rules),
        "Which matches count": _eligibility(rules),
        "Placement and tiers": _tiers(rules),
        "Seasons and decay": _seasons(rules),
    }
    return {topic: said for topic, sentences in topics.items() if (said := list(sentences))}


def sentences_only_in(rules: Rules, other: Rules) -> list[str]:
    theirs = {sentence for said in describe_rules(other).values() for sentence in said}
    return [s for said in describe_rules(rules).values() for s in said if s not in theirs]


def _ratings(rules: Rules) -> Iterator[str]:
    yield f"Everyone starts at {rules.start_rating}, and nobody falls below {rules.floor}."
    favourite = float(expected_score(-rules.divisor, rules.divisor))
    yield (
        "The gap between two ratings sets the score that each player is expected to get: 50% "
        f"between equals, and {favourite:.0%} with a lead of {rules.divisor}."
    )
    yield "A win scores 1, a draw 0.5, and a loss or an abandonment 0."
    yield (
        "Your rating moves by K times the difference between your score and your expected score, "
        "to the nearest whole number."
    )
    for number, step in enumerate(rules.k_schedule):
        yield f"{'Otherwise ' if number else ''}K is {step.k}{_limits(step)}."
    for level, limit in sorted(rules.beginner_limits.items()) if rules.rate_ai else ():
        yield (
            f"Once you are rated above {limit}, a win over a level {level} AI moves neither "
            "rating. Draws and losses still do."
        )


def _limits(step: KStep) -> str:
    limits = []
    if step.under_matches:
        first = plural(step.under_matches, "counted match")
        limits.append(f" for your first {first}")
    if step.under_rating:
        limits.append(f" while you are rated under {step.under_rating}")
    return ",".join(limits)


def _eligibility(rules: Rules) -> Iterator[str]:
    yield f"Only {listing(rules.counted_kinds)} matches between two different players count."
    yield "Matches with an AI count." if rules.rate_ai else "Matches with an AI do not count."
    yield "Draws count." if rules.allow_draws else "Draws do not count."
    if rules.required_handicap is not None:
        yield f"Both players must have a handicap of {rules.required_handicap:g}."
    if rules.min_duration:
        yield f"A match must last at least {duration(rules.min_duration)}."
    if limit := rules.pair_limit:
        matches = plural(limit.matches, "counted match")
        yield f"The same two players get at most {matches} in any {plural(limit.hours, 'hour')}."
    yield "Leaving a match is a loss. If both players leave, or it is voided, it does not count."
    yield "A match that does not count stays in the history, with the reasons."


def _tiers(rules: Rules) -> Iterator[str]:
    if rules.placement_matches:
        matches = plural(rules.placement_matches, "counted match")
        yield f"You are listed from your first match, and in placement until you have {matches}."
    if rules.tiers:
        tiers = listing([f"{tier.name} from {tier.from_rating}" for tier in rules.tiers])
        yield f"The tiers are {tiers}."
        yield "Each tier has three divisions, and division 1 is its highest."


def _seasons(rules: Rules) -> Iterator[str]:
    yield "A season has its own rating, which moves apart from your all-time rating."
    start = rules.start_rating
    if rules.season_carry == 1:
        yield "You enter a season with your all-time rating and match count."
    elif rules.season_carry == 0:
        yield f"Everyone enters a season at {start}, and the match count starts again."
    else:
        share = f"{float(rules.season_carry * 100):g}%"
        yield (
            f"You enter a season keeping {share} of the distance from {start} to your all-time "
            "rating, and the match count starts again."
        )
    if rules.decay_enabled:
        yield (
            f"After {plural(rules.decay_grace_days, 'day')} without a counted match, each further "
            f"day costs your season rating {plural(rules.decay_per_day, 'point')}, down to "
            f"{max(rules.decay_floor, rules.floor)}. Your all-time rating never decays."
        )
    else:
        yield "Ratings do not decay while you are away."
