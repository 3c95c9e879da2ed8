"""The course's figures.

Each function returns a matplotlib Figure, which a notebook displays.
"""

from rbmlib.plots.images import images, weight_images
from rbmlib.plots.lines import curves, error_curves, histogram, panels
from rbmlib.plots.rbm import error_map, state_probabilities
from rbmlib.plots.ridge import criterion_slices, learning_curves, recovered_parameters
from rbmlib.plots.style import GAP, PALETTE, TEST, TRAIN, VALIDATION, new_figure

__all__ = [
    "GAP",
    "PALETTE",
    "TEST",
    "TRAIN",
    "VALIDATION",
    "criterion_slices",
    "curves",
    "error_curves",
    "error_map",
    "histogram",
    "images",
    "learning_curves",
    "new_figure",
    "panels",
    "recovered_parameters",
    "state_probabilities",
    "weight_images",
]
