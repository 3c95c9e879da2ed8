"""Moodle names a folder or a file `Full Name_NUMBER_assignsubmission_file_`, for the last attempt.

The number is for one assignment only, and a group's id looks just like it.
"""

import re

from rbmcourse.grading.sheets import Column, Sheet, number, squash
from rbmcourse.grading.values import Student

NAME = re.compile(r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_(?:file|onlinetext)(?:_|$)")
CAPS = True  # A grade above the maximum would be skipped in silence.
EXPORT = (
    "Moodle: in the assignment's settings, turn on Offline grading worksheet. Then, in its submissions, "
    "choose Download grading worksheet."
)
UPLOAD = (
    "In the assignment's submissions, choose Upload grading worksheet, with upload.csv (UTF-8, comma). Tick "
    '"Allow updating records that have been modified more recently".'
)
FEEDBACK = "After the grades, choose Upload multiple feedback files in a zip, with feedback.zip."
_ANONYMOUS = {"participant", "participante", "teilnehmerin", "teilnehmer", "deelnemer", "partecipante"}
_LANGUAGES = [  # Of the worksheet's identifier, grade, maximum, and whether the grade can be changed.
    ("identifier", "grade", "maximumgrade", "gradecanbechanged"),
    ("identifiant", "note", "notemaximale", "lanotepeutetremodifiee"),
    ("id", "bewertung", "bestwertung", "bewertungkanngeandertwerden"),
]
_COMMENTS = {"feedbackcomments", "feedbackparcommentaires", "feedbackalskommentar"}
_DRAFT = ("draft", "brouillon", "entwurf")  # How the column Status starts.


def student(part: str) -> Student | None:
    if not (match := NAME.match(part)):
        return None
    name = "" if squash(match["name"]) in _ANONYMOUS else match["name"]
    return Student("_".join(filter(None, match.groups())), name, "moodle", match["number"] or "")


def stamp(_part: str) -> str:
    return ""


def folder(name: str, participant: str) -> str:
    """As a download would start it."""
    cleaned = re.sub(r"""[&<>"`|':\\/]""", "", name.replace("_", " "))
    return f"{cleaned or 'Participant'}_{participant}"


def _language(sheet: Sheet) -> tuple[str, ...]:
    return next((words for words in _LANGUAGES if {*words[:2], words[3]} <= set(sheet.keys)), ())


def recognises(sheet: Sheet) -> bool:
    return bool(_language(sheet))


def participant(sheet: Sheet, row: int) -> str:
    return re.sub(r"^\D*", "", sheet.cells(row).get(_language(sheet)[0], ""))


def columns(sheet: Sheet) -> list[Column]:
    _, grade, maximum, _ = _language(sheet)
    index, first = sheet.keys.index(grade), sheet.cells(min(sheet.rows))
    return [Column(index, sheet.header[index], number(first.get(maximum, "")))]


def kept(sheet: Sheet, _column: Column) -> list[int]:
    """A cell of comments, even an empty one, would take the place of what has been typed in Moodle."""
    return [index for index, key in enumerate(sheet.keys) if key not in _COMMENTS]


def is_draft(sheet: Sheet, row: int) -> bool:
    cells = sheet.cells(row)
    return squash(cells.get("status") or cells.get("statut", "")).startswith(_DRAFT)


def is_locked(sheet: Sheet, row: int, _column: Column) -> bool:
    return squash(sheet.cells(row).get(_language(sheet)[3], "")) in ("no", "non", "nein")


def feedback_name(owner: Student) -> str:
    """Moodle reads the number after the first underscore."""
    return owner.number and f"{folder(owner.name, owner.number)}_assignsubmission_file_/feedback.html"
