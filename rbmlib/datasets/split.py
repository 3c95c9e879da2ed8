"""Setting examples aside."""

import numpy as np
from numpy.typing import ArrayLike

from rbmlib.inputs import Array, Seed, as_examples


def split_halves(
    X: ArrayLike, y: ArrayLike, seed: Seed = 0
) -> tuple[Array, Array, Array, Array]:
    """Shuffle, then return X_train, y_train, X_test, y_test of equal size.

    An odd example is left out.
    """
    X, y = as_examples(X, y)
    half = len(X) // 2
    if half == 0:
        raise ValueError("Splitting needs at least 2 examples, and X has 1.")
    order = np.random.default_rng(seed).permutation(len(X))
    train, test = order[:half], order[half : 2 * half]
    return X[train], y[train], X[test], y[test]
