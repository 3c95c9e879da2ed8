"""Choosing a stack one layer at a time, after Arnold, Paugam-Moisy and Sebag."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from rbmlib.candidates import Candidate, Criterion, Trials
from rbmlib.inputs import Seed, as_amount, as_count, as_pixels
from rbmlib.plateau import (
    TOLERANCE,
    NoPlateauWarning,
    checked_sizes,
    checked_tolerance,
    find_plateau,
    has_flattened,
)
from rbmlib.stack import Stack, root_seed


@dataclass(frozen=True)
class LayerSearch:
    """Everything that was tried for one layer."""

    candidates: list[Candidate]
    sizes: list[int]
    scores: list[float]  # For each size, at its best learning rate.
    chosen: Candidate
    flattened: bool


@dataclass(frozen=True)
class Selection:
    stack: Stack
    layers: list[LayerSearch]  # With a depth budget, the last may be a layer that was turned down.
    stopped: str = ""  # Why the stack has fewer than n_layers.

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.stack.sizes

    @property
    def models_trained(self) -> int:
        return sum(len(layer.candidates) for layer in self.layers)

    def __repr__(self) -> str:
        return f"Selection(sizes={self.sizes}, models_trained={self.models_trained})"


def select_topology(
    train: ArrayLike,
    validation: ArrayLike,
    sizes: Sequence[int],
    *,
    n_layers: int = 2,
    criterion: str | Criterion = "reconstruction",
    tolerance: float = TOLERANCE,
    depth_budget: float | None = None,
    seed: Seed = 0,
    n_jobs: int = -1,
    progress: bool = True,
    **training: Any,
) -> Selection:
    """For each layer, train every size on top of the layers already chosen, and keep the plateau's start.

    `criterion` is "reconstruction", "energy", or a function of (stack, validation) where lower is better.
    Other keywords go to `train_rbm`; given a list as `learning_rate`, each layer chooses from it.

    With a `depth_budget`, the depth is chosen too, up to `n_layers`. Every layer loses something, so the
    lowest error would always pick a single one. What depth buys is a shorter code. So each new layer must
    be narrower than the last, and is kept while the reconstruction error of the whole stack stays within
    (1 + depth_budget) times that of the first layer alone.
    """
    data, sizes, tolerance = as_pixels(train, "train"), checked_sizes(sizes), checked_tolerance(tolerance)
    budget = None if depth_budget is None else as_amount(depth_budget, "depth_budget")
    trials = Trials(validation, criterion, root_seed(seed), n_jobs, training)
    layers: list[LayerSearch] = []
    for depth in range(1, as_count(n_layers, "n_layers") + 1):
        lower = layers[-1].chosen.stack.layers if layers else ()
        if lower:
            data = lower[-1].hidden_probabilities(data)
        if lower and budget is not None:
            sizes = [size for size in sizes if size < lower[-1].n_hidden]
            if not sizes:
                return Selection(Stack(lower), layers, f"no size is narrower than {lower[-1].n_hidden}")
        layers.append(choose(trials.run(lower, data, sizes, progress), sizes, tolerance))
        if lower and budget is not None:
            first, error = layers[0].chosen.reconstruction_error, layers[-1].chosen.reconstruction_error
            if error > (limit := (1 + budget) * first):
                reason = f"layer {depth} would raise the error to {error:.2f}, past {limit:.2f}"
                return Selection(Stack(lower), layers, reason)
        elif not layers[-1].flattened:
            message = f"Layer {depth}: the score has not flattened by {sizes[-1]} units. Try larger sizes."
            warnings.warn(message, NoPlateauWarning, stacklevel=2)
    return Selection(layers[-1].chosen.stack, layers)


def choose(candidates: list[Candidate], sizes: list[int], tolerance: float) -> LayerSearch:
    """Give each size its best learning rate, then apply the plateau rule."""
    best = {size: min((c for c in candidates if c.size == size), key=lambda c: c.score) for size in sizes}
    scores = [candidate.score for candidate in best.values()]
    chosen = best[find_plateau(sizes, scores, tolerance)]
    return LayerSearch(candidates, sizes, scores, chosen, has_flattened(sizes, scores, tolerance))
