"""From a student's edits to their page in formgrader, and from what was typed there back to edits."""

from collections.abc import Sequence
from dataclasses import replace

from rbmcourse.grading.cells import Question
from rbmcourse.grading.edits import Edit, Field, Mark, Remark, identified, of
from rbmcourse.grading.records import scoring
from rbmcourse.grading.records.formgrader import Form, Grade
from rbmcourse.grading.values import Line, Result


def form(
    result: Result, edits: Sequence[Edit], questions: Sequence[Question], penalty: scoring.Penalty
) -> Form:
    """Work that has no result shows no score. Its marks wait in the table."""
    if not result.work:
        return Form()
    lines = [scoring.line(result, edits, question) for question in questions]
    grades = {line.question.id: _grade(line) for line in lines}
    comments = {cell: comment.text for cell, comment in scoring.comments(lines, edits).items()}
    return Form(grades, comments, penalty(scoring.total(lines)))


def _grade(line: Line) -> Grade:
    return Grade(line.automatic_score, line.mark.score, line.extra_credit, line.pending)


def changes(
    found: Form, shown: Form, result: Result, edits: Sequence[Edit], questions: Sequence[Question]
) -> list[Edit]:
    """An edit for each way in which the page differs from what was `shown` on it, when there were `edits`."""
    lines = {question.id: scoring.line(result, edits, question) for question in questions}
    new = []
    for name in found.grades.keys() & lines.keys():
        new += _typed_scores(found.grades[name], shown.grades.get(name, Grade()), lines[name])
    for cell, text in found.comments.items():
        if text != shown.comments.get(cell, ""):
            answer, wording = scoring.reading(lines[cell]) if cell in lines else ("", "")
            new.append(Edit(cell, Field.COMMENT, answer, wording, text=text))
    seen = edits if result.work else []
    return [identified(replace(edit, saw=_ids(seen, edit))) for edit in new]


def _typed_scores(found: Grade, shown: Grade, line: Line) -> list[Edit]:
    question = line.question
    edit = Edit(question.id, Field.MARK, *scoring.reading(line))
    new = []
    if found.manual_score != shown.manual_score:
        remarks = tuple(Remark(remark.text, 0.0) for remark in line.mark.remarks)
        new.append(replace(edit, mark=Mark(found.manual_score, question.points, remarks=remarks)))
    elif shown.needs_manual_grade and not found.needs_manual_grade and line.in_doubt:
        new.append(replace(edit, mark=line.mark))  # The button Resolve confirms what is shown.
    if found.extra_credit != shown.extra_credit:
        new.append(replace(edit, field=Field.EXTRA_CREDIT, mark=Mark(found.extra_credit)))
    return new


def _ids(edits: Sequence[Edit], like: Edit) -> tuple[str, ...]:
    return tuple(edit.id for edit in of(edits, like.question, like.field))
