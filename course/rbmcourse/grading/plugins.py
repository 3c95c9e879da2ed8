"""The course's plug-ins for nbgrader, so that its commands give the same results."""

import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import jinja2
from nbconvert.exporters import Exporter
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import (
    ExchangeCollect,
    ExchangeReleaseAssignment,
    ExchangeReleaseFeedback,
)
from nbgrader.plugins import ExportPlugin
from nbgrader.utils import temp_attrs

from rbmcourse import kit
from rbmcourse.course_settings import Course
from rbmcourse.errors import CourseError
from rbmcourse.grading import outgoing, register
from rbmcourse.grading.intake.attempts import EXCHANGE_FILES, TIMESTAMP
from rbmcourse.grading.intake.times import read_time
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.records import masters, privacy
from rbmcourse.grading.records.course import Records, open_records
from rbmcourse.grading.records.folder import Folder, is_chosen
from rbmcourse.grading.records.grades import Status, StudentGrade
from rbmcourse.grading.reports.pages import feedback_page
from rbmcourse.grading.reports.rendering import render
from rbmcourse.grading.reports.tables import Row, write_csv
from rbmcourse.grading.reports.wording import sentences
from rbmcourse.grading.term import Term
from rbmcourse.kit import put
from rbmcourse.notebook import history


@jinja2.pass_context
def text_cell(context: Any, source: str) -> str:
    """Formgrader's Markdown filter."""
    return str(render(source, context.get("cell", {}).get("attachments")))


class FeedbackExporter(Exporter):
    """The course's feedback page.

    nbgrader's own shows hidden tests, and runs any script in a student's notebook.
    """

    def _file_extension_default(self) -> str:
        return ".html"

    def from_notebook_node(
        self, nb: NotebookNode, resources: Any = None, **_options: Any
    ) -> Any:
        name = resources["nbgrader"]["assignment"]
        student = resources["nbgrader"]["student"]
        with open_records(CourseDirectory(config=self.config)) as records:
            (grade,) = register.student_grades(
                Folder(records.course, name), records.gradebook(name), [student]
            )
        page = feedback_page(name, grade, nb, Course.of(self.config).byline)
        return page, resources | {"output_extension": ".html"}


class ReleaseAssignment(ExchangeReleaseAssignment):
    """Releases only the files that the assignment names, not its whole folder."""

    def copy_files(self) -> None:
        folder = Folder(self.coursedir, self.coursedir.assignment_id)
        try:
            beside = masters.beside(
                folder, folder.release, history.read_notebook(folder.release)
            )
            files = {name: path.read_bytes() for name, path in beside.given.items()}
            files[folder.file_name] = folder.release.read_bytes()
            outgoing.refuse_answers(self.coursedir, files, lessons=[folder.file_name])
        except (CourseError, OSError) as error:
            self.fail(str(error))
        with tempfile.TemporaryDirectory() as chosen, temp_attrs(self, src_path=chosen):
            for name, content in files.items():
                kit.put(Path(chosen, name), content)
            super().copy_files()
        if beside.kept:
            self.log.info("Stayed behind: %s", ", ".join(beside.kept))


class Collect(ExchangeCollect):
    """Collects work, and reads times such as "EDT", which nbgrader cannot."""

    def copy_files(self) -> None:
        with privacy.protected(self.coursedir):
            super().copy_files()

    def _path_to_record(self, path: str) -> dict[str, Any]:
        record = super()._path_to_record(path)
        written = datetime.fromtimestamp(Path(path).stat().st_mtime, UTC).replace(
            tzinfo=None
        )
        stated = read_time(_stamp_in(Path(path)), self.timezone)
        return record | {"timestamp": stated or record["timestamp"] or written}

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        """Rewrite in UTC a time that only the exchange's own zone explains.

        The work may be graded on a machine in another zone.
        """
        super().do_copy(src, dest, log)
        stamp = _stamp_in(Path(dest))
        if (time := read_time(stamp, self.timezone)) and time != read_time(stamp):
            put(Path(dest, TIMESTAMP), f"{time} UTC".encode())


def _stamp_in(folder: Path) -> str:
    exchange_file = folder / TIMESTAMP
    return (
        exchange_file.read_text("utf-8-sig", "replace")
        if exchange_file.is_file()
        else ""
    )


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Everyone who can be reached gets their page.

    If anyone cannot, it fails and names them.
    """

    def copy_files(self) -> None:
        folder = Folder(self.coursedir, self.coursedir.assignment_id)
        obstacles = {}
        for student in folder.students():
            if is_chosen(self.coursedir, student) and (
                obstacle := _obstacle(folder, student)
            ):
                obstacles[student] = obstacle
        reachable = [
            s
            for s in folder.students()
            if s not in obstacles and is_chosen(self.coursedir, s)
        ]
        # One at a time, since an id may hold the comma that parts those excluded.
        for student in reachable:
            with temp_attrs(self, src_path=str(folder.feedback(student).parent)):
                super().copy_files()
        if obstacles or not reachable:
            lines = [
                f"{student}: {obstacle}" for student, obstacle in obstacles.items()
            ]
            self.fail(
                "\n".join(
                    [
                        f"Feedback went to {len(reachable)}, and not to "
                        f"{len(obstacles)}.",
                        *lines,
                    ]
                )
            )


def _obstacle(folder: Folder, student: str) -> str:
    """Why the student's feedback cannot go through the exchange, or ""."""
    originals = [folder.submitted(student) / name for name in EXCHANGE_FILES]
    if not all(path.exists() for path in originals):
        return (
            "their work did not come through the exchange, so send their feedback "
            "yourself"
        )
    page = folder.feedback(student)
    for original in originals:
        copy = page.with_name(original.name)
        is_current = copy.exists() and copy.read_bytes() == original.read_bytes()
        if not (page.exists() and is_current):
            return "no feedback has been generated for their latest work"
    return ""


class GradesExport(ExportPlugin):
    """nbgrader's columns and three more.

    Where nbgrader would give 0 or an old score, the score is empty.
    """

    def export(self, gradebook: Gradebook) -> None:
        try:
            with open_records(CourseDirectory(config=self.config)) as records:
                path = Path(self.to or "grades.csv")
                write_csv(path, self._rows(records))
                privacy.close(path, records.course)
        except (CourseError, OSError) as error:
            raise SystemExit(f"Error: {error}") from None

    def _rows(self, records: Records) -> Iterator[Row]:
        yield (
            *(
                "assignment",
                "duedate",
                "timestamp",
                "student_id",
                "last_name",
                "first_name",
                "email",
            ),
            *("raw_score", "late_submission_penalty", "score", "max_score"),
            *("status", "manual_pending", "notes"),
        )
        people = {
            p.id: (p.last_name, p.first_name, p.email) for p in records.book.students
        }
        ids = register.ids_in_the_course(register.cohorts(records))
        lasting = {filed: id for (_, filed), id in ids.items()}
        everyone = {lasting.get(id, id) for id in people}
        term = Term(records)
        for name in _chosen(records.assignments(), self.assignment):
            gradebook = records.gradebook(name)
            student_grades = term.submission_grades(name)
            found = {
                ids.get((name, grade.source), grade.source): grade
                for grade in student_grades
            }
            due = str(gradebook.formgrader.assignment.duedate or "")
            max_score = sum(question.points for question in gradebook.questions)
            for student in _chosen(sorted({*everyone, *found}), self.student):
                row = found.get(student) or StudentGrade(
                    Student(student), Status.MISSING, ()
                )
                row = term.with_exceptions(name, row, student)
                time = getattr(
                    gradebook.formgrader.submission(row.source), "timestamp", None
                )
                yield (
                    *(name, due, str(time or ""), student),
                    *people.get(row.source, ("", "", "")),
                    *(row.raw_score, row.penalty, row.score, max_score),
                    *(row.shown_status, row.pending, sentences(row.notes)),
                )


def _chosen(names: list[str], wanted: list[Any]) -> list[str]:
    return [name for name in names if not wanted or name in map(str, wanted)]
