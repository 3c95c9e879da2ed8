"""The rows of totals.csv: each student's weighted total of what has been graded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rbmcourse.grading.notes import Kind
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.records.grades import Status, StudentGrade
from rbmcourse.grading.reports.tables import Row

FILE = "totals.csv"
_MAY_CHANGE_THE_SCORE = (
    Kind.NO_TIME,
    Kind.OLD_EXPORT,
    Kind.STRANGERS,
    Kind.NOT_ON_ROSTER,
    Kind.UNCLEAR,
    Kind.DRAFT,
    Kind.GROUP_DIVIDED,
    Kind.GROUP_UNKNOWN,
)


@dataclass(frozen=True)
class Graded:
    """An assignment that has been graded."""

    name: str
    points: float
    weight: float
    grades: dict[str, StudentGrade]  # For everyone in the course, by id.


def rows(students: Sequence[Student], assignments: Sequence[Graded]) -> Iterator[Row]:
    """The header, and a row for each student. Their `login` is their address."""
    names = [assignment.name for assignment in assignments]
    yield ["student", "name", "email", *names, "total", "notes"]
    for student in sorted(students, key=lambda student: student.id):
        cells = [_cell(each.grades[student.id]) for each in assignments]
        doubts = []
        remarks = []
        for each in assignments:
            grade = each.grades[student.id]
            doubts += [f"NOT FINAL: {each.name} {doubt}" for doubt in _doubts(grade)]
            remarks += [f"{each.name} {remark}" for remark in _remarks(grade)]
        notes = " | ".join(doubts + remarks)
        yield [
            student.id,
            student.name,
            student.login,
            *cells,
            _total(student.id, assignments),
            notes,
        ]


def _cell(grade: StudentGrade) -> str | float | None:
    if grade.is_excused:
        return "excused"
    return 0.0 if grade.status == Status.MISSING else grade.score


def _total(student: str, assignments: Sequence[Graded]) -> float | None:
    """Out of 100. None if any work could not be graded, or if nothing counts."""
    earned = 0.0
    possible = 0.0
    for assignment in assignments:
        grade = assignment.grades[student]
        if grade.is_excused or not (assignment.weight and assignment.points):
            continue
        if grade.status == Status.FAILED:
            return None
        earned += assignment.weight * (grade.score or 0.0) / assignment.points
        possible += assignment.weight
    # The small number makes a half round up.
    return round(100 * earned / possible + 1e-9, 2) if possible else None


def _doubts(grade: StudentGrade) -> Iterator[str]:
    if grade.is_excused:
        return
    if grade.status == Status.FAILED:
        yield "could not be graded, or has not been yet"
    elif grade.pending:
        yield f"has {grade.pending} answer(s) pending"
    elif any(note.review for note in grade.notes_of(*_MAY_CHANGE_THE_SCORE)):
        yield "has a CHECK: in its grades.csv"
    if grade.status == Status.MISSING and grade.timing and not grade.is_dismissed:
        yield "has an extension, and may still come"


def _remarks(grade: StudentGrade) -> Iterator[str]:
    if grade.is_excused:
        return
    if grade.status == Status.MISSING:
        yield "is missing, and counts 0"
    if grade.notes_of(Kind.LATE):
        yield "was late"
    elif grade.notes_of(Kind.MARKED_LATE):
        yield "was late, and the platform's own penalty is not counted here"
    if grade.change:
        yield "has a new score, which its upload may lack"
