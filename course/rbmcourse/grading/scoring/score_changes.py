"""Telling the teacher when unchanged work has a new score, as after a correction."""

from collections.abc import Callable
from dataclasses import replace

from rbmcourse.grading.scoring.submission_record import Reported, SubmissionRecord
from rbmcourse.notes import Kind, Note, note

Penalty = Callable[[float], float]  # What lateness takes from a score.


def with_score_shift(record: SubmissionRecord, shift: float) -> SubmissionRecord:
    """The record, with a change in the score of unchanged work, to be reported."""
    last = record.reported
    if not last or not round(shift, 6):
        return record
    return replace(record, reported=replace(last, shift=last.shift + shift))


def score_change(
    last: Reported | None, raw_score: float, penalty: Penalty
) -> Note | None:
    """A note, if the score has changed since it was last reported.

    Both scores use today's marks, so marking is never reported as a change.
    """
    if not last:
        return None
    old_raw_score = raw_score - last.shift
    old_penalty = penalty(old_raw_score)
    # The due date, the time or the late rule has changed.
    if penalty(last.raw_score) != last.penalty:
        old_penalty = old_raw_score * last.penalty / (last.raw_score or 1)
    before = round(old_raw_score - old_penalty, 4)
    after = round(raw_score - penalty(raw_score), 4)
    return note(Kind.SCORE_CHANGED, before, after) if before != after else None
