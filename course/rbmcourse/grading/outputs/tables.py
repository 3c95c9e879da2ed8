"""Writing CSV files, and the rows of grades.csv."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from rbmcourse.grading.scoring.grades import StudentGrade
from rbmcourse.wording import sentences
from rbmlib.plumbing.files import writing

Row = Sequence[str | float | None]


def write_csv(path: Path, lines: Iterable[Row]) -> None:
    write_rows(path, ([_cell(value) for value in line] for line in lines))


def write_rows(
    path: Path, rows: Iterable[Sequence[str]], encoding: str = "utf-8-sig"
) -> None:
    """Write text cells. The default encoding lets Excel show accents."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    with writing(path) as file:
        file.write(text.getvalue().encode(encoding, "replace"))


def _cell(value: str | float | None) -> str:
    if value is None:
        return ""
    return as_text(value) if isinstance(value, str) else f"{value:g}"


def as_text(text: str) -> str:
    """Put ' before anything that a spreadsheet could take for a formula.

    That includes the text after a semicolon or a tab, where some of them split cells.
    """
    return re.sub(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@])""", r"\1'", text)


def grades(student_grades: Sequence[StudentGrade], max_score: float) -> Iterator[Row]:
    """The header and the rows of course/results/ASSIGNMENT/grades.csv.

    Teachers' scripts read it, so put a new column last. `nbgrader export` writes
    another file of that name, in plugins.py.
    """
    columns: dict[str, Callable[[StudentGrade], str | float | None]] = {
        "student": lambda grade: grade.student.id,
        "status": lambda grade: grade.shown_status,
        "score": lambda grade: grade.score,
        "max_score": lambda _: max_score,
        "manual_pending": lambda grade: grade.pending,
        "notes": lambda grade: sentences(grade.notes),
    }
    yield list(columns)
    for student_grade in student_grades:
        yield [value_of(student_grade) for value_of in columns.values()]
