"""One assignment in one course folder: where its files are, and what is remembered about each student."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import filelock
import nbformat
from nbformat import NotebookNode
from nbformat.v4.rwbase import rejoin_lines
from nbgrader.coursedir import CourseDirectory

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.grading.cells import digest, record
from rbmcourse.intake.attempts import Choice, choose_in
from rbmlib.storage import writing

TABLES = ("grades.csv", "canvas.csv", "moodle.csv", "report.html")


@contextlib.contextmanager
def exclusive(root: Path) -> Iterator[None]:
    """One grading run per course. The system lifts the lock when its holder ends, however that happens."""
    lock = filelock.FileLock(root / "course" / "grading.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise CourseError(f"Another grading run is already working on {root}. Wait for it to end.") from None
    try:
        yield
    finally:
        lock.release()


class Assignment:
    def __init__(self, course: CourseDirectory, name: str) -> None:
        self.course, self.name, self.file_name = course, name, f"{name}.ipynb"
        self.root = Path(course.root)
        self.results = self.root / "course" / "results" / name
        self.roster = self.results / ".state" / "roster.csv"
        self.master_path = self._folder(course.source_directory, ".") / self.file_name
        self.release_path = self._folder(course.release_directory, ".") / self.file_name

    def _folder(self, step: str, student: str) -> Path:
        return Path(self.course.format_path(step, student, self.name))

    @cached_property
    def release(self) -> NotebookNode:
        if not self.release_path.is_file():
            raise CourseError(
                f"There is no assignment {self.name}. There are: {', '.join(kit.releases(self.root))}."
            )
        return nbformat.read(self.release_path, 4)

    def submitted(self, student: str) -> Path:
        return self._folder(self.course.submitted_directory, student)

    def autograded(self, student: str) -> Path:
        return self._folder(self.course.autograded_directory, student) / self.file_name

    def students(self) -> list[str]:
        """Everyone who has handed something in."""
        everyone = (self.root / self.course.submitted_directory).glob("*")
        return sorted(folder.name for folder in everyone if self.submitted(folder.name).is_dir())

    def submission(self, student: str) -> Choice:
        """The notebook to grade, with the notes made when it arrived. Raises CourseError if there is none."""
        intake = self.recall(student).get("intake", {})
        try:
            choice = choose_in(self.submitted(student), self.release)
        except CourseError as error:
            raise CourseError(intake.get("problem") or str(error)) from None
        return (
            replace(choice, notes=intake["notes"])
            if intake.get("work") == digest(choice.notebook)
            else choice
        )

    def graded(self, student: str, submission: Choice) -> NotebookNode | None:
        """The autograded notebook, provided that it was made from this very submission."""
        with contextlib.suppress(FileNotFoundError, ValueError):
            notebook = rejoin_lines(nbformat.from_dict(json.loads(self.autograded(student).read_bytes())))
            # nbgrader writes the notebook once before running it, and an interruption can leave it so.
            if record(notebook).get("work") == digest(submission.notebook) and record(notebook).get(
                "executed"
            ):
                return notebook
        return None

    def recall(self, student: str) -> dict[str, Any]:
        path = self._state(student)
        return json.loads(path.read_bytes()) if path.exists() else {}

    def remember(self, student: str, /, **facts: Any) -> None:
        with writing(self._state(student)) as file:
            file.write(json.dumps(self.recall(student) | facts).encode())

    def _state(self, student: str) -> Path:
        return self.results / ".state" / f"{student}.json"

    def withdraw_tables(self) -> None:
        """Before anything changes, so that an interrupted run leaves no stale scores lying about."""
        for name in TABLES:
            try:
                (self.results / name).unlink(missing_ok=True)
            except PermissionError:
                raise CourseError(
                    f"Close {self.results / name} in your spreadsheet, then try again."
                ) from None
