"""Sliders over layer sizes and the rules that choose them.

All the training happens before.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from rbmlib.grid import Grid
from rbmlib.inputs import Array
from rbmlib.plateau import find_plateau, good_enough, has_flattened
from rbmlib.plots.images import draw_picture, scaled, tile
from rbmlib.plots.lines import curves
from rbmlib.plots.rbm import draw_error_map
from rbmlib.plots.style import NEUTRAL, PALETTE, new_figure
from rbmlib.widgets.explorer import Explorer, Slider

_SIZE_AXIS = "hidden units (log scale)"


def layer_explorer(grid: Grid, X: Array) -> Explorer:
    """Sliders for the two sizes of a grid search.

    The place on the map, reconstructions of X, and filters.
    """
    sizes, X = list(grid.axis), X[:8].copy()
    figure, (left, *_) = new_figure(2, 4, size=(9, 4.2), width_ratios=(4, 5))
    layout = left.get_gridspec()
    assert layout is not None
    for ax in figure.axes[::2]:
        ax.remove()
    strips, left = list(figure.axes), figure.add_subplot(layout[:, 0])
    draw_error_map(left, sizes, grid.scores)
    left.set_aspect("auto")
    cursor = Rectangle((0, 0), 1, 1, fill=False, color=PALETTE[1], lw=3)
    left.add_patch(cursor)
    draw_picture(strips[0], tile(X), "Digits")
    titles = [
        "Their reconstructions",
        "Filters of layer 1",
        "Filters of layer 2, seen through layer 1",
    ]
    pictures = [
        draw_picture(strips[i + 1], tile(X), titles[i], signed=i > 0) for i in range(3)
    ]

    def update(h1: int, h2: int) -> list[Artist]:
        stack = grid.candidates[h1, h2].stack
        first, second = (layer.weights for layer in stack.layers)
        contents = [
            stack.down(stack.up(X)),
            scaled(first[: len(X)]),
            scaled(second[: len(X)] @ first),
        ]
        for picture, rows in zip(pictures, contents, strict=True):
            picture.set_data(tile(rows, len(X)))
        cursor.set_xy((sizes.index(h1) - 0.5, sizes.index(h2) - 0.5))
        return [cursor, *pictures]

    h1, h2 = map(sizes.index, grid.sizes)
    return Explorer(
        figure,
        update,
        Slider("layer 1", sizes, h1),
        Slider("layer 2", sizes, h2),
    )


def plateau_explorer(sizes: Sequence[int], scores: ArrayLike) -> Explorer:
    """The plateau rule on one curve, with a slider for its tolerance.

    Sizes are in increasing order.
    """
    sizes, errors = list(sizes), np.array(scores)
    figure = curves(sizes, {"error": errors}, _SIZE_AXIS, "reconstruction error")
    ax = figure.axes[0]
    line = ax.axhline(errors[0], color=PALETTE[1], ls="--", label="good enough")
    (ring,) = ax.plot(
        [], [], "o", ms=14, mfc="none", mew=2, color=PALETTE[1], label="chosen"
    )
    ax.legend(handles=[line, ring], loc="upper right")

    def update(tolerance: float) -> list[Artist]:
        chosen = find_plateau(sizes, errors, tolerance)
        line.set_ydata([good_enough(errors, tolerance)] * 2)
        ring.set_data([chosen], [errors[sizes.index(chosen)]])
        ax.title.set_text(
            f"{chosen} units"
            + ("" if has_flattened(sizes, errors, tolerance) else " (not flat yet)")
        )
        return [line, ring, ax.title]

    return Explorer(
        figure,
        update,
        Slider("tolerance", [0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5], 3),
    )


def target_explorer(sizes: Sequence[int], errors: Mapping[str, ArrayLike]) -> Explorer:
    """For each curve, the smallest size that reaches the error on the slider."""
    sizes, table = list(sizes), np.array(list(errors.values()))
    figure = curves(sizes, errors, _SIZE_AXIS, "reconstruction error")
    ax = figure.axes[0]
    line = ax.axhline(table.max(), color=NEUTRAL, ls="--")
    (rings,) = ax.plot([], [], "o", ms=13, mfc="none", color=NEUTRAL)

    def update(target: float) -> list[Artist]:
        first = [
            int(np.argmax(row <= target)) if row.min() <= target else None
            for row in table
        ]
        reached = [
            (sizes[i], row[i])
            for i, row in zip(first, table, strict=True)
            if i is not None
        ]
        line.set_ydata([target, target])
        rings.set_data(np.reshape(reached, (-1, 2)).T)
        ax.title.set_text(
            "Units needed: "
            + ", ".join("never" if i is None else str(sizes[i]) for i in first)
        )
        return [line, rings, ax.title]

    targets = np.linspace(table.min(), table.max(), 14)[1:-1].round(1).tolist()
    return Explorer(figure, update, Slider("target error", targets, 5))
