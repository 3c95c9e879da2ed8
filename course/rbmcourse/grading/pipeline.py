"""The one way through: intake → repair → run → record → report.

`rbmcourse grade`, `nbgrader autograde` and formgrader's button all come here. The steps know nothing of
each other. Each can be cut short at any point, and the next run carries on from what the records hold.
"""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.grading import register, settings, unused_settings
from rbmcourse.grading.cells import questions
from rbmcourse.grading.intake.attempts import choose_in
from rbmcourse.grading.intake.download import open_download
from rbmcourse.grading.intake.holdings import held, survey
from rbmcourse.grading.intake.marks import grade_id_of, read_marks
from rbmcourse.grading.intake.notebooks import parse_notebook
from rbmcourse.grading.intake.roster import columns_meant, read_roster
from rbmcourse.grading.intake.succession import receive
from rbmcourse.grading.notes import Cause, Kind, Note, Unusable, note
from rbmcourse.grading.records import history, masters, recording
from rbmcourse.grading.records.course import Records, open_records
from rbmcourse.grading.records.folder import Folder, exclusive, private_seed, put
from rbmcourse.grading.repair.matching import appraiser
from rbmcourse.grading.repair.rebuild import rebuild
from rbmcourse.grading.reports import autograded, publish, screen, wording
from rbmcourse.grading.run import isolation
from rbmcourse.grading.run.execute import execute, exercises_for
from rbmcourse.grading.run.pool import run_all
from rbmcourse.grading.values import (
    Attempt,
    Edition,
    Result,
    Roster,
    Standing,
    Student,
    Submission,
)
from rbmlib.progress import progress_bar


@dataclass(frozen=True)
class Request:
    source: Path | None = None  # A download. Without one, what the course already holds is graded.
    roster: Path | None = None
    jobs: int | None = None
    force: bool = False
    chosen: Callable[[str], bool] = lambda _student: True
    say: Callable[[str], object] = print
    marks: Sequence[Path] = ()
    column: str = ""
    groups: bool | None = None  # Whether this is group work. None leaves it as it was.
    reworded: Sequence[str] = ()  # Questions whose earlier marks still hold.


def grade(course: CourseDirectory, name: str, request: Request) -> list[Standing]:
    unused_settings.refuse(course.config)
    folder = Folder(course, name)
    edition = masters.released(folder)
    # A bad roster, file of marks or column is refused before any work is done.
    roster = read_roster(request.roster) if request.roster else None
    marks = read_marks(request.marks, name, questions(edition.notebook))
    try:
        reworded = [grade_id_of(question, questions(edition.notebook)) for question in request.reworded]
    except ValueError as error:
        raise CourseError(f"--reworded: {error}.") from None
    is_new = request.source or not all(folder.page_digest(student) for student in folder.students())
    if is_new and settings.ExecuteChecks(config=course.config).isolate:
        isolation.require()
    with exclusive(folder.root), open_records(course) as records:
        roster = roster or register.remembered_roster(folder)
        if (
            request.column
            and len(meant := columns_meant(roster, name, request.column) if roster else []) != 1
        ):
            raise CourseError(screen.no_such_column(request.column, len(meant), roster))
        if request.groups and not (roster and any(entry.group for entry in roster.entries)):
            raise CourseError(
                "--groups needs a roster with a column `group`, which says who worked together."
            )
        grading = _Grading(records, folder, edition, request, roster)
        strays = grading.take_in()
        submissions = grading.survey()
        troubles = grading.run(submissions)
        try:
            if request.marks:
                new = register.take_marks(records, folder, grading.ledger, marks)
                request.say(screen.imported(len(marks), new, len(request.marks)))
            for question in reworded:
                register.confirm_rewording(grading.ledger, question)
        finally:
            found = grading.report(submissions, troubles, strays)
            records.back_up()
    if troubles:
        raise CourseError(screen.trouble(troubles))
    return found


def standings(records: Records, name: str, students: list[str]) -> list[Standing]:
    """Where these students stand, with nothing run and nothing changed."""
    return register.standings(Folder(records.course, name), records.ledger(name), students)


class _Grading:
    def __init__(
        self, records: Records, folder: Folder, edition: Edition, request: Request, roster: Roster | None
    ) -> None:
        self.records = records
        self.folder = folder
        self.edition = edition
        self.request = request
        self.roster = roster
        self.ledger = records.ledger(folder.name)
        self.master = history.read_notebook(folder.master)
        self.appraise = appraiser(edition.name, history.of_course(folder.root))
        options = settings.ExecuteChecks(config=folder.course.config)
        self.exercises = exercises_for(edition, folder.root / kit.EXERCISES)
        self.bench = options.bench(folder.root, edition, private_seed(Path(options.seed_file)))
        self.rules = settings.rules(folder.root, edition, self.bench)
        self.isolated = options.isolate

    def take_in(self) -> list[Note]:
        """Intake: file each student's work. Returns a note on each file that is nobody's."""
        folder, source = self.folder, self.request.source
        if not (source and folder.is_outside(source)):
            if not folder.students():
                raise CourseError(
                    f"Nobody has handed in {folder.name} yet. Give the zip or the folder of them."
                )
            if self.isolated and self._to_run(self.survey()):  # Taking in marks runs nobody's code.
                isolation.require()
            self._begin()
            return []
        known = self._filed()
        known |= {Student(id): "" for id in set(folder.everyone()) - {student.id for student in known}}
        try:
            with open_download(source, folder.name, known, self.appraise, self.roster) as download:
                self._begin()
                for student, new in download.attempts:
                    self._file(student, new)
                return download.strays
        except Unusable as error:
            raise CourseError(f"Cannot use {wording.sentences(error.notes)}.") from None

    def _filed(self) -> dict[Student, str]:
        """Everyone whose work the course has filed, and the file that brought it for this assignment."""
        dossiers = self.records.dossiers()
        own = dossiers.pop(self.folder.name, {})
        known = {}
        for dossier in (dossier for others in dossiers.values() for dossier in others.values()):
            student = dossier.student
            if student.platform == "moodle":  # Its numbers hold for one assignment.
                student = replace(student, number="")
            known[student.id] = student, ""
        known |= {id: (dossier.student, dossier.receipt.path) for id, dossier in own.items()}
        return dict(known.values())

    def _begin(self) -> None:
        """Nothing is changed before this. The tables go first, so an interrupted run leaves none stale."""
        publish.withdraw(self.folder.results)
        if self.request.roster:
            put(self.folder.roster, self.request.roster.read_bytes())
        if self.request.column:
            put(self.folder.column, self.request.column.encode())
        if self.request.groups:
            put(self.folder.group_work, b"This assignment is group work. --no-groups undoes that.\n")
        elif self.request.groups is False:
            self.folder.group_work.unlink(missing_ok=True)
        history.remember(self.folder.root, self.folder.name, history.read_notebook(self.folder.release))
        self.ledger.register(self.edition.notebook, self.master)
        self.ledger.commit()

    def _file(self, student: Student, new: Attempt | Unusable) -> None:
        place, old = self.folder.submitted(student.id), self.ledger.dossier(student.id)
        once_held = isinstance(new, Attempt) and self.folder.once_held(student.id, new)
        receipt, attempt = receive(old.receipt, held(place, self.appraise), new, once_held)
        self.folder.file(student.id, attempt)
        student = student if student.platform else old.student
        if (receipt, student) != (old.receipt, old.student):
            self.ledger.save(replace(old, student=student, receipt=receipt))
            self.ledger.commit()

    def survey(self) -> dict[str, Submission]:
        return {
            student: survey(
                self.folder.submitted(student), self.ledger.dossier(student).receipt, self.appraise
            )
            for student in self.folder.students()
        }

    def _to_run(self, submissions: dict[str, Submission]) -> dict[str, list[Cause]]:
        """Each submission that has no result, or one that may no longer hold, and why."""
        causes = {}
        for student in filter(self.request.chosen, submissions):
            dossier, work = self.ledger.dossier(student), submissions[student].work
            reasons = recording.reasons_to_repeat(dossier.result, self.rules, self.bench.limits)
            same = work == dossier.result.work and dossier.page == self.folder.page_digest(student)
            if work and (reasons or not same or self.request.force):
                causes[student] = reasons
        return causes

    def run(self, submissions: dict[str, Submission]) -> dict[str, Note]:
        """Repair, run and record."""
        folder, causes, troubles = self.folder, self._to_run(submissions), {}
        for student in filter(self.request.chosen, submissions):
            dossier, work = self.ledger.dossier(student), submissions[student].work
            if not work or dossier.result.work not in (work, ""):  # Formgrader must not show other work.
                recording.record(
                    folder, self.ledger, student, Result(), autograded.stand_in(submissions[student]), []
                )
        self.request.say(screen.plan(submissions, len(causes)))

        runs = run_all(self._assess, list(causes), self.request.jobs, self.bench.cancelled)
        with contextlib.closing(runs):
            for student, found in progress_bar(runs, "Grading", len(causes)):
                if isinstance(found, Exception):
                    troubles[student] = note(Kind.TROUBLE, f"{type(found).__name__}: {found}", review=True)
                else:
                    recording.record(folder, self.ledger, student, *found, causes[student])
        return troubles

    def _assess(self, student: str) -> tuple[Result, NotebookNode]:
        attempt = choose_in(self.folder.submitted(student), self.appraise)
        repaired = rebuild(self.edition, parse_notebook(attempt.data, attempt.path))
        result, notebook = execute(repaired, self.exercises, self.bench)
        result = replace(result, work=attempt.work, rules=self.rules, without_isolation=not self.isolated)
        return result, autograded.annotate(notebook, result)

    def report(
        self, submissions: dict[str, Submission], troubles: dict[str, Note], strays: list[Note]
    ) -> list[Standing]:
        """Scores are worked out afresh from the results, the marks, the points and the late rule."""
        folder, standings = self.folder, []
        for student, submission in submissions.items():
            found = recording.settle(folder, self.ledger, student, submission)
            standings.append(
                replace(found, notes=(*found.notes, troubles[student])) if student in troubles else found
            )
        untimed = sum(
            s.score is not None and not self.ledger.formgrader.submission(s.student.id).timestamp
            for s in standings
        )
        for line in screen.changes(standings) + screen.untimed(untimed * self.ledger.minds_time):
            self.request.say(line)
        standings = register.people(self.records, folder, standings)
        recording.name_submissions(self.ledger, standings)
        self.ledger.commit()

        release = history.read_notebook(folder.release)
        unisolated = sum(self.ledger.dossier(student).result.without_isolation for student in submissions)
        assignment = publish.Assignment(folder.name, self.master, release, self.exercises, unisolated)
        pages = {
            student: self.ledger.dossier(student).page + self.rules[Cause.PACKAGE] for student in submissions
        }
        publish.publish(folder.results, assignment, standings, strays, folder.read_page, pages)
        column = folder.column.read_text(encoding="utf-8") if folder.column.exists() else ""
        meant = columns_meant(self.roster, folder.name, column) if self.roster else []
        steps = publish.for_platform(folder.results, standings, assignment.max_score, self.roster, meant)
        doubts = screen.doubtful_marks(standings) + screen.unused_groups(standings)
        for line in doubts + screen.summary(standings, strays, folder.results):
            self.request.say(line)
        for line in steps:
            self.request.say(screen.printable(line))
        return standings
