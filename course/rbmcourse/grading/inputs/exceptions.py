"""Reading course/exceptions.csv, in which a teacher gives extensions and excuses."""

import re
from dataclasses import dataclass
from pathlib import Path

from rbmcourse.errors import CourseError
from rbmcourse.grading.sheets import number, read_sheet, squash

PATH = "course/exceptions.csv"
_NEEDED = ["student", "assignment", "days"]
_EXCUSED = ("excused", "excuse", "ex")
_MOST_DAYS = 1000
_UNITS = {
    1.0: "d day days j jour jours tag tage",
    1 / 24: "h hr hrs hour hours heure heures stunde stunden",
    7.0: "week weeks semaine semaines woche wochen",
}
_DAYS_IN = {"": 1.0} | {
    unit: days for days, units in _UNITS.items() for unit in units.split()
}
_LIKELY_FOLDERS = (".", "course", "course/results", "course/rosters", "assignments")


@dataclass(frozen=True)
class ExceptionRow:
    place: str  # The file and the row.
    student: str  # An id, an e-mail address or a name.
    assignment: str
    days: float | None  # None if the work is excused.


def _path(root: Path) -> Path | None:
    """The file, in any letter case, as Windows and macOS would find it."""
    found = sorted((root / "course").glob("*"), reverse=True)
    return next((path for path in found if path.name.lower() == Path(PATH).name), None)


def misplaced_exceptions(root: Path) -> list[str]:
    """Files that look like this one, but whose place or name keeps them unread."""
    folders = [root / name for name in _LIKELY_FOLDERS]
    folders += [*root.glob("course/results/*/"), *root.glob("assignments/*/*/")]
    lookalikes = []
    for folder in folders:
        for path in sorted(folder.glob("*")):
            is_alike = re.match(
                r"(?i)(exception|extension)s?\b.*\.(csv|xls|ods)", path.name
            )
            if is_alike and path != _path(root):
                lookalikes.append(path.relative_to(root).as_posix())
    return lookalikes


def read_exceptions(root: Path) -> list[ExceptionRow]:
    """The column `reason` is the teacher's own, and is never read."""
    path = _path(root)
    if not path:
        return []
    sheet = read_sheet(path, _NEEDED)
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
        after_days = "".join(
            sheet.rows[row][sheet.keys.index("days") + 1 :][:1]
        ).strip()
        has_extra_cell = len(sheet.rows[row]) > len(sheet.header)
        if has_extra_cell and re.match(r"\d+ ?[a-z]*$", after_days):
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
    unit = re.sub(r"^[-+\d.,\s]*", "", text)
    count = number(text.removesuffix(unit))
    size = _DAYS_IN.get(unit.casefold())
    if count is None or size is None or not 0 <= count * size <= _MOST_DAYS:
        raise CourseError(
            f"{place}: `days` is {text!r}. It should be a number of days, or "
            "`excused`. Nothing was changed."
        )
    return count * size
