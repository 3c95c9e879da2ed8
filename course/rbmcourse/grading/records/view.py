"""From a student's edits to their page in formgrader, and back."""

from collections.abc import Sequence
from dataclasses import replace

from rbmcourse.grading.edits import Edit, Field, Mark, Remark, identified, of
from rbmcourse.grading.records import scoring
from rbmcourse.grading.records.formgrader import Form, GradeRow
from rbmcourse.grading.records.grades import QuestionGrade, total
from rbmcourse.grading.run.results import Result
from rbmcourse.notebook.questions import Question


def form(
    result: Result,
    edits: Sequence[Edit],
    questions: Sequence[Question],
    penalty: scoring.Penalty,
) -> Form:
    """What formgrader is to show. Work with no result shows no marks."""
    if not result.work:
        return Form()
    question_grades = [
        scoring.question_grade(result, edits, question) for question in questions
    ]
    grades = {grade.question.id: _grade(grade) for grade in question_grades}
    comments = {
        cell: comment.text
        for cell, comment in scoring.comments(question_grades, edits).items()
    }
    return Form(grades, comments, penalty(total(question_grades)))


def _grade(grade: QuestionGrade) -> GradeRow:
    return GradeRow(
        grade.automatic_score,
        grade.mark.score,
        grade.extra_credit,
        grade.pending,
    )


def changes(
    found: Form,
    shown: Form,
    result: Result,
    edits: Sequence[Edit],
    questions: Sequence[Question],
) -> list[Edit]:
    """An edit for each difference between the page as `found` and as it was `shown`."""
    question_grades = {
        question.id: scoring.question_grade(result, edits, question)
        for question in questions
    }
    new = []
    for name in found.grades.keys() & question_grades.keys():
        new += _typed_scores(
            found.grades[name],
            shown.grades.get(name, GradeRow()),
            question_grades[name],
        )
    for cell, text in found.comments.items():
        if text != shown.comments.get(cell, ""):
            answer, wording = (
                scoring.reading(question_grades[cell])
                if cell in question_grades
                else ("", "")
            )
            new.append(Edit(cell, Field.COMMENT, answer, wording, text=text))
    seen = edits if result.work else []
    return [identified(replace(edit, saw=_ids(seen, edit))) for edit in new]


def _typed_scores(found: GradeRow, shown: GradeRow, grade: QuestionGrade) -> list[Edit]:
    question = grade.question
    edit = Edit(question.id, Field.MARK, *scoring.reading(grade))
    new = []
    if found.manual_score != shown.manual_score:
        remarks = tuple(Remark(remark.text, 0.0) for remark in grade.mark.remarks)
        new.append(
            replace(
                edit, mark=Mark(found.manual_score, question.points, remarks=remarks)
            )
        )
    elif shown.needs_manual_grade and not found.needs_manual_grade and grade.in_doubt:
        # The button Resolve confirms what is shown.
        new.append(replace(edit, mark=grade.mark))
    if found.extra_credit != shown.extra_credit:
        new.append(
            replace(edit, field=Field.EXTRA_CREDIT, mark=Mark(found.extra_credit))
        )
    return new


def _ids(edits: Sequence[Edit], like: Edit) -> tuple[str, ...]:
    return tuple(edit.id for edit in of(edits, like.question, like.field))
