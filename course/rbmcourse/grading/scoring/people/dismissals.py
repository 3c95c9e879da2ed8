"""`--dismiss`: the notes that a teacher has dealt with lose their flag.

A dismissal is of one note, on one version of the work. So a new note is flagged, and
so is the same note on new work.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from rbmcourse.errors import CourseError
from rbmcourse.grading.scoring.grades import StudentGrade
from rbmcourse.grading.scoring.people.directory import Directory
from rbmcourse.notebook.cells import digest
from rbmcourse.notes import Note


def flags_of(
    students: Sequence[str], grades: Sequence[StudentGrade], directory: Directory
) -> set[str]:
    """A key for every flag that these students have now. It is all or none."""
    keys = set()
    for student in students:
        ids = {person.id for person in directory.find(student)}
        found = [grade for grade in grades if grade.student.id in ids]
        if not found and student.casefold() == "all":
            found = list(grades)
        elif len(found) != 1:
            raise CourseError(
                f"--dismiss {student!r} is not an id or an address of one student in "
                "grades.csv. Nothing was dismissed."
            )
        for grade in found:
            keys.add(_key(grade, None))
            keys.update(_key(grade, note) for note in grade.notes if note.review)
    return keys


def applied(
    dismissed: Collection[str], grades: Sequence[StudentGrade]
) -> list[StudentGrade]:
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
    said = (note.kind, note.about, note.numbers) if note else grade.status
    return digest(grade.student.id, list(grade.answers), said)[:16]
