"""Reading a class list, or a platform's export."""

from dataclasses import dataclass, replace
from pathlib import Path

from rbmcourse.errors import CourseError
from rbmcourse.grading import platforms
from rbmcourse.grading.platforms.base import HandIn, Platform
from rbmcourse.grading.sheets import Sheet, read_sheet, squash

MAX_ROSTER_MB = 10
# Column names, squashed. The first that a row has, of _IDS and then _NAMES, is what it
# is called.
_EMAILS = ["email", "emailaddress", "courriel", "adressedecourriel", "emailadresse"]
_LOGINS = ["username", "nomdutilisateur", "login", "sisloginid"]
_IDS = [
    "studentid",
    *_LOGINS,
    "userid",
    "id",
    "sisuserid",
    "idnumber",
    "orgdefinedid",
    "studentnumber",
]
_IDS += ["matricule", "identifiant", "identifier", *_EMAILS]
_NAMES = [
    "student",
    "name",
    "fullname",
    "studentname",
    "etudiant",
    "nomcomplet",
    "vollstandigername",
]
_HALVES = [
    "firstname",
    "givenname",
    "prenom",
    "lastname",
    "surname",
    "familyname",
    "nom",
]
_GROUPS = ["group", "groupname", "team", "groupe", "equipe", "gruppe"]
_NO_GROUP = {
    "",
    "na",
    "none",
    "nogroup",
    "notinagroup",
    "ungrouped",
    "aucun",
    "aucungroupe",
    "keine",
}
_SUMS = {
    "total",
    "totals",
    "sum",
    "average",
    "classaverage",
    "mean",
    "median",
    "moyenne",
    "summe",
    "gesamt",
}


@dataclass(frozen=True)
class RosterEntry:
    """A row of the roster."""

    row: int
    label: str
    name: str
    ids: frozenset[str]
    number: str  # The platform's, if the roster is its export.
    login: str
    group: str
    same_as: str  # An id in this course, by which the teacher settles who this is.
    # The platform says that what they uploaded was never submitted.
    draft: bool = False
    usernames: frozenset[str] = frozenset()
    hand_in: HandIn | None = None


@dataclass(frozen=True)
class Roster:
    entries: tuple[RosterEntry, ...]
    sheet: Sheet
    platform: Platform  # Whose export it is.


def read_roster(path: Path) -> Roster:
    sheet = read_sheet(path, {*_IDS, *_NAMES, *_HALVES}, MAX_ROSTER_MB)
    if not sheet.header:
        if any(len(row) > 1 for row in sheet.rows.values()):
            raise CourseError(
                f"{path} has no column called student, id, username, email or name. "
                "Add a header."
            )
        sheet = replace(sheet, header=["student"])
    platform = next(
        (known for known in platforms.ALL if known.recognises(sheet)), Platform()
    )
    rows = {tuple(cells): number for number, cells in reversed(sheet.rows.items())}
    entries = [_entry(sheet, number, platform) for number in sorted(rows.values())]
    entries = [entry for entry in entries if _is_a_person(entry, platform)]
    if not entries:
        raise CourseError(f"{path} lists no students.")
    return Roster(tuple(entries), sheet, platform)


def _is_a_person(entry: RosterEntry, platform: Platform) -> bool:
    """False for a row of totals, and for one that a platform adds.

    A platform's own row may have been copied into a teacher's list.
    """
    was_copied = not entry.login and any(
        other.is_own_row(entry.name) for other in platforms.ALL
    )
    if was_copied or platform.is_own_row(entry.name):
        return False
    if platform.numbers_every_row and not entry.number:
        return False
    if squash(entry.name) in _SUMS and not (entry.login or entry.number):
        return False
    words = {squash(entry.label), squash(entry.name)}
    return bool(words - _SUMS - {""})


def _entry(sheet: Sheet, row: int, platform: Platform) -> RosterEntry:
    cells = {key: cell.removeprefix("#") for key, cell in sheet.cells(row).items()}

    def given(columns: list[str]) -> list[str]:
        return [cells[column] for column in columns if cells.get(column)]

    def first(columns: list[str]) -> str:
        return next(iter(given(columns)), "")

    name = first(_NAMES) or " ".join(given(_HALVES))
    ids = set()
    for text in given(_IDS + _NAMES):
        ids.add(text.casefold())
        ids.add(text.partition("@")[0].casefold())
    group = first(_GROUPS)
    return RosterEntry(
        row=row,
        label=first(_IDS) or name,
        name=name,
        ids=frozenset(ids),
        number=platform.number(sheet, row),
        login=first([*_EMAILS, *_LOGINS, "idnumber", "orgdefinedid"]).casefold(),
        group="" if squash(group) in _NO_GROUP else group,
        same_as=cells.get("sameas", ""),
        draft=platform.is_draft(sheet, row),
        usernames=frozenset(text.casefold() for text in given(_LOGINS)),
        hand_in=platform.hand_in(sheet, row),
    )
