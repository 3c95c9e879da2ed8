"""What the course gives nbgrader's own extension points: the same pages and the same scores."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
from nbconvert.exporters import Exporter
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.plugins import ExportPlugin
from nbgrader.utils import temp_attrs

from rbmcourse.errors import CourseError
from rbmcourse.grading import pipeline
from rbmcourse.grading.records.course import Records, open_records
from rbmcourse.grading.records.folder import Folder
from rbmcourse.grading.reports.pages import feedback_page
from rbmcourse.grading.reports.rendering import render
from rbmcourse.grading.reports.tables import Row, write_csv
from rbmcourse.grading.reports.wording import sentences
from rbmcourse.grading.values import SLIPS, Standing, Status, Student


@jinja2.pass_context
def text_cell(context: Any, source: str) -> str:
    """Formgrader's Markdown filter."""
    return str(render(source, context.get("cell", {}).get("attachments")))


class FeedbackExporter(Exporter):
    """nbgrader's own page shows hidden tests, and runs whatever script a student's notebook holds."""

    def _file_extension_default(self) -> str:
        return ".html"

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **_options: Any) -> Any:
        name, student = resources["nbgrader"]["assignment"], resources["nbgrader"]["student"]
        with open_records(CourseDirectory(config=self.config)) as records:
            (standing,) = pipeline.standings(records, name, [student])
        return feedback_page(name, standing, nb), resources | {"output_extension": ".html"}


class ReleaseFeedback(ExchangeReleaseFeedback):
    """nbgrader stops at the first student whose work did not come through the exchange."""

    def copy_files(self) -> None:
        pages = Path(self.coursedir.root, self.coursedir.feedback_directory).glob("*/*/*.html")
        here = (page for page in pages if page.parent.name == self.coursedir.assignment_id)
        others = [p.parts[-3] for p in here if not all(p.with_name(slip).exists() for slip in SLIPS)]
        if others:
            self.log.warning(
                "Not through the exchange, so send their feedback yourself: %s", ", ".join(others)
            )
        excluded = ",".join([self.coursedir.student_id_exclude, *others])
        with temp_attrs(self.coursedir, student_id_exclude=excluded):
            super().copy_files()


class GradesExport(ExportPlugin):
    """nbgrader's columns and three more. Where nbgrader would give 0 or an old score, the score is empty."""

    def export(self, gradebook: Gradebook) -> None:
        try:
            with open_records(CourseDirectory(config=self.config)) as records:
                write_csv(Path(self.to or "grades.csv"), self._rows(records))
        except CourseError as error:
            raise SystemExit(f"Error: {error}") from None

    def _rows(self, records: Records) -> Iterator[Row]:
        yield (
            *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
            *("raw_score", "late_submission_penalty", "score", "max_score"),
            *("status", "manual_pending", "notes"),
        )
        people = {p.id: (p.last_name, p.first_name, p.email) for p in records.book.students}
        for name in _chosen(records.assignments(), self.assignment):
            ledger, handed_in = records.ledger(name), Folder(records.course, name).students()
            found = {
                standing.student.id: standing for standing in pipeline.standings(records, name, handed_in)
            }
            for student in _chosen(sorted({*people, *found}), self.student):
                row = found.get(student) or Standing(Student(student), Status.MISSING, ())
                time = getattr(ledger.submission(student), "timestamp", None)
                yield (
                    *(name, str(ledger.entry.duedate or ""), str(time or ""), student),
                    *people.get(student, ("", "", "")),
                    *(row.raw_score, row.penalty, row.score, sum(q.points for q in ledger.questions)),
                    *(row.status, row.pending, sentences(row.notes)),
                )


def _chosen(names: list[str], wanted: list[Any]) -> list[str]:
    return [name for name in names if not wanted or name in map(str, wanted)]
