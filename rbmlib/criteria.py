"""Two ways to score a model without labels. For both, lower is better."""

import numpy as np
from numpy.typing import ArrayLike

from rbmlib.inputs import as_count, as_pixels
from rbmlib.rbm import RBM
from rbmlib.stack import Stack, as_stack


def reconstruction_error(model: RBM | Stack, X: ArrayLike) -> float:
    """The mean of ‖g(f(v)) − v‖, up the whole stack and down again: equation 6."""
    stack, v = as_stack(model), as_pixels(X)

    distances = np.linalg.norm(stack.down(stack.up(v)) - v, axis=1)
    return float(distances.mean(dtype=float))


def induced_energy(rbm: RBM | Stack, X: ArrayLike) -> float:
    """The mean of E(v, f(v)): equation 7. For a stack, that of its top layer."""
    *below, top = as_stack(rbm).layers
    v = as_pixels(X)
    for layer in below:
        v = layer.hidden_probabilities(v)

    h = top.hidden_probabilities(v)
    return float(top.energy(v, h).mean(dtype=float))


class LearningCurve:
    """A `monitor` for `train_rbm`, which records the reconstruction error on X."""

    def __init__(self, X: ArrayLike, every: int = 1000) -> None:
        self.X, self.every = as_pixels(X), as_count(every, "every")
        self.examples_seen: list[int] = []
        self.errors: list[float] = []

    def __call__(self, rbm: RBM, examples_seen: int) -> None:
        if examples_seen >= self.every * (len(self.errors) + 1):
            self.examples_seen.append(examples_seen)
            self.errors.append(reconstruction_error(rbm, self.X))
