"""Bradley and Terry's model, fitted by Newton's method.

Inside, strengths are in log odds. Each step is solved by conjugate gradients, which touch only the
sides that have met, so time and memory grow with those and not with the square of the players.
"""

from math import log
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from ratings.strengths.evidence import Evidence, Floats, Integers

#: Before any match, a strength is believed to be within about this much of the starting rating.
PRIOR_DEVIATION = 400
_CLOSE_ENOUGH = 0.002  # in points
_MOST_STEPS = 500


class Hessian:
    """The curvature of the loss, which says how firmly the matches hold each strength."""

    def __init__(self, leads: csr_array, squares: csr_array, weights: Floats, prior: float) -> None:
        self.leads, self.weights, self.prior = leads, weights, prior
        self.diagonal = weights @ squares + prior
        self._transposed = leads.T

    def solve(self, target: Floats, tolerance: float) -> Floats:
        shape = (len(target), len(target))
        product = LinearOperator(shape, self._times, dtype=float)
        scaling = LinearOperator(shape, lambda vector: vector / self.diagonal, dtype=float)
        return cg(product, target, rtol=tolerance, M=scaling)[0]

    def dense(self) -> Floats:
        weighted = self.leads.copy()
        weighted.data *= np.repeat(self.weights, np.diff(weighted.indptr))
        matrix = (self._transposed.tocsr() @ weighted).toarray()
        np.fill_diagonal(matrix, self.diagonal)
        return matrix

    def _times(self, vector: Floats) -> Floats:
        return self._transposed @ (self.weights * (self.leads @ vector)) + self.prior * vector


class Solution(NamedTuple):
    strengths: Floats  # in points
    chances: Floats  # the first side's, in each of the meetings
    hessian: Hessian
    unit: float  # the log odds that one point is worth


def fit(evidence: Evidence, starts: Floats, divisor: float) -> Solution:
    """The strengths that minimise the log loss, each drawn weakly towards its start."""
    unit, met = log(10) / divisor, evidence.meetings
    prior = (PRIOR_DEVIATION * unit) ** -2
    # Times the strengths, this gives the first side's lead in each of the meetings.
    leads = evidence.sides[met.first] - evidence.sides[met.second]
    squares = csr_array((leads.data**2, leads.indices, leads.indptr), shape=leads.shape)
    moved = np.zeros(len(starts))  # from the starts
    sides = evidence.sides @ starts + evidence.offsets
    lead = unit * (sides[met.first] - sides[met.second])

    def loss(lead: Floats, moved: Floats) -> float:
        surprise = met.weight * np.logaddexp(0, lead) - met.points * lead
        return surprise.sum() + prior * (moved**2).sum() / 2

    for _ in range(_MOST_STEPS):
        chances = expit(lead)
        expected = met.weight * chances
        hessian = Hessian(leads, squares, expected * (1 - chances), prior)
        downhill = (met.points - expected) @ leads - prior * moved
        step = hessian.solve(downhill, tolerance=0.01)
        # The matches say nothing of the common level, so the prior alone sets it, and exactly.
        step -= (moved + step).mean()
        if np.abs(step).max() < _CLOSE_ENOUGH * unit:
            return Solution(starts + (moved + step) / unit, chances, hessian, unit)
        change = leads @ step
        # A step that changes no lead by more than 1.5 always descends. A longer one may overshoot.
        while np.abs(change).max() > 1.5 and loss(lead + change, moved + step) > loss(lead, moved):
            step, change = step / 2, change / 2
        lead, moved = lead + change, moved + step
    raise ArithmeticError("The strengths did not converge.")


def groups_of(evidence: Evidence) -> Integers:
    """Each player's group, from 1 for the largest. No chain of matches joins two groups."""
    sides, met, count = evidence.sides, evidence.meetings, len(evidence.players)
    # Each side's first member is linked to their teammates, and to their opponents' first.
    captains = sides.indices[sides.indptr[:-1]]
    one = np.concatenate([np.repeat(captains, np.diff(sides.indptr)), captains[met.first]])
    other = np.concatenate([sides.indices, captains[met.second]])
    links = csr_array((np.ones(len(one), bool), (one, other)), shape=(count, count))
    _, labels = connected_components(links, directed=False)
    largest_first = np.argsort(-np.bincount(labels), kind="stable")
    return np.argsort(largest_first)[labels] + 1
