"""A lesson's figures and printed numbers, for the front page and the lectures."""

import html
import re
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from rbmcourse.grading.outgoing import Material

_NUMBER = r"[-−]?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?%?"


class NotInLessons(Exception):
    """The lessons no longer have a cell, or it no longer shows what is wanted."""


class Outputs:
    """What each code cell of the lessons gave, by the cell's id."""

    def __init__(self, material: Material, runs: Mapping[str, Path]) -> None:
        self._outputs: dict[str, list[NotebookNode]] = {}
        self._descriptions: dict[str, str] = {}
        for place, lesson in material.lessons.items():
            ran = nbformat.read(runs[Path(place).name] / "code.ipynb", 4).cells
            code = [cell for cell in lesson.cells if cell.cell_type == "code"]
            for cell, result in zip(code, ran, strict=True):
                self._outputs[cell.get("id", "")] = result.outputs
                self._descriptions[cell.get("id", "")] = cell.metadata.get("alt", "")

    def _of(self, cell: str) -> list[NotebookNode]:
        if cell not in self._outputs:
            raise NotInLessons(f"no lesson has the cell {cell}")
        return self._outputs[cell]

    def has_sliders(self, cell: str) -> bool:
        pages = [
            each.get("data", {}).get("text/html", "")
            for each in self._outputs.get(cell, [])
        ]
        return any(page.startswith('<div class="sliders"') for page in pages)

    def shown(self, cell: str) -> str:
        """The cell's first figure as HTML or, if it has none, what it printed."""
        description = html.escape(self._descriptions.get(cell, ""))
        for output in self._of(cell):
            data = output.get("data", {})
            if self.has_sliders(cell) and "text/html" in data:
                return data["text/html"].replace(' alt="', f' alt="{description} ', 1)
            if "image/png" in data:
                source = "data:image/png;base64," + "".join(data["image/png"].split())
                return f'<img src="{source}" alt="{description}">'
        if not self._printed(cell):
            raise NotInLessons(f"the cell {cell} shows nothing")
        return f"<pre>{html.escape(self._printed(cell))}</pre>"

    def number(self, cell: str, words: str) -> str:
        """The number that the cell printed in the place of # in `words`."""
        pattern = r"\s+".join(map(re.escape, words.split()))
        pattern = pattern.replace(r"\#", f"({_NUMBER})").replace(r"\*", ".*?")
        found = re.search(pattern, self._printed(cell), re.DOTALL)
        if not (found and found.groups()):
            raise NotInLessons(f"the cell {cell} does not print “{words}”")
        return found[1].rstrip(",").replace("-", "−")

    def _printed(self, cell: str) -> str:
        texts = [each.text for each in self._of(cell) if each.get("name") == "stdout"]
        return without_progress("".join(texts)).strip("\n")


def without_progress(text: str) -> str:
    """What a terminal would show: each line from its last carriage return on."""
    return re.sub(r"[^\r\n]*\r(?!\n)", "", text)
