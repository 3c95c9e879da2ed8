"""One assignment in nbgrader's gradebook, and our own table of dossiers in the same database.

Markers write to nbgrader's rows. So a dossier takes up their marks whenever it is read, and the rows are set
from it whenever it is saved. A mark thus outlives its row, as when a question is dropped for a while.
The rows are reached as plain tables, since loading one of nbgrader's objects adds up a dozen totals.
"""

import json
import re
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

import msgspec
import sqlalchemy as sql
from nbformat import NotebookNode
from nbgrader import api

from rbmcourse.errors import CourseError
from rbmcourse.grading.cells import Question, grade_id, questions
from rbmcourse.grading.notes import Cause
from rbmcourse.grading.records import scoring
from rbmcourse.grading.records.lateness import LateRule
from rbmcourse.grading.values import Dossier, Mark, Student

DOSSIERS = sql.Table(
    "rbmcourse_dossier",
    sql.MetaData(),
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(256), primary_key=True),
    sql.Column("facts", sql.Text, nullable=False),
)
_SUBMISSIONS, _PAGES = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
_GRADES, _COMMENTS = api.Grade.__table__, api.Comment.__table__


class Ledger:
    """Changes last once `commit` is called."""

    def __init__(self, book: api.Gradebook, name: str, late_rule: LateRule) -> None:
        self.name, self.late_rule, self.db = name, late_rule, book.db()
        self.entry = self._ensure(api.Assignment.__table__, {"name": name}, course_id=book.course_id)
        self._notebook = self._ensure(api.Notebook.__table__, {"name": name, "assignment_id": self.entry.id})
        self.minds_time = bool(self.entry.duedate or late_rule.is_set)
        self._read_cells()

    def commit(self) -> None:
        self.db.commit()

    def _find(self, table: sql.Table, **key: Any) -> Any:
        return self.db.execute(table.select().filter_by(**key)).first()

    def _ensure(self, table: sql.Table, key: dict[str, Any], **initial: Any) -> Any:
        if not self._find(table, **key):
            self.db.execute(table.insert(), key | initial)
        return self._find(table, **key)

    def _set(self, table: sql.Table, row: Any, key: dict[str, Any], **values: Any) -> None:
        """Write `values` to `row`, or to a new row with this `key`."""
        if row is None:
            self.db.execute(table.insert(), key | values)
        elif any(getattr(row, column) != value for column, value in values.items()):
            self.db.execute(table.update().filter_by(**key), values)

    def _cells(self, kind: type) -> dict[str, Any]:
        return {cell.name: cell for cell in self.db.query(kind).filter_by(notebook_id=self._notebook.id)}

    def _read_cells(self) -> None:
        graded, own, tasks = map(self._cells, (api.GradeCell, api.SolutionCell, api.TaskCell))
        self._commented = {cell.id: name for name, cell in (own | tasks).items()}
        self._graded = {  # Named by their grade ids, and in no order.
            cell.id: Question(
                name, name, cell.max_score, cell.cell_type == "code" and name not in own | tasks
            )
            for name, cell in (graded | tasks).items()
        }
        self.questions = list(self._graded.values())

    def register(self, notebook: NotebookNode) -> None:
        """Make these the assignment's cells, whether or not work has been graded and marked."""
        before, after = self.questions, questions(notebook)
        dossiers = [self.edit(student) for student in self.students()] if self._differs(notebook) else []
        for kind, wanted in _entries(notebook).items():
            for name, cell in self._cells(kind).items():
                if name in wanted:
                    for column, value in wanted.pop(name).items():
                        setattr(cell, column, value)
                else:
                    for table in (_GRADES, _COMMENTS):
                        self.db.execute(table.delete().filter_by(cell_id=cell.id))
                    self.db.delete(cell)
            self.db.add_all(kind(name=n, notebook_id=self._notebook.id, **v) for n, v in wanted.items())
        kernelspec = json.dumps(notebook.metadata.get("kernelspec", {}))
        self._set(api.Notebook.__table__, self._notebook, {"id": self._notebook.id}, kernelspec=kernelspec)
        self._read_cells()
        for dossier in dossiers:
            shift = scoring.raw_score(dossier, after) - scoring.raw_score(dossier, before)
            self.save(scoring.shifted(dossier, shift, Cause.ASSIGNMENT))

    def _differs(self, notebook: NotebookNode) -> bool:
        commented = {name for kind in (api.SolutionCell, api.TaskCell) for name in _entries(notebook)[kind]}
        asked = {replace(question, name=question.id) for question in questions(notebook)}
        return asked != set(self.questions) or commented != set(self._commented.values())

    def students(self) -> list[str]:
        """Those who have a dossier."""
        return sorted(self.db.scalars(sql.select(DOSSIERS.c.student).filter_by(assignment=self.name)))

    def acquaintances(self) -> dict[Student, str]:
        """Everyone in the course, and the file that their work on this assignment came in."""
        known: dict[str, tuple[Student, str]] = {}
        for row in self.db.execute(DOSSIERS.select().order_by(DOSSIERS.c.assignment == self.name)):
            dossier = _decode(row)
            if row.assignment == self.name:
                known[row.student] = dossier.student, dossier.receipt.path
            else:  # Moodle numbers people afresh for each assignment.
                student = dossier.student
                known[row.student] = (
                    replace(student, number="") if student.platform == "moodle" else student,
                    "",
                )
        return dict(known.values())

    def submission(self, student: str) -> Any:
        return self._find(_SUBMISSIONS, assignment_id=self.entry.id, student_id=student)

    def rows(self, student: str) -> tuple[Any, dict[str, Any], dict[str, Any]]:
        """nbgrader's row for the student's notebook, and its grades and comments by grade id."""
        submission = self.submission(student)
        page = submission and self._find(_PAGES, assignment_id=submission.id, notebook_id=self._notebook.id)
        if not page:
            return None, {}, {}
        grades, comments = (
            self.db.execute(table.select().filter_by(notebook_id=page.id)).all()
            for table in (_GRADES, _COMMENTS)
        )
        return (
            page,
            {self._graded[row.cell_id].id: row for row in grades if row.cell_id in self._graded},
            {self._commented[row.cell_id]: row for row in comments if row.cell_id in self._commented},
        )

    def edit(self, student: str) -> Dossier:
        """A dossier to change and save. No marker can write until the next commit."""
        self.db.execute(
            DOSSIERS.update().filter_by(assignment=self.name, student=student), {"student": student}
        )
        return self.dossier(student)

    def stored(self, student: str) -> Dossier:
        """A dossier as it was saved, without the marks given since."""
        row = self._find(DOSSIERS, assignment=self.name, student=student)
        return _decode(row) if row else Dossier(Student(student))

    def dossier(self, student: str) -> Dossier:
        return self.with_marks(self.stored(student))

    def with_marks(self, dossier: Dossier) -> Dossier:
        """Wherever the rows differ from what `save` would put there, a marker has changed them."""
        marks, comments, shown = dict(dossier.marks), dict(dossier.comments), _shown(dossier)
        (_, grades, remarks), opinions = self.rows(dossier.student.id), dict(dossier.opinions)
        for question in (question for question in self.questions if question.id in grades):
            grade, old = grades[question.id], shown.marks.get(question.id)
            read = scoring.reading(scoring.line(dossier, question).outcome, question)
            given = grade.manual_score, grade.extra_credit
            if given != (scoring.manual_score(shown, question), old and old.extra_credit):
                same = old and given[0] == scoring.manual_score(shown, question)
                marks[question.id] = Mark(*given, question.points, read, old.items if old and same else ())
            elif old and not grade.needs_manual_grade and scoring.line(dossier, question).pending:
                marks[question.id] = replace(old, read=read)  # Formgrader's Resolve button confirms it.
            else:
                continue
            if earlier := opinions.get(question.id):
                opinions[question.id] = {who: replace(said, retired=True) for who, said in earlier.items()}
        for name, remark in remarks.items():
            if (remark.manual_comment or None) != shown.comments.get(name):
                comments[name] = remark.manual_comment
        marks = {name: m for name, m in marks.items() if (m.score, m.extra_credit) != (None, None)}
        comments = {name: text for name, text in comments.items() if text}
        return replace(dossier, marks=marks, comments=comments, opinions=opinions)

    def save(self, dossier: Dossier) -> None:
        student, shown = dossier.student.id, _shown(dossier)
        key = {"assignment": self.name, "student": student}
        facts = json.dumps(msgspec.to_builtins(dossier), ensure_ascii=False).encode(errors="replace").decode()
        self._set(DOSSIERS, self._find(DOSSIERS, **key), key, facts=facts)
        if dossier.result.work and not self.rows(student)[0]:
            self._ensure(api.Student.__table__, {"id": student})
            submission = self._ensure(_SUBMISSIONS, {"assignment_id": self.entry.id, "student_id": student})
            self._ensure(_PAGES, {"assignment_id": submission.id, "notebook_id": self._notebook.id})
        page, grades, remarks = self.rows(student)
        if not page:
            return
        for cell, question in self._graded.items():
            mark = shown.marks.get(question.id)
            self._set(
                *(_GRADES, grades.get(question.id), {"cell_id": cell, "notebook_id": page.id}),
                auto_score=scoring.automatic_score(shown, question),
                manual_score=scoring.manual_score(shown, question),
                extra_credit=mark and mark.extra_credit,
                needs_manual_grade=scoring.line(shown, question).pending,
            )
        for cell, name in self._commented.items():
            key = {"cell_id": cell, "notebook_id": page.id}
            self._set(_COMMENTS, remarks.get(name), key, manual_comment=shown.comments.get(name))
        lost = self.penalty(student)(scoring.raw_score(shown, self.questions))
        self._set(_PAGES, page, {"id": page.id}, late_submission_penalty=lost or None)

    def introduce(self, id: str, name: str, sure: bool) -> None:
        """Give formgrader a name to show, which it does not escape. Only a `sure` one replaces another."""
        name = re.sub(r'[<>&"]', "", name)
        last, _, first = name.partition(", ") if ", " in name else name.rpartition(" ")[::-1]
        row = self._find(api.Student.__table__, id=id)
        if row and (sure or not (row.first_name or row.last_name)):
            self._set(api.Student.__table__, row, {"id": id}, first_name=first, last_name=last)

    def rename(self, old: str, new: str) -> None:
        """File this assignment's records of a student under another id."""
        dossier = self.edit(old)
        self.db.execute(DOSSIERS.delete().filter_by(assignment=self.name, student=old))
        if submission := self.submission(old):
            self._ensure(api.Student.__table__, {"id": new})
            self._set(_SUBMISSIONS, submission, {"id": submission.id}, student_id=new)
        self.save(replace(dossier, student=replace(dossier.student, id=new)))

    def set_time(self, student: str, time: datetime | None) -> None:
        if submission := self.submission(student):
            self._set(_SUBMISSIONS, submission, {"id": submission.id}, timestamp=time)

    def penalty(self, student: str) -> scoring.Penalty:
        submission, due, late = self.submission(student), self.entry.duedate, 0.0
        if due and submission and submission.timestamp:
            late = (submission.timestamp - due).total_seconds()
            late -= submission.extension.total_seconds() if submission.extension else 0
        return partial(self.late_rule.penalty, student, late)


def _shown(dossier: Dossier) -> Dossier:
    """Work that has no result shows no score in formgrader. Its marks wait in the dossier."""
    return dossier if dossier.result.work else Dossier(dossier.student)


def _decode(row: Any) -> Dossier:
    try:
        return msgspec.json.decode(row.facts, type=Dossier)
    except msgspec.DecodeError as error:
        raise CourseError(
            f"The gradebook's record of {row.student} in {row.assignment} is damaged, or is from a later "
            f"version of the course ({error}). Upgrade, or restore a copy from course/backups."
        ) from None


def _entries(notebook: NotebookNode) -> dict[type, dict[str, dict[str, Any]]]:
    """The rows that nbgrader's SaveCells would write, if it did not refuse once there are submissions."""
    kinds = {"grade": api.GradeCell, "task": api.TaskCell, "solution": api.SolutionCell}
    entries: dict[type, dict[str, dict[str, Any]]] = {kind: {} for kind in (*kinds.values(), api.SourceCell)}
    for cell in filter(grade_id, notebook.cells):
        flags, kind = (
            cell.metadata.nbgrader,
            {"cell_type": "code" if cell.cell_type == "code" else "markdown"},
        )
        for flag in filter(flags.get, kinds):
            scored = {} if flag == "solution" else kind | {"max_score": float(flags.points)}
            entries[kinds[flag]][flags.grade_id] = scored
        source = {"locked": flags.locked, "source": cell.source, "checksum": flags.get("checksum")}
        entries[api.SourceCell][flags.grade_id] = kind | source
    return entries
