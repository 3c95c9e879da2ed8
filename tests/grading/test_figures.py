"""A figure that is drawn once must show all that Jupyter's own way shows."""

import base64
import io

import numpy as np
import pytest
from IPython.core.pylabtools import print_figure
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from rbmcourse.runner.figures import _drawn_once


def curve(legend_at):
    figure = Figure()
    FigureCanvasAgg(figure)
    axes = figure.subplots()
    axes.semilogx([1, 10, 100], [3, 1, 2], label="test")
    axes.set(xlabel="λ", ylabel="error", title="A curve")
    axes.legend(loc="upper left", bbox_to_anchor=(legend_at, 1))
    return figure


@pytest.mark.parametrize("legend_at", [0.5, 1.02])
def test_it_has_the_same_size_and_the_same_ink(legend_at):
    ours = Image.open(io.BytesIO(base64.b64decode(_drawn_once(curve(legend_at), 100))))
    theirs = Image.open(io.BytesIO(print_figure(curve(legend_at), "png", dpi=100)))
    assert ours.size == pytest.approx(theirs.size, abs=8)
    ink = [(255 - np.asarray(each.convert("L"))).sum() for each in (ours, theirs)]
    assert ink[0] == pytest.approx(ink[1], rel=0.03)


@pytest.mark.parametrize("legend_at", [1.25, 2.5])
def test_what_does_not_fit_is_left_to_jupyter(legend_at):
    assert _drawn_once(curve(legend_at), 100) == ""
