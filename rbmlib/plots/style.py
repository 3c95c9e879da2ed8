"""One look for every figure.

The colours are Okabe and Ito's, which colour-blind readers can tell apart.
"""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

TRAIN = "#0072B2"
TEST = "#D55E00"
VALIDATION = "#009E73"
GAP = "#CC79A7"
NEUTRAL = "#555555"
# For series that are neither train nor test, so that those two colours keep their
# meaning.
PALETTE = ("#000000", "#E69F00", "#56B4E9", VALIDATION, GAP, "#999999")
MARKERS = "os^Dv<"


class NotebookFigure(Figure):
    """Unknown to pyplot, so that no later `plt` call can draw on it or close it."""

    def _repr_png_(self) -> bytes:
        buffer = BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def new_figure(
    columns: int = 1,
    rows: int = 1,
    size: tuple[float, float] | None = None,
    **options: Any,
) -> tuple[Figure, list[Axes]]:
    """A figure and a flat list of its axes."""
    figure = NotebookFigure(
        size or (6.2 if columns == 1 else 9, 3.5 * rows), dpi=96, layout="constrained"
    )
    FigureCanvasAgg(figure)
    axes = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="#E8E8E8")
        ax.set_axisbelow(True)
    return figure, axes


def log_ticks(ax: Axes, values: Sequence[float]) -> None:
    """A logarithmic x axis that is labelled at the values tried."""
    ax.set_xscale("log")
    ax.set_xticks(values, [f"{value:g}" for value in values])
    ax.minorticks_off()
