"""An autograded notebook cut into a section for each question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nbformat import NotebookNode

from rbmcourse.grading.outputs.rendering import picture
from rbmcourse.notebook.cells import (
    STUDENTS_OWN,
    Role,
    grade_id,
    headings,
    role,
    without_progress,
)
from rbmcourse.notebook.questions import answer_cells, question

_NUMBERS = r"\d+(?:\.\d+)*(?:(?:, and |, | and | et | & | to |–)\d+(?:\.\d+)*)*"
_MENTION = re.compile(rf"(?i)\b(fig|tab)[a-z]*\.?\s({_NUMBERS})")


@dataclass(frozen=True)
class Output:
    """What one cell drew and printed."""

    figures: tuple[str, ...]
    text: str
    heading: str  # That it comes under.
    caption: str  # The comment on the cell's first line.


@dataclass
class Section:
    """A question, and what leads up to it. It has no test cell, as some are hidden."""

    title: str = ""
    # What a marker reads, wherever it stands.
    answer: list[NotebookNode] = field(default_factory=list)
    # The other answer cells that lead up to it.
    work: list[NotebookNode] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    text: list[NotebookNode] = field(default_factory=list)  # What the assignment says.
    # The grade ids, to find comments by.
    cells: list[str] = field(default_factory=list)

    @property
    def figures(self) -> list[str]:
        return [figure for output in self.outputs for figure in output.figures]


def sections(notebook: NotebookNode) -> dict[str, Section]:
    """By grade id. What follows the last question is under ""."""
    read = {
        asked.id: places
        for asked, places in answer_cells(notebook)
        if not asked.automatic
    }
    titles = headings(notebook)
    found = {}
    start = 0
    for end, cell in enumerate(notebook.cells, start=1):
        if question(cell):
            found[grade_id(cell)] = _section(
                notebook, titles, range(start, end), read.get(grade_id(cell), [])
            )
            start = end
    answering = {place for places in read.values() for place in places}
    last = [
        place for place in range(start, len(notebook.cells)) if place not in answering
    ]
    found[""] = _section(notebook, titles, last, [])
    found[""].cells = [grade_id(cell) for cell in notebook.cells[start:]]
    return found


def _section(
    notebook: NotebookNode, titles: list[str], stretch: Sequence[int], answer: list[int]
) -> Section:
    section = Section(answer=[notebook.cells[place] for place in answer])
    for place in stretch:
        cell = notebook.cells[place]
        section.title = titles[place]
        section.cells.append(grade_id(cell))
        if role(cell) in STUDENTS_OWN and place not in answer:
            section.work.append(cell)
        if cell.cell_type == "markdown" and role(cell) != Role.WRITTEN:
            section.text.append(cell)
    for place in sorted({*stretch, *answer}):
        output = output_of(notebook.cells[place], titles[place])
        if output.figures or output.text:
            section.outputs.append(output)
    return section


def output_of(cell: NotebookNode, heading: str = "") -> Output:
    figures = []
    texts = []
    outputs = [] if role(cell) == Role.TEST else cell.get("outputs", [])
    for output in outputs:
        if figure := picture(output.get("data", {})):
            figures.append(figure)
        elif output.output_type == "error":
            texts.append(f"{output.ename}: {output.evalue}\n")
        elif "text" in output:
            texts.append(without_progress(output.text))
        elif text := output.get("data", {}).get("text/plain"):
            texts.append(f"{text}\n")
    first_line = cell.source.partition("\n")[0]
    caption = first_line.lstrip("# ") if first_line.startswith("# ") else ""
    return Output(tuple(figures), "".join(texts).rstrip(), heading, caption)


def asked_about(text: str, outputs: Sequence[Output]) -> list[Output]:
    """The outputs that a question names, as `Figure 3` or by a heading's number."""
    named = set(_mentions(text))
    numbers = set(
        re.findall(r"\b\d+(?:\.\d+)+\b", re.sub(r"(?m)^#.*$|\$[^$]*\$", "", text))
    )
    found = []
    for output in outputs:
        if (
            named.intersection(_mentions(output.caption))
            or output.heading.partition(" ")[0] in numbers
        ):
            found.append(output)
    return found


def _mentions(text: str) -> Iterator[tuple[str, str]]:
    for kind, listed in _MENTION.findall(text):
        numbers = re.findall(r"[\d.]+", listed)
        for first, last in re.findall(r"\b(\d{1,2})(?: to |–)(\d{1,2})\b", listed):
            numbers += map(str, range(int(first), int(last)))
        for number in numbers:
            yield kind.casefold(), number
