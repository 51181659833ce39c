"""How unsure the strengths are: their covariance, once the mean of all is taken from each."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, lapack

from ratings.strengths.evidence import Floats, Integers
from ratings.strengths.fitting import Hessian, Solution

#: Up to this many players, the Hessian is inverted. That takes the cube of their number.
MOST_EXACT = 3000
_DRAWS = 24
_DEVIATIONS = 1.96  # so that a margin holds the truth 95 times in 100


class Doubt(NamedTuple):
    """The covariance, in log odds, is `shared @ shared.T` with `own` added to its diagonal."""

    own: Floats
    shared: Floats
    unit: float

    @property
    def margins(self) -> Floats:
        variances = self.own + np.einsum("ij,ij->i", self.shared, self.shared)
        return _DEVIATIONS * np.sqrt(variances) / self.unit

    def among(self, players: Integers) -> Floats:
        shared = self.shared[players]
        return shared @ shared.T + np.diag(self.own[players])


def doubt_of(solution: Solution, played: Integers) -> Doubt:
    """The mean weighs players by their matches, so that a newcomer widens nobody else's margin."""
    find = _exact if len(played) <= MOST_EXACT else _estimated
    return Doubt(*find(solution.hessian, played / played.sum()), solution.unit)


def _exact(hessian: Hessian, shares: Floats) -> tuple[Floats, Floats]:
    # The matrix is symmetric, and transposed it is laid out as LAPACK wants, which saves a copy.
    root = cholesky(hessian.dense().T, overwrite_a=True, check_finite=False)
    inverse, _ = lapack.dtrtri(root, overwrite_c=True)
    inverse -= shares @ inverse
    return np.zeros(len(shares)), inverse


def _estimated(hessian: Hessian, shares: Floats) -> tuple[Floats, Floats]:
    """Most of a variance is what would remain if all other strengths were known, and that is exact.

    The rest comes from the doubt about the others, and is measured on random draws of them all.
    """
    dice, roots = np.random.default_rng(0), np.sqrt(hessian.weights)
    shared = np.empty((len(shares), _DRAWS))
    for draw in range(_DRAWS):
        # The covariance of this noise is the Hessian, so that of the solution is its inverse.
        noise = (roots * dice.standard_normal(len(roots))) @ hessian.leads
        noise += np.sqrt(hessian.prior) * dice.standard_normal(len(shares))
        errors = hessian.solve(noise, tolerance=0.001)
        shared[:, draw] = errors - shares @ errors - (1 - shares) * noise / hessian.diagonal
    return (1 - shares) ** 2 / hessian.diagonal, shared / np.sqrt(_DRAWS)
