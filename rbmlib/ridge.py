"""Ridge regression: the f(x) = w·x + b that minimises C = λ‖w‖² + Σ (f(x) − y)².

Whatever w is, the best bias is b = mean(y) − w·mean(x). So we centre the data, which removes b from
the problem, and factorise the centred inputs once as U diag(s) Vᵀ. Then, for every λ,

    w = V diag(s / (s² + λ)) Uᵀ y.

Working from the SVD never forms XᵀX, which would square the condition number. Leaving out the
directions with s = 0 gives, at λ = 0, the solution with the smallest ‖w‖.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rbmlib.inputs import Array, as_examples, as_matrix, as_numbers


class NoMinimumWarning(UserWarning):
    """λ is so negative that the criterion can be made as low as one likes."""


@dataclass(frozen=True, eq=False)
class Ridge:
    """A fitted model. With k targets per example, `weights` is (d, k) and `bias` is (k,)."""

    bias: float | Array
    weights: Array
    lam: float

    def predict(self, X: ArrayLike) -> Array:
        """f(x) = w·x + b for each row of X: (n, d) -> (n,)."""
        X = as_matrix(X)
        if X.shape[1] != len(self.weights):
            raise ValueError(f"X has shape {X.shape}, but the model expects {len(self.weights)} columns.")
        return X @ self.weights + self.bias


def fit(X: ArrayLike, y: ArrayLike, lam: float) -> Ridge:
    """The ridge model for inputs X (n, d), targets y (n,) and one λ."""
    if np.ndim(lam) != 0:
        raise ValueError("lam must be one number. For several values of λ, use ridge.path.")
    return path(X, y, [lam])[0]


def path(X: ArrayLike, y: ArrayLike, lams: ArrayLike) -> list[Ridge]:
    """One model per λ, all from one factorisation: w = V diag(s / (s² + λ)) Uᵀ y."""
    X, y = as_examples(X, y)
    U, s, Vt = centred_svd(X)
    x_mean, y_mean = X.mean(axis=0), y.mean(axis=0)
    projections = U.T @ (y - y_mean)
    models = []
    for lam in _checked_lams(lams, s, X.shape[1]):
        weights = (projections.T * s / (s**2 + lam) @ Vt).T
        models.append(Ridge(y_mean - x_mean @ weights, weights, float(lam)))
    return models


def leave_one_out(X: ArrayLike, y: ArrayLike, lams: ArrayLike) -> Array:
    """The exact leave-one-out mean squared error per λ, with no refitting.

    Leaving example i out turns its residual rᵢ into rᵢ / (1 − hᵢ), where the leverage hᵢ is the weight
    of yᵢ in its own prediction. Both are what least squares leaves, plus a part due to the penalty.
    """
    X, y = as_examples(X, y)
    if len(X) < 2:
        raise ValueError("Leave-one-out needs at least 2 examples, and X has 1.")
    U, s, _ = centred_svd(X)
    lams = _checked_lams(lams, s, X.shape[1])
    inverse = 1 / (s[:, None] ** 2 + lams)  # (rank, number of λ)
    # Least squares fits some examples exactly, whatever their target. For those, only the penalty's
    # part is left above and below the fraction, so λ cancels, and λ = 0 does not give 0 / 0.
    slack = 1 - 1 / len(X) - (U**2).sum(axis=1, keepdims=True)
    exact = slack < 1e-11
    factor = np.where(exact, 1.0, lams)
    one_minus_leverage = np.where(exact, 0, slack) + factor * (U**2 @ inverse)
    errors = []
    for target in (y - y.mean(axis=0)).reshape(len(y), -1).T:
        projections = (U.T @ target)[:, None]
        leftover = np.where(exact, 0, target[:, None] - U @ projections)
        residuals = leftover + factor * (U @ (inverse * projections))
        errors.append(np.mean((residuals / one_minus_leverage) ** 2, axis=0))
    return np.mean(errors, axis=0)


def degrees_of_freedom(X: ArrayLike, lam: ArrayLike) -> float | Array:
    """Σ s² / (s² + λ): how many weights the model really has, for one λ or several. The bias adds 1."""
    X = as_matrix(X)
    _, s, _ = centred_svd(X)
    lams = _checked_lams(np.atleast_1d(lam), s, X.shape[1])
    freedom = (s**2 / (s**2 + lams[:, None])).sum(axis=1)
    return freedom if np.ndim(lam) else float(freedom[0])


def centred_svd(X: Array) -> tuple[Array, Array, Array]:
    """U, s, Vᵀ of the centred inputs, without the directions in which they do not vary."""
    shifted = X - X[0]  # Makes a constant column exactly 0, which subtracting its rounded mean may not.
    varies = shifted.any(axis=0)  # Constant inputs, such as border pixels, would only slow the SVD down.
    U, s, Vt_varying = np.linalg.svd((shifted - shifted.mean(axis=0))[:, varies], full_matrices=False)
    rank = np.count_nonzero(s > s.max(initial=0) * max(X.shape) * np.finfo(float).eps)
    Vt = np.zeros((rank, X.shape[1]))
    Vt[:, varies] = Vt_varying[:rank]
    return U[:, :rank], s[:rank], Vt


def _checked_lams(lams: ArrayLike, s: Array, n_inputs: int) -> Array:
    """C curves by s² + λ along each direction, so it has a minimum only while all of those are positive."""
    lams = as_numbers(lams, "λ")
    if lams.ndim != 1:
        raise ValueError(f"lams must be a flat list of values of λ, not an array of shape {lams.shape}.")
    limit = -(s[-1] ** 2) if len(s) == n_inputs else 0.0
    for lam in lams[lams < 0]:
        if np.isclose(s**2, -lam, rtol=1e-12, atol=0).any():
            raise ValueError(f"At λ = {lam:g} the system is singular: the criterion has no unique minimum.")
    if lams.min() < limit:
        warnings.warn(
            f"The criterion has no minimum at λ = {lams.min():g}: on these inputs it is unbounded below "
            f"for any λ < {limit:.4g}. The result is a point where the gradient is zero, not a minimum.",
            NoMinimumWarning,
            stacklevel=3,
        )
    return lams
