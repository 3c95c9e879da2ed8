"""What is in a student's folder in the course, whether a download, `collect` or a person put it there."""

from pathlib import Path

from rbmcourse.grading.intake.attempts import Appraise, choose_in
from rbmcourse.grading.intake.times import read_time
from rbmcourse.grading.notes import Kind, Unusable, note
from rbmcourse.grading.values import SLIPS, Attempt, Receipt, Submission


def held(folder: Path, appraise: Appraise) -> Attempt | None:
    try:
        return choose_in(folder, appraise) if folder.is_dir() else None
    except Unusable:
        return None


def survey(folder: Path, receipt: Receipt, appraise: Appraise) -> Submission:
    """What was noticed when the work arrived still counts, as long as it is the same work."""
    slip = folder / SLIPS[0]
    time = read_time(slip.read_text("utf-8-sig", "replace")) if slip.is_file() else None
    doubts = (*receipt.refused, *[note(Kind.BAD_TIMESTAMP, review=True)] * (slip.is_file() and not time))
    try:
        attempt = choose_in(folder, appraise)
    except Unusable as error:
        nothing_came = error.notes == (note(Kind.NO_NOTEBOOK),) and not receipt.work
        return Submission("", receipt.notes if nothing_came and receipt.notes else error.notes, time)
    notes = receipt.notes if receipt.work == attempt.work else attempt.notes
    return Submission(attempt.work, (*notes, *doubts), time)
