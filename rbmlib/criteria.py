"""Two ways to score a model without labels. For both, lower is better."""

import numpy as np
from numpy.typing import ArrayLike

from rbmlib.inputs import as_count, as_pixels
from rbmlib.rbm import RBM
from rbmlib.stack import Stack, as_stack


def reconstruction_error(model: RBM | Stack, X: ArrayLike) -> float:
    """The mean Euclidean distance ‖g(f(v)) − v‖, going up the whole stack and down again: equation 6."""
    stack, X = as_stack(model), as_pixels(X)
    return float(np.linalg.norm(stack.down(stack.up(X)) - X, axis=1).mean(dtype=float))


def induced_energy(rbm: RBM | Stack, X: ArrayLike) -> float:
    """The mean of E(v, f(v)), biases included: equation 7. For a stack, that of its top layer."""
    *lower, top = as_stack(rbm).layers
    v = Stack(lower).up(as_pixels(X)) if lower else as_pixels(X)
    return float(top.energy(v, top.hidden_probabilities(v)).mean(dtype=float))


class LearningCurve:
    """Pass one as `train_rbm(..., monitor=curve)` to record the reconstruction error on X as it learns."""

    def __init__(self, X: ArrayLike, every: int = 1000) -> None:
        self.X, self.every = as_pixels(X), as_count(every, "every")
        self.examples_seen: list[int] = []
        self.errors: list[float] = []

    def __call__(self, rbm: RBM, examples_seen: int) -> None:
        if examples_seen >= self.every * (len(self.errors) + 1):
            self.examples_seen.append(examples_seen)
            self.errors.append(reconstruction_error(rbm, self.X))
