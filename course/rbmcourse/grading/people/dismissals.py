"""`--dismiss`: the notes that a teacher has dealt with lose their flag.

A dismissal is of one note, on one version of the work. So a new note is flagged, and
so is the same note on new work.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rbmcourse.errors import CourseError
from rbmcourse.grading.notes import Note
from rbmcourse.grading.records.grades import StudentGrade
from rbmcourse.kit import put
from rbmcourse.notebook.cells import digest


def dismiss(
    path: Path, grades: Sequence[StudentGrade], students: Sequence[str]
) -> None:
    """Remember every flag that these students have now. It is all or none."""
    dismissed = _read(path)
    for student in students:
        found = [
            grade
            for grade in grades
            if grade.student.id.casefold() == student.casefold()
        ]
        if not found and student == "all":
            found = list(grades)
        if not found:
            raise CourseError(
                f"--dismiss {student!r} is not an id in grades.csv. Nothing was "
                "dismissed."
            )
        for grade in found:
            dismissed.add(_key(grade, None))
            dismissed.update(_key(grade, note) for note in grade.notes if note.review)
    put(path, "\n".join(sorted(dismissed)).encode())


def applied(path: Path, grades: Sequence[StudentGrade]) -> list[StudentGrade]:
    dismissed = _read(path)
    found = []
    for grade in grades:
        notes = []
        for note in grade.notes:
            notes.append(
                replace(note, review=False) if _key(grade, note) in dismissed else note
            )
        is_dismissed = _key(grade, None) in dismissed
        found.append(replace(grade, notes=tuple(notes), is_dismissed=is_dismissed))
    return found


def _key(grade: StudentGrade, note: Note | None) -> str:
    """With no note, it stands for the lack of a score."""
    answers = [each.outcome.answer for each in grade.question_grades]
    said = (note.kind, note.about, note.numbers) if note else grade.status
    return digest(grade.student.id, answers, said)[:16]


def _read(path: Path) -> set[str]:
    return set(path.read_text(encoding="utf-8").split()) if path.exists() else set()
