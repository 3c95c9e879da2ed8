"""In a student's kernel: turn every figure into a PNG of a readable size."""

import sys
import weakref
from typing import Any

from IPython.core.pylabtools import print_figure
from IPython.display import display

_DPI = 100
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
        png = print_figure(value, "png", base64=True, dpi=dpi)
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
