"""Reading a class list, or a platform's export, and choosing its column of grades."""

import re
from dataclasses import replace
from pathlib import Path

from rbmcourse.errors import CourseError
from rbmcourse.grading import platforms
from rbmcourse.grading.platforms import canvas, moodle
from rbmcourse.grading.sheets import Column, Sheet, read_sheet, squash
from rbmcourse.grading.values import Entry, Roster

MAX_ROSTER_MB = 10
# Column names, squashed. The first that a row has, of _IDS and then _NAMES, is what it is called.
_EMAILS = ["email", "emailaddress", "courriel", "adressedecourriel", "emailadresse"]
_LOGINS = ["username", "nomdutilisateur", "login", "sisloginid"]
_IDS = ["studentid", *_LOGINS, "userid", "id", "sisuserid", "idnumber", "orgdefinedid", "studentnumber"]
_IDS += ["matricule", "identifiant", "identifier", *_EMAILS]
_NAMES = ["student", "name", "fullname", "studentname", "etudiant", "nomcomplet", "vollstandigername"]
_HALVES = ["firstname", "givenname", "prenom", "lastname", "surname", "familyname", "nom"]
_GROUPS = ["group", "groupname", "team", "groupe", "equipe", "gruppe"]
_NO_GROUP = {"", "na", "none", "nogroup", "notinagroup", "ungrouped", "aucun", "aucungroupe", "keine"}
_CANVAS_ROWS = {"pointspossible", *canvas.TEST_STUDENT}
_SUMS = {"total", "totals", "sum", "average", "classaverage", "mean", "median", "moyenne", "summe", "gesamt"}


def read_roster(path: Path) -> Roster:
    sheet = read_sheet(path, {*_IDS, *_NAMES, *_HALVES}, MAX_ROSTER_MB)
    if not sheet.header:
        if any(len(row) > 1 for row in sheet.rows.values()):
            raise CourseError(
                f"{path} has no column called student, id, username, email or name. Add a header."
            )
        sheet = replace(sheet, header=["student"])
    platform = next((name for name, module in platforms.ALL.items() if module.recognises(sheet)), "")
    rows = {tuple(cells): number for number, cells in reversed(sheet.rows.items())}
    entries = [_entry(sheet, number, platform) for number in sorted(rows.values())]
    entries = [entry for entry in entries if _is_a_person(entry, platform)]
    if not entries:
        raise CourseError(f"{path} lists no students.")
    return Roster(tuple(entries), sheet, platform)


def _is_a_person(entry: Entry, platform: str) -> bool:
    """Not a row of sums, which has that word and no id besides, nor one of Canvas's own."""
    if squash(entry.name) in _CANVAS_ROWS and (platform == "canvas" or not entry.login):
        return False
    words = {squash(text) for text in (entry.label, entry.name)} - {""}
    if platform == "moodle" and not entry.number:
        return False
    return bool(words - _SUMS) and not (squash(entry.name) in _SUMS and not entry.login and not entry.number)


def _entry(sheet: Sheet, row: int, platform: str) -> Entry:
    cells = {key: cell.removeprefix("#") for key, cell in sheet.cells(row).items()}

    def given(columns: list[str]) -> list[str]:
        return [cells[column] for column in columns if cells.get(column)]

    ids, names = given(_IDS), given(_NAMES)
    name = names[0] if names else " ".join(given(_HALVES))
    group = [*given(_GROUPS), ""][0]
    return Entry(
        row=row,
        label=[*ids, name][0],
        name=name,
        ids=frozenset(key.casefold() for text in [*ids, *names] for key in (text, text.partition("@")[0])),
        number=platforms.ALL[platform].participant(sheet, row) if platform else "",
        login=[*given([*_EMAILS, *_LOGINS, "idnumber", "orgdefinedid"]), ""][0].casefold(),
        group="" if squash(group) in _NO_GROUP else group,
        same_as=cells.get("sameas", ""),
        draft=platform == "moodle" and moodle.is_draft(sheet, row),
    )


def columns_meant(roster: Roster, assignment: str, text: str = "") -> list[Column]:
    """Those that `text` names. With no text, those that could be this assignment's. One alone is sure."""
    columns = platforms.ALL[roster.platform].columns(roster.sheet) if roster.platform else []
    if text:
        exact = [c for c in columns if squash(text) in (squash(c.title), roster.sheet.keys[c.index])]
        return exact or [c for c in columns if text.casefold() in roster.sheet.header[c.index].casefold()]
    named = [c for c in columns if squash(assignment) in re.sub("homework|devoir", "hw", squash(c.title))]
    numbers = set(map(int, re.findall(r"\d+", assignment)))
    others = {int(n) for column in columns for n in re.findall(r"\d+", column.title)}
    return named or ([] if len(columns) == 1 and numbers and others and not numbers & others else columns)
