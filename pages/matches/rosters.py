"""What parts, sizes and leavers did to a match's arithmetic, in its own numbers."""

from collections.abc import Sequence

from django.template.defaultfilters import floatformat
from django.utils.translation import gettext as _

from ratings.engine.records import Record
from ratings.engine.rules import Rules
from ratings.engine.sides import Seat, Side
from ratings.messages.words import decimal


def strength_sum(
    side: Side, seats: Sequence[Seat], records: Sequence[Record], rules: Rules, strength: float
) -> str:
    """Such as `(1000 + 0.4 × 1200) ÷ 1.4 + 120 × log₂ 2 = 1177.14`."""
    parts = {seat: seats[seat].rated_part for seat in side.seats}
    terms = " + ".join(
        str(records[seat].rating) if part == 1 else f"{decimal(part)} × {records[seat].rating}"
        for seat, part in parts.items()
    )
    total = sum(parts.values())
    written = (
        f"({terms}) ÷ {decimal(total)}" if len(parts) > 1 else str(records[side.seats[0]].rating)
    )
    if side.has_advantage and rules.advantage:
        written += _added(rules.advantage)
    if side.starters > 1 and rules.size_advantage:
        written += f"{_added(rules.size_advantage)} × log₂ {side.starters}"
    result = floatformat(strength, -2)
    return result if written == result else f"{written} = {result}"


def _added(points: int) -> str:
    return f" + {points}" if points > 0 else f" − {-points}"


def why_part(
    seat: int, side: Side, seats: Sequence[Seat], rules: Rules, record: Record, k: int
) -> str:
    """How a player's part entered their K, which is `k` before any relief."""
    own, parts = seats[seat].rated_part, [seats[n].rated_part for n in side.seats]
    if not side.weights:
        return ""
    if rules.system == "glicko":
        sentence = _("Their weight in the side is u = {part} ÷ {total}.")
        return sentence.format(part=decimal(own), total=decimal(sum(parts)))
    if own == max(parts):
        return ""
    return _(
        "It is scaled by their part, over the largest on their side: {whole} × {part} ÷ {largest} "
        "gives {k}."
    ).format(
        whole=rules.k_step(record.played, record.rating).k,
        part=decimal(own),
        largest=decimal(max(parts)),
        k=k,
    )


def why_relieved(k_before: int, k: int, rules: Rules) -> str:
    return _("A teammate left, so {before} × (1 − {relief}) rounds to {k}.").format(
        before=k_before, relief=decimal(rules.leaver_relief), k=k
    )


def why_not_relieved(seat: int, side: Side, seats: Sequence[Seat], rules: Rules) -> str:
    """For a player who lost points and got no relief. It is empty unless a teammate left."""
    leavers = [seats[n] for n in side.seats if seats[n].has_left]
    if not rules.leaver_relief or not leavers or seats[seat].has_left:
        return ""
    if all(leaver.substitute for leaver in leavers):
        return _("There is no relief when only a substitute leaves.")
    return _("There is no relief, since someone of their own party left.")
