"""Format 1 had no dossiers.

Their facts lay in `results/ASSIGNMENT/.state/`, in the autograded notebooks and in nbgrader's rows.
"""

import contextlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from rbmcourse.checks.exercise import Verdict
from rbmcourse.grading.cells import answers, digest, grade_id
from rbmcourse.grading.edits import Field
from rbmcourse.grading.notes import Kind, Note, note
from rbmcourse.grading.records import scoring, view
from rbmcourse.grading.records.folder import Folder, put
from rbmcourse.grading.records.formgrader import Form, Grade
from rbmcourse.grading.records.gradebook import Ledger
from rbmcourse.grading.records.migration.format_2 import with_history
from rbmcourse.grading.values import Dossier, Outcome, Receipt, Reported, Result, Student


def state_folder(folder: Folder) -> Path:
    return folder.results / ".state"


def students(folder: Folder, ledger: Ledger, with_dossier: set[str]) -> list[str]:
    graded = sql.select(api.SubmittedAssignment.student_id).filter_by(name=folder.name)
    remembered = {path.stem for path in state_folder(folder).glob("*.json")}
    return sorted({*ledger.db.scalars(graded), *remembered} - with_dossier)


def adopt(students: list[str], folder: Folder, ledger: Ledger) -> None:
    if (roster := state_folder(folder) / "roster.csv").exists():
        put(folder.roster, roster.read_bytes())
        roster.unlink()
    for student in students:
        state: dict[str, Any] = {}
        with contextlib.suppress(FileNotFoundError, ValueError):
            state = json.loads((state_folder(folder) / f"{student}.json").read_bytes())
        intake = state.get("intake", {})
        notes = _notes([intake["problem"]] if intake.get("problem") else intake.get("notes", []))
        if intake.get("problem"):
            folder.file(student, None)
        form = ledger.formgrader.read(student) or Form()
        result = _result(folder, student, ledger, form.grades)

        edits = []
        for edit in view.changes(form, Form(), result, [], ledger.questions):
            outdated = edit.field != Field.COMMENT and form.grades[edit.question].needs_manual_grade
            edits.append(replace(edit, answer="") if outdated else edit)
        raw_score = scoring.raw_score(result, edits, ledger.questions)
        dossier = Dossier(
            Student(**state.get("student", {"id": student})),
            Receipt(intake.get("work", ""), notes=notes),
            result,
            folder.page_digest(student) or "",
            reported=Reported(raw_score, form.penalty) if form.grades else None,
        )
        ledger.overwrite(with_history(dossier, folder, ledger), edits)


def _notes(sentences: list[str]) -> tuple[Note, ...]:
    return tuple(note(Kind.FORMAT_1, s.removeprefix("CHECK: "), review=s[:7] == "CHECK: ") for s in sentences)


def _result(folder: Folder, student: str, ledger: Ledger, grades: dict[str, Grade]) -> Result:
    """Its rules are not known, so the next run repeats it, and reports any difference."""
    try:
        page = folder.read_page(student)
    except (FileNotFoundError, ValueError):
        return Result()
    record, outcomes, digests = page.metadata.get("rbmcourse", {}), {}, answers(page)
    said = {grade_id(cell): cell.metadata.get("rbmcourse", {}) for cell in page.cells}
    for question in (
        question for question in ledger.questions if question.id in grades.keys() & digests.keys()
    ):
        score, mistake = grades[question.id].auto_score, said[question.id].get("mistake", "")
        share = score and min(1.0, score / (question.points or score))
        verdict = Verdict(not mistake, mistake, said[question.id].get("message", "").partition("\n")[2])
        outcomes[question.id] = Outcome(share, digests[question.id], verdict if question.automatic else None)
    work = record["work"] if record.get("executed") else digest("unknown")
    return Result(work, outcomes, _notes(record.get("notes", [])))
