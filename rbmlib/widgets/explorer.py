"""Sliders over one reused figure.

`ipywidgets.interact` redraws everything through an Output widget, which is slow and can
stall a notebook that is run without a browser. Here the axes are drawn once; moving a
slider repaints only what changed. The picture is an ordinary output, which is saved
with the notebook, whatever becomes of the sliders.
"""

import base64
import functools
import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import ipywidgets
import numpy as np
from IPython.display import DisplayHandle, display
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from rbmlib.plumbing.inputs import Array

_DRAWN_AHEAD = 40  # A single slider with no more positions has them all drawn at once.
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_ASLEEP = "To move the sliders, run this cell and those above it."
# After the kernel restarts, a slider would still move, and its picture would not.
# Jupyter gives such widgets a class, by which this puts a sentence in their place.
_WITHOUT_A_KERNEL = f"""<style>
.rbmlib-sliders > .widget-html {{ display: none; }}
.rbmlib-sliders.jupyter-widgets-disconnected > * {{ display: none; }}
.rbmlib-sliders.jupyter-widgets-disconnected::after {{ content: "{_ASLEEP}"; }}
</style>"""


@dataclass(frozen=True)
class Slider:
    """A label, the values to step through, and the index to start at."""

    label: str
    values: Sequence[Any] | Array
    start: int = 0


def _label(value: Any) -> str:
    if isinstance(value, float):
        return f"{float(f'{value:.3g}'):g}"  # Three digits, and 1000 stays 1000.
    return str(value)


class Explorer:
    """A live figure. `update` takes one value per slider, and changes the figure.

    If it returns nothing, the whole figure is drawn again. It is faster if it returns
    the artists that it changes, the same ones each time, and leaves the axis limits
    alone. `picture` gives the PNG for any values of the sliders.
    """

    def __init__(
        self,
        figure: Figure,
        update: Callable[..., Sequence[Artist] | None],
        *sliders: Slider,
    ) -> None:
        if figure.canvas.manager:  # pyplot would show it a second time.
            importlib.import_module("matplotlib.pyplot").close(figure)
        self.figure, self.update = figure, update
        self.sliders = [
            ipywidgets.SelectionSlider(
                description=slider.label,
                options=[(_label(value), value) for value in slider.values],
                index=slider.start,
                style={"description_width": "initial"},
                layout={
                    "width": "22em" if len(sliders) > 1 else "34em",
                    "max_width": "95%",
                },
            )
            for slider in sliders
        ]
        for artist in update(*self._values()) or ():
            artist.set_animated(True)
        self._canvas = FigureCanvasAgg(figure)
        self._canvas.draw()
        figure.set_layout_engine("none")
        self._background = self._canvas.copy_from_bbox(figure.bbox)
        self.picture = functools.cache(self._render)
        if len(sliders) == 1 and len(sliders[0].values) <= _DRAWN_AHEAD:
            for value in sliders[0].values:
                self.picture(value)
        self._row = ipywidgets.HBox(
            [*self.sliders, ipywidgets.HTML(_WITHOUT_A_KERNEL)],
            layout={"flex_flow": "row wrap"},
        )
        self._row.add_class("rbmlib-sliders")
        self._output = DisplayHandle()
        self._is_shown = False
        for control in self.sliders:
            control.observe(self._redraw, "value")

    @property
    def png(self) -> bytes:
        """The picture for the sliders as they stand."""
        return self.picture(*self._values())

    def _values(self) -> list[float]:
        return [slider.value for slider in self.sliders]

    def _redraw(self, _change: object) -> None:
        if self._is_shown:
            self._output.update(self._as_output(), raw=True, metadata=self._size())

    def _render(self, *values: float) -> bytes:
        changed = self.update(*values)
        if changed is None:
            self._canvas.draw()
        else:
            self._canvas.restore_region(self._background)
            for artist in changed:
                self.figure.draw_artist(artist)
        buffer = BytesIO()
        picture = Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")
        picture.save(buffer, "png", compress_level=1)
        return buffer.getvalue()

    def _ipython_display_(self) -> None:
        # Written out, since Colab's ipywidgets 7 has no method that gives it.
        view = {"model_id": self._row.model_id, "version_major": 2, "version_minor": 0}
        display({WIDGET_VIEW: view, "text/plain": _ASLEEP}, raw=True)
        self._output.display(self._as_output(), raw=True, metadata=self._size())
        self._is_shown = True

    def _as_output(self) -> dict[str, str]:
        settings = [f"{slider.description} = {slider.label}" for slider in self.sliders]
        return {
            "image/png": base64.b64encode(self.png).decode("ascii"),
            "text/plain": f"The figure for {', '.join(settings)}",
        }

    def _size(self) -> dict[str, Any]:
        """Without it, the page would jump while each new picture loads."""
        width, height = self._canvas.get_width_height()
        return {"image/png": {"width": width, "height": height}}
