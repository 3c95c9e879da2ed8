"""From the term's facts to everyone's grades. Nothing here opens a file."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property, partial

from rbmcourse.grading import platforms
from rbmcourse.grading.inputs.columns import columns_meant
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.scoring import by_hand
from rbmcourse.grading.scoring.facts import AssignmentFacts, TermFacts, Work
from rbmcourse.grading.scoring.grades import Status, StudentGrade
from rbmcourse.grading.scoring.lateness import Copy, Deadline, lateness
from rbmcourse.grading.scoring.one_submission import submission_grade
from rbmcourse.grading.scoring.options import NO_DUE_DATE
from rbmcourse.grading.scoring.people import class_list, dismissals
from rbmcourse.grading.scoring.people.addresses import flag_addresses
from rbmcourse.grading.scoring.people.directory import Directory, Person, is_faint
from rbmcourse.grading.scoring.people.exceptions import Exceptions
from rbmcourse.grading.scoring.score_changes import score_change
from rbmcourse.grading.scoring.submissions import latest
from rbmcourse.grading.times import on_clock, read_due_date
from rbmcourse.notes import Kind, Note, note


class Term:
    """`grades` has the rows of each assignment's grades.csv."""

    def __init__(self, facts: TermFacts) -> None:
        self.facts = facts
        self.assignments = {each.name: each for each in facts.assignments}
        self.directory = Directory(list(map(class_list.cohort, facts.assignments)))
        names = [*facts.names, *self.assignments]
        self.exceptions = Exceptions(facts.exceptions, names, self.directory)
        self.grades = {each.name: self._grades(each) for each in facts.assignments}

    def _grades(self, assignment: AssignmentFacts) -> list[StudentGrade]:
        """A grade for each submission, then for each person, then after lateness.

        A submission's raw score adds up its tests' results and its markers' marks. A
        mark on an answer that has since changed still counts, but is pending.
        """
        by_submission = {}
        for id, work in assignment.work.items():
            by_submission[id] = submission_grade(
                work.record,
                work.edits,
                assignment.questions,
                work.submission,
                assignment.options,
            )
        grades = class_list.grades_by_person(
            assignment, by_submission, self.directory.people
        )
        members = defaultdict(list)
        for grade in grades:
            members[grade.group.casefold()].append(grade)
        grades = [
            self._charged(
                assignment,
                grade,
                members[grade.group.casefold()] if grade.group else [grade],
            )
            for grade in grades
        ]
        addresses = {
            id: work.record.result.address for id, work in assignment.work.items()
        }
        grades = flag_addresses(grades, addresses)
        grades = [self._with_doubts(grade) for grade in grades]
        excused_rows = _excused_on_platform(assignment)
        grades = [
            _excused(grade)
            if grade.entry and grade.entry.row in excused_rows
            else self._with_exceptions(assignment.name, grade)
            for grade in grades
        ]
        return dismissals.applied(set(assignment.options.dismissed), grades)

    def due_date(self, name: str) -> datetime | None:
        """As the teacher typed it, with a zone only if they named one."""
        typed = self.assignments[name].options.due
        if typed in ("", NO_DUE_DATE):
            return None
        return read_due_date(typed, self.facts.zone)

    def _charged(
        self,
        assignment: AssignmentFacts,
        grade: StudentGrade,
        party: Sequence[StudentGrade],
    ) -> StudentGrade:
        """The grade after lateness. `party` is the student alone, or their group."""
        raw_score = grade.raw_score
        if raw_score is None:
            return grade
        counted = assignment.work[grade.source]
        handed_in = self._handed_in_by(party, assignment)
        grade = grade.with_notes(*by_hand.doubts(counted, handed_in, len(party) > 1))
        ids = {grade.source, *grade.copies, *by_hand.same_files(counted, handed_in)}
        # Every member's copies are taken in one order, so that they get one result.
        work = [assignment.work[id] for id in sorted(ids)]
        work.sort(key=lambda each: not each.record.student.platform)
        extensions = [each.nbgrader_extension for each in work]
        for member in party:
            key = (assignment.name, self.directory.of(member.student.id))
            extensions.append(timedelta(days=self.exceptions.days.get(key, 0.0)))
        entries = [member.entry for member in party if member.entry]
        due = self.due_date(assignment.name)
        rule = self.facts.late_rule
        deadline = Deadline(
            zone=self.facts.zone,
            due=due and on_clock(due, self.facts.zone),
            extension=max(extensions),
            in_export=[entry.hand_in for entry in entries if entry.hand_in],
            is_charged=rule.is_set and assignment.options.due != NO_DUE_DATE,
        )
        copies = [
            Copy(each.record, each.submission, each.nbgrader_time) for each in work
        ]
        late = lateness(copies, deadline)
        # The rule is lateness.points_lost, unless the teacher wrote a plug-in of their
        # own. `grade.score` is then the raw score less the penalty.
        penalty_for = partial(rule.penalty, grade.source, late.seconds)
        lost = penalty_for(raw_score)
        grade = replace(grade.with_notes(*late.notes), penalty=lost)
        if lost:
            grade = grade.with_notes(note(Kind.PENALTY, lost))

        # The teacher is told if the same work had another score at the last run.
        change = score_change(counted.record.reported, raw_score, penalty_for)
        if last_change := change or counted.record.change:
            grade = replace(grade.with_notes(last_change), change=change)
        return grade.with_notes(*_unseen(assignment, grade))

    def _handed_in_by(
        self, party: Sequence[StudentGrade], assignment: AssignmentFacts
    ) -> list[Work]:
        people = [self.directory.of(member.student.id) for member in party]
        ids = [
            student.id
            for person in people
            for student in person.work.get(assignment.name, ())
        ]
        return [assignment.work[id] for id in sorted(ids)]

    def _with_doubts(self, grade: StudentGrade) -> StudentGrade:
        """Flag the later of two who may be one person, unless the doubt is faint."""
        earlier = [
            one.id
            for one, other in self.directory.doubts_of(grade.student.id)
            if other.id == grade.student.id and not is_faint(one, other)
        ]
        if not earlier:
            return grade
        return grade.with_notes(note(Kind.UNCLEAR, *sorted(earlier), review=True))

    def _with_exceptions(self, name: str, grade: StudentGrade) -> StudentGrade:
        """With the person's excuse, or their extension if no work has come yet."""
        person = self.directory.of(grade.student.id)
        if (name, person) in self.exceptions.excused:
            return _excused(grade)
        is_missing = grade.status == Status.MISSING
        if is_missing and (days := self.exceptions.days.get((name, person))):
            seconds = timedelta(days=days).total_seconds()
            grade = grade.with_notes(note(Kind.EXTENSION, seconds))
        rows = self.exceptions.unclear_rows(name, person)
        if rows and (is_missing or grade.penalty):
            grade = grade.with_notes(note(Kind.UNCLEAR_EXCEPTION, *rows, review=True))
        return grade

    def for_everyone(self, name: str) -> dict[str, StudentGrade]:
        """By id, a grade for all in the course, even those whom its roster lacks."""
        found = {grade.student.id: grade for grade in self.grades[name]}
        for person in self.directory.people:
            if person.id not in found:
                absent = StudentGrade(Student(person.id), Status.MISSING, ())
                found[person.id] = self._with_exceptions(name, absent)
        return found

    def doubles(self, person: Person) -> list[str]:
        """The ids of those who may be this person, until the teacher settles it."""
        found = []
        for one, other in self.directory.doubts_of(person.id):
            if is_faint(one, other) or other.id in self._still_unclear:
                found.append(one.id if other is person else other.id)
        return found

    @cached_property
    def _still_unclear(self) -> set[str]:
        flags: dict[str, list[Note]] = defaultdict(list)
        for grades in self.grades.values():
            for grade in grades:
                flags[grade.student.id] += grade.notes_of(Kind.UNCLEAR)
        return {id for id, notes in flags.items() if all(each.review for each in notes)}

    def weight(self, name: str) -> float:
        weights = self.facts.weights
        return weights.get(name, 0.0) if weights else self.assignments[name].max_score


def _unseen(assignment: AssignmentFacts, grade: StudentGrade) -> list[Note]:
    """For work that is charged, what its platform may know and we cannot."""
    attempt = latest(assignment.work[grade.source].record.attempts)
    platform = platforms.of_path(attempt.path)
    if not platform.name and assignment.roster:
        platform = assignment.roster.platform
    if not (grade.penalty and platform.unseen_lateness):
        return []
    return [note(Kind.UNSEEN_ON_PLATFORM, platform.unseen_lateness)]


def _excused(grade: StudentGrade) -> StudentGrade:
    notes = [replace(each, review=False) for each in grade.notes]
    return replace(grade, is_excused=True, notes=(note(Kind.EXCUSED), *notes))


def _excused_on_platform(assignment: AssignmentFacts) -> set[int]:
    """The rows of the export whose grade for this assignment says so."""
    roster = assignment.roster
    chosen = assignment.options.column
    columns = columns_meant(roster, assignment.name, chosen) if roster else []
    if not roster or len(columns) != 1:
        return set()
    sheet = roster.sheet
    key = sheet.keys[columns[0].index]
    return {
        row
        for row in sheet.rows
        if roster.platform.is_excused(sheet.cells(row).get(key, ""))
    }
