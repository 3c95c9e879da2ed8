"""Writing CSV files, and the rows of grades.csv."""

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
