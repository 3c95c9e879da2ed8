"""Running those of a class's notebooks that need it, and storing their results."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from nbformat import NotebookNode

from rbmcourse import kit
from rbmcourse.course_folder.folder import Folder, private_seed, seed_file
from rbmcourse.grading.gradebook import recording
from rbmcourse.grading.inputs.attempts import Attempt, choose_in
from rbmcourse.grading.outputs import autograded, screen
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.reading import AssignmentReader
from rbmcourse.grading.run import dependencies, isolation
from rbmcourse.grading.run.pool import run_all
from rbmcourse.grading.run.settings import ExecuteChecks
from rbmcourse.notebook.history import Assignment
from rbmcourse.notebook.parsing import parse_notebook
from rbmcourse.notebook.repair.rebuild import rebuild
from rbmcourse.notes import Kind, Note, note
from rbmcourse.runner.execute import execute, exercises_for
from rbmcourse.runner.results import Result
from rbmlib.plumbing.progress import progress_bar


def refuse_first_run_without_isolation(folder: Folder, has_download: bool) -> None:
    """So that a machine with no sandbox is not even given a gradebook."""
    students = folder.students()
    is_first = not any(folder.autograded(student).exists() for student in students)
    isolates = ExecuteChecks(config=folder.course.config).isolate
    if isolates and is_first and (students or has_download):
        isolation.require()


class Notebooks:
    """The notebooks of the students who are `chosen`. `force` runs them all again."""

    def __init__(
        self,
        reader: AssignmentReader,
        assignment: Assignment,
        chosen: Callable[[str], bool],
        force: bool,
    ) -> None:
        self.reader = reader
        self.folder = reader.folder
        self.gradebook = reader.gradebook
        self.assignment = assignment
        self.chosen = chosen
        self.force = force

        root = self.folder.root
        self.exercises = exercises_for(assignment, root / kit.EXERCISES)
        options = ExecuteChecks(config=self.folder.course.config)
        seed = private_seed(seed_file(self.folder.course))
        self.setup = options.setup(root, assignment, seed)
        last = self.gradebook.options
        self.grader = dependencies.grader_digest(root, assignment, seed, last)
        self._autograded_digest = cache(self.folder.autograded_digest)

    def require_isolation(self, arriving: Mapping[Student, Attempt]) -> None:
        """Refuse if there will be code to run, and no sandbox for it.

        A run that only imports marks needs none.
        """
        work = {id: each.work for id, each in self.reader.submissions().items()}
        new_work = [(student.id, each.work) for student, each in arriving.items()]
        will_run = any(self._needs_a_run(*each) for each in (*work.items(), *new_work))
        if self.setup.confine and will_run:
            isolation.require()

    def _needs_a_run(self, student: str, work: str) -> bool:
        """Whether this version has no result, or one that may no longer hold."""
        if not (work and self.chosen(student)):
            return False
        record = self.gradebook.record(student)
        return (
            self.force
            or record.trouble is not None
            or work != record.result.work
            or record.notebook_digest != self._autograded_digest(student)
            or dependencies.is_outdated(
                record.result, self.grader.meaning, self.setup.limits
            )
        )

    def run(self, jobs: int | None, say: Callable[[str], object]) -> dict[str, Note]:
        """Returns a note for each student whose notebook this machine failed to run."""
        submissions = self.reader.submissions()
        to_run = [
            student
            for student, submission in submissions.items()
            if self._needs_a_run(student, submission.work)
        ]
        for student in filter(self.chosen, submissions):
            work = submissions[student].work
            graded_work = self.gradebook.record(student).result.work
            # Formgrader must not go on showing work that has been replaced.
            if not work or graded_work not in (work, ""):
                placeholder = autograded.stand_in(submissions[student])
                self._store(student, Result(), placeholder)
        say(screen.plan(submissions, len(to_run)))

        troubles = {}
        runs = run_all(self._run_one, to_run, jobs, self.setup.cancelled)
        with contextlib.closing(runs):
            for student, found in progress_bar(runs, "Grading", len(to_run)):
                if isinstance(found, Exception):
                    cause = f"{type(found).__name__}: {found}"
                    troubles[student] = note(Kind.TROUBLE, cause, review=True)
                    record = self.gradebook.record(student)
                    self.gradebook.store(replace(record, trouble=troubles[student]))
                    self.gradebook.commit()
                else:
                    self._store(student, *found)
        return troubles

    def _store(self, student: str, result: Result, notebook: NotebookNode) -> None:
        recording.store_result(self.folder, self.gradebook, student, result, notebook)

    def _run_one(self, student: str) -> tuple[Result, NotebookNode]:
        chosen = choose_in(self.folder.submitted(student), self.reader.appraiser)
        submitted = parse_notebook(chosen.data, chosen.attempt.path)
        repaired = rebuild(self.assignment, submitted)
        result, notebook = execute(repaired, self.exercises, self.setup)
        result = replace(
            result,
            work=chosen.attempt.work,
            grader=self.grader.meaning,
            packages=dependencies.packages_digest() if result.lacked_package else "",
            without_isolation=not self.setup.confine,
        )
        return result, autograded.annotate(notebook, result)
