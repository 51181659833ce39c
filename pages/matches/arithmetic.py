"""Each player's sum in a match, with enough decimals to check by hand."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from math import log, sqrt
from typing import NamedTuple

from django.db.models import Subquery

from pages.matches.explanations import why_expected, why_frozen, why_k, why_scored
from pages.matches.lines import figures_in
from pages.matches.rosters import strength_sum, why_not_relieved, why_part, why_relieved
from ratings.engine.eligibility import Conditions, rule_on
from ratings.engine.moments import Moment
from ratings.engine.packing import unpack
from ratings.engine.records import Record
from ratings.engine.rounding import nearest
from ratings.engine.rules import Rules
from ratings.engine.scoring import relieved
from ratings.engine.sides import Side
from ratings.engine.systems import system_of
from ratings.engine.systems.base import damping, strengths_of, totals_of, variances_of
from ratings.engine.systems.glicko import Glicko
from ratings.engine.vocabulary import Result
from ratings.matches.reading import seats_in, sides_in
from ratings.matches.shapes import MatchView, ParticipantView
from ratings.messages.words import with_decimal_mark
from ratings.models import Format, Player, Scope, Verdict
from ratings.settling.stored import starts_of

_FEWEST_DECIMALS, _MOST_DECIMALS = 4, 12
#: An expectation is stored to a millionth.
_STORED_WITHIN = 1e-6
_FINEST = 10.0**_MOST_DECIMALS

#: By a player's ID and a scope's: their deviation and last match, going into this one.
Doubts = dict[tuple[str, int], Record]


class Working(NamedTuple):
    """One player's sum in one scope."""

    name: str
    before: int
    strength: float  # of the player's side
    opposition: list[float]  # the strength of each other side
    advantage: int
    is_team: bool
    expected: float
    outcome: str
    k: int
    why_k: str
    printed_score: str
    printed_expected: str
    earned: int  # before the floor
    change: int
    after: int
    # Under Glicko.
    deviation_before: float | None
    printed_g: str
    printed_deviation: str  # the new one
    side: Side
    strength_sum: str  # empty where every side's strength is a plain mean

    @property
    def why_expected(self) -> str:
        return why_expected(
            self.strength, self.opposition, self.advantage, self.is_team, bool(self.strength_sum)
        )


def workings(
    match: MatchView, rules: Rules, at: Moment, scope: Scope, doubts: Doubts
) -> Iterator[Working]:
    """Each player's sum, under the rules that judged the match. It is empty if none is stored."""
    everyone, season = match["participants"], not scope.is_all_time
    figures = [figures_in(one, season=season) for one in everyone]
    if not all(figures):
        return
    records = []
    for one, own in zip(everyone, figures, strict=True):
        doubt = doubts.get((one["player"], scope.pk)) or Record(0)
        records.append(replace(doubt, rating=own["before"], played=own["played"] - 1))
    system, sides = system_of(rules), [side for side, _ in sides_in(match)]
    totals, variances = totals_of(records, sides), system.variances(records, at)
    if isinstance(system, Glicko):
        stakes = system.stakes(records, sides, totals, at, per_point=_FINEST)
    else:
        stakes = system.stakes(records, sides, totals, at)
    weight = 3 * (len(sides) - 1) / (len(sides) + 1) * log(10) / rules.divisor
    seats = seats_in(match)
    ruling = rule_on(Conditions(match["kind"], False, tuple(seats)), rules)
    final_stakes = relieved(stakes, ruling, rules.leaver_relief)
    # Between sides of one size, what the size adds cancels out.
    is_uneven = len({side.starters for side in sides}) > 1
    shown_rules = rules if is_uneven else rules.model_copy(update={"size_advantage": None})
    strengths, unsure = (
        strengths_of(records, sides, totals, shown_rules),
        variances_of(sides, variances),
    )

    def why_this_k(seat: int, side: Side) -> str:
        own, (k_before, expected, _), (k, _, _) = figures[seat], stakes[seat], final_stakes[seat]
        if own["beginner_limit"]:
            return _why_frozen(rules, everyone, records)
        said = [why_k(rules, records[seat])]
        if k == own["k"]:  # They can differ while a correction is being replayed.
            said.append(why_part(seat, side, seats, rules, records[seat], k_before))
            if ruling.shares[seat] < expected:
                is_spared = seat in ruling.spared
                said.append(
                    why_relieved(k_before, k, rules)
                    if is_spared
                    else why_not_relieved(seat, side, seats, rules)
                )
        return " ".join(filter(None, said))

    for index, side in enumerate(sides):
        around = unsure[index] + (sum(unsure) - unsure[index]) / (len(sides) - 1)
        written = ""
        if side.weights or is_uneven:
            written = strength_sum(side, seats, records, shown_rules, strengths[index])
        opposition = [*strengths[:index], *strengths[index + 1 :]]
        advantage = rules.advantage if side.has_advantage else 0
        for seat, u in side.weight_by_seat().items():
            one, own, (exact_k, exact, fine) = everyone[seat], figures[seat], stakes[seat]
            # The stored expectation is rounded, so show the exact one. While a correction is
            # being replayed they can disagree, and then the stored one explains the change.
            expected = exact if abs(exact - own["expected"]) <= _STORED_WITHIN else own["expected"]
            share, k, is_glicko = one["share"] or 0, own["k"], own["deviation"] is not None
            earned = nearest(k * (share - expected))
            others = around - u * u * variances[seat]
            factors = "", ""
            if is_glicko:
                g = damping(others, rules.divisor)
                # Under a beginner limit, or during a replay, only the stored figure is known.
                factors = f"{g:.6f}", f"{own['deviation']:.2f}"
                if fine and final_stakes[seat][0] == k and not own["beginner_limit"]:
                    factors = printed_factors(exact_k, weight * u, g, fine / _FINEST)
            score, expectation = map(with_decimal_mark, printed_terms(k, share, expected))
            printed_g, printed_deviation = map(with_decimal_mark, factors)
            yield Working(
                one["name"],
                own["before"],
                strengths[index],
                opposition,
                advantage,
                len(side.seats) > 1,
                expected,
                why_scored(one, side, len(sides)),
                k,
                why_this_k(seat, side),
                score,
                expectation,
                earned,
                own["change"],
                own["after"],
                sqrt(variances[seat]) if is_glicko else None,
                printed_g,
                printed_deviation,
                side,
                written,
            )


def formula_parts(rules: Rules, sides: Sequence[Side]) -> dict[str, str]:
    """The factors that the page's formulas have only under Glicko, or for some shapes."""
    count, size = len(sides), len(sides[0].seats)
    return {
        "g": "g × " if rules.system == "glicko" else "",
        "for_sides": f"3 × {count - 1} ÷ {count + 1} × " if count > 2 else "",
        "for_team": " × u" if sides[0].weights else f" ÷ {size}" if size > 1 else "",
    }


def printed_terms(k: int, share: float, expected: float) -> tuple[str, str]:
    """The score and the expectation, in the fewest decimals that give the true change."""
    earned = nearest(k * (share - expected))
    for decimals in range(_FEWEST_DECIMALS, _MOST_DECIMALS + 1):
        score, chance = round(Decimal(share), decimals), round(Decimal(expected), decimals)
        if (k * (score - chance)).to_integral_value(ROUND_HALF_UP) == earned:
            break
    return f"{score.normalize():f}", f"{chance.normalize():f}"


def printed_factors(k: int, weight: float, g: float, deviation: float) -> tuple[str, str]:
    """Glicko's g and new deviation, in the fewest decimals that give the true K."""
    for decimals in range(2, _MOST_DECIMALS + 1):
        factors = f"{g:.{max(6, decimals)}f}", f"{deviation:.{decimals}f}"
        if max(1, nearest(weight * float(factors[0]) * float(factors[1]) ** 2)) == k:
            break
    return factors


def _why_frozen(rules: Rules, both: Sequence[ParticipantView], records: Sequence[Record]) -> str:
    winner = int(both[1]["result"] == Result.WIN)
    return why_frozen(rules, records[winner].rating, both[1 - winner]["ai_level"])


def doubts_before(
    format: Format, match: MatchView, rules: Rules, scopes: Sequence[Scope]
) -> Doubts:
    """What Glicko knew of each player beforehand. `scopes` has all time first."""
    if rules.system != "glicko" or not match["ended_at"]:
        return {}
    everyone = {one["player"]: one for one in match["participants"]}
    ids = dict(Player.objects.filter(external_id__among=everyone).values_list("pk", "external_id"))
    doubts = {
        (ids[pk], format.all_time_id): Record(start.rating, deviation=start.deviation)
        for pk, start in starts_of(format.pk, ids).items()
    }
    verdicts = Verdict.objects.filter(
        scope__in=scopes,
        ended_at=match["ended_at"],
        match=Subquery(format.matches.filter(external_id=match["id"]).values("pk")),
    )
    packed = dict(verdicts.values_list("scope", "changes"))
    for scope in scopes:
        if not scope.is_all_time and rules.season_carry == 1:
            doubts |= {(p, scope.pk): record for (p, _), record in doubts.items()}
        for pk, change in unpack(packed.get(scope.pk, "[]")).items():
            if pk in ids and (record := change.record_before()):
                doubts[ids[pk], scope.pk] = record
    return doubts
