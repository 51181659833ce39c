"""Why a match moved ratings as it did, or why it did not count, in its own numbers."""

from typing import NamedTuple

from pages.parts.lines import figures_in
from ratings.engine.rules import Rules
from ratings.engine.systems.elo import rating_change
from ratings.engine.vocabulary import HALF_POINTS, WON, Result
from ratings.matches.reading import MatchView, ParticipantView
from ratings.words import duration, listing, plural

_OUTCOMES: dict[str, str] = {
    Result.WIN: "won",
    Result.LOSS: "lost",
    Result.DRAW: "drew",
    Result.ABANDONED: "abandoned the match",
}


class Working(NamedTuple):
    """One player's sum in one scope."""

    name: str
    before: int
    opponent: int
    gap: int
    expected: float
    outcome: str
    score: float
    k: int
    why_k: str
    earned: int  # before the floor
    change: int
    after: int


def workings(match: MatchView, rules: Rules, *, season: bool) -> list[Working]:
    """Both players' sums, under the rules that judged the match. Empty if it has no such scope."""
    sides = match["participants"]
    if not all(figures_in(side, season=season) for side in sides):
        return []
    return [_working(own, other, rules, season) for own, other in (sides, sides[::-1])]


def _working(side: ParticipantView, other: ParticipantView, rules: Rules, season: bool) -> Working:
    own, theirs = figures_in(side, season=season), figures_in(other, season=season)
    result, k, before = str(side["result"]), own["k"], own["before"]
    deficit = theirs["before"] - before
    if not own["beginner_limit"]:
        why_k = _why_k(rules, own["played"] - 1, before)
    elif result == Result.WIN:
        why_k = _why_frozen(rules, before, other["ai_level"])
    else:
        why_k = _why_frozen(rules, theirs["before"], side["ai_level"])
    return Working(
        side["name"],
        before,
        opponent=theirs["before"],
        gap=abs(deficit),
        expected=own["expected"],
        outcome=_OUTCOMES[result],
        score=HALF_POINTS[result] / WON,
        k=k,
        why_k=why_k,
        earned=rating_change(k, HALF_POINTS[result], deficit, rules.divisor),
        change=own["change"],
        after=own["after"],
    )


def _why_k(rules: Rules, played: int, rating: int) -> str:
    """Names the limits that the player is under, and those that ruled out the earlier steps."""
    chosen = rules.k_step(played, rating)
    passed = rules.k_schedule[: rules.k_schedule.index(chosen)]
    matches = [
        f"at least {s.under_matches}" for s in passed if 0 < (s.under_matches or 0) <= played
    ]
    ratings = [f"at least {s.under_rating}" for s in passed if 0 < (s.under_rating or 0) <= rating]
    matches = matches[-1:] + [f"fewer than {n}" for n in [chosen.under_matches] if n]
    ratings = ratings[-1:] + [f"under {n}" for n in [chosen.under_rating] if n]
    conditions, facts = [], []
    if matches:
        noun = "match" if matches[-1].endswith(" 1") else "matches"
        conditions.append(f"with {listing(matches)} counted {noun}")
        facts.append(f"had {played:,}")
    if ratings:
        conditions.append(f"rated {listing(ratings)}")
        facts.append(f"was rated {rating}")
    if not conditions:
        return "It is the same for everyone."
    return f"The K for a player {', '.join(conditions)}. This one {listing(facts)}."


def _why_frozen(rules: Rules, winner_rating: int, level: int | None) -> str:
    limit = rules.beginner_limits.get(level or 0, "the limit")
    return (
        f"Beginner limit: the winner was rated {winner_rating}, and above {limit} a win over a "
        f"level {level} AI moves neither rating. It still counts as a match and a win."
    )


def exclusions(match: MatchView, rules: Rules) -> list[str]:
    return [_exclusion(reason, match, rules) for reason in match["reasons"]]


def _exclusion(reason: str, match: MatchView, rules: Rules) -> str:
    sides = match["participants"]
    match reason:
        case "void":
            return "It was voided by staff or by the game's server."
        case "not_1v1":
            return f"It had {plural(len(sides), 'participant')}, and only 1v1 matches count."
        case "self_play":
            return "The same player was on both sides."
        case "kind":
            kinds = listing(rules.counted_kinds)
            return f"It was a {match['kind']} match, and only {kinds} matches count."
        case "ai":
            return "An AI took part, and this format does not rate matches with AIs."
        case "draw":
            return "It was a draw, and this format does not count draws."
        case "both_abandoned":
            return "Both players left."
        case "handicap" if rules.required_handicap is not None:
            handicaps = listing([f"{side['handicap']:g}" for side in sides])
            return f"The handicaps were {handicaps}, and each must be {rules.required_handicap:g}."
        case "too_short" if rules.min_duration:
            lasted, least = duration(match["duration"] or 0), duration(rules.min_duration)
            return f"It lasted {lasted}, and a match must last at least {least}."
        case "farming" if limit := rules.pair_limit:
            met = plural(limit.matches, "counted match")
            return f"These two already had {met} in the {plural(limit.hours, 'hour')} before it."
    return "It broke a rule that has just been lifted, and is about to be judged again."
