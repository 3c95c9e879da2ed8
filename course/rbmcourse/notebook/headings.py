"""Whether the points that an assignment's headings state are those of its questions."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from nbformat import NotebookNode

from rbmcourse.notebook.cells import Role, role
from rbmcourse.notebook.questions import question

_NUMBER = r"(\d{1,3}(?:[.,]\d+)?)"
_UNIT = r"(?:points?|pts?|marks?)\b"
# `(1.5)` or `(1.5, written)` at its end, or `2 points` anywhere.
_IN_HEADING = re.compile(
    rf"(?i)\({_NUMBER}(?:, written)?\)\s*$|(?:[(\[,:·–-]|total) ?{_NUMBER} ?{_UNIT}"
)
_UNDER_TITLE = re.compile(rf"(?i)[*_]*{_NUMBER} {_UNIT}(?! each)")


@dataclass
class _Section:
    heading: str
    level: int
    stated: float | None
    points: float = 0.0
    has_questions: bool = False


def wrong_totals(notebook: NotebookNode) -> Iterator[str]:
    """A sentence for each heading whose points are not those of its questions."""
    sections: list[_Section] = []
    open_sections: list[_Section] = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and role(cell) != Role.WRITTEN:
            for section in _sections(cell.source):
                open_sections = [
                    each for each in open_sections if each.level < section.level
                ]
                open_sections.append(section)
                sections.append(section)
        if asked := question(cell):
            for section in open_sections:
                section.points += asked.points
                section.has_questions = True
    for section in sections:
        if section.stated is None or not section.has_questions:
            continue
        if not math.isclose(section.stated, section.points, abs_tol=0.005):
            yield (
                f'"{section.heading}" says {section.stated:g} points, and its '
                f"questions have {section.points:g}."
            )


def _sections(text: str) -> Iterator[_Section]:
    text = re.sub(r"(?ms)^```.*?^```", "", text)
    for found in re.finditer(r"(?m)^(#+) (.*)\s*", text):
        level = len(found[1])
        stated = _IN_HEADING.search(found[2])
        if level == 1 and not stated:
            stated = _UNDER_TITLE.match(text, found.end())
        number = stated[stated.lastindex or 1] if stated else ""
        yield _Section(
            found[2], level, float(number.replace(",", ".")) if number else None
        )
