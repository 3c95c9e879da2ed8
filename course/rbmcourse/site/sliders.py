"""In a lesson's kernel: a figure with sliders as HTML, and all its pictures."""

import html
import io
import itertools
import json
from pathlib import Path

from IPython.core.getipython import get_ipython
from IPython.display import display
from PIL import Image

from rbmlib.widgets import Explorer

MAX_PICTURES = 2000


def draw_into(folder: str) -> None:
    numbers = itertools.count()

    def show(figure: Explorer) -> None:
        page = _page(figure, Path(folder), next(numbers))
        display({"text/html": page}, raw=True)

    formatter = get_ipython().display_formatter  # type: ignore[union-attr]
    formatter.ipython_display_formatter.for_type(Explorer, show)  # type: ignore[union-attr]


def _page(figure: Explorer, folder: Path, number: int) -> str:
    """static/sliders.js changes the picture's name when a slider moves."""
    positions = list(
        itertools.product(*(enumerate(slider.options) for slider in figure.sliders))
    )
    if len(positions) > MAX_PICTURES:
        raise ValueError(
            f"These sliders have {len(positions)} positions, past the limit of "
            f"{MAX_PICTURES}."
        )
    folder.mkdir(exist_ok=True)
    for position in positions:
        picture = Image.open(
            io.BytesIO(figure.picture(*(value for _, (_, value) in position)))
        )
        name = "-".join(str(index) for index, _ in position)
        picture.save(folder / f"{number}_{name}.webp", quality=85, method=1)

    controls = []
    for slider in figure.sliders:
        labels = [label for label, _ in slider.options]
        controls.append(
            f'<label>{html.escape(slider.description)} <input type="range" '
            f'max="{len(labels) - 1}" value="{slider.index}" autocomplete="off" '
            f'data-labels="{html.escape(json.dumps(labels))}"> <span '
            f'aria-hidden="true">{labels[slider.index]}</span></label>'
        )
    stem = f"../sliders/{folder.parent.name}/{number}_"
    start = "-".join(str(slider.index) for slider in figure.sliders)
    alt = html.escape(
        f"A figure that follows {', '.join(s.description for s in figure.sliders)}"
    )
    size = f'width="{picture.width}" height="{picture.height}"'
    image = f'<img src="{stem}{start}.webp" alt="{alt}" {size} loading="lazy">'
    return f'<div class="sliders" data-stem="{stem}">{"".join(controls)}{image}</div>'
