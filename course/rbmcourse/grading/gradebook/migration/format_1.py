"""Format 1 had no submission records.

Their facts lay in `results/ASSIGNMENT/.state/`, in the autograded notebooks and in
nbgrader's rows.
"""

import contextlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from rbmcourse.checks.exercise import Verdict
from rbmcourse.course_folder.folder import Folder
from rbmcourse.grading.edits import Field
from rbmcourse.grading.gradebook import view
from rbmcourse.grading.gradebook.assignment import Gradebook
from rbmcourse.grading.gradebook.formgrader import Form, GradeRow
from rbmcourse.grading.gradebook.migration.format_2 import with_history, with_symptom
from rbmcourse.grading.inputs.attempts import Attempt
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.scoring.submission_record import Reported, SubmissionRecord
from rbmcourse.kit import put
from rbmcourse.notebook.cells import digest, grade_id
from rbmcourse.notebook.questions import answers
from rbmcourse.notes import Kind, Note, note
from rbmcourse.runner.results import QuestionResult, Result


def state_folder(folder: Folder) -> Path:
    return folder.results / ".state"


def students(folder: Folder, gradebook: Gradebook, with_record: set[str]) -> list[str]:
    graded = sql.select(api.SubmittedAssignment.student_id).filter_by(name=folder.name)
    remembered = {path.stem for path in state_folder(folder).glob("*.json")}
    return sorted({*gradebook.db.scalars(graded), *remembered} - with_record)


def adopt(students: list[str], folder: Folder, gradebook: Gradebook) -> None:
    if (roster := state_folder(folder) / "roster.csv").exists():
        put(folder.roster, roster.read_bytes())
        roster.unlink()
    forms = gradebook.formgrader.read()
    for student in students:
        state: dict[str, Any] = {}
        with contextlib.suppress(FileNotFoundError, ValueError):
            state = json.loads((state_folder(folder) / f"{student}.json").read_bytes())
        intake = state.get("intake", {})
        notes = _notes(
            [intake["problem"]] if intake.get("problem") else intake.get("notes", [])
        )
        if intake.get("problem"):
            folder.enrol(student)
        form = forms.get(student, Form())
        result = _result(folder, student, gradebook, form.grades)

        edits = []
        blank = replace(view.shown(result, [], gradebook.questions, 0.0), form=Form())
        for edit in view.changes(form, blank, []):
            outdated = (
                edit.field != Field.COMMENT
                and form.grades[edit.question].needs_manual_grade
            )
            edits.append(replace(edit, answer="") if outdated else edit)
        gradebook.add_edits(student, edits)
        record = SubmissionRecord(
            Student(**state.get("student", {"id": student})),
            (Attempt(intake.get("work", ""), notes=notes),),
            result=result,
            notebook_digest=folder.autograded_digest(student) or "",
        )
        if form.grades:
            reported = Reported(gradebook.raw_score(record), form.penalty)
            record = replace(record, reported=reported)
        gradebook.store(with_history(record, folder, gradebook))


def _notes(sentences: list[str]) -> tuple[Note, ...]:
    return tuple(
        note(Kind.FORMAT_1, s.removeprefix("CHECK: "), review=s[:7] == "CHECK: ")
        for s in sentences
    )


def _result(
    folder: Folder, student: str, gradebook: Gradebook, grades: dict[str, GradeRow]
) -> Result:
    """The stored result. It names no grader, so the next run repeats it."""
    try:
        page = folder.read_autograded(student)
    except (FileNotFoundError, ValueError):
        return Result()
    stored = page.metadata.get("rbmcourse", {})
    outcomes = {}
    digests = answers(page)
    said = {grade_id(cell): cell.metadata.get("rbmcourse", {}) for cell in page.cells}
    for question in gradebook.questions:
        if question.id not in grades or question.id not in digests:
            continue
        score = grades[question.id].auto_score
        mistake = said[question.id].get("mistake", "")
        share = score and min(1.0, score / (question.points or score))
        verdict = Verdict(
            not mistake,
            mistake,
            said[question.id].get("message", "").partition("\n")[2],
        )
        outcomes[question.id] = QuestionResult(
            share, digests[question.id], verdict if question.automatic else None
        )
    outcomes = {name: with_symptom(outcome) for name, outcome in outcomes.items()}
    work = stored["work"] if stored.get("executed") else digest("unknown")
    return Result(work, outcomes, _notes(stored.get("notes", [])))
