"""What staff can do about a match whose uneven sides keep it from counting."""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from ratings.engine.rules import Rules
from ratings.messages.words import plural


def how_to_count(sizes: Sequence[int], rules: Rules) -> str | None:
    """The change of rules that would rate sides with so many starters each.

    It is None if the sides are even, are rated already, or are too many or too few."""
    if len(set(sizes)) < 2 or rules.allows_shape(sizes) or not rules.sides.holds(len(sizes)):
        return None
    least, most = min(*sizes, rules.team_size.least), max(*sizes, rules.team_size.most)
    if (least, most) == rules.team_size:
        sentence = _(
            "To count uneven sides, staff can set the rules' size advantage: the points that twice "
            "the players are worth, or 0."
        )
    elif rules.size_advantage is None:
        sentence = _(
            "To count uneven sides, staff can set the rules' team size to “{least} to {most}”, and "
            "their size advantage: the points that twice the players are worth, or 0."
        )
    else:
        sentence = _(
            "To count these sides, staff can set the rules' team size to “{least} to {most}”."
        )
    return sentence.format(least=least, most=most)


def uneven_matches_in_words(shapes: Mapping[tuple[int, ...], int], rules: Rules) -> str | None:
    """For staff. `shapes` counts matches by their sides' sizes. It advises on the commonest."""
    uneven = {sizes: count for sizes, count in shapes.items() if how_to_count(sizes, rules)}
    if not uneven:
        return None
    advice = how_to_count(max(uneven, key=uneven.__getitem__), rules)
    return (
        f"The rules leave out {plural(sum(uneven.values()), 'match')} with uneven sides. {advice}"
    )
