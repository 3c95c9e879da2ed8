"""An autograded notebook cut up by question, for pages that show one question at a time."""

from dataclasses import dataclass, field

from nbformat import NotebookNode

from rbmcourse.grading.cells import STUDENTS_OWN, Role, grade_id, headings, question, role
from rbmcourse.grading.reports.rendering import picture


@dataclass
class Section:
    """A question, with what leads up to it. Nothing of a test cell is here, since some are hidden."""

    title: str = ""
    answers: list[NotebookNode] = field(default_factory=list)
    figures: list[str] = field(default_factory=list)
    printed: str = ""
    text: list[NotebookNode] = field(default_factory=list)  # What the assignment says.
    cells: list[str] = field(default_factory=list)  # The grade ids, to find comments by.


def sections(notebook: NotebookNode) -> dict[str, Section]:
    """By grade id. What follows the last question is under ""."""
    found, section = {}, Section()
    for cell, heading in zip(notebook.cells, headings(notebook), strict=True):
        section.title = heading
        section.answers += [cell] * (role(cell) in STUDENTS_OWN)
        section.cells.append(grade_id(cell))
        if role(cell) != Role.TEST:
            section.figures += filter(None, (picture(out.get("data", {})) for out in cell.get("outputs", [])))
            section.printed += "".join(
                out.text for out in cell.get("outputs", []) if out.get("name") == "stdout"
            )
        if cell.cell_type == "markdown" and role(cell) != Role.WRITTEN:
            section.text.append(cell)
        if question(cell):
            found[grade_id(cell)], section = section, Section()
    return found | {"": section}
