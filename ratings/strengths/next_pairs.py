"""The games that would shrink the margins most.

A game between two players tells most when it is even, and when the gap between them is unsure.
Each pair chosen is the one that would most reduce the sum of the variances, given that the pairs
before it are played. So a batch spreads over the players, and joins groups that have never met.
"""

import numpy as np
from scipy.special import expit

from ratings.strengths.doubt import Doubt
from ratings.strengths.evidence import Floats, Integers

# A large field is narrowed to its least sure players, and some of every strength to meet them.
_LEAST_SURE, _YARDSTICKS = 160, 40
# Pairing only the closest players stretches the whole scale, as each fit confirms the last one's
# errors. So any gap up to this, in log odds, is taken as even enough. It is a chance of 79%.
_EVEN_ENOUGH = 1.3


def next_pairs(
    strengths: Floats, doubt: Doubt, eligible: Integers, count: int
) -> list[tuple[int, int]]:
    """Different pairs of the `eligible` players, the most telling first."""
    field = _narrowed(strengths, doubt.margins, eligible)
    covariance = doubt.among(field)
    squared = covariance @ covariance
    gaps = doubt.unit * np.abs(np.subtract.outer(strengths[field], strengths[field]))
    chances = expit(np.maximum(gaps, _EVEN_ENOUGH))
    information = chances * (1 - chances)
    is_free = np.triu(np.ones(information.shape, bool), 1)
    pairs = []
    for _ in range(min(count, is_free.sum())):
        pull = information / (1 + information * _of_gaps(covariance))
        gains = np.where(is_free, pull * _of_gaps(squared), -np.inf)
        one, other = divmod(int(gains.argmax()), len(field))
        pairs.append((int(field[one]), int(field[other])))
        is_free[one, other] = False
        # Whoever wins, the game takes the outer product of `learnt` from the covariance.
        learnt = (covariance[one] - covariance[other]) * np.sqrt(pull[one, other])
        cross = np.outer(covariance @ learnt - learnt * (learnt @ learnt) / 2, learnt)
        squared -= cross + cross.T
        covariance -= np.outer(learnt, learnt)
    return pairs


def _of_gaps(matrix: Floats) -> Floats:
    """From the covariance of some numbers, the variance of the gap between each two."""
    return np.add.outer(matrix.diagonal(), matrix.diagonal()) - 2 * matrix


def _narrowed(strengths: Floats, margins: Floats, eligible: Integers) -> Integers:
    if len(eligible) <= _LEAST_SURE + _YARDSTICKS:
        return eligible
    by_doubt = eligible[np.argsort(-margins[eligible], kind="stable")]
    unsure, others = by_doubt[:_LEAST_SURE], by_doubt[_LEAST_SURE:]
    bands = np.array_split(others[np.argsort(strengths[others], kind="stable")], _YARDSTICKS)
    return np.concatenate([unsure, [band[margins[band].argmin()] for band in bands]])
