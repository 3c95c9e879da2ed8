"""The grades of the whole term: lateness, extensions and excuses, and the totals."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from rbmcourse.course_settings import Course
from rbmcourse.errors import CourseError
from rbmcourse.grading import register
from rbmcourse.grading.intake.exceptions import read_exceptions
from rbmcourse.grading.intake.roster import columns_meant
from rbmcourse.grading.intake.submissions import Submission
from rbmcourse.grading.notes import Kind, note
from rbmcourse.grading.people import dismissals
from rbmcourse.grading.people.directory import Directory, Member
from rbmcourse.grading.platforms.base import HandIn, Student
from rbmcourse.grading.records import masters
from rbmcourse.grading.records.course import Records
from rbmcourse.grading.records.folder import Folder
from rbmcourse.grading.records.gradebook import Gradebook
from rbmcourse.grading.records.grades import Status, StudentGrade
from rbmcourse.grading.records.lateness import Deadline, from_export, lateness
from rbmcourse.grading.records.submission_record import Lateness
from rbmcourse.grading.reports import totals
from rbmcourse.grading.reports.tables import Row
from rbmcourse.grading.sheets import squash


def refuse_bad_settings(root: Path, settings: Course) -> None:
    """So that a run stops before it has done any work."""
    _ = settings.zone
    read_exceptions(root)
    names = masters.names(root)
    for name in settings.weights:
        if name not in names:
            raise CourseError(
                f"c.Course.weights has {name!r}, which is no assignment. There are: "
                f"{', '.join(names)}."
            )


class Term:
    """It reads the rosters and course/exceptions.csv as they are when it is made."""

    def __init__(self, records: Records) -> None:
        self.records = records
        self.settings = Course.of(records.course.config)
        # By assignment, everyone's row of grades.csv, with no score in it yet.
        self._people: dict[str, list[StudentGrade]] = {}
        for name, cohort in register.cohorts(records).items():
            blanks = [StudentGrade(each, Status.GRADED, ()) for each in cohort.students]
            if blanks:
                self._people[name] = register.people(
                    records, self._folder(name), blanks
                )
        self.directory = Directory(self._people.values())

        self._days: dict[tuple[str, Member | None], float] = {}
        self._excused: set[tuple[str, Member | None]] = set()
        self.unused_exceptions: list[str] = []  # A sentence about each such row.
        self._match_exceptions()

    def _folder(self, name: str) -> Folder:
        return Folder(self.records.course, name)

    def _match_exceptions(self) -> None:
        root = Path(self.records.course.root)
        names = {squash(name): name for name in [*masters.names(root), *self._people]}
        for row in read_exceptions(root):
            name = names.get(squash(row.assignment))
            members = self.directory.find(row.student)
            problem = ""
            if not name:
                problem = f"there is no assignment {row.assignment!r}"
            elif not members:
                problem = f"{row.student!r} matches nobody so far"
            elif len(members) > 1:
                problem = f"{row.student!r} matches {len(members)} students"
            elif row.days is None:
                self._excused.add((name, members[0]))
            else:
                other = self._days.get((name, members[0]), row.days)
                self._days[name, members[0]] = max(other, row.days)
                if other != row.days:
                    problem = (
                        f"{row.student!r} has another extension for {name}, and the "
                        "longer counts"
                    )
            if problem:
                self.unused_exceptions.append(f"{row.place}: {problem}.")

    def lateness(
        self, gradebook: Gradebook, submissions: dict[str, Submission]
    ) -> dict[str, Lateness]:
        """For each submission. A group's has the longest extension of its members."""
        name = gradebook.name
        zone = self.settings.zone
        roster = register.remembered_roster(self._folder(name))
        by_row = roster.platform.hand_ins(roster.sheet) if roster else {}
        exported: dict[str, HandIn] = {}
        days: dict[str, float] = {}
        for person in self._people.get(name, []):
            own_days = self._days.get((name, self.directory.of(person.student.id)), 0.0)
            days[person.source] = max(own_days, days.get(person.source, 0.0))
            if person.entry and person.entry.row in by_row:
                exported.setdefault(
                    person.source, from_export(by_row[person.entry.row], zone)
                )

        found = {}
        for student, submission in submissions.items():
            extension = timedelta(days=days.get(student, 0.0))
            hand_in = exported.get(student)
            if in_nbgrader := gradebook.formgrader.submission(student):
                extension = max(extension, in_nbgrader.extension or timedelta())
                if in_nbgrader.timestamp and not hand_in:
                    hand_in = HandIn(in_nbgrader.timestamp)
            due = gradebook.formgrader.assignment.duedate
            deadline = Deadline(due, extension, zone, gradebook.late_rule.is_set)
            found[student] = lateness(
                gradebook.record(student), submission, deadline, hand_in
            )
        return found

    def submission_grades(self, name: str) -> list[StudentGrade]:
        """The grade of each submission, under today's due date and extensions."""
        folder = self._folder(name)
        gradebook = self.records.gradebook(name)
        submissions = register.submissions(folder, gradebook, folder.students())
        grades = []
        for student, late in self.lateness(gradebook, submissions).items():
            record = replace(gradebook.record(student), lateness=late)
            grades.append(gradebook.grade(record, submissions[student]))
        return grades

    def people(
        self, name: str, by_submission: list[StudentGrade]
    ) -> list[StudentGrade]:
        """From a grade for each submission to the rows of grades.csv."""
        folder = self._folder(name)
        excused_rows = _excused_on_platform(folder)
        grades = []
        for grade in register.people(self.records, folder, by_submission):
            if grade.entry and grade.entry.row in excused_rows:
                grades.append(_excused(grade))
            else:
                grades.append(self.with_exceptions(name, grade, grade.student.id))
        return dismissals.applied(folder.dismissed, grades)

    def with_exceptions(self, name: str, grade: StudentGrade, id: str) -> StudentGrade:
        """With the person's excuse, or their extension if no work has come yet."""
        key = (name, self.directory.of(id))
        if key in self._excused:
            return _excused(grade)
        if grade.status == Status.MISSING and self._days.get(key):
            extension = timedelta(days=self._days[key])
            return grade.with_notes(note(Kind.EXTENSION, extension.total_seconds()))
        return grade

    def rows_of_totals(self, name: str, grades: list[StudentGrade]) -> list[Row]:
        """The rows of totals.csv, now that the assignment `name` has these grades."""
        assignments = []
        for each in sorted(self._people):
            if each == name:
                rows = [replace(grade, change=None) for grade in grades]
            else:
                rows = self.people(each, self.submission_grades(each))
            assignments.append(self._for_totals(each, rows))
        students = [
            Student(each.id, each.name, login=each.email)
            for each in self.directory.members
        ]
        return list(totals.rows(students, assignments))

    def _for_totals(self, name: str, grades: list[StudentGrade]) -> totals.Graded:
        by_member = {self.directory.of(grade.student.id): grade for grade in grades}
        by_id = {}
        for member in self.directory.members:
            absent = StudentGrade(Student(member.id), Status.MISSING, ())
            by_id[member.id] = by_member.get(member) or self.with_exceptions(
                name, absent, member.id
            )
        points = sum(each.points for each in self.records.gradebook(name).questions)
        weights = self.settings.weights
        weight = weights.get(name, 0.0) if weights else points
        return totals.Graded(name, points, weight, by_id)


def _excused(grade: StudentGrade) -> StudentGrade:
    notes = [replace(each, review=False) for each in grade.notes]
    return replace(grade, is_excused=True, notes=(note(Kind.EXCUSED), *notes))


def _excused_on_platform(folder: Folder) -> set[int]:
    """The rows of the export whose grade for this assignment says so."""
    roster = register.remembered_roster(folder)
    columns = (
        columns_meant(roster, folder.name, folder.chosen_column()) if roster else []
    )
    if not roster or len(columns) != 1:
        return set()
    sheet = roster.sheet
    key = sheet.keys[columns[0].index]
    return {
        row
        for row in sheet.rows
        if roster.platform.is_excused(sheet.cells(row).get(key, ""))
    }
