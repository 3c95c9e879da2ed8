"""How late a submission is, from what its platform says and from the due date."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

from rbmcourse.grading import platforms
from rbmcourse.grading.dates import to_utc
from rbmcourse.grading.intake.submissions import Submission, latest
from rbmcourse.grading.notes import Kind, Note, note
from rbmcourse.grading.platforms.base import HandIn
from rbmcourse.grading.records.submission_record import Lateness, SubmissionRecord

_TIME_STAMP = re.compile(r"(\d{4})-(\d\d)-(\d\d)-(\d\d)-(\d\d)-\d\d$")


@dataclass(frozen=True)
class Deadline:
    """One student's deadline."""

    due: datetime | None  # In UTC.
    extension: timedelta
    zone: tzinfo  # Of the times that platforms give.
    has_rule: bool  # Whether late work loses anything.

    def seconds_late(self, hand_in: HandIn) -> float | None:
        """Zero or less if it is on time, and None if that cannot be known."""
        seconds = hand_in.seconds_late
        if hand_in.time and self.due:
            by_due_date = (hand_in.time - self.due).total_seconds()
            # A platform's own count allows for the extensions that were given there.
            # But it may be an hour short, and the teacher's date may be a later one.
            if (
                seconds is None
                or not hand_in.has_due_date
                or (seconds and by_due_date < seconds + 3600)
            ):
                seconds = by_due_date
        return None if seconds is None else seconds - self.extension.total_seconds()


def lateness(
    record: SubmissionRecord,
    submission: Submission,
    deadline: Deadline,
    other_source: HandIn | None,
) -> Lateness:
    """`other_source` is what the export or nbgrader says, and is used last."""
    stamped = _stamped(record, deadline.zone)
    hand_in = stamped.get(submission.work, other_source)
    if submission.time:
        hand_in = HandIn(submission.time)
    earlier = {
        work: each
        for work, each in (record.hand_ins | stamped).items()
        if work != submission.work
    }
    counts = [deadline.seconds_late(each) for each in earlier.values()]
    earlier_seconds = [count for count in counts if count is not None]

    notes = []
    if deadline.extension:
        notes.append(note(Kind.EXTENSION, deadline.extension.total_seconds()))
    if not hand_in and platforms.named(record.student.platform).deducts_for_lateness:
        return Lateness(notes=(*notes, *_left_to_platform(record, deadline)))

    seconds = deadline.seconds_late(hand_in) if hand_in else None
    if (
        hand_in is other_source
        and hand_in
        and hand_in.time
        and hand_in in earlier.values()
    ):
        notes.append(note(Kind.OLD_EXPORT, review=deadline.has_rule))
    elif seconds is None:
        # It came after their earlier work, so it is at least as late.
        seconds = max(earlier_seconds, default=0.0)
        if deadline.has_rule and not (hand_in and hand_in.time):
            notes.append(note(Kind.NO_TIME, review=True))
    elif seconds > 0 and any(count <= 0 for count in earlier_seconds):
        notes.append(note(Kind.LATE_RESUBMISSION, review=True))
    elif hand_in and seconds <= 0 < (deadline.seconds_late(HandIn(hand_in.time)) or 0):
        notes.append(note(Kind.ON_TIME_ON_PLATFORM))

    seconds = max(seconds or 0.0, 0.0)
    if seconds:
        notes.insert(0, note(Kind.LATE, seconds))
    return Lateness(seconds, tuple(notes), hand_in)


def from_export(hand_in: HandIn, zone: tzinfo) -> HandIn:
    return replace(hand_in, time=hand_in.time and to_utc(hand_in.time, zone))


def _stamped(record: SubmissionRecord, zone: tzinfo) -> dict[str, HandIn]:
    """When each version of the work first came, by its platform's stamp.

    Seconds are dropped, so that the whole minute of a due date is on time.
    """
    stamps = []
    for attempt in record.attempts:
        stamps += [(attempt.work, attempt.stamp), *attempt.passed_over]
    found: dict[str, HandIn] = {}
    for work, stamp in sorted(stamps):
        if work and (parts := _TIME_STAMP.search(stamp)):
            try:
                local = datetime.strptime("".join(parts.groups()), "%Y%m%d%H%M")
            except ValueError:
                continue
            found.setdefault(work, HandIn(to_utc(local, zone)))
    return found


def _left_to_platform(record: SubmissionRecord, deadline: Deadline) -> list[Note]:
    """It takes its own penalty off the score that is uploaded, so ours is none."""
    current = latest(record.attempts)
    if not current.is_marked_late:
        return []
    notes = []
    if deadline.has_rule:
        notes.append(note(Kind.LEFT_TO_PLATFORM, review=True))
    earlier = [each for each in record.attempts if each.work not in ("", current.work)]
    if any(each.stamp and not each.is_marked_late for each in earlier):
        notes.append(note(Kind.LATE_RESUBMISSION, review=True))
    return notes
