"""Where people stand, and what a teacher decides between runs: who is who, and the marks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rbmcourse.grading.edits import Edit, Field
from rbmcourse.grading.intake.addresses import flag_addresses
from rbmcourse.grading.intake.holdings import survey
from rbmcourse.grading.intake.marks import refusal
from rbmcourse.grading.intake.people import Cohort, link
from rbmcourse.grading.intake.roll_call import call_roll
from rbmcourse.grading.intake.roster import read_roster
from rbmcourse.grading.records import history, importing, scoring
from rbmcourse.grading.records.course import Records
from rbmcourse.grading.records.folder import Folder
from rbmcourse.grading.records.gradebook import NOBODY, Ledger
from rbmcourse.grading.repair.matching import appraiser
from rbmcourse.grading.values import Effort, MarkRow, Roster, Standing, Student


def remembered_roster(folder: Folder) -> Roster | None:
    return read_roster(folder.roster) if folder.roster.exists() else None


def cohorts(records: Records) -> dict[str, Cohort]:
    found = {}
    for name, dossiers in records.dossiers().items():
        folder = Folder(records.course, name)
        students = [dossiers[id].student if id in dossiers else Student(id) for id in folder.students()]
        found[name] = Cohort(students, remembered_roster(folder))
    return found


def ids_in_the_course(course: dict[str, Cohort]) -> dict[tuple[str, str], str]:
    """Each person's id, by an assignment and the id that their work on it is filed under."""
    ids = {}
    for name, links in link(course).items():
        for student in course[name].students:
            ids[name, student.id] = links[student.id].id if student.id in links else student.id
    return ids


def people(records: Records, folder: Folder, found: list[Standing]) -> list[Standing]:
    """From a standing for each submission to one for each person."""
    course = cohorts(records)
    ids = ids_in_the_course(course)
    known = {}
    for name, cohort in course.items():
        for student in cohort.students:
            known[ids[name, student.id]] = replace(student, id=ids[name, student.id])
    links = link(course).get(folder.name, {})
    everyone = call_roll(found, remembered_roster(folder), links, known.values(), folder.group_work.exists())
    dossiers = records.dossiers().get(folder.name, {})
    return flag_addresses(everyone, {source: dossier.result.address for source, dossier in dossiers.items()})


def standings(folder: Folder, ledger: Ledger, students: list[str]) -> list[Standing]:
    releases = history.of_course(folder.root)
    appraise = appraiser(folder.name, releases) if folder.name in releases else lambda _: Effort.WORKED_ON
    found = []
    for student in students:
        dossier = ledger.dossier(student)
        submission = survey(folder.submitted(student), dossier.receipt, appraise)
        edits = ledger.edits(student)
        found.append(scoring.standing(dossier, edits, ledger.questions, submission, ledger.penalty(student)))
    return found


def take_marks(records: Records, folder: Folder, ledger: Ledger, rows: Sequence[MarkRow]) -> int:
    """All or none. Returns how many of the rows' edits were new."""
    everyone = people(records, folder, standings(folder, ledger, folder.students()))
    ever_graded = {student for student in ledger.students() if ledger.dossier(student).readings}
    sources = {person.student.id: person.source for person in everyone if person.source in ever_graded}
    sources |= {source: source for source in sources.values()}
    sources |= {ledger.dossier(source).alias or source: source for source in set(sources.values())}
    by_student = defaultdict(list)
    for row in rows:
        by_student[NOBODY if row.edit.field == Field.POINTS else _submission_of(row, sources)].append(row)

    new = {student: _new_edits(ledger, student, own) for student, own in by_student.items()}
    ledger.amend(new.get(NOBODY, []))
    for student in new.keys() - {NOBODY}:
        ledger.save(ledger.dossier(student), new[student])
    ledger.commit()
    return sum(map(len, new.values()))


def _submission_of(row: MarkRow, sources: dict[str, str]) -> str:
    """A row names a submission, or anyone for whom it counts."""
    if row.student in sources:
        return sources[row.student]
    alike = {source for name, source in sources.items() if name.casefold() == row.student.casefold()}
    if not alike and row.student.startswith("#"):
        cure = "If the gradebook was restored from a backup, run `rbmcourse mark` and then import it again"
        raise refusal(row.place, f"{row.student} is nobody on this course's marking pages. {cure}")
    if len(alike) != 1:
        raise refusal(row.place, f"{row.student!r} is not the id of a graded student in grades.csv")
    return alike.pop()


def _new_edits(ledger: Ledger, student: str, rows: Sequence[MarkRow]) -> list[Edit]:
    dossier = ledger.dossier(student)
    present = {edit.id for edit in ledger.edits(student)}
    questions = {question.id: question for question in ledger.questions}
    new = []
    for row in rows:
        if row.edit.id in present:
            continue
        question = questions.get(row.edit.question) or ledger.dropped.get(row.edit.question)
        if not question:
            raise refusal(row.place, f"there is no question {row.edit.question!r}")
        edit = importing.completed(row.edit, row.ticks, dossier, question)
        highest = edit.mark.out_of
        lowest = -highest if edit.field == Field.POINTS else 0
        if not lowest <= (edit.mark.score or 0) <= highest:
            raise refusal(row.place, f"{edit.mark.score:g} is not a number from {lowest:g} to {highest:g}")
        new.append(edit)
    return new


def confirm_rewording(ledger: Ledger, name: str) -> None:
    """Let the marks that were given before this question was reworded count again."""
    question = next(question for question in ledger.questions if question.id == name)
    edits = [edit for student in ledger.students() for edit in ledger.edits(student)]
    marked_under = {edit.wording for edit in edits if edit.question == name and edit.field == Field.MARK}
    ledger.amend(importing.confirmation(question, marked_under))
    ledger.commit()
