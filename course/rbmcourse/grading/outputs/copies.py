"""Likely copies, as the rows of copies.csv and side by side in copies.html."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from nbformat import NotebookNode

from rbmcourse.grading.outputs.pages import TEMPLATES
from rbmcourse.grading.outputs.similarity import CODE, Similarity
from rbmcourse.grading.outputs.tables import Row
from rbmcourse.grading.rubric import MarkScheme
from rbmcourse.grading.scoring.grades import StudentGrade
from rbmcourse.notebook.cells import Role, grade_id, role

_MODEL = "the model answer"
_MOST_COLUMNS = 4
_MOST_PAIRED = 10  # With more than this, each is paired with the first alone.


class _Side(NamedTuple):
    who: str
    cells: list[NotebookNode]


def rows(alike: Similarity, grades: Mapping[str, StudentGrade]) -> Iterator[Row]:
    """The header, and a row for each pair. `grades` is by submission."""
    yield ["student", "other", "questions", "evidence"]
    pairs: dict[tuple[str, str], list[str]] = {}
    for submissions, questions in alike.twins.items():
        for one, other in _pairs(submissions):
            if not grades[one].group or grades[one].group != grades[other].group:
                pairs.setdefault((one, other), []).extend(questions)
    for (one, other), questions in sorted(
        pairs.items(), key=lambda pair: -len(pair[1])
    ):
        ids = (grades[one].student.id, grades[other].student.id)
        yield [*ids, ", ".join(questions), "the same, apart from spacing and case"]
    for (one, question), share in alike.to_model.items():
        yield [grades[one].student.id, _MODEL, question, f"{share:.0%} alike"]


def _pairs(submissions: Sequence[str]) -> list[tuple[str, str]]:
    if len(submissions) > _MOST_PAIRED:
        return [(submissions[0], other) for other in submissions[1:]]
    return list(combinations(submissions, 2))


def page(
    name: str,
    alike: Similarity,
    grades: Mapping[str, StudentGrade],
    schemes: Mapping[str, MarkScheme],
    read_notebook: Callable[[str], NotebookNode],
) -> str:
    def side(submission: str, question: str) -> _Side:
        cells = read_notebook(submission).cells
        if question == CODE:
            own = [cell for cell in cells if role(cell) == Role.ANSWER]
        else:
            own = [cell for cell in cells if grade_id(cell) == question]
        return _Side(grades[submission].display_name, own)

    cases = []
    for submissions, questions in alike.twins.items():
        others = [grades[each].display_name for each in submissions[_MOST_COLUMNS:]]
        for question in questions:
            sides = [side(each, question) for each in submissions[:_MOST_COLUMNS]]
            cases.append((question, sides, others))
    for submission, question in alike.to_model:
        model = NotebookNode(schemes[question].cell, source=schemes[question].model)
        cases.append(
            (question, [side(submission, question), _Side(_MODEL, [model])], [])
        )
    return TEMPLATES.get_template("copies.html").render(name=name, cases=cases)
