"""A ruleset in sentences. The Rules page has no others, so it cannot go stale."""

from collections.abc import Iterator

from ratings.engine.rules import KStep, Rules
from ratings.engine.systems.elo import expected_score
from ratings.messages.words import duration, listing, plural
from ratings.predicting.predictions import shape_in_words


def describe_rules(rules: Rules) -> dict[str, list[str]]:
    topics = {
        "How a rating moves": _ratings(rules),
        "Teams and places": _sides(rules),
        "How sure a rating is": _deviations(rules),
        "Which matches count": _eligibility(rules),
        "Placement and tiers": _tiers(rules),
        "Seasons and decay": _seasons(rules),
    }
    return {topic: said for topic, sentences in topics.items() if (said := list(sentences))}


def sentences_only_in(rules: Rules, other: Rules) -> list[str]:
    theirs = {sentence for said in describe_rules(other).values() for sentence in said}
    return [s for said in describe_rules(rules).values() for s in said if s not in theirs]


def _ratings(rules: Rules) -> Iterator[str]:
    yield (
        f"Everyone starts at {rules.start_rating}, unless staff give them a starting rating, "
        f"and nobody falls below {rules.floor}."
    )
    favourite = float(expected_score(-rules.divisor, rules.divisor))
    yield (
        "The gap between two ratings sets the score that each player is expected to get: 50% "
        f"between equals, and {favourite:.0%} with a lead of {rules.divisor}."
    )
    if rules.advantage:
        strength = "stronger" if rules.advantage > 0 else "weaker"
        yield (
            "A side with the advantage, such as playing at home or moving first, is taken to be "
            f"{plural(abs(rules.advantage), 'point')} {strength}."
        )
    yield "A win scores 1, a draw 0.5, and a loss or an abandonment 0."
    yield (
        "Your rating moves by K times the difference between your score and your expected score, "
        "to the nearest whole number."
    )
    for number, step in enumerate(rules.k_schedule if rules.system == "elo" else ()):
        yield f"{'Otherwise ' if number else ''}K is {step.k}{_limits(step)}."
    win = "win" if rules.is_one_against_one else "1v1 win"
    for level, limit in sorted(rules.working_beginner_limits.items()):
        yield (
            f"Once you are rated above {limit}, a {win} over a level {level} AI moves neither "
            "rating. Draws and losses still do."
        )


def _sides(rules: Rules) -> Iterator[str]:
    if rules.team_size.most > 1:
        yield "A team is as strong as the mean of its members' ratings, and they share its score."
        yield "Whoever leaves scores 0, even if their team goes on to win."
    if rules.sides.most > 2:
        yield (
            "Among more than two sides, your score is the share of the others that you finished "
            "ahead of, a tie being half. Your expected score is the mean of those against each."
        )
        yield "First place alone is a win, a shared first place a draw, and any other a loss."


def _deviations(rules: Rules) -> Iterator[str]:
    if rules.system != "glicko":
        return
    yield (
        "Ratings follow Glicko. Each has a deviation, shown after ±, which says how far off it "
        f"may be. It starts at {rules.start_deviation:g}, and each counted match lowers it, down "
        f"to {rules.min_deviation:g}."
    )
    yield "Your K follows from your deviation: an unsure rating moves fast, and a sure one slowly."
    yield "The less sure the other players' ratings, the nearer to 50% your expected score is."
    if rules.drift:
        yield (
            f"Each day without a counted match adds {rules.drift**2:g} to the square of your "
            f"deviation, until the deviation is back at {rules.start_deviation:g}."
        )
    else:
        yield "Your deviation does not grow while you are away."
    if rules.season_carry == 1:
        yield "You take your deviation with you into a season."
    else:
        yield "Your deviation starts again in each season."


def _limits(step: KStep) -> str:
    limits = []
    if step.under_matches:
        first = plural(step.under_matches, "counted match")
        limits.append(f" for your first {first}")
    if step.under_rating:
        limits.append(f" while you are rated under {step.under_rating}")
    return ",".join(limits)


def _eligibility(rules: Rules) -> Iterator[str]:
    kinds, is_duel = listing(rules.counted_kinds), rules.is_one_against_one
    if is_duel:
        yield f"Only {kinds} matches between two different players count."
    else:
        yield f"Only {kinds} matches count."
        yield f"A match must have {shape_in_words(rules)}, with nobody in it twice."
    yield "Matches with an AI count." if rules.rate_ai else "Matches with an AI do not count."
    yield "Draws count." if rules.allow_draws else "Draws do not count."
    if rules.required_handicap is not None:
        who = "Both" if is_duel else "All"
        yield f"{who} players must have a handicap of {rules.required_handicap:g}."
    if rules.min_duration:
        yield f"A match must last at least {duration(rules.min_duration)}."
    if limit := rules.pair_limit:
        matches = plural(limit.matches, "counted match")
        players = "two players" if is_duel else "set of players"
        hours = plural(limit.hours, "hour")
        yield f"The same {players} can have at most {matches} in any {hours}."
    if rules.run_by == "members":
        yield "Players report their own results."
    yield "Leaving a match is a loss. If everyone leaves, or it is voided, it does not count."
    yield "A match that does not count stays in the history, with the reasons."


def _tiers(rules: Rules) -> Iterator[str]:
    if rules.placement_matches:
        matches = plural(rules.placement_matches, "counted match")
        yield f"You are listed from your first match, and in placement until you have {matches}."
        if not rules.rank_during_placement:
            yield "During placement you have no rank, and are listed after those who do."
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
