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
    stopped: str = ""  # Why it was turned down.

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
    With a `depth_budget`, `n_layers` is only the most that are tried: see `reason_to_stop`.
    """
    data, sizes, tolerance = as_pixels(train, "train"), checked_sizes(sizes), checked_tolerance(tolerance)
    budget = None if depth_budget is None else as_amount(depth_budget, "depth_budget")
    trials = Trials(validation, criterion, root_seed(seed), n_jobs, training)
    layers: list[LayerSearch] = []
    for depth in range(as_count(n_layers, "n_layers")):
        lower = layers[-1].chosen.stack.layers if layers else ()
        if lower:
            data = lower[-1].hidden_probabilities(data)
        layers.append(choose(trials.run(lower, data, sizes, progress), sizes, tolerance))
        if lower and budget is not None and (reason := reason_to_stop(layers, budget)):
            return Selection(Stack(lower), layers, reason)
        if not layers[-1].flattened:
            message = (
                f"Layer {depth + 1}: the score has not flattened by {sizes[-1]} units. Try larger sizes."
            )
            warnings.warn(message, NoPlateauWarning, stacklevel=2)
    return Selection(layers[-1].chosen.stack, layers)


def choose(candidates: list[Candidate], sizes: list[int], tolerance: float) -> LayerSearch:
    """Give each size its best learning rate, then apply the plateau rule."""
    best = {size: min((c for c in candidates if c.size == size), key=lambda c: c.score) for size in sizes}
    scores = [candidate.score for candidate in best.values()]
    chosen = best[find_plateau(sizes, scores, tolerance)]
    return LayerSearch(candidates, sizes, scores, chosen, has_flattened(sizes, scores, tolerance))


def reason_to_stop(layers: list[LayerSearch], budget: float) -> str:
    """Why the newest layer is not worth keeping, or "".

    Every layer loses something, so the lowest error would always pick a single layer. What depth buys is
    a shorter code. We keep a layer if it shortens the code, and the error of the whole stack stays within
    (1 + budget) times that of the first layer alone.
    """
    first, below, new = layers[0].chosen, layers[-2].chosen, layers[-1].chosen
    if new.size >= below.size:
        return f"layer {len(layers)} needs {new.size} units, so it does not shorten a code of {below.size}"
    if new.reconstruction_error > (limit := (1 + budget) * first.reconstruction_error):
        return f"layer {len(layers)} raises the error to {new.reconstruction_error:.2f}, past {limit:.2f}"
    return ""
