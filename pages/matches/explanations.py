"""Why a match moved ratings as it did, or why it did not count, in its own numbers."""

from collections.abc import Sequence
from math import ceil

from django.template.defaultfilters import floatformat
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from pages.layout.markup import ordinal, signed
from ratings.engine.records import Record
from ratings.engine.rules import PairLimit, Rules
from ratings.engine.sides import Side
from ratings.engine.vocabulary import Result
from ratings.matches.reading import sides_in
from ratings.matches.shapes import MatchView, ParticipantView
from ratings.messages.words import decimal, duration, grouped, kind_name, listing, series
from ratings.predicting.predictions import shape_in_words

_MOST_RATINGS_LISTED = 11


def why_scored(one: ParticipantView, side: Side, sides: int) -> str:
    """How one player finished, which gives their score in the sum."""
    others = sides - 1
    if one["result"] == Result.ABANDONED:
        sentence = _("{name} abandoned the match.")
    elif sides > 2 and side.tied_with:
        sentence = ngettext(
            "{name} came {place}: ahead of {beaten} and level with {tied} "
            "of the {others} other side.",
            "{name} came {place}: ahead of {beaten} and level with {tied} "
            "of the {others} other sides.",
            others,
        )
    elif sides > 2:
        sentence = ngettext(
            "{name} came {place}: ahead of {beaten} of the {others} other side.",
            "{name} came {place}: ahead of {beaten} of the {others} other sides.",
            others,
        )
    elif one["result"] == Result.DRAW:
        sentence = _("{name} drew.")
    else:
        sentence = _("{name} won.") if one["result"] == Result.WIN else _("{name} lost.")
    return format_html(
        sentence,
        name=format_html("<bdi>{}</bdi>", one["name"]),
        place=ordinal(side.place),
        beaten=sides - side.place - side.tied_with,
        tied=side.tied_with,
        others=others,
    )


def why_expected(
    ours: float, theirs: Sequence[float], advantage: int, is_team: bool, is_weighed: bool
) -> str:
    """Compares a side's strength, which includes its advantage, with each other side's."""
    if is_weighed:  # The page then gives each side's sum.
        own = _("A strength of {rating}")
    elif is_team and advantage:
        own = _("The team's mean is {rating}, with {advantage} for the advantage,")
    elif advantage:
        own = _("Rated {rating}, with {advantage} for the advantage,")
    else:
        own = _("The team's mean is {rating}") if is_team else _("Rated {rating}")
    gap = abs(ours - theirs[0])
    # A plural form needs a whole number, and a fraction of a point is never singular.
    points = 1 if gap == 1 else max(2, ceil(gap))
    if len(theirs) > _MOST_RATINGS_LISTED:
        sentence = ngettext(
            "{own} against {count} other side: the mean of those chances.",
            "{own} against {count} other sides: the mean of those chances.",
            len(theirs),
        )
    elif len(theirs) > 1:
        sentence = _("{own} against {theirs}: the mean of those chances.")
    elif not gap:
        sentence = _("{own} against {theirs}: an even match.")
    elif ours > theirs[0]:
        sentence = ngettext(
            "{own} against {theirs}: {gap} point ahead.",
            "{own} against {theirs}: {gap} points ahead.",
            points,
        )
    else:
        sentence = ngettext(
            "{own} against {theirs}: {gap} point behind.",
            "{own} against {theirs}: {gap} points behind.",
            points,
        )
    return sentence.format(
        own=own.format(rating=floatformat(ours, -2), advantage=signed(advantage)),
        theirs=series([floatformat(rating, -2) for rating in theirs[:_MOST_RATINGS_LISTED]]),
        count=len(theirs),
        gap=floatformat(gap, -2),
    )


def why_k(rules: Rules, record: Record) -> str:
    """Names the limits that the player is under, and those that ruled out the earlier steps."""
    if rules.system == "glicko":
        return _(
            "It follows from g and the new deviation: the less sure a rating, the more it moves."
        )
    played, rating = record.played, record.rating
    chosen = rules.k_step(played, rating)
    skipped = rules.k_schedule[: rules.k_schedule.index(chosen)][::-1]
    least_played = next((n for s in skipped if (n := s.under_matches) and 0 < n <= played), None)
    least_rating = next((n for s in skipped if (n := s.under_rating) and 0 < n <= rating), None)
    matches = _range_of_matches(least_played, chosen.under_matches)
    ratings = _range_of_ratings(least_rating, chosen.under_rating)
    if matches and ratings:
        sentence = _(
            "The K for a player with {matches}, rated {ratings}. "
            "This one had {played} and was rated {rating}."
        )
    elif matches:
        sentence = _("The K for a player with {matches}. This one had {played}.")
    elif ratings:
        sentence = _("The K for a player rated {ratings}. This one was rated {rating}.")
    else:
        return _("It is the same for everyone.")
    return sentence.format(matches=matches, ratings=ratings, played=grouped(played), rating=rating)


def _range_of_matches(least: int | None, under: int | None) -> str:
    if least and under:
        words = ngettext(
            "at least {least} and fewer than {under} counted match",
            "at least {least} and fewer than {under} counted matches",
            under,
        )
    elif least:
        words = ngettext(
            "at least {least} counted match", "at least {least} counted matches", least
        )
    elif under:
        words = ngettext(
            "fewer than {under} counted match", "fewer than {under} counted matches", under
        )
    else:
        return ""
    return words.format(least=least, under=under)


def _range_of_ratings(least: int | None, under: int | None) -> str:
    if least and under:
        return _("at least {least} and under {under}").format(least=least, under=under)
    if least:
        return _("at least {least}").format(least=least)
    return _("under {under}").format(under=under) if under else ""


def why_frozen(rules: Rules, winner_rating: int, level: int | None) -> str:
    limit = rules.beginner_limits.get(level or 0, _("the limit"))
    return _(
        "Beginner limit: the winner was rated {rating}, and above {limit} a win over a "
        "level {level} AI moves neither rating. It still counts as a match and a win."
    ).format(rating=winner_rating, limit=limit, level=level)


def period_of(limit: PairLimit) -> str:
    return ngettext("{hours} hour", "{hours} hours", limit.hours).format(hours=grouped(limit.hours))


def exclusions(match: MatchView, rules: Rules) -> list[str]:
    reasons = [_exclusion(reason, match, rules) for reason in match["reasons"]]
    return [*reasons, match["advice"]] if match["advice"] else reasons


def _exclusion(reason: str, match: MatchView, rules: Rules) -> str:
    players = len(match["participants"])
    match reason:
        case "void":
            return _("It was voided by staff or by the game's server.")
        case "not_1v1" if players != 2:
            return ngettext(
                "It had {count} participant, and only 1v1 matches count.",
                "It had {count} participants, and only 1v1 matches count.",
                players,
            ).format(count=players)
        case "not_1v1" | "shape":
            return _wrong_shape(match, rules)
        case "self_play" if players == 2:
            return _("The same player was on both sides.")
        case "self_play":
            return _("The same player took part twice.")
        case "kind":
            return _("It was a {kind} match, and only {kinds} matches count.").format(
                kind=kind_name(match["kind"]), kinds=listing([*map(kind_name, rules.counted_kinds)])
            )
        case "ai":
            return _("An AI took part, and this format does not rate matches with AIs.")
        case "draw":
            return _("It was a draw, and this format does not count draws.")
        case "both_abandoned":
            return _("Both players left.") if players == 2 else _("Everyone left.")
        case "handicap" if rules.required_handicap is not None:
            return _("The handicaps were {handicaps}, and each must be {required}.").format(
                handicaps=listing([decimal(one["handicap"]) for one in match["participants"]]),
                required=decimal(rules.required_handicap),
            )
        case "too_short" if rules.min_duration:
            return _("It lasted {lasted}, and a match must last at least {least}.").format(
                lasted=duration(match["duration"] or 0), least=duration(rules.min_duration)
            )
        case "farming" if rules.pair_limit:
            return _met_too_often(rules.pair_limit, players)
    return _("It broke a rule that has just been lifted, and is about to be judged again.")


def _wrong_shape(match: MatchView, rules: Rules) -> str:
    sizes = [side.starters for side, _members in sides_in(match)]
    return ngettext(
        "It had {count} side of {sizes}, and a match must have {shape}.",
        "It had {count} sides of {sizes}, and a match must have {shape}.",
        len(sizes),
    ).format(
        count=len(sizes),
        sizes=listing([str(size) for size in sorted(set(sizes))]),
        shape=shape_in_words(rules),
    )


def _met_too_often(limit: PairLimit, players: int) -> str:
    if players == 2:
        sentence = ngettext(
            "These two already had {count} counted match in the {period} before it.",
            "These two already had {count} counted matches in the {period} before it.",
            limit.matches,
        )
    else:
        sentence = ngettext(
            "These players already had {count} counted match in the {period} before it.",
            "These players already had {count} counted matches in the {period} before it.",
            limit.matches,
        )
    return sentence.format(count=grouped(limit.matches), period=period_of(limit))
