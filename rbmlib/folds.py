"""Cutting rows into folds, for cross-validation."""

import numpy as np

from rbmlib.inputs import Array, Seed

N_FOLDS = 10


def folds(groups: Array, seed: Seed = 0) -> list[Array]:
    """For each fold, a mask of its rows. Whole groups are shuffled, then dealt out."""
    labels, group_of_row = np.unique(groups, return_inverse=True)
    if len(labels) < 2:
        raise ValueError(
            "Cross-validation needs at least 2 rows, from at least 2 groups."
        )
    k = min(N_FOLDS, len(labels))
    fold_of_group = np.random.default_rng(seed).permutation(len(labels)) % k
    fold_of_row = fold_of_group[group_of_row]
    return [fold_of_row == i for i in range(k)]
