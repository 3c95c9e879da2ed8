"""The course's plug-ins for nbgrader, so that its commands give the same results."""

import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import jinja2
from dateutil import tz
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
from rbmcourse.authoring import outgoing
from rbmcourse.course_folder import masters, own_cases, privacy
from rbmcourse.course_folder.folder import EXCHANGE_FILES, TIMESTAMP, Folder, is_chosen
from rbmcourse.course_folder.settings import Course
from rbmcourse.errors import CourseError
from rbmcourse.grading.gradebook.opening import Records, open_records
from rbmcourse.grading.outputs.pages import feedback_page
from rbmcourse.grading.outputs.rendering import render
from rbmcourse.grading.outputs.tables import Row, write_csv
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.reading import TermReader
from rbmcourse.grading.scoring.facts import max_score_of
from rbmcourse.grading.scoring.grades import Status, StudentGrade
from rbmcourse.grading.scoring.term import Term
from rbmcourse.grading.times import read_time, read_utc, to_utc
from rbmcourse.kit import put
from rbmcourse.notebook import history
from rbmcourse.notes import Kind, note
from rbmcourse.wording import sentences


@jinja2.pass_context
def text_cell(context: Any, source: str) -> str:
    """Formgrader's Markdown filter."""
    return str(render(source, context.get("cell", {}).get("attachments")))


class FeedbackExporter(Exporter):
    """The course's feedback page.

    nbgrader's own shows hidden tests, and runs any script in a student's notebook.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._terms: dict[str, Term] = {}  # So that a class is not read for each page.

    def _file_extension_default(self) -> str:
        return ".html"

    def from_notebook_node(
        self, nb: NotebookNode, resources: Any = None, **_options: Any
    ) -> Any:
        name = resources["nbgrader"]["assignment"]
        student = resources["nbgrader"]["student"]
        if name not in self._terms:
            with open_records(CourseDirectory(config=self.config)) as records:
                records.take_in_formgrader()
                self._terms[name] = Term(TermReader(records).facts([name]))
        grade = _grade_of(self._terms[name], name, student)
        page = feedback_page(name, grade, nb, Course.of(self.config).byline)
        return page, resources | {"output_extension": ".html"}


def _grade_of(term: Term, name: str, submission: str) -> StudentGrade:
    """That of someone for whom this submission counts, its owner if possible."""
    grades = term.grades[name]
    counting = [
        each for each in grades if each.handed_in_as and each.source == submission
    ]
    if counting:
        return min(counting, key=lambda each: bool(each.notes_of(Kind.GROUP_WORK)))
    student = term.assignments[name].work[submission].record.student
    copies = [each for each in grades if submission in each.copies]
    unused = StudentGrade(student, Status.FAILED, (note(Kind.UNUSED, submission),))
    return copies[0] if copies else unused


class ReleaseAssignment(ExchangeReleaseAssignment):
    """Releases only the files that the assignment names, not its whole folder."""

    def copy_files(self) -> None:
        folder = Folder(self.coursedir, self.coursedir.assignment_id)
        try:
            release = history.read_notebook(folder.release)
            beside = masters.beside(folder, folder.release, release)
            files = {name: path.read_bytes() for name, path in beside.given.items()}
            if own_cases.asks_for_cases(release):
                own_cases.decide(folder)
                if cases := own_cases.give(self.coursedir):
                    files[cases.name] = cases.read_bytes()
                else:
                    self.log.warning("%s", own_cases.STILL_PUBLIC)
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
        stated = self._in_utc(_stamp_in(Path(path)))
        return record | {"timestamp": stated or record["timestamp"] or written}

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        """Rewrite in UTC a time that only the exchange's own zone explains.

        The work may be graded on a machine in another zone.
        """
        super().do_copy(src, dest, log)
        stamp = _stamp_in(Path(dest))
        if (time := self._in_utc(stamp)) and time != read_utc(stamp):
            put(Path(dest, TIMESTAMP), f"{time} UTC".encode())

    def _in_utc(self, stamp: str) -> datetime | None:
        time = read_time(stamp, tz.gettz(self.timezone))
        return to_utc(time, UTC) if time else None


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
        records.take_in_formgrader()
        term = Term(TermReader(records).facts(records.assignments()))
        filed = {id for each in term.assignments.values() for id in each.work}
        everyone = {person.id for person in term.directory.people if person.work}
        everyone |= people.keys() - filed
        for name in _chosen(records.assignments(), self.assignment):
            gradebook = records.gradebook(name)
            found = term.for_everyone(name) if name in term.grades else {}
            with_work = {id for id, grade in found.items() if grade.handed_in_as}
            due = str(gradebook.formgrader.due_date() or "")
            max_score = max_score_of(gradebook.questions, gradebook.options)
            in_nbgrader = gradebook.formgrader.submissions()
            for student in _chosen(sorted(everyone | with_work), self.student):
                row = found.get(student) or StudentGrade(
                    Student(student), Status.MISSING, ()
                )
                time = getattr(in_nbgrader.get(row.source), "timestamp", None)
                yield (
                    *(name, due, str(time or ""), student),
                    *people.get(row.source, ("", "", "")),
                    *(row.raw_score, row.penalty, row.score, max_score),
                    *(row.shown_status, row.pending, sentences(row.notes)),
                )


def _chosen(names: list[str], wanted: list[Any]) -> list[str]:
    return [name for name in names if not wanted or name in map(str, wanted)]
