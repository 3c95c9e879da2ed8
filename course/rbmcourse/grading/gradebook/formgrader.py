"""nbgrader's own rows for one assignment, which formgrader shows and writes to.

They are used as plain tables, because loading one of nbgrader's objects adds up a dozen
totals.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sql
from nbformat import NotebookNode
from nbgrader import api

from rbmcourse.grading.gradebook.schema import ensure, find, write
from rbmcourse.notebook.cells import grade_id

_ASSIGNMENTS = api.Assignment.__table__
_STUDENTS = api.Student.__table__
_SUBMISSIONS = api.SubmittedAssignment.__table__
_NOTEBOOKS = api.SubmittedNotebook.__table__
_GRADES = api.Grade.__table__
_COMMENTS = api.Comment.__table__


class GradeRow(NamedTuple):
    auto_score: float | None = None
    manual_score: float | None = None
    extra_credit: float | None = None
    needs_manual_grade: bool = True


@dataclass(frozen=True)
class Form:
    """One student's page in formgrader, by grade id."""

    grades: dict[str, GradeRow] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    penalty: float = 0.0


class Formgrader:
    def __init__(self, book: api.Gradebook, name: str) -> None:
        self.db = book.db()
        self.assignment = ensure(
            self.db, _ASSIGNMENTS, {"name": name}, course_id=book.course_id
        )
        key = {"name": name, "assignment_id": self.assignment.id}
        self._notebook = ensure(self.db, api.Notebook.__table__, key)
        self._read_cells()

    def _cells(self, kind: type) -> dict[str, Any]:
        return {
            cell.name: cell
            for cell in self.db.query(kind).filter_by(notebook_id=self._notebook.id)
        }

    def _read_cells(self) -> None:
        tasks = self._cells(api.TaskCell)
        self._graded = {
            cell.id: name for name, cell in (self._cells(api.GradeCell) | tasks).items()
        }
        self._commented = {
            cell.id: name
            for name, cell in (self._cells(api.SolutionCell) | tasks).items()
        }

    def set_cells(self, notebook: NotebookNode) -> None:
        """Store the cells. nbgrader's SaveCells refuses once there are submissions."""
        for kind, wanted in _entries(notebook).items():
            for name, cell in self._cells(kind).items():
                if name in wanted:
                    for column, value in wanted.pop(name).items():
                        setattr(cell, column, value)
                else:
                    for table in (_GRADES, _COMMENTS):
                        self.db.execute(table.delete().filter_by(cell_id=cell.id))
                    self.db.delete(cell)
            for name, values in wanted.items():
                self.db.add(kind(name=name, notebook_id=self._notebook.id, **values))
        kernel = json.dumps(notebook.metadata.get("kernelspec", {}))
        write(
            self.db,
            api.Notebook.__table__,
            self._notebook,
            {"id": self._notebook.id},
            kernelspec=kernel,
        )
        self._read_cells()

    def _rows(self, table: Any, page: Any) -> dict[str, Any]:
        return {
            row.cell_id: row
            for row in self.db.execute(table.select().filter_by(notebook_id=page.id))
        }

    def submissions(self) -> dict[str, Any]:
        """By student, nbgrader's row with their time and their extension."""
        rows = _SUBMISSIONS.select().filter_by(assignment_id=self.assignment.id)
        return {row.student_id: row for row in self.db.execute(rows)}

    def read(self) -> dict[str, Form]:
        """Each student's page, as it is now."""
        students = {row.id: student for student, row in self.submissions().items()}
        pages = _NOTEBOOKS.select().filter_by(notebook_id=self._notebook.id)
        by_page = {}
        by_student = {}
        for page in self.db.execute(pages):
            form = Form(penalty=page.late_submission_penalty or 0.0)
            by_page[page.id] = form
            by_student[students[page.assignment_id]] = form
        columns = _GRADES.c["notebook_id", "cell_id", *GradeRow._fields]
        grades = sql.select(*columns).where(_GRADES.c.cell_id.in_(self._graded))
        for page_id, cell_id, *values in self.db.execute(grades).all():
            by_page[page_id].grades[self._graded[cell_id]] = GradeRow(*values)
        comments = _COMMENTS.select().where(_COMMENTS.c.cell_id.in_(self._commented))
        for row in self.db.execute(comments):
            if row.manual_comment:
                cell = self._commented[row.cell_id]
                by_page[row.notebook_id].comments[cell] = row.manual_comment
        return by_student

    def with_boxes_only(self, form: Form) -> Form:
        """The form without comments on cells that have no box, such as a check's."""
        boxes = self._commented.values()
        comments = {cell: text for cell, text in form.comments.items() if cell in boxes}
        return replace(form, comments=comments)

    def _submission(self, student: str) -> Any:
        """The student's row for this assignment, which is made if there is none."""
        ensure(self.db, _STUDENTS, {"id": student})
        key = {"assignment_id": self.assignment.id, "student_id": student}
        return ensure(self.db, _SUBMISSIONS, key)

    def _page(self, student: str) -> Any:
        """The student's page, which is made if there is none."""
        submission = self._submission(student)
        return ensure(
            self.db,
            _NOTEBOOKS,
            {"assignment_id": submission.id, "notebook_id": self._notebook.id},
        )

    def show(self, student: str, form: Form) -> None:
        page = self._page(student)
        grades = self._rows(_GRADES, page)
        for cell, name in self._graded.items():
            key = {"cell_id": cell, "notebook_id": page.id}
            write(
                self.db,
                _GRADES,
                grades.get(cell),
                key,
                **form.grades.get(name, GradeRow())._asdict(),
            )
        comments = self._rows(_COMMENTS, page)
        for cell, name in self._commented.items():
            key = {"cell_id": cell, "notebook_id": page.id}
            write(
                self.db,
                _COMMENTS,
                comments.get(cell),
                key,
                manual_comment=form.comments.get(name),
            )
        write(
            self.db,
            _NOTEBOOKS,
            page,
            {"id": page.id},
            late_submission_penalty=form.penalty or None,
        )

    def names(self) -> dict[str, tuple[str | None, str | None]]:
        """Each student's first and last name."""
        rows = self.db.execute(_STUDENTS.select())
        return {row.id: (row.first_name, row.last_name) for row in rows}

    def introduce(self, names: Mapping[str, str]) -> None:
        """Set students' names. Formgrader does not escape them, so markup goes."""
        present = self.names()
        for student, name in names.items():
            name = re.sub(r'[<>&"]', "", name)
            if ", " in name:
                last, _, first = name.partition(", ")
            else:
                first, _, last = name.rpartition(" ")
            if present.get(student) != (first, last):
                row = _STUDENTS.update().filter_by(id=student)
                self.db.execute(row, {"first_name": first, "last_name": last})

    def set_time(self, student: str, time: datetime | None) -> None:
        submission = self._submission(student)
        write(self.db, _SUBMISSIONS, submission, {"id": submission.id}, timestamp=time)

    def due_date(self) -> datetime | None:
        return find(self.db, _ASSIGNMENTS, id=self.assignment.id).duedate

    def set_due_date(self, due: datetime | None) -> None:
        key = {"id": self.assignment.id}
        write(
            self.db, _ASSIGNMENTS, find(self.db, _ASSIGNMENTS, **key), key, duedate=due
        )


def _entries(notebook: NotebookNode) -> dict[type, dict[str, dict[str, Any]]]:
    kinds = {"grade": api.GradeCell, "task": api.TaskCell, "solution": api.SolutionCell}
    entries: dict[type, dict[str, dict[str, Any]]] = {
        kind: {} for kind in (*kinds.values(), api.SourceCell)
    }
    for cell in filter(grade_id, notebook.cells):
        flags = cell.metadata.nbgrader
        kind = {"cell_type": "code" if cell.cell_type == "code" else "markdown"}
        for flag in filter(flags.get, kinds):
            scored = (
                {} if flag == "solution" else kind | {"max_score": float(flags.points)}
            )
            entries[kinds[flag]][flags.grade_id] = scored
        source = {
            "locked": flags.locked,
            "source": cell.source,
            "checksum": flags.get("checksum"),
        }
        entries[api.SourceCell][flags.grade_id] = kind | source
    return entries
