"""Putting what the other steps found into a student's dossier."""

from dataclasses import replace

from nbformat import NotebookNode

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
    old = ledger.dossier(student)
    new = replace(old, result=result, page=folder.write_page(student, page))
    if result.work == old.result.work:
        edits = ledger.edits(student)
        before = scoring.raw_score(old.result, edits, ledger.questions)
        after = scoring.raw_score(result, edits, ledger.questions)
        ledger.save(scoring.shifted(new, after - before, *causes or [Cause.CHANCE]))
    else:
        ledger.save(replace(new, changes=(), reported=None))
    ledger.commit()


def settle(folder: Folder, ledger: Ledger, student: str, submission: Submission) -> Standing:
    """Where the student stands, which is taken to be reported once the ledger is committed."""
    dossier = ledger.dossier(student)
    current = submission.work == dossier.result.work
    if current and (folder.copy_slips(student) or submission.time):  # Or it may have been set by hand.
        ledger.formgrader.set_time(student, submission.time)
    edits = ledger.edits(student)
    found = scoring.standing(dossier, edits, ledger.questions, submission, ledger.penalty(student))
    if found.raw_score is not None:
        changes = (*dossier.changes, found.change) if found.change else dossier.changes
        dossier = replace(dossier, changes=changes, reported=Reported(found.raw_score, found.penalty))
    ledger.save(dossier)
    return found


def name_submissions(ledger: Ledger, standings: list[Standing]) -> None:
    """For formgrader to show. Only a name from the roster replaces one that is there."""
    for standing in standings:
        name = standing.group or standing.student.name
        if standing.handed_in_as and (
            (name and standing.entry) or not ledger.formgrader.has_name(standing.source)
        ):
            ledger.formgrader.introduce(standing.source, name or standing.source)
