"""The search, which sees only the first part of a history.

For each system it turns one value at a time, a notch at a time, for as long as the log loss falls,
and goes round until nothing helps or its trials are spent. The notches are round numbers, since
players will read the winner on the Rules page.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from math import inf

from ratings.engine.rules import Rules
from ratings.engine.sides import sides_of
from ratings.tuning.trials import Sample, effort_of, fitted_loss

Values = Mapping[str, int]

_K = (2, 4, 8, 12, 16, 24, 32, 40, 56, 80, 120, 160, 240)
_SIZE = (30, 60, 90, 120, 160, 200, 250, 300, 400, 500, 700, 1000)
_NOTCHES: dict[str, Sequence[int]] = {
    "advantage": (-300, -200, -150, -100, -60, -30, -15, 0, 15, 30, 60, 80, 100, 150, 200, 300),
    "size_advantage": (*(-points for points in reversed(_SIZE)), 0, *_SIZE),
    "k": _K,
    "first_k": _K,
    "first_matches": (5, 10, 20, 30, 50),
    "start_deviation": (30, 50, 75, 100, 150, 200, 275, 350, 500),
    "drift": (0, 1, 2, 3, 5, 8, 12, 20, 30),
    "min_deviation": (10, 20, 30, 45, 60, 80, 110, 150),
}
_ELO = {"k": 24, "first_k": 56, "first_matches": 10}
_GLICKO = {"start_deviation": 200, "drift": 3, "min_deviation": 45}

#: The work allowed for each system. It is counted, not timed, so one history gives one answer.
_EFFORT = 7_000_000
_MOST_TRIALS = 60
#: A smaller step than this is noise, and not worth a trial to follow.
_LEAST_STEP = 0.00005


class _OutOfTrialsError(Exception):
    pass


def best_fit(history: Sample, rules: Rules, progress: Callable[[int, int], None]) -> Rules:
    """`rules` with the system and values that fit best."""
    trials = max(1, min(_MOST_TRIALS, _EFFORT // sum(map(effort_of, history.fitted))))
    advantages = _advantages_in(history, rules)
    fits = [(fitted_loss(history, rules), rules)]

    def search(build: Callable[[Rules, Values], Rules], start: Values) -> Values:
        losses: dict[str, float] = {}
        done = trials * (len(fits) - 1)

        def loss_of(values: Values) -> float:
            if values.get("start_deviation", inf) < values.get("min_deviation", 0):
                return inf
            candidate = build(rules, values)
            if (key := candidate.model_dump_json()) not in losses:
                if len(losses) >= trials:
                    raise _OutOfTrialsError
                losses[key] = fitted_loss(history, candidate)
                progress(done + len(losses), 2 * trials)
            return losses[key]

        values, loss = _descend(start, loss_of)
        fits.append((loss, build(rules, values)))
        return values

    # Elo is the cheaper to try, so it finds the advantages from which Glicko sets out.
    elo = search(_elo, dict.fromkeys(advantages, 0) | _ELO)
    search(_glicko, _GLICKO | {name: elo[name] for name in advantages})
    return min(fits, key=lambda fit: fit[0])[1]


def _advantages_in(history: Sample, rules: Rules) -> list[str]:
    """The advantages of which these matches can tell the worth."""
    endings = {match.conditions.seats for match in history.fitted}
    shown = {
        "advantage": any(seat.advantage for seats in endings for seat in seats),
        "size_advantage": rules.size_advantage is not None
        and any(len({side.starters for side in sides_of(seats)}) > 1 for seats in endings),
    }
    return [name for name, is_shown in shown.items() if is_shown]


def _descend(values: Values, loss_of: Callable[[Values], float]) -> tuple[Values, float]:
    least, before = loss_of(values), None
    with suppress(_OutOfTrialsError):
        while values != before:
            before = values
            for name in before:
                notches, turned_from = _NOTCHES[name], values
                for step in 1, -1:
                    while 0 <= (notch := notches.index(values[name]) + step) < len(notches):
                        turned = {**values, name: notches[notch]}
                        if (loss := loss_of(turned)) > least - _LEAST_STEP:
                            break
                        values, least = turned, loss
                    if values != turned_from:
                        break
    return values, least


def _elo(rules: Rules, values: Values) -> Rules:
    first = {"k": values["first_k"], "under_matches": values["first_matches"]}
    return rules.replace(
        system="elo",
        k_schedule=values["k"] if values["k"] == first["k"] else [first, {"k": values["k"]}],
        advantage=values.get("advantage", rules.advantage),
        size_advantage=values.get("size_advantage", rules.size_advantage),
    )


def _glicko(rules: Rules, values: Values) -> Rules:
    return rules.replace(system="glicko", **values)
