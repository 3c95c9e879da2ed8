"""Grading a class: intake, repair, run, records, people, reports.

`rbmcourse grade`, `nbgrader autograde` and formgrader's button all come here. A run can
be stopped at any point, and the next one carries on from what the gradebook holds.
"""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from rbmcourse import kit
from rbmcourse.course_settings import Course
from rbmcourse.errors import CourseError
from rbmcourse.grading import (
    dependencies,
    mark_import,
    platforms,
    register,
    settings,
    unused_settings,
)
from rbmcourse.grading.dates import read_due_date
from rbmcourse.grading.intake.attempts import Attempt, ChosenFile, choose_in
from rbmcourse.grading.intake.download import open_download
from rbmcourse.grading.intake.marks import MarkRow, grade_id_of, read_marks
from rbmcourse.grading.intake.notebooks import parse_notebook
from rbmcourse.grading.intake.roster import Roster, columns_meant, read_roster
from rbmcourse.grading.intake.submissions import (
    Submission,
    file_to_grade,
    latest,
    submission_in,
    with_attempt,
)
from rbmcourse.grading.notes import Kind, Note, Unusable, note
from rbmcourse.grading.people import dismissals
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.records import masters, recording
from rbmcourse.grading.records.course import Records, open_records
from rbmcourse.grading.records.folder import Folder, exclusive, private_seed
from rbmcourse.grading.records.grades import StudentGrade
from rbmcourse.grading.repair.rebuild import rebuild
from rbmcourse.grading.reports import (
    autograded,
    publish,
    screen,
    tables,
    totals,
    upload,
    wording,
)
from rbmcourse.grading.run import isolation
from rbmcourse.grading.run.execute import execute, exercises_for
from rbmcourse.grading.run.pool import run_all
from rbmcourse.grading.run.results import Result
from rbmcourse.grading.term import Term, refuse_bad_settings
from rbmcourse.kit import put
from rbmcourse.notebook import history
from rbmcourse.notebook.history import Assignment
from rbmcourse.notebook.matching import appraiser
from rbmcourse.notebook.questions import questions
from rbmlib.progress import progress_bar


@dataclass(frozen=True)
class Request:
    """The options of `rbmcourse grade`."""

    # A download. Without one, what the course already holds is graded.
    source: Path | None = None
    roster: Path | None = None
    jobs: int | None = None
    force: bool = False
    chosen: Callable[[str], bool] = lambda _student: True
    say: Callable[[str], object] = print
    marks: Sequence[Path] = ()
    column: str = ""
    groups: bool | None = None  # Whether this is group work. None leaves it as it was.
    reworded: Sequence[str] = ()  # Questions whose earlier marks still hold.
    due: str = ""  # A date, or "none". Nothing leaves it as it was.
    dismiss: Sequence[str] = ()  # Students whose flags the teacher has dealt with.


def grade(course: CourseDirectory, name: str, request: Request) -> list[StudentGrade]:
    unused_settings.refuse(course.config)
    folder = Folder(course, name)
    assignment = masters.released(folder)

    # Bad input is refused before any work is done.
    course_settings = Course.of(course.config)
    refuse_bad_settings(folder.root, course_settings)
    _due_date(request, course_settings)
    roster = read_roster(request.roster) if request.roster else None
    asked = questions(assignment.notebook)
    marks = read_marks(request.marks, name, asked)
    try:
        reworded = [grade_id_of(question, asked) for question in request.reworded]
    except ValueError as error:
        raise CourseError(f"--reworded: {error}.") from None
    has_new_work = request.source or not all(
        map(folder.autograded_digest, folder.students())
    )
    if has_new_work and settings.ExecuteChecks(config=course.config).isolate:
        isolation.require()

    with exclusive(folder.root), open_records(course) as records:
        roster = roster or register.remembered_roster(folder)
        if request.dismiss:  # The flags that the teacher has seen, before any new ones.
            term = Term(records)
            seen = term.people(
                name,
                register.student_grades(
                    folder, records.gradebook(name), folder.students()
                ),
            )
            dismissals.dismiss(folder.dismissed, seen, request.dismiss)
        _refuse_options_that_do_not_fit(request, roster, name)
        grading = _Grading(records, folder, assignment, request, roster)
        strays = grading.take_in()
        submissions = grading.submissions()
        troubles = grading.run(submissions)
        try:
            grading.take_marks(marks, reworded)
        finally:
            term = Term(records)
            student_grades = grading.score(term, submissions, troubles)
            grading.report(term, student_grades, strays)
            records.back_up()
    if troubles:
        raise CourseError(screen.trouble(troubles))
    return student_grades


def _due_date(request: Request, course_settings: Course) -> datetime | None:
    if request.due.casefold() in ("", "none"):
        return None
    return read_due_date(request.due, course_settings.zone)


def _refuse_options_that_do_not_fit(
    request: Request, roster: Roster | None, name: str
) -> None:
    if request.column:
        columns = columns_meant(roster, name, request.column) if roster else []
        if len(columns) != 1:
            raise CourseError(
                screen.no_such_column(request.column, len(columns), roster)
            )
    has_groups = roster and any(entry.group for entry in roster.entries)
    if request.groups and not has_groups:
        raise CourseError(
            "--groups needs a roster with a column `group`, which says who worked "
            "together."
        )


class _Grading:
    """One run of `grade`. Its public methods are the steps, in order."""

    def __init__(
        self,
        records: Records,
        folder: Folder,
        assignment: Assignment,
        request: Request,
        roster: Roster | None,
    ) -> None:
        self.records = records
        self.folder = folder
        self.assignment = assignment
        self.request = request
        self.roster = roster
        self.gradebook = records.gradebook(folder.name)
        self.release = history.read_notebook(folder.release)
        self.appraise = appraiser(assignment.name, history.of_course(folder.root))
        self.exercises = exercises_for(assignment, folder.root / kit.EXERCISES)
        options = settings.ExecuteChecks(config=folder.course.config)
        seed = private_seed(Path(options.seed_file))
        self.setup = options.setup(folder.root, assignment, seed)
        self.grader = dependencies.grader_digest(folder.root, assignment, seed)
        self.is_isolated = options.isolate

    def take_in(self) -> list[Note]:
        """Copy in the download. Returns a note on each file that is nobody's."""
        folder = self.folder
        source = self.request.source
        if not (source and folder.is_outside(source)):
            if not folder.students():
                raise CourseError(
                    f"Nobody has handed in {folder.name} yet. Give the zip or the "
                    "folder of them."
                )
            # Importing marks runs nobody's code, and so needs no sandbox.
            if self.is_isolated and self._to_run(self.submissions()):
                isolation.require()
            self._begin()
            return []
        known = self._known_students()
        try:
            with open_download(
                source, folder.name, known, self.appraise, self.roster
            ) as download:
                self._begin()
                for student, chosen in download.work:
                    self._add_attempt(student, chosen)
                return download.strays
        except Unusable as error:
            raise CourseError(f"Cannot use {wording.sentences(error.notes)}.") from None

    def _known_students(self) -> dict[Student, str]:
        """Everyone in the course folder, with the path of their latest attempt."""
        students = {id: Student(id) for id in self.folder.everyone()}
        by_assignment = self.records.submission_records()
        own = by_assignment.pop(self.folder.name, {})
        for others in by_assignment.values():
            for id, record in others.items():
                renumbers = platforms.named(record.student.platform).renumbers
                students[id] = (
                    replace(record.student, number="") if renumbers else record.student
                )
        students |= {id: record.student for id, record in own.items()}
        paths = {id: latest(record.attempts).path for id, record in own.items()}
        return {student: paths.get(id, "") for id, student in students.items()}

    def _begin(self) -> None:
        """Make the run's first changes: store its options and the questions.

        The old tables are deleted first, so that a run that is stopped leaves none.
        """
        folder = self.folder
        publish.withdraw(folder.results)
        if self.request.roster:
            put(folder.roster, self.request.roster.read_bytes())
        if self.request.column:
            put(folder.column, self.request.column.encode())
        if self.request.groups:
            put(
                folder.group_work,
                b"This assignment is group work. --no-groups undoes that.\n",
            )
        elif self.request.groups is False:
            folder.group_work.unlink(missing_ok=True)
        if self.request.due:
            due = _due_date(self.request, Course.of(folder.course.config))
            self.gradebook.formgrader.set_due_date(due)
        history.remember(folder.root, folder.name, self.release)
        self.gradebook.register(self.assignment.notebook, self.assignment.master)
        self.gradebook.commit()

    def _add_attempt(self, student: Student, new: ChosenFile | Unusable) -> None:
        """Store it among the student's attempts.

        If it is the latest, it becomes their submission.
        """
        old = self.gradebook.record(student.id)
        on_file = file_to_grade(self.folder.submitted(student.id), self.appraise)
        arrived = (
            new.attempt if isinstance(new, ChosenFile) else Attempt(notes=new.notes)
        )
        attempts = with_attempt(old.attempts, on_file, arrived)

        to_file = None
        is_latest = attempts[-1] is arrived and latest(attempts).matches(arrived)
        if isinstance(new, ChosenFile) and is_latest:
            to_file = new
            # The same work keeps its time.
            if on_file and on_file.attempt.work == arrived.work:
                to_file = replace(
                    new, exchange_files=on_file.exchange_files | new.exchange_files
                )
        self.folder.store_submission(student.id, to_file)

        if not student.platform:  # A plain file's name says nothing new of them.
            student = old.student
        if attempts != old.attempts or student != old.student:
            self.gradebook.save(replace(old, student=student, attempts=attempts))
            self.gradebook.commit()

    def submissions(self) -> dict[str, Submission]:
        found = {}
        for student in self.folder.students():
            attempts = self.gradebook.record(student).attempts
            found[student] = submission_in(
                self.folder.submitted(student), attempts, self.appraise
            )
        return found

    def _to_run(self, submissions: dict[str, Submission]) -> list[str]:
        """The students whose work has no result, or one that may no longer hold."""
        students = []
        for student in filter(self.request.chosen, submissions):
            work = submissions[student].work
            record = self.gradebook.record(student)
            has_result = (
                work == record.result.work
                and record.notebook_digest == self.folder.autograded_digest(student)
            )
            is_outdated = dependencies.is_outdated(
                record.result, self.grader, self.setup.limits
            )
            if work and (self.request.force or is_outdated or not has_result):
                students.append(student)
        return students

    def run(self, submissions: dict[str, Submission]) -> dict[str, Note]:
        """Repair and run the notebooks, and store the results.

        Returns a note for each student whose notebook this machine failed to run.
        """
        to_run = self._to_run(submissions)
        for student in filter(self.request.chosen, submissions):
            work = submissions[student].work
            graded_work = self.gradebook.record(student).result.work
            # Formgrader must not go on showing work that has been replaced.
            if not work or graded_work not in (work, ""):
                placeholder = autograded.stand_in(submissions[student])
                recording.store_result(
                    self.folder, self.gradebook, student, Result(), placeholder
                )
        self.request.say(screen.plan(submissions, len(to_run)))

        troubles = {}
        runs = run_all(self._run_one, to_run, self.request.jobs, self.setup.cancelled)
        with contextlib.closing(runs):
            for student, found in progress_bar(runs, "Grading", len(to_run)):
                if isinstance(found, Exception):
                    cause = f"{type(found).__name__}: {found}"
                    troubles[student] = note(Kind.TROUBLE, cause, review=True)
                else:
                    result, notebook = found
                    recording.store_result(
                        self.folder, self.gradebook, student, result, notebook
                    )
        return troubles

    def _run_one(self, student: str) -> tuple[Result, NotebookNode]:
        chosen = choose_in(self.folder.submitted(student), self.appraise)
        submitted = parse_notebook(chosen.data, chosen.attempt.path)
        repaired = rebuild(self.assignment, submitted)
        result, notebook = execute(repaired, self.exercises, self.setup)
        result = replace(
            result,
            work=chosen.attempt.work,
            grader=self.grader,
            packages=dependencies.packages_digest() if result.lacked_package else "",
            without_isolation=not self.is_isolated,
        )
        return result, autograded.annotate(notebook, result)

    def take_marks(self, marks: Sequence[MarkRow], reworded: Sequence[str]) -> None:
        if self.request.marks:
            new = mark_import.take_marks(
                self.records, self.folder, self.gradebook, marks
            )
            self.request.say(screen.imported(len(marks), new, len(self.request.marks)))
        for question in reworded:
            mark_import.confirm_rewording(self.gradebook, question)

    def score(
        self, term: Term, submissions: dict[str, Submission], troubles: dict[str, Note]
    ) -> list[StudentGrade]:
        """Each person's grade, from results, marks, points and the late rule."""
        gradebook = self.gradebook
        for student, submission in submissions.items():
            recording.store_time(self.folder, gradebook, student, submission)
        lateness = term.lateness(gradebook, submissions)
        grades = []
        for student, submission in submissions.items():
            found = recording.store_grade(
                gradebook, student, submission, lateness[student]
            )
            if student in troubles:
                found = found.with_notes(troubles[student])
            grades.append(found)
        self._say(screen.changes(grades))

        due = gradebook.formgrader.assignment.duedate
        hand_ins = [each.hand_in for each in lateness.values() if each.hand_in]
        needs_due_date = any(each.seconds_late is None for each in hand_ins)
        lacks_due_date = gradebook.late_rule.is_set and needs_due_date and not due
        self._say(screen.lateness(grades, due, term.settings.zone, lacks_due_date))

        grades = term.people(self.folder.name, grades)
        recording.name_submissions(gradebook, grades)
        gradebook.commit()
        return grades

    def report(
        self, term: Term, student_grades: list[StudentGrade], strays: list[Note]
    ) -> None:
        """Write course/results/ASSIGNMENT, and tell the teacher what to do next."""
        folder = self.folder
        stored = {
            student: self.gradebook.record(student) for student in folder.students()
        }
        graded = publish.Graded(
            name=folder.name,
            master=self.assignment.master,
            release=self.release,
            exercises=self.exercises,
            byline=term.settings.byline,
            unisolated=sum(
                record.result.without_isolation for record in stored.values()
            ),
        )
        notebooks = {
            student: record.notebook_digest for student, record in stored.items()
        }
        publish.publish(
            folder.results,
            graded,
            student_grades,
            strays,
            folder.read_autograded,
            notebooks,
        )

        tables.write_csv(
            folder.results.parent / totals.FILE,
            term.rows_of_totals(folder.name, student_grades),
        )
        if term.settings.weights and folder.name not in term.settings.weights:
            self._say(
                [
                    f"{folder.name} is not in c.Course.weights, so it counts for "
                    "nothing in the totals."
                ]
            )

        column = folder.chosen_column()
        columns = columns_meant(self.roster, folder.name, column) if self.roster else []
        steps = upload.for_platform(
            folder.results, student_grades, graded.max_score, self.roster, columns
        )
        self._say([screen.printable(line) for line in term.unused_exceptions])
        self._say(screen.doubtful_marks(student_grades))
        self._say(screen.unused_groups(student_grades))
        self._say(screen.summary(student_grades, strays, folder.results))
        self._say([screen.printable(step) for step in steps])

    def _say(self, lines: list[str]) -> None:
        for line in lines:
            self.request.say(line)
