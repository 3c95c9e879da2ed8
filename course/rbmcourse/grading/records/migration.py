"""From a course folder of format 1, which had no dossiers, to format 2.

Their facts lay in `results/ASSIGNMENT/.state/`, in the autograded notebooks and in nbgrader's rows.
"""

import contextlib
import json
from dataclasses import replace
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from rbmcourse.checks.exercise import Verdict
from rbmcourse.grading.cells import answers, digest, grade_id
from rbmcourse.grading.notes import Kind, Note, note
from rbmcourse.grading.records import scoring
from rbmcourse.grading.records.folder import Folder, put
from rbmcourse.grading.records.gradebook import DOSSIERS, Ledger
from rbmcourse.grading.values import Dossier, Outcome, Receipt, Reported, Result, Student


def without_dossier(book: api.Gradebook, folder: Folder) -> list[str]:
    graded = sql.select(api.SubmittedAssignment.student_id).filter_by(name=folder.name)
    found = {*book.db.scalars(graded), *(path.stem for path in (folder.results / ".state").glob("*.json"))}
    return sorted(
        found - {*book.db.scalars(sql.select(DOSSIERS.c.student).filter_by(assignment=folder.name))}
    )


def adopt(students: list[str], folder: Folder, ledger: Ledger) -> None:
    if (roster := folder.results / ".state" / "roster.csv").exists():
        put(folder.roster, roster.read_bytes())
        roster.unlink()
    for student in students:
        state: dict[str, Any] = {}
        with contextlib.suppress(FileNotFoundError, ValueError):
            state = json.loads((folder.results / ".state" / f"{student}.json").read_bytes())
        intake, (page, grades, _) = state.get("intake", {}), ledger.rows(student)
        notes = _notes([intake["problem"]] if intake.get("problem") else intake.get("notes", []))
        if intake.get("problem"):
            folder.file(student, None)
        dossier = Dossier(
            Student(**state.get("student", {"id": student})),
            Receipt(intake.get("work", ""), notes=notes),
            _result(folder, student, ledger, grades),
            folder.page_digest(student) or "",
        )
        dossier = ledger.with_marks(dossier)
        marks = {
            n: replace(m, read="") if grades[n].needs_manual_grade else m for n, m in dossier.marks.items()
        }
        raw = scoring.raw_score(dossier, ledger.questions)
        reported = Reported(raw, page.late_submission_penalty or 0.0) if page else None
        ledger.save(replace(dossier, marks=marks, reported=reported))
    ledger.commit()


def _notes(sentences: list[str]) -> tuple[Note, ...]:
    return tuple(note(Kind.FORMAT_1, s.removeprefix("CHECK: "), review=s[:7] == "CHECK: ") for s in sentences)


def _result(folder: Folder, student: str, ledger: Ledger, grades: dict[str, Any]) -> Result:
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
