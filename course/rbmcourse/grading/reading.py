"""Reading the term's facts from the course folder and the gradebook."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cache, cached_property
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from rbmcourse import __version__, kit
from rbmcourse.course_folder import masters
from rbmcourse.course_folder.folder import SECRET, TIMESTAMP, Folder, checksum
from rbmcourse.course_folder.settings import Course
from rbmcourse.grading.gradebook.assignment import Gradebook
from rbmcourse.grading.gradebook.opening import Records
from rbmcourse.grading.inputs.attempts import Appraisal, Appraiser, Attempt, choose_in
from rbmcourse.grading.inputs.exceptions import read_exceptions
from rbmcourse.grading.inputs.roster import Roster, read_roster
from rbmcourse.grading.late_rule import ConfiguredRule
from rbmcourse.grading.scoring.facts import AssignmentFacts, TermFacts, Work
from rbmcourse.grading.scoring.submissions import OnFile, Submission, submission_of
from rbmcourse.notebook import history
from rbmcourse.notebook.cells import digest
from rbmcourse.notebook.matching import Effort, effort_measure
from rbmcourse.notes import Unusable


class AssignmentReader:
    """Reads one assignment's roster and students' folders, when they are first needed.

    It keeps what it has read, and changes nothing.
    """

    def __init__(self, folder: Folder, gradebook: Gradebook) -> None:
        self.folder = folder
        self.gradebook = gradebook
        # Made on first use, since it reads every release, and most runs never need it.
        measure = cache(self._effort_measure)
        self.appraiser = Appraiser(lambda notebook: measure()(notebook))

    def _effort_measure(self) -> Callable[[NotebookNode], Effort]:
        releases = history.of_course(self.folder.root)
        if self.folder.name not in releases:
            return lambda _: Effort.WORKED_ON
        return effort_measure(self.folder.name, releases)

    @cached_property
    def roster(self) -> Roster | None:
        """The last one that was given."""
        path = self.folder.roster
        return read_roster(path) if path.exists() else None

    @cached_property
    def on_file(self) -> dict[str, OnFile]:
        return {each: self.read_folder(each) for each in self.folder.students()}

    @cached_property
    def _releases(self) -> str:
        """What a notebook is taken for depends on these, as well as on its cells."""
        releases = kit.releases(kit.ROOT) | kit.releases(self.folder.root)
        return digest(__version__, _state_of(releases.values()))

    def read_folder(self, student: str) -> OnFile:
        """What is in a student's folder. An unchanged notebook is not opened again."""
        folder = self.folder.submitted(student)
        state = digest(_state_of(sorted(folder.rglob("*"))), self._releases)[:16]
        stored = self.gradebook.record(student).on_file
        if stored and stored.state == state:
            appraisal = Appraisal(stored.attempt.effort, stored.attempt.work)
            self.appraiser.known[stored.checksum] = appraisal
            return stored
        secret = _text_of(folder / SECRET)
        found = OnFile(
            Attempt(),
            timestamp=_text_of(folder / TIMESTAMP),
            receipt=digest(secret)[:12] if secret else "",
            state=state,
        )
        try:
            chosen = choose_in(folder, self.appraiser)
        except Unusable as error:
            return replace(found, attempt=Attempt(notes=error.notes))
        return replace(found, attempt=chosen.attempt, checksum=checksum(chosen.data))

    def submissions(self) -> dict[str, Submission]:
        return {
            student: submission_of(on_file, self.gradebook.record(student).attempts)
            for student, on_file in sorted(self.on_file.items())
        }

    def facts(self) -> AssignmentFacts:
        gradebook = self.gradebook
        in_nbgrader = gradebook.formgrader.submissions()
        work = {}
        for student, submission in self.submissions().items():
            row = in_nbgrader.get(student)
            work[student] = Work(
                record=gradebook.record(student),
                submission=submission,
                edits=tuple(gradebook.edits(student)),
                nbgrader_time=row.timestamp if row else None,
                nbgrader_extension=(row.extension if row else None) or timedelta(),
            )
        return AssignmentFacts(
            name=self.folder.name,
            questions=tuple(gradebook.questions),
            options=gradebook.options,
            roster=self.roster,
            work=work,
        )


class TermReader:
    """Reads every assignment that has had work, each with an `AssignmentReader`."""

    def __init__(self, records: Records, rules: TermFacts | None = None) -> None:
        self.records = records
        self._rules = rules
        self.readers: dict[str, AssignmentReader] = {}

    def of(self, name: str) -> AssignmentReader:
        if name not in self.readers:
            folder = Folder(self.records.course, name)
            self.readers[name] = AssignmentReader(folder, self.records.gradebook(name))
        return self.readers[name]

    def assignments(self, also: Sequence[str] = ()) -> tuple[AssignmentFacts, ...]:
        """`also` names those to include though none of their work has been graded."""
        names = dict.fromkeys([*self.records.handed_in(), *also])
        return tuple(self.of(name).facts() for name in names if self.of(name).on_file)

    def facts(self, also: Sequence[str] = ()) -> TermFacts:
        """As the gradebook holds them now. A second call opens no file."""
        self._rules = self._rules or read_rules(self.records.course)
        return replace(self._rules, assignments=self.assignments(also))


def read_rules(course: CourseDirectory) -> TermFacts:
    """The facts that hold for the whole term, with no assignment's yet."""
    root = Path(course.root)
    settings = Course.of(course.config)
    return TermFacts(
        assignments=(),
        names=tuple(masters.names(root)),
        zone=settings.zone,
        exceptions=tuple(read_exceptions(root)),
        weights=settings.weights,
        late_rule=ConfiguredRule(course.config),
    )


def _state_of(paths: Iterable[Path]) -> list[tuple[str, int, int, int]]:
    """Each file's name, size and dates. A copy can keep the first date, not both."""
    states = []
    for path in paths:
        status = path.lstat()
        states.append(
            (path.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        )
    return states


def _text_of(path: Path) -> str | None:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else None
