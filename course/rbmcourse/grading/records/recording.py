"""Putting what the other steps found into a student's dossier."""

from dataclasses import replace

from nbformat import NotebookNode

from rbmcourse.grading.cells import Question
from rbmcourse.grading.notes import Cause
from rbmcourse.grading.records import scoring
from rbmcourse.grading.records.folder import Folder
from rbmcourse.grading.records.gradebook import Ledger
from rbmcourse.grading.values import Limits, Reported, Result, Standing, Submission


def reasons_to_repeat(result: Result, rules: dict[Cause, str], limits: Limits) -> list[Cause]:
    """Only those who ran into a limit get another go for it, and only if some limit is now higher."""
    causes = [cause for cause in rules if result.rules.get(cause) != rules[cause]]
    raised = result.limits and any(vars(limits)[key] > old for key, old in vars(result.limits).items())
    return causes + [Cause.LIMITS] * bool(raised) if result.rules else [Cause.PACKAGE]


def record(
    folder: Folder, ledger: Ledger, student: str, result: Result, page: NotebookNode, causes: list[Cause]
) -> None:
    """The page is written first. If nothing follows, its digest shows that it has to be made again."""
    old = ledger.edit(student)
    new = replace(old, result=result, page=folder.write_page(student, page))
    if result.work == old.result.work:
        shift = scoring.raw_score(new, ledger.questions) - scoring.raw_score(old, ledger.questions)
        ledger.save(scoring.shifted(new, shift, *causes or [Cause.CHANCE]))
    else:
        ledger.save(replace(new, changes=(), reported=None))
    ledger.commit()


def settle(
    folder: Folder, ledger: Ledger, student: str, submission: Submission, questions: list[Question]
) -> Standing:
    """Where the student stands, which is taken to be reported once the ledger is committed."""
    dossier = ledger.edit(student)
    current = submission.work == dossier.result.work
    if current and (folder.copy_slips(student) or submission.time):  # Or it may have been set by hand.
        ledger.set_time(student, submission.time)
    found = scoring.standing(dossier, questions, submission, ledger.penalty(student))
    if found.raw_score is not None:
        changes = (*dossier.changes, found.change) if found.change else dossier.changes
        dossier = replace(dossier, changes=changes, reported=Reported(found.raw_score, found.penalty))
    ledger.save(dossier)
    return found


def remember_people(ledger: Ledger, standings: list[Standing]) -> None:
    """What the roster has taught: names for formgrader, and how to know each person next time."""
    ids = {standing.student.id for standing in standings}
    for standing in standings:
        person, stored = standing.student, ledger.stored(standing.student.id).student
        theirs = bool(standing.handed_in_as) and person.id == standing.source
        if theirs or standing.source not in ids:
            name = person.name if theirs else standing.group
            ledger.introduce(standing.source, name or standing.source, sure=bool(name and standing.entry))
        if theirs and person.login != stored.login:
            ledger.save(replace(ledger.edit(person.id), student=replace(stored, login=person.login)))
        elif not theirs and person.platform == "moodle" and not stored.platform:
            ledger.save(replace(ledger.edit(person.id), student=person))
