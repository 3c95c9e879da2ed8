"""Reading a class list as a spreadsheet saves it, and matching it with the submissions."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from bs4 import UnicodeDammit

from rbmcourse.errors import CourseError
from rbmcourse.grading.notes import Kind, note
from rbmcourse.grading.values import Standing, Status, Student

MAX_ROSTER_MB = 10
# Column names, squashed. The first that a row has, of _IDS and then _NAMES, is what it is called.
_IDS = [
    "studentid",
    "username",
    "login",
    "sisloginid",
    "userid",
    "id",
    "sisuserid",
    "idnumber",
    "studentnumber",
]
_IDS += ["matricule", "identifiant", "identifier", "email", "emailaddress", "courriel"]
_NAMES = ["student", "name", "fullname", "studentname", "etudiant", "nomcomplet"]
_HALVES = ["firstname", "givenname", "prenom", "lastname", "surname", "familyname", "nom"]


@dataclass(frozen=True, eq=False)
class Entry:
    label: str
    name: str
    ids: frozenset[str]
    canvas_id: str


def _squash(text: str) -> str:
    """Letters and digits only, without case or accents, much as Canvas writes a name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def read_roster(path: Path) -> list[Entry]:
    if path.stat().st_size > MAX_ROSTER_MB * 10**6:
        raise CourseError(f"{path} is larger than the limit of {MAX_ROSTER_MB} MB for a roster.")
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise CourseError(f"{path} is not a CSV file. In your spreadsheet, save it as CSV.")
    header, rows = _table(unicodedata.normalize("NFC", text), path)
    entries = {}
    for row in dict.fromkeys(map(tuple, rows)):
        cells = {column: value for column, value in zip(header, row, strict=False) if value}
        ids = [cells[column] for column in _IDS if column in cells]
        names = [cells[column] for column in _NAMES if column in cells]
        name = names[0] if names else " ".join(cells[column] for column in _HALVES if column in cells)
        if (
            _squash("".join([*ids, name]))
            and _squash(name) != "pointspossible"
            and list(map(_squash, row)) != header
        ):
            keys = {key.casefold() for value in [*ids, *names] for key in (value, value.partition("@")[0])}
            canvas_id = cells.get("id", "") if "sisloginid" in header else ""
            entries[row] = Entry((ids or [name])[0], name, frozenset(keys), canvas_id)
    if not entries:
        raise CourseError(f"{path} lists no students.")
    return list(entries.values())


def _table(text: str, path: Path) -> tuple[list[str], list[list[str]]]:
    """The header is the row, under any of the separators, with the most column names that we know."""
    known = {*_IDS, *_NAMES, *_HALVES}
    try:
        tables = [
            [row for row in ([cell.strip() for cell in row] for row in reader) if any(row)]
            for reader in (
                csv.reader(io.StringIO(text, None), delimiter=d, skipinitialspace=True) for d in ",;\t|"
            )
        ]
    except csv.Error as error:
        raise CourseError(f"{path} cannot be read as CSV: {error}.") from None
    headers = [
        (len(known.intersection(map(_squash, row))), len(row), -index, table)
        for table in tables
        for index, row in enumerate(table[:20])
    ]
    count, _, index, table = max(headers, key=lambda header: header[:3], default=(0, 0, 0, []))
    if count:
        return list(map(_squash, table[-index])), table[1 - index :]
    if any(len(row) > 1 for table in tables for row in table):
        raise CourseError(f"{path} has no column called student, id, username, email or name. Add a header.")
    return ["student"], table


def match(students: list[Student], roster: list[Entry]) -> tuple[dict[str, Entry], list[Entry]]:
    """Each student's entry, by id and failing that by name, and the entries left over.

    A pair counts only if neither side could be anyone else.
    """

    def by_id(student: Student, entry: Entry) -> bool:
        number = f"participant {student.number}" if student.platform == "moodle" else student.number
        return bool({student.id.casefold(), number} & entry.ids)

    def by_name(student: Student, entry: Entry) -> bool:
        return _squash(student.name or student.id) in spellings[entry]

    spellings = {entry: _spellings(entry) for entry in roster}
    matched: dict[str, Entry] = {}
    same: Callable[[Student, Entry], bool]
    for same in (by_id, by_name):
        taken = set(matched.values())
        free = [entry for entry in roster if entry not in taken]
        pairs = [(s.id, entry) for s in students if s.id not in matched for entry in free if same(s, entry)]
        counts = Counter(side for pair in pairs for side in pair)
        matched |= {student: entry for student, entry in pairs if counts[student] == counts[entry] == 1}
    taken = set(matched.values())
    return matched, [entry for entry in roster if entry not in taken]


def _spellings(entry: Entry) -> set[str]:
    """The name in any rotation, since platforms disagree on whether the family name comes first."""
    words = re.split(r"[\s,]+", entry.name or entry.label)
    return {_squash("".join(words[i:] + words[:i])) for i in range(len(words))} - {""}


def call_roll(standings: list[Standing], roster: list[Entry]) -> list[Standing]:
    """Add everyone on the roster who handed nothing in, and flag those who are not on it."""
    matched, absent = match([standing.student for standing in standings], roster)
    called = []
    for standing in standings:
        if not (entry := matched.get(standing.student.id)):
            standing = replace(standing, notes=(*standing.notes, note(Kind.NOT_ON_ROSTER, review=True)))
        elif entry.canvas_id and not standing.student.platform:
            standing = replace(standing, student=_student(entry, standing.student.id))
        called.append(standing)
    strangers = len(standings) - len(matched)
    doubt = [note(Kind.STRANGERS, strangers, review=True)] if strangers else []
    return called + [
        Standing(
            _student(entry, entry.label),
            Status.MISSING,
            (note(Kind.ABSENT, entry.name or entry.label), *doubt),
        )
        for entry in absent
    ]


def _student(entry: Entry, id: str) -> Student:
    return Student(id, entry.name, "canvas" if entry.canvas_id else "", entry.canvas_id)
