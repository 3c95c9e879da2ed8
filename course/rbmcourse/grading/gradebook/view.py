"""From a student's edits to their page in formgrader, and back.

What was shown is stored. So whatever differs from it was typed by someone who had seen
just that, however the grades have changed since.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rbmcourse.grading.edits import FORMGRADER, Edit, Field, Mark, edits_of, identified
from rbmcourse.grading.gradebook.formgrader import Form, GradeRow
from rbmcourse.grading.scoring.one_submission import (
    comments_in_force,
    current_reading,
    question_grades,
)
from rbmcourse.grading.scoring.options import Options
from rbmcourse.grading.scoring.submission_record import Reading
from rbmcourse.notebook.cells import digest
from rbmcourse.notebook.questions import Question
from rbmcourse.runner.results import Result


@dataclass(frozen=True)
class ShownQuestion:
    reading: Reading
    points: float
    mark: Mark
    in_doubt: bool


@dataclass(frozen=True)
class Shown:
    """One student's page in formgrader, and what it was made from."""

    form: Form = field(default_factory=Form)
    questions: dict[str, ShownQuestion] = field(default_factory=dict)  # By grade id.
    edits: tuple[str, ...] = ()  # Their ids.


def shown(
    result: Result, edits: Sequence[Edit], questions: Sequence[Question], penalty: float
) -> Shown:
    """What formgrader is to show. Work with no result shows no marks."""
    if not result.work:
        return Shown(Form({question.id: GradeRow() for question in questions}))
    grades = question_grades(result, edits, questions, Options())
    rows = {}
    behind = {}
    for grade in grades:
        question = grade.question
        rows[question.id] = GradeRow(
            grade.automatic_score, grade.mark.score, grade.extra_credit, grade.pending
        )
        behind[question.id] = ShownQuestion(
            current_reading(grade), question.points, grade.mark, grade.in_doubt
        )
    comments = comments_in_force(result, grades, edits)
    texts = {cell: comment.text for cell, comment in comments.items()}
    ids = tuple(sorted(edit.id for edit in edits))
    return Shown(Form(rows, texts, penalty), behind, ids)


def changes(found: Form, before: Shown, edits: Sequence[Edit]) -> list[Edit]:
    """An edit for each difference between the page as it is `found` and as it was."""
    new = []
    for name in found.grades.keys() & before.questions.keys():
        was = before.form.grades.get(name, GradeRow())
        new += _typed_scores(name, found.grades[name], was, before.questions[name])
    for cell in found.comments.keys() | before.form.comments.keys():
        text = found.comments.get(cell, "")
        if text != before.form.comments.get(cell, ""):
            question = before.questions.get(cell)
            answer, wording = question.reading if question else ("", "")
            new.append(Edit(cell, Field.COMMENT, answer, wording, text=text))
    seen = [edit for edit in edits if edit.id in before.edits]
    return [identified(replace(edit, saw=_ids(seen, edit))) for edit in new]


def _typed_scores(
    name: str, found: GradeRow, was: GradeRow, question: ShownQuestion
) -> list[Edit]:
    edit = Edit(name, Field.MARK, *question.reading)
    new = []
    if found.manual_score != was.manual_score:
        remarks = tuple(replace(each, points=0.0) for each in question.mark.remarks)
        mark = Mark(found.manual_score, question.points, remarks=remarks)
        new.append(replace(edit, mark=mark))
    elif was.needs_manual_grade and not found.needs_manual_grade and question.in_doubt:
        # The button Resolve confirms what is shown.
        new.append(replace(edit, mark=question.mark))
    if found.extra_credit != was.extra_credit:
        new.append(
            replace(edit, field=Field.EXTRA_CREDIT, mark=Mark(found.extra_credit))
        )
    return new


def _ids(edits: Sequence[Edit], like: Edit) -> tuple[str, ...]:
    return tuple(edit.id for edit in edits_of(edits, like.question, like.field))


def version(page: Shown, edits: Sequence[Edit], cell: str, kind: Field) -> str:
    """A digest of what lies behind one box: the answer, and the imported edits."""
    question = page.questions.get(cell)
    imported = [
        edit.id for edit in edits_of(edits, cell, kind) if edit.source != FORMGRADER
    ]
    behind = (question.reading, question.points) if question else None
    return digest(behind, [id for id in imported if id in page.edits])
