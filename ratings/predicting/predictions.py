"""Each side's chance, and what each player stands to win or lose in all time."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from itertools import chain, count, islice
from statistics import fmean

from django.utils.translation import gettext as _
from typing_extensions import TypedDict

from ratings.engine.moments import to_moment
from ratings.engine.rules import Rules, Span
from ratings.matches.uneven import how_to_count
from ratings.messages.message import Fault
from ratings.messages.refusals import Refusal
from ratings.models import Format
from ratings.predicting.contenders import Contender, contenders_in
from ratings.predicting.stakes import TrialStakes
from ratings.predicting.trials import Trial

#: A prediction folds the match once for each place, so its cost is the cube of the sides.
MOST_PREDICTED = 64
_LEAST_CHANCE = 1e-15


class Stakes(TypedDict):
    """Changes to the all-time rating, each null if that ending would not count.

    `win` is for first place alone, `loss` for last, and `draw` for a tie of all the sides.
    `places` has the change for every place, from the first.
    """

    player: str
    name: str
    rating: int
    played: int
    k: int
    expected: float
    win: int | None
    draw: int | None
    loss: int | None
    places: list[int | None]


class SideForecast(TypedDict):
    """`chance` is that of finishing first, and `beats` that of finishing ahead of each side."""

    chance: float
    beats: list[float | None]
    expected_place: float
    rating: float
    players: list[Stakes]


class Prediction(TypedDict):
    sides: list[SideForecast]


def predict(
    *,
    format: Format,
    sides: Sequence[Sequence[str]],
    now: datetime,
    advantage: int | None = None,
    kind: str | None = None,
    substitutes: Collection[str] = (),
    parts: Mapping[str, float] | None = None,
) -> Prediction:
    """`sides` holds players' IDs, and `advantage` is the index of the side that has it.

    `substitutes` and `parts` name players who are in `sides`.
    """
    if sum(map(len, sides)) > MOST_PREDICTED:
        raise Refusal(
            "too_many_to_predict",
            _("A prediction takes at most {most} players."),
            most=MOST_PREDICTED,
            field="sides",
        )
    if advantage is not None and not 0 <= advantage < len(sides):
        raise Refusal(
            "advantage_not_a_side",
            "The advantage must be a side's index, from 0 to {last}.",
            last=len(sides) - 1,
            field="advantage",
        )
    rules = format.rulebook.at(to_moment(now))
    ids = list(chain(*sides))
    substitute_seats = {_seat_of(player, ids, "substitutes") for player in substitutes}
    by_seat = {_seat_of(player, ids, "parts"): part for player, part in (parts or {}).items()}
    sizes = [sum(player not in substitutes for player in side) for side in sides]
    if all(sizes):  # A side of only substitutes gets a clearer refusal below.
        check_even_enough(sizes, rules, "sides")
    if (all(sizes) and not rules.allows_shape(sizes)) or (substitutes and rules.is_one_against_one):
        raise Refusal(
            "wrong_shape_to_predict",
            _("A match here has {shape}."),
            shape=shape_in_words(rules),
            field="sides",
        )
    everyone = iter(contenders_in(format, ids, "sides"))
    teams = [list(islice(everyone, len(side))) for side in sides]
    trial = Trial(rules, teams, to_moment(now), advantage, kind, substitute_seats, by_seat)
    if substitutes and (wrong := trial.contradiction()):
        raise Refusal.of([Fault((f"{wrong.field}s",), wrong.about(ids[wrong.seat or 0]))])
    return forecast(trial)


def _seat_of(player: str, everyone: list[str], field: str) -> int:
    if player not in everyone:
        raise Refusal("on_no_side", "{player!r} is on no side.", player=player, field=field)
    return everyone.index(player)


def stakes_by_player(
    *,
    format: Format,
    sides: Sequence[Sequence[str]],
    now: datetime,
    advantage: int | None = None,
    kind: str | None = None,
    substitutes: Collection[str] = (),
    parts: Mapping[str, float] | None = None,
) -> dict[str, Stakes]:
    """One match's stakes, by the IDs given."""
    prediction = predict(
        format=format,
        sides=sides,
        now=now,
        advantage=advantage,
        kind=kind,
        substitutes=substitutes,
        parts=parts,
    )
    return {one["player"]: one for side in prediction["sides"] for one in side["players"]}


def forecast(trial: Trial) -> Prediction:
    size, at_stake, chances = len(trial.sides), TrialStakes(trial), trial.chances()

    def stakes(member: Contender, seat: int) -> Stakes:
        changes = at_stake.by_result(seat)
        return {
            "player": member.player,
            "name": member.name,
            "rating": member.record.rating,
            "played": member.record.played,
            "k": at_stake.k(seat),
            "expected": round(at_stake.expected(seat), 6),
            "win": changes["win"],
            "draw": changes["draw"],
            "loss": changes["loss"],
            "places": [at_stake.in_place(seat, place) for place in range(1, size + 1)],
        }

    # Luce's rule: one over the sum of the odds against. Between two sides it is the chance itself.
    firsts = [1 / sum((1 - e) / max(e, _LEAST_CHANCE) for e in row) for row in chances]
    seats = count()
    return {
        "sides": [
            {
                "chance": round(firsts[n] / sum(firsts), 6),
                "beats": [None if m == n else round(e, 6) for m, e in enumerate(chances[n])],
                "expected_place": round(size + 0.5 - sum(chances[n]), 2),
                "rating": round(fmean(member.record.rating for member in side), 2),
                "players": [stakes(member, next(seats)) for member in side],
            }
            for n, side in enumerate(trial.sides)
        ]
    }


def check_even_enough(sizes: Sequence[int], rules: Rules, field: str) -> None:
    """Refuse uneven sides that these rules leave out, and say how to count them."""
    if advice := how_to_count(sizes, rules):
        raise Refusal(
            "uneven_sides_not_rated",
            _("A match here has {shape}. {advice}"),
            shape=shape_in_words(rules),
            advice=advice,
            field=field,
        )


def shape_in_words(rules: Rules) -> str:
    """Such as "2 to 8 sides of one player"."""
    if rules.team_size.most == 1:
        phrase = _("{sides} sides of one player")
    elif rules.team_size.least == rules.team_size.most or rules.allows_uneven_sides:
        phrase = _("{sides} sides of {size} players")
    else:
        phrase = _("{sides} equal sides of {size} players")
    return phrase.format(sides=_span_in_words(rules.sides), size=_span_in_words(rules.team_size))


def _span_in_words(span: Span) -> str:
    if span.least == span.most:
        return str(span.least)
    return _("{least} to {most}").format(least=span.least, most=span.most)
