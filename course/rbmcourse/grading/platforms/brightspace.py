"""Brightspace names a folder `USER-ASSIGNMENT - Full Name - Jan 30, 2026 830 PM`, for each attempt.

A group's has its id and name, and then the member who handed it in. The export has neither id.
"""

import contextlib
import re

from dateutil import parser

from rbmcourse.grading.sheets import Column, Sheet, points
from rbmcourse.grading.values import Student

_DATE = r"(?:[^\W\d]+\.? \d{1,2},? \d{4}|\d{1,2}\.? [^\W\d]+\.?,? \d{4}|\d{4}-\d\d-\d\d)[^-]*?"
NAME = re.compile(rf"(?P<folder>(?P<number>\d+)-\d+ - (?P<names>.+?) ?- (?P<date>{_DATE}))(?: - .+)?")
_COLUMN = re.compile(r"(?i)(?P<title>.*) Points Grade(?: <.*?MaxPoints:(?P<maximum>[\d.,]+).*>)?")
_FRENCH = {"janv": "Jan", "févr": "Feb", "mars": "Mar", "avr": "Apr", "mai": "May", "juin": "Jun"}
_FRENCH |= {"juil": "Jul", "août": "Aug", "sept": "Sep", "oct": "Oct", "nov": "Nov", "déc": "Dec"}
CAPS = False
EXPORT = "Brightspace: in Grades, choose Enter Grades, then Export, with names and Points grade ticked."
UPLOAD = (
    'In Grades, choose Enter Grades, then Import, with upload.csv. Leave "Create new grade item" unticked.'
)
FEEDBACK = (
    "In the assignment's submissions, choose Add Feedback Files, with feedback.zip, then publish the drafts."
)


def student(part: str) -> Student | None:
    if not (match := NAME.fullmatch(part)):
        return None
    names = [name for name in match["names"].split(" - ") if not name.isdigit()] or [""]  # No student number.
    name, user = " - ".join(names[:-1]) or re.sub(r"^\d{5,} ", "", names[0]), match["number"]
    sender, key = (names[-1], f"group {user}") if len(names) > 1 else ("", user)
    school_id = re.match(r"\d{5,}(?= )", match["names"])
    login = school_id[0] if school_id else ""
    return Student(f"{name}_{user}", name, "brightspace", key, login, sender, match["folder"])


def stamp(part: str) -> str:
    if match := NAME.fullmatch(part):
        date = re.sub(rf"\b({'|'.join(_FRENCH)})\w*\.?", lambda month: _FRENCH[month[1]], match["date"])
        date = re.sub(r"(?<=\d{4}) (\d{1,2})(?: h |_|)(\d\d)\b", r" \1:\2", date.replace(",", ""))
        with contextlib.suppress(ValueError, OverflowError):
            return f"{parser.parse(date):%Y-%m-%d-%H-%M-%S}".zfill(20)
    return ""


def recognises(sheet: Sheet) -> bool:
    return "endoflineindicator" in sheet.keys


def participant(_sheet: Sheet, _row: int) -> str:
    return ""


def columns(sheet: Sheet) -> list[Column]:
    found = ((index, _COLUMN.fullmatch(name)) for index, name in enumerate(sheet.header))
    return [Column(index, match["title"], points(match["maximum"] or "")) for index, match in found if match]


def kept(sheet: Sheet, column: Column) -> list[int]:
    """Its import wants no names."""
    identifiers = [index for index, key in enumerate(sheet.keys) if key in ("orgdefinedid", "username")]
    return [*identifiers, column.index, sheet.keys.index("endoflineindicator")]


def is_locked(_sheet: Sheet, _row: int, _column: Column) -> bool:
    return False


def feedback_name(owner: Student) -> str:
    return owner.folder and f"{owner.folder}/feedback.html"
