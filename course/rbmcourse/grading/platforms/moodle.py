"""Moodle names a folder or a file `Full Name_NUMBER_assignsubmission_file_`.

It gives only the last attempt. The number is for one assignment only, and a group's id
looks just like it.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rbmcourse.grading.platforms.base import HandIn, Platform, Student
from rbmcourse.grading.sheets import Column, Sheet, name_key, number, squash
from rbmcourse.grading.times import read_duration, read_time


class _Headings(NamedTuple):
    """Of the grading worksheet, in one language."""

    identifier: str
    grade: str
    maximum: str
    can_change: str
    submitted: str


_NAME = re.compile(
    r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_(?:file|onlinetext)(?:_|$)"
)
_ANONYMOUS = {
    "participant",
    "participante",
    "teilnehmerin",
    "teilnehmer",
    "deelnemer",
    "partecipante",
}
_LANGUAGES = [
    _Headings(
        "identifier",
        "grade",
        "maximumgrade",
        "gradecanbechanged",
        "lastmodifiedsubmission",
    ),
    _Headings(
        "identifiant",
        "note",
        "notemaximale",
        "lanotepeutetremodifiee",
        "dernieremodificationtravailremis",
    ),
    _Headings(
        "id",
        "bewertung",
        "bestwertung",
        "bewertungkanngeandertwerden",
        "zuletztgeandertabgabe",
    ),
]
_COMMENTS = {"feedbackcomments", "feedbackparcommentaires", "feedbackalskommentar"}
# The worksheet has this column when the assignment has an override.
_DUE_DATE = (
    *("duedate", "datederemise", "datedecheance", "aremettrejusquau"),
    *("falligkeitsdatum", "abgabetermin"),
)
# How the column Status starts.
_DRAFT = ("draft", "brouillon", "entwurf")
_SUBMITTED = ("submitted", "remis", "zurbewertung")
_EARLY = re.compile(r"(?i)early|avance|früh|vor\b")
_DURATION = re.compile(r"\d+ [^\W\d]+(?: \d+ [^\W\d]+)?")


class Moodle(Platform):
    name = "moodle"
    how_to_export = (
        "Moodle: in the assignment's settings, turn on Offline grading worksheet. "
        "Then, in its submissions, choose Download grading worksheet."
    )
    how_to_upload = (
        "In the assignment's submissions, choose Upload grading worksheet, with "
        'upload.csv (UTF-8, comma). Tick "Allow updating records that have been '
        'modified more recently".'
    )
    how_to_return_feedback = (
        "After the grades, choose Upload multiple feedback files in a zip, with "
        "feedback.zip."
    )
    rank = 10
    can_hide_names = True
    renumbers = True
    numbers_groups_like_people = True
    puts_group_before_name = True  # Older versions do.
    numbers_every_row = True
    exports_one_assignment = True
    caps_grades = True
    id_columns = ("identifier", "identifiant", "id")
    unseen_lateness = (
        "Moodle 5 can take a late penalty of its own off an uploaded grade, so check "
        "that the assignment's Grade penalties are off"
    )

    def student(self, part: str) -> Student | None:
        match = _NAME.match(part)
        if not match:
            return None
        is_anonymous = squash(match["name"]) in _ANONYMOUS
        return Student(
            id="_".join(filter(None, match.groups())),
            name="" if is_anonymous else match["name"],
            platform=self.name,
            number=match["number"] or "",
        )

    def id_for(self, name: str, number: str) -> str:
        cleaned = re.sub(r"""[&<>"`|':\\/]""", "", name.replace("_", " "))
        return f"{cleaned or 'Participant'}_{number}"

    def recognises(self, sheet: Sheet) -> bool:
        return any(_has(sheet, headings) for headings in _LANGUAGES)

    def columns(self, sheet: Sheet) -> list[Column]:
        headings = _headings(sheet)
        index = sheet.keys.index(headings.grade)
        first_row = sheet.cells(min(sheet.rows))
        maximum = number(first_row.get(headings.maximum, ""))
        return [Column(index, sheet.header[index], maximum)]

    def number(self, sheet: Sheet, row: int) -> str:
        identifier = sheet.cells(row).get(_headings(sheet).identifier, "")
        return re.sub(r"^\D*", "", identifier)

    def is_draft(self, sheet: Sheet, row: int) -> bool:
        return squash(_status(sheet, row)).startswith(_DRAFT)

    def hand_in(self, sheet: Sheet, row: int) -> HandIn | None:
        """The zip has no times. The worksheet has them, and says who is late."""
        cells = sheet.cells(row)
        status = _status(sheet, row)
        # An extension's date follows a colon in the status.
        written = [part.partition(": ")[2] for part in status.split(" - ")]
        written += [cells.get(heading, "") for heading in _DUE_DATE]
        due = max(filter(None, map(read_time, written)), default=None)
        if not squash(status).startswith(_SUBMITTED + _DRAFT):
            return HandIn(due=due) if due else None
        time = read_time(cells.get(_headings(sheet).submitted, ""))
        return HandIn(time, _seconds_late(status), due)

    def columns_to_upload(self, sheet: Sheet, column: Column) -> list[int]:
        """All but the comments: even an empty one would replace what is in Moodle."""
        return [index for index, key in enumerate(sheet.keys) if key not in _COMMENTS]

    def read_grade(self, cell: str) -> float | None:
        """Moodle never groups thousands."""
        return number(cell)

    def is_locked(self, sheet: Sheet, row: int, column: Column) -> bool:
        can_change = sheet.cells(row).get(_headings(sheet).can_change, "")
        return squash(can_change) in ("no", "non", "nein")

    def why_nobody_matches(self, students: Sequence[Student], export: Platform) -> str:
        if export is not self:
            return ""
        return (
            "this worksheet numbers people otherwise than the download, so it may be "
            "another assignment's"
        )

    def feedback_name(
        self, student: Student, owner: Student, group: str, is_stranger: bool
    ) -> str:
        """Moodle reads the number in the name, and shares out a group's page."""
        # Their number may be a group's, and equal to some other person's.
        if is_stranger:
            return ""
        is_groups = (
            group
            and name_key(owner.name) == name_key(group)
            and owner.platform == self.name
        )
        recipient = owner if is_groups else student
        if recipient.platform != self.name or not recipient.number:
            return ""
        id = self.id_for(recipient.name, recipient.number)
        return f"{id}_assignsubmission_file_/feedback.html"


def _has(sheet: Sheet, headings: _Headings) -> bool:
    return {headings.identifier, headings.grade, headings.can_change} <= set(sheet.keys)


def _headings(sheet: Sheet) -> _Headings:
    return next(headings for headings in _LANGUAGES if _has(sheet, headings))


def _status(sheet: Sheet, row: int) -> str:
    cells = sheet.cells(row)
    return cells.get("status") or cells.get("statut", "")


def _seconds_late(status: str) -> float | None:
    """Read a cell such as "Submitted for grading - 2 days 3 hours late"."""
    for part in status.split(" - "):
        duration = _DURATION.search(part)
        is_date = re.search(r"\d{4}", part)
        if duration and not is_date and not _EARLY.search(part):
            late = read_duration(duration[0], ("en", "fr", "de"))
            return late.total_seconds() if late else None
    return 0.0
