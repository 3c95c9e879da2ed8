"""In a lesson's kernel: a figure with sliders as HTML, and all its pictures."""

import html
import io
import itertools
import json
from pathlib import Path
from typing import Any

import matplotlib
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from rbmlib.widgets import Explorer

MAX_PICTURES = 2000
_SHARPNESS = 1.5  # Pixels for each of the notebook's, so that a slide can enlarge it.


def draw_into(folder: str) -> None:
    matplotlib.rcParams["savefig.dpi"] = 96 * _SHARPNESS  # For figures with no slider.
    numbers = itertools.count()
    make = Explorer.__init__

    def make_sharper(
        explorer: Explorer, figure: Figure, *rest: Any, **named: Any
    ) -> None:
        figure.set_dpi(figure.dpi * _SHARPNESS)
        make(explorer, figure, *rest, **named)

    def show(explorer: Explorer) -> None:
        page = _page(explorer, Path(folder), next(numbers))
        display({"text/html": page}, raw=True)

    Explorer.__init__ = make_sharper  # type: ignore[method-assign, assignment]
    formatter = get_ipython().display_formatter
    formatter.ipython_display_formatter.for_type(Explorer, show)


def _page(explorer: Explorer, folder: Path, number: int) -> str:
    """static/sliders.js changes the picture's name when a slider moves."""
    sliders = explorer.sliders
    positions = list(itertools.product(*(range(len(each.options)) for each in sliders)))
    if len(positions) > MAX_PICTURES:
        raise ValueError(
            f"These sliders have {len(positions)} positions, past the limit of "
            f"{MAX_PICTURES}."
        )
    folder.mkdir(exist_ok=True)
    titles = {}
    for position in positions:
        values = [
            each.options[index][1]
            for each, index in zip(sliders, position, strict=True)
        ]
        name = "-".join(map(str, position))
        explorer.picture.cache_clear()  # So that the titles are this position's.
        picture = Image.open(io.BytesIO(explorer.picture(*values)))
        picture.save(folder / f"{number}_{name}.webp", quality=75, method=1)
        titles[name] = _titles(explorer.figure)
    captions = _captions(titles)

    stem = f"../sliders/{folder.parent.name}/{number}_"
    start = "-".join(str(slider.index) for slider in sliders)
    names = ", ".join(slider.description for slider in sliders)
    alt = html.escape(f"A figure that follows {names}")
    width, height = (round(side / _SHARPNESS) for side in picture.size)
    size = f'width="{width}" height="{height}"'
    image = f'<img src="{stem}{start}.webp" alt="{alt}" {size} loading="lazy">'
    controls = "".join(map(_control, sliders))
    data = (
        f'data-stem="{stem}" '
        f'data-captions="{html.escape(json.dumps(captions, ensure_ascii=False))}"'
    )
    return f'<div class="sliders" {data}>{controls}{image}</div>'


def _control(slider: Any) -> str:
    labels = [label for label, _ in slider.options]
    data = html.escape(json.dumps(labels))
    return (
        f'<label>{html.escape(slider.description)} <input type="range" '
        f'max="{len(labels) - 1}" value="{slider.index}" autocomplete="off" '
        f'data-labels="{data}"> '
        f'<span aria-hidden="true">{html.escape(labels[slider.index])}</span></label>'
    )


def _titles(figure: Figure) -> list[str]:
    titles = [figure.get_suptitle()]
    for axes in figure.axes:
        titles += [axes.get_title("left"), axes.get_title("center")]
    return [" ".join(title.split()) for title in titles if title]


def _captions(titles: dict[str, list[str]]) -> dict[str, str]:
    """For each position, the titles that change: a phone shows them too small."""
    constant = set.intersection(*map(set, titles.values()))
    return {
        position: " · ".join(title for title in shown if title not in constant)
        for position, shown in titles.items()
    }
