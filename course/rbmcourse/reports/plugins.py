"""The same feedback and the same honest scores from `nbgrader generate_feedback` and `nbgrader export`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import ExportPlugin

from rbmcourse.grading.assignment import Assignment
from rbmcourse.intake.names import Student
from rbmcourse.reports.pages import feedback_page
from rbmcourse.reports.rows import Row, standing
from rbmcourse.reports.tables import Line, write_csv


class FeedbackExporter(Exporter):
    """nbgrader's own page shows hidden tests, and runs whatever script a student's notebook holds."""

    def _file_extension_default(self) -> str:
        return ".html"

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **_options: Any) -> Any:
        ids = resources["nbgrader"]
        assignment = Assignment(CourseDirectory(config=self.config), ids["assignment"])
        with Gradebook(ids["db_url"]) as book:
            page = feedback_page(assignment.name, book, *standing(assignment, book, ids["student"]))
        return page, resources | {"output_extension": ".html"}


class GradesExport(ExportPlugin):
    """nbgrader's columns and three more. Where nbgrader would give 0 or an old score, the score is empty."""

    def export(self, gradebook: Gradebook) -> None:
        write_csv(Path(self.to or "grades.csv"), self._lines(gradebook))

    def _lines(self, book: Gradebook) -> Iterator[Line]:
        yield (
            *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
            *(
                "raw_score",
                "late_submission_penalty",
                "score",
                "max_score",
                "status",
                "manual_pending",
                "notes",
            ),
        )
        people = {person.id: (person.last_name, person.first_name, person.email) for person in book.students}
        for entry in book.assignments:
            if self.assignment and entry.name not in map(str, self.assignment):
                continue
            assignment = Assignment(CourseDirectory(config=self.config), entry.name)
            handed_in, times = (
                set(assignment.students()),
                {s.student_id: s.timestamp for s in entry.submissions},
            )
            for student in sorted(handed_in | people.keys()):
                if self.student and student not in map(str, self.student):
                    continue
                row = Row(Student(student), "missing", [])
                if student in handed_in:
                    row, _ = standing(assignment, book, student)
                raw = None if row.score is None else sum(mark.score or 0 for mark in row.marks.values())
                yield (
                    *(entry.name, str(entry.duedate or ""), str(times.get(student) or ""), student),
                    *people.get(student, ("", "", "")),
                    *(
                        raw,
                        row.penalty,
                        row.score,
                        entry.max_score,
                        row.status,
                        row.pending,
                        " | ".join(row.notes),
                    ),
                )
