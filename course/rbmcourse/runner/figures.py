"""In a student's kernel: turn every figure into a PNG of a readable size."""

import base64
import io
import sys
import weakref
from typing import Any

from IPython.core.pylabtools import print_figure
from IPython.display import display

_DPI = 100
_ROOM = 1.0  # Inches around a figure, for labels that stick out.
_MARGIN = 10  # Pixels.
_LONGEST_SIDE = 2000  # Pixels.


def keep(shell: Any) -> None:
    shown = weakref.WeakSet[Any]()
    format_anything = shell.display_formatter.format
    enable = shell.enable_matplotlib

    def format_figures_as_png(value: Any, *arguments: Any, **options: Any) -> Any:
        module = sys.modules.get("matplotlib.figure")
        if not (module and isinstance(value, module.Figure)):
            return format_anything(value, *arguments, **options)
        shown.add(value)
        dpi = min(value.dpi, _DPI, _LONGEST_SIDE / max(value.get_size_inches()))
        png = _drawn_once(value, dpi) or print_figure(
            value, "png", base64=True, dpi=dpi
        )
        return {"text/plain": repr(value)} | ({"image/png": png} if png else {}), {}

    def show_the_rest(_result: Any) -> None:
        """Show the figures that `plt.ioff()`, or another backend, held back."""
        if helpers := sys.modules.get("matplotlib._pylab_helpers"):
            for window in helpers.Gcf.get_all_fig_managers():
                if window.canvas.figure not in shown:
                    display(window.canvas.figure)

    shell.display_formatter.format = format_figures_as_png
    shell.events.register("post_run_cell", show_the_rest)
    shell.enable_matplotlib = lambda _backend=None: enable("inline")


def _drawn_once(figure: Any, dpi: float) -> str:
    """The figure as a PNG in base64, or "" if it has to be drawn in Jupyter's way.

    Jupyter draws a figure twice, the first time to find its edges. It takes a third
    less time to draw it once, with room to spare, and to cut the empty room off.
    """
    from matplotlib.legend import Legend
    from matplotlib.text import Text
    from PIL import Image, ImageChops

    if figure.get_layout_engine() or not figure.axes:
        return ""
    with_room = figure.bbox_inches.padded(_ROOM)
    drawn = io.BytesIO()
    figure.savefig(drawn, format="tiff", dpi=dpi, bbox_inches=with_room)

    # A legend or a text can be put so far out that none of it was drawn.
    in_pixels = with_room.transformed(figure.dpi_scale_trans)
    for artist in figure.get_default_bbox_extra_artists():
        can_be_far_out = isinstance(artist, Legend | Text)
        if can_be_far_out and not in_pixels.overlaps(artist.get_window_extent()):
            return ""

    picture = Image.open(drawn).convert("RGB")
    background = Image.new("RGB", picture.size, picture.getpixel((0, 0)))
    inked = ImageChops.difference(picture, background).getbbox()
    left, top, right, bottom = inked or (0, 0, 0, 0)
    if min(left, top, picture.width - right, picture.height - bottom) < _MARGIN:
        return ""
    edges = (left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN)
    png = io.BytesIO()
    picture.crop(edges).save(png, "png")
    return base64.b64encode(png.getvalue()).decode("ascii")
