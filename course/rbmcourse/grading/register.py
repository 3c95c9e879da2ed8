"""Where people stand, and what a teacher decides between runs: who is who, and the marks."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from rbmcourse.grading.cells import questions
from rbmcourse.grading.intake.holdings import survey
from rbmcourse.grading.intake.identity import settled
from rbmcourse.grading.intake.marks import refusal
from rbmcourse.grading.intake.roll_call import call_roll
from rbmcourse.grading.intake.roster import read_roster
from rbmcourse.grading.notes import Kind
from rbmcourse.grading.records import history, opinions, scoring
from rbmcourse.grading.records.folder import Folder
from rbmcourse.grading.records.gradebook import Ledger
from rbmcourse.grading.repair.matching import appraiser
from rbmcourse.grading.reports import screen
from rbmcourse.grading.values import (
    Effort,
    MarkRow,
    Roster,
    Standing,
)


def remembered_roster(folder: Folder) -> Roster | None:
    return read_roster(folder.roster) if folder.roster.exists() else None


def people(found: list[Standing], roster: Roster | None, ledger: Ledger) -> list[Standing]:
    """From a standing for each submission to one for each person."""
    return call_roll(found, roster, ledger.acquaintances()) if roster else found


def standings(folder: Folder, ledger: Ledger, students: list[str]) -> list[Standing]:
    name, releases = folder.name, history.of_course(folder.root)
    appraise = appraiser(name, releases) if name in releases else lambda _notebook: Effort.WORKED_ON
    asked = questions(history.read_notebook(folder.release)) if folder.release.exists() else ledger.questions
    return [
        scoring.standing(d, asked, survey(folder.submitted(s), d.receipt, appraise), ledger.penalty(s))
        for s, d in zip(students, map(ledger.dossier, students), strict=True)
    ]


def settle_names(folder: Folder, ledger: Ledger, roster: Roster | None, say: Callable[[str], object]) -> None:
    """Work filed under a doubtful id moves to the right one, once the roster says which that is."""
    dossiers = {student: ledger.stored(student) for student in folder.students()}
    doubtful = {id for id, d in dossiers.items() if any(n.kind == Kind.UNCLEAR for n in d.receipt.notes)}
    here = [dossier.student for dossier in dossiers.values()]
    for old, new in settled(here, doubtful, ledger.acquaintances(), roster).items():
        dossier = ledger.edit(old)
        notes = tuple(note for note in dossier.receipt.notes if note.kind != Kind.UNCLEAR)
        ledger.save(replace(dossier, receipt=replace(dossier.receipt, notes=notes)))
        if new != old:
            ledger.rename(old, new)
            folder.rename(old, new)
            say(screen.printable(f"{old} is now {new}, as in the course's other assignments."))
        ledger.commit()


def take_marks(folder: Folder, ledger: Ledger, roster: Roster | None, rows: list[MarkRow]) -> None:
    """All or none. A row names a submission, or any member of its group."""
    found = people(standings(folder, ledger, folder.students()), roster, ledger)
    sources = {name: s.source for s in found if s.lines for name in (s.student.id, s.source)}
    by_answer = defaultdict(list)
    for row in rows:
        alike = (
            [row.student]
            if row.student in sources
            else [n for n in sources if n.casefold() == row.student.casefold()]
        )
        if len(alike) != 1:
            raise refusal(row.place, f"{row.student!r} is not the id of a graded student in grades.csv")
        by_answer[sources[alike[0]]].append(row)
    for student, own in by_answer.items():
        dossier = ledger.edit(student)
        for question in dict.fromkeys(row.question for row in own):
            dossier = opinions.take(dossier, question, [row for row in own if row.question == question])
        ledger.save(dossier)
    ledger.commit()
