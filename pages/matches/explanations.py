"""Why a match moved ratings as it did, or why it did not count, in its own numbers."""

from pages.layout.markup import ordinal
from ratings.engine.records import Record
from ratings.engine.rules import Rules
from ratings.engine.sides import Side
from ratings.engine.vocabulary import Result
from ratings.matches.reading import MatchView, ParticipantView, sides_in
from ratings.messages.words import duration, listing, plural
from ratings.predicting.predictions import shape_in_words

_OUTCOMES: dict[str, str] = {
    Result.WIN: "won",
    Result.LOSS: "lost",
    Result.DRAW: "drew",
    Result.ABANDONED: "abandoned the match",
}


def outcome_in_words(one: ParticipantView, side: Side, sides: int) -> str:
    if sides == 2 or one["result"] == Result.ABANDONED:
        return _OUTCOMES[str(one["result"])]
    behind = sides - side.place - side.tied_with
    level = f" and level with {side.tied_with}" if side.tied_with else ""
    return f"came {ordinal(side.place)}: ahead of {behind}{level} of the {sides - 1} other sides"


def why_k(rules: Rules, record: Record) -> str:
    """Names the limits that the player is under, and those that ruled out the earlier steps."""
    if rules.system == "glicko":
        return "It follows from g and the new deviation: the less sure a rating, the more it moves."
    played, rating = record.played, record.rating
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


def why_frozen(rules: Rules, winner_rating: int, level: int | None) -> str:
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
        case "not_1v1" if len(sides) != 2:
            return f"It had {plural(len(sides), 'participant')}, and only 1v1 matches count."
        case "not_1v1" | "shape":
            sizes = [len(members) for _, members in sides_in(match)]
            of = listing([str(size) for size in sorted(set(sizes))])
            had = f"{plural(len(sizes), 'side')} of {of}"
            return f"It had {had}, and a match must have {shape_in_words(rules)}."
        case "self_play" if len(sides) == 2:
            return "The same player was on both sides."
        case "self_play":
            return "The same player took part twice."
        case "kind":
            kinds = listing(rules.counted_kinds)
            return f"It was a {match['kind']} match, and only {kinds} matches count."
        case "ai":
            return "An AI took part, and this format does not rate matches with AIs."
        case "draw":
            return "It was a draw, and this format does not count draws."
        case "both_abandoned":
            return "Both players left." if len(sides) == 2 else "Everyone left."
        case "handicap" if rules.required_handicap is not None:
            handicaps = listing([f"{side['handicap']:g}" for side in sides])
            return f"The handicaps were {handicaps}, and each must be {rules.required_handicap:g}."
        case "too_short" if rules.min_duration:
            lasted, least = duration(match["duration"] or 0), duration(rules.min_duration)
            return f"It lasted {lasted}, and a match must last at least {least}."
        case "farming" if limit := rules.pair_limit:
            met = plural(limit.matches, "counted match")
            who = "two" if len(sides) == 2 else "players"
            return f"These {who} already had {met} in the {plural(limit.hours, 'hour')} before it."
    return "It broke a rule that has just been lifted, and is about to be judged again."
