"""Reading course/exceptions.csv, in which a teacher gives extensions and excuses."""

from dataclasses import dataclass
from pathlib import Path

from rbmcourse.errors import CourseError
from rbmcourse.grading.sheets import number, read_sheet, squash

PATH = "course/exceptions.csv"
_NEEDED = ["student", "assignment", "days"]
_EXCUSED = ("excused", "excuse", "ex")
_MOST_DAYS = 1000


@dataclass(frozen=True)
class ExceptionRow:
    place: str  # The file and the row.
    student: str  # An id, an e-mail address or a name.
    assignment: str
    days: float | None  # None if the work is excused.


def read_exceptions(root: Path) -> list[ExceptionRow]:
    """The column `reason` is the teacher's own, and is never read."""
    if not (root / PATH).exists():
        return []
    sheet = read_sheet(root / PATH, _NEEDED)
    if not (sheet.header or sheet.rows):
        return []
    if missing := [name for name in _NEEDED if sheet.keys.count(name) != 1]:
        raise CourseError(
            f"{PATH} needs one column called {', and one called '.join(missing)}."
        )
    rows = []
    for row in sheet.rows:
        cells = sheet.cells(row)
        place = f"{PATH}, row {row}"
        days = _days(cells.get("days", ""), place)
        is_split = "".join(sheet.rows[row][len(sheet.header) :]).strip()
        if is_split and cells.get("reason", "").isdigit():
            raise CourseError(
                f"{place}: a comma seems to have split `days`. Use a decimal point."
            )
        rows.append(
            ExceptionRow(
                place, cells.get("student", ""), cells.get("assignment", ""), days
            )
        )
    return rows


def _days(text: str, place: str) -> float | None:
    if squash(text) in _EXCUSED:
        return None
    days = number(text)
    if days is None or not 0 <= days <= _MOST_DAYS:
        raise CourseError(
            f"{place}: `days` is {text!r}. It should be a number of days, or "
            "`excused`. Nothing was changed."
        )
    return days
