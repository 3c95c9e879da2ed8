"""Canvas names a file `name_[LATE_]USER_ATTACHMENT_FILE`, or `[LATE_]anon_ID_ATTACHMENT_FILE`.

Attachments are numbered as they arrive. A group's file has the group's name and one member's number.
"""

import re

from rbmcourse.grading.sheets import Column, Sheet, points, squash
from rbmcourse.grading.values import Roster, Student

_REST = r"_(?:(?P<stamp>\d{3,})_.|(?:text|link)\.html$)"
_FORMS = [
    re.compile(r"(?P<late>(?i:late)_)?(?P<name>anon_[A-Za-z0-9]{5})(?P<number>)" + _REST),
    # A name can end in a short number, as `lab2_3` does. The two long ones after it are then Canvas's.
    re.compile(
        r"(?P<name>[^_]+?(?:_[^_]*[^_\d][^_]*)*?_\d{1,2})_(?P<late>(?i:late)_)?(?P<number>\d{4,})(?=_\d{5}|_\D)"
        + _REST
    ),
    re.compile(r"(?P<name>[^_]+?(?:_[^_]*[^_\d][^_]*)*?)_(?P<late>(?i:late)_)?(?P<number>\d+)" + _REST),
]
TEST_STUDENT = ("studenttest", "teststudent")
CAPS = False
ANONYMOUS = (
    "the download is anonymous, and Canvas imports no grades while names are hidden. Type the scores from "
    "grades.csv into SpeedGrader, whose address ends in each student's anonymous id. Or, once the grades are "
    "posted, put each `anon_` id on its student's row of the export, in a column `same as`"
)
EXPORT = "Canvas: in Grades, choose Export, then Export Entire Gradebook."
UPLOAD = "In Grades, choose Import, with upload.csv. Read the preview, then Save Changes."
FEEDBACK = (
    "Canvas would show a bulk-uploaded page under the notebook's name, so attach each student's page from "
    "feedback.zip to a comment in SpeedGrader, or e-mail it."
)


def _match(part: str) -> re.Match[str] | None:
    return next(filter(None, (form.match(part) for form in _FORMS)), None) if part.count("_") < 40 else None


def student(part: str) -> Student | None:
    if not (match := _match(part)):
        return None
    name, user = match["name"], match["number"]
    return Student(f"{name}_{user}", name, "canvas", user) if user else Student(name, "", "canvas")


def is_test_student(student: Student, roster: Roster | None) -> bool:
    """The one that Student View makes. The roster has no row for it, so a row means a real person."""
    if student.platform != "canvas" or student.name not in TEST_STUDENT:
        return False
    return not (roster and any(entry.number == student.number for entry in roster.entries))


def stamp(part: str) -> str:
    return (match["stamp"] or "").zfill(20) if (match := _match(part)) else ""


def is_late(part: str) -> bool:
    return bool((match := _match(part)) and match["late"])


def recognises(sheet: Sheet) -> bool:
    return "id" in sheet.keys and ("sisloginid" in sheet.keys or bool(points_row(sheet)))


def participant(sheet: Sheet, row: int) -> str:
    return sheet.cells(row).get("id", "").removesuffix(".0")  # As pandas saves a column with a blank in it.


def points_row(sheet: Sheet) -> list[str]:
    return next((row for row in sheet.rows.values() if "pointspossible" in map(squash, row)), [])


def columns(sheet: Sheet) -> list[Column]:
    maxima = dict(enumerate(points_row(sheet)))
    titles = ((index, re.fullmatch(r"(.*) \(\d+\)", name)) for index, name in enumerate(sheet.header))
    return [Column(index, title[1], points(maxima.get(index, ""))) for index, title in titles if title]


def kept(sheet: Sheet, column: Column) -> list[int]:
    """The leading columns have to stay, in their order."""
    leading = ("student", "lastname", "firstname", "id", "integrationid", "rootaccount", "section")
    return [
        i
        for i, key in enumerate(sheet.keys)
        if key in (*leading, "sisuserid", "sisloginid") or i == column.index
    ]


def is_locked(sheet: Sheet, row: int, column: Column) -> bool:
    """Excused, or not given this assignment."""
    return squash(sheet.cells(row).get(sheet.keys[column.index], "")) in ("ex", "na")
