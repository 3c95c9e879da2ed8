"""`rbmcourse grade`. Threads each drive one kernel, and this thread alone writes to the gradebook."""

import contextlib
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from pathlib import Path

import joblib
import nbformat
import psutil
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from threadpoolctl import threadpool_limits
from traitlets.config import PyFileConfigLoader

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.grading import gradebook
from rbmcourse.grading.assignment import Assignment, exclusive
from rbmcourse.grading.cells import digest, grade_id, record, role
from rbmcourse.grading.execute import execute
from rbmcourse.grading.kernel import Kernel
from rbmcourse.grading.preprocessors import ExecuteChecks
from rbmcourse.grading.rebuild import rebuild
from rbmcourse.intake.importing import import_submissions
from rbmcourse.intake.roster import read_roster
from rbmcourse.reports.publish import publish
from rbmlib.progress import progress_bar
from rbmlib.storage import writing


def grade_class(
    root: Path,
    name: str,
    source: Path | None = None,
    roster: Path | None = None,
    jobs: int | None = None,
    force: bool = False,
    limits: Mapping[str, float | None] | None = None,
) -> None:
    config = PyFileConfigLoader(str(root / kit.CONFIG)).load_config()
    config.ExecuteChecks.update({key: value for key, value in (limits or {}).items() if value is not None})
    course = CourseDirectory(config=config)
    assignment = Assignment(course, name)
    with exclusive(root):
        if roster:
            read_roster(roster)  # A bad one is refused before any work is done.
        gradebook.register(assignment)
        strays = []
        if source and source.resolve() != (root / course.submitted_directory).resolve():
            _refuse_overlap(source.resolve(), root / course.submitted_directory)
            strays = import_submissions(assignment, source)
        if not assignment.students():
            raise CourseError(f"Nobody has handed in {name} yet. Give the zip or the folder of submissions.")
        if roster:
            with writing(assignment.roster) as file:
                file.write(roster.read_bytes())
        assignment.withdraw_tables()
        with Gradebook(course.db_url, course.course_id) as book:
            _Batch(assignment, ExecuteChecks(config=config)).grade(
                book, jobs or joblib.cpu_count() + 1, force
            )
            publish(assignment, book, strays)


def _refuse_overlap(source: Path, submitted: Path) -> None:
    if source in submitted.parents or submitted in source.parents:
        raise CourseError(
            f"{source} overlaps the course's own folder of submissions. Give the download itself."
        )


class _Batch:
    def __init__(self, assignment: Assignment, settings: ExecuteChecks) -> None:
        self.assignment, self.limits, self.seed = assignment, settings.limits, settings.seed()
        self.start = settings.kernel_starter(assignment.release_path)
        self.cancelled = threading.Event()
        master = nbformat.read(assignment.master_path, 4)
        self.tests = {grade_id(cell): cell.source for cell in master.cells if role(cell) == "test"}
        code = [path.read_text(encoding="utf-8") for path in sorted(kit.PACKAGE.rglob("*.py"))]
        # Everything but the student's work that can change a score.
        self.rules = digest(assignment.release, self.tests, self.seed, code)

    def grade(self, book: Gradebook, jobs: int, force: bool) -> None:
        in_book = {entry.student_id for entry in book.assignment_submissions(self.assignment.name)}
        students = self.assignment.students()
        pending = [s for s in students if force or s not in in_book or not self._up_to_date(s)]
        print(
            f"{len(students)} submissions: {len(pending)} to grade, {len(students) - len(pending)} unchanged."
        )
        with self._pool(jobs) as pool, threadpool_limits(1, "blas"):
            for student in pending:
                self.assignment.autograded(student).unlink(missing_ok=True)
            futures: dict[Future[NotebookNode], str] = {pool.submit(self._run, s): s for s in pending}
            for future in progress_bar(as_completed(futures), "Grading", len(pending)):
                student = futures.pop(future)
                try:
                    gradebook.save(self.assignment, book, student, future.result())
                except Exception as error:  # Whatever it is, it is this student's alone.
                    book.db.rollback()
                    known = isinstance(error, CourseError)
                    self.assignment.remember(
                        student, failure=str(error) if known else f"grading failed: {error!r}"
                    )

    def _up_to_date(self, student: str) -> bool:
        with contextlib.suppress(CourseError, OSError):
            if notebook := self.assignment.graded(student, self.assignment.submission(student)):
                found = record(notebook)
                # Only those who ran into a limit get another go, and only if some limit is now higher.
                raised = any(
                    getattr(self.limits, key) > old for key, old in (found.get("limits") or {}).items()
                )
                return found.get("rules") == self.rules and not raised
        return False

    def _run(self, student: str) -> NotebookNode:
        notebook = rebuild(self.assignment.release, self.assignment.submission(student).notebook)
        for cell in notebook.cells:
            cell.source = self.tests.get(grade_id(cell), cell.source)  # Brings hidden tests back.
        execute(notebook, self.seed, self.limits, self._start_kernel)
        record(notebook)["rules"] = self.rules
        return notebook

    def _start_kernel(self) -> Kernel:
        if self.cancelled.is_set():
            raise CourseError("grading was interrupted")
        return self.start()

    @contextlib.contextmanager
    def _pool(self, jobs: int) -> Iterator[ThreadPoolExecutor]:
        pool = ThreadPoolExecutor(jobs)
        try:
            yield pool
        except BaseException:
            self.cancelled.set()
            for process in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    process.kill()
            print("\nStopped. Run the same command again to finish.")
            raise
        finally:
            pool.shutdown(cancel_futures=True)
