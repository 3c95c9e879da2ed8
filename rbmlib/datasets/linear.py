"""Data from a linear model that we know, so that a fit can be compared with the truth."""

import numpy as np
from numpy.typing import ArrayLike

from rbmlib.inputs import Array, Seed, as_amount, as_count, as_numbers


def make_linear(
    n: int, weights: ArrayLike, bias: float = 0.0, sigma: float = 1.0, seed: Seed = 0
) -> tuple[Array, Array]:
    """X (n, d) from N(0, 1), and y = w*·x + b* + noise, with noise from N(0, σ²)."""
    weights = as_numbers(weights, "weights")
    if weights.ndim != 1:
        raise ValueError(f"weights must be w*, a flat array with one entry per input, not {weights!r}.")
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(as_count(n, "n"), len(weights)))
    return X, X @ weights + bias + as_amount(sigma, "sigma") * rng.normal(size=n)
