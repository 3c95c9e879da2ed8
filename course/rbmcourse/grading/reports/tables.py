"""CSV files: ours, and the forms that Canvas and Moodle import."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rbmcourse.grading.reports.wording import sentences
from rbmcourse.grading.values import Standing
from rbmlib.storage import writing

Row = Sequence[str | float | None]


def write_csv(path: Path, lines: Iterable[Row]) -> None:
    write_rows(path, ([_cell(value) for value in line] for line in lines))


def write_rows(path: Path, rows: Iterable[Sequence[str]], encoding: str = "utf-8-sig") -> None:
    """By default with the byte-order mark that Excel needs to show accents."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    with writing(path) as file:
        file.write(text.getvalue().encode(encoding, "replace"))


def _cell(value: str | float | None) -> str:
    return as_text(value) if isinstance(value, str) else "" if value is None else f"{value:g}"


def as_text(text: str) -> str:
    """It never starts a formula, even in a spreadsheet that splits cells at semicolons or tabs."""
    return re.sub(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@])""", r"\1'", text)


def grades(rows: Sequence[Standing], max_score: float) -> Iterator[Row]:
    yield "student", "status", "score", "max_score", "manual_pending", "notes"
    for row in rows:
        yield row.student.id, row.status, row.score, max_score, row.pending, sentences(row.notes)


def canvas(rows: Sequence[Standing], max_score: float, assignment: str) -> Iterator[Row]:
    """Canvas finds a student by its own number, or failing that by login."""
    yield "Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment
    yield "Points Possible", "", "", "", "", max_score
    for row in rows:
        if row.score is not None:  # An empty cell would erase a grade entered by hand.
            student, known = row.student, row.student.platform == "canvas"
            yield (
                student.name or student.id,
                student.number * known,
                "",
                student.id * (not known),
                "",
                row.score,
            )


def moodle(rows: Sequence[Standing], max_score: float) -> Iterator[Row]:
    """An offline grading worksheet. The gradebook's CSV import can use its Username column instead."""
    yield "Identifier", "Full name", "Username", "Grade", "Maximum Grade", "Last modified (grade)"
    for row in rows:
        if row.score is not None:
            student, known = row.student, row.student.platform == "moodle" and bool(row.student.number)
            identifier = f"Participant {student.number}" * known
            yield identifier, student.name or student.id, student.id * (not known), row.score, max_score, "-"
