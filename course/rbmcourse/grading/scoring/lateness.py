"""How late one student's work is, and what that costs.

"Late work" in docs/grading.md has the rules, with examples.

Every time is first put on the course's clock, to the minute. After that, lateness is a
subtraction that a teacher could do on paper, whatever the clocks did in between.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from rbmcourse.grading import platforms
from rbmcourse.grading.inputs.attempts import Attempt
from rbmcourse.grading.platforms.base import HandIn
from rbmcourse.grading.scoring.submission_record import Exported, SubmissionRecord
from rbmcourse.grading.scoring.submissions import Submission, latest
from rbmcourse.grading.times import on_clock, read_time, to_utc
from rbmcourse.notes import Kind, Note, note

_TIME_STAMP = re.compile(r"\d{4}(-\d\d){4}(?=-\d\d$)")
_HOUR = timedelta(hours=1)
_DAY = 24 * 60 * 60  # In seconds.


@dataclass(frozen=True)
class Copy:
    """One submission of the work that counts. A group may have handed in several."""

    record: SubmissionRecord
    submission: Submission
    nbgrader_time: datetime | None = None  # As set in nbgrader's gradebook, in UTC.


@dataclass(frozen=True)
class Deadline:
    """What decides when the work of one student, or of their group, was due."""

    zone: tzinfo
    due: datetime | None  # The teacher's due date.
    extension: timedelta  # The longest of any member.
    in_export: Sequence[HandIn]  # The members' rows in the current export.
    is_charged: bool  # Whether late work would lose anything.


@dataclass(frozen=True)
class Lateness:
    seconds: float = 0.0  # After any extension. Zero if it is on time.
    notes: tuple[Note, ...] = ()


def lateness(copies: Sequence[Copy], deadline: Deadline) -> Lateness:
    """The time at which this version first came, less the time at which it was due.

    An earlier version that came on time does not help it.
    """
    zone = deadline.zone
    rows = [each.hand_in for copy in copies for each in copy.record.exported]
    rows += deadline.in_export
    due = _due_date(deadline, rows)
    times = [_time_of(copy, zone) for copy in copies]
    time = min(filter(None, times), default=None)
    other_versions = [each for copy in copies for each in _other_versions(copy, zone)]

    def seconds_late(moment: datetime) -> float:
        late = moment - due - deadline.extension if due else timedelta()
        return max(late.total_seconds(), 0.0)

    notes = [each for copy in copies for each in _bad_timestamp(copy, zone)]
    if deadline.extension:
        notes.append(note(Kind.EXTENSION, deadline.extension.total_seconds()))
    record = copies[0].record
    # A copy that came by e-mail, at no known time, may be the one that came first.
    has_undated_copy = any(
        when is None and not copy.record.student.platform
        for copy, when in zip(copies, times, strict=True)
    )
    if time and seconds_late(time) and has_undated_copy:
        time = None
    if time:  # The usual case. The rest of this branch only adds notes.
        seconds = seconds_late(time)
        if deadline.is_charged and _is_rounded(due, deadline, rows):
            days = math.ceil(seconds / _DAY)
            if math.ceil(seconds_late(time + timedelta(minutes=59)) / _DAY) != days:
                notes.append(note(Kind.ROUNDED_LATENESS, review=True))
        if seconds and not all(map(seconds_late, other_versions)):
            notes.append(note(Kind.LATE_RESUBMISSION, review=True))
        if deadline.due and not seconds and time > deadline.due + deadline.extension:
            notes.append(note(Kind.ON_TIME_ON_PLATFORM))
        if seconds and rows and not any(row.seconds_late or row.due for row in rows):
            notes.append(note(Kind.LATE_BY_DUE_ALONE))
        if _platform_has_newer(copies[0], time, zone):
            notes.append(note(Kind.NEWER_ON_PLATFORM, review=True))
    elif platforms.named(record.student.platform).deducts_for_lateness:
        return Lateness(notes=(*notes, *_left_to_platform(record, deadline)))
    elif other_versions:
        # It came after their other versions, so it is at least as late as those.
        seconds = max(map(seconds_late, other_versions))
        has_old_export = any(row.time for row in deadline.in_export)
        if deadline.is_charged:
            kind = Kind.OLD_EXPORT if has_old_export else Kind.NO_TIME
            notes.append(note(kind, review=True))
    else:  # No version has a time, but an export may still say "2 days late".
        seconds, is_sure = _by_status_alone(record, deadline)
        if has_undated_copy and len(copies) > 1:
            seconds, is_sure = 0.0, False
        if deadline.is_charged and not is_sure:
            notes.append(note(Kind.NO_TIME, review=True))
    if seconds:
        notes.insert(0, note(Kind.LATE, seconds))
    return Lateness(seconds, tuple(notes))


def points_lost(
    method: str, percent_per_day: float, score: float, seconds_late: float
) -> float:
    """What the course's own late rules take from the score of work that is late.

    Any part of a day counts as a day. At 10% a day, a score of 8 that is 25 hours late
    loses 1.6. The first two arguments are the settings of c.LateSubmissionPlugin.
    """
    if method == "per_day":
        days = math.ceil(seconds_late / _DAY)
        return min(score * percent_per_day / 100 * days, score)
    return score if method == "zero" else 0.0


# When it was due.


def _due_date(deadline: Deadline, rows: Sequence[HandIn]) -> datetime | None:
    """The teacher's due date or the platform's for this student, whichever is later."""
    dates = [
        deadline.due,
        *(row.due and on_clock(row.due, deadline.zone) for row in rows),
    ]
    # Unless a row says that it is late, the platform may have no due date at all.
    if any(row.seconds_late for row in rows):
        dates += [_implied_due_date(row, deadline) for row in rows if not row.due]
    return max(filter(None, dates), default=None)


def _implied_due_date(row: HandIn, deadline: Deadline) -> datetime | None:
    """The platform's due date, from "2 days 3 hours late" and the time of the work."""
    if row.time is None or row.seconds_late is None:
        return None
    late = timedelta(minutes=row.seconds_late // 60)
    utc = to_utc(row.time, deadline.zone) - late
    implied = on_clock(utc.replace(tzinfo=UTC), deadline.zone)
    # Moodle gives only two units, so past a day it leaves the minutes out.
    if deadline.due and late.days and timedelta() < implied - deadline.due < _HOUR:
        return deadline.due
    return implied


def _is_rounded(
    due: datetime | None, deadline: Deadline, rows: Sequence[HandIn]
) -> bool:
    """Whether the due date is known only from a status that leaves the minutes out."""
    if deadline.due or any(row.due for row in rows):
        return False
    sources = [row for row in rows if due and _implied_due_date(row, deadline) == due]
    return bool(sources) and all((row.seconds_late or 0) >= _DAY for row in sources)


def _by_status_alone(
    record: SubmissionRecord, deadline: Deadline
) -> tuple[float, bool]:
    """With no time, the seconds that an export calls it late, and whether that is sure.

    It is not, if the teacher's own due date may be later than the platform's.
    """
    counts = [each.hand_in.seconds_late for each in record.exported]
    known = [count for count in counts if count is not None]
    if not known:
        return 0.0, False
    seconds = max(min(known) // 60 * 60 - deadline.extension.total_seconds(), 0.0)
    return seconds, not (seconds and deadline.due)


# When it came.


def _time_of(copy: Copy, zone: tzinfo) -> datetime | None:
    """When this version of the work first came, by the first source that says.

    The sources are its timestamp.txt, the stamp that a platform put in its file's name,
    the platform's export, and a time that the teacher set in nbgrader.
    """
    if copy.submission.timestamp is not None:
        return _by_timestamp(copy, zone)
    version = copy.submission.version
    stamped = _stamped(copy.record.attempts, version)
    if stamped:
        return min(stamped)
    exported = _by_export(copy, zone)
    if exported or not copy.nbgrader_time:
        return exported
    return on_clock(copy.nbgrader_time.replace(tzinfo=UTC), zone)


def _by_timestamp(copy: Copy, zone: tzinfo) -> datetime | None:
    """The time in timestamp.txt, or an earlier one that came with the same work.

    One that the teacher typed there overrides the others.
    """
    submission = copy.submission
    written = read_time(submission.timestamp or "", zone)
    if not written:
        return None
    times = [on_clock(written, zone)]
    downloaded = _came_with(copy.record.attempts, submission.version, zone)
    if times[0] in downloaded:
        times += downloaded
    for each in copy.record.timestamps:
        is_other_submit = each.receipt not in ("", submission.receipt)
        earlier = read_time(each.text, zone)
        if each.version == submission.version and is_other_submit and earlier:
            times.append(on_clock(earlier, zone))
    return min(times)


def _bad_timestamp(copy: Copy, zone: tzinfo) -> list[Note]:
    text = copy.submission.timestamp
    if text is None or read_time(text, zone):
        return []
    return [note(Kind.BAD_TIMESTAMP, review=True)]


def _by_export(copy: Copy, zone: tzinfo) -> datetime | None:
    """An export has only the time of a student's last version, and not which it is.

    So a time that another version has is never this one's.
    """
    record = copy.record
    version = copy.submission.version
    taken = _other_versions(copy, zone)
    attempts = record.attempts
    arrived = [each.version for each in attempts]
    for each in attempts[: arrived.index(version)] if version in arrived else ():
        if not each.work:
            taken += _came_with([each], each.version, zone)

    times = [each for each in _came_with(attempts, version, zone) if each not in taken]
    seen = _seen_with(record.exported, version, zone)
    since_the_others = [each for each in seen if all(each > other for other in taken)]
    return min(times + since_the_others[:1], default=None)


def _other_versions(copy: Copy, zone: tzinfo) -> list[datetime]:
    """When each of the student's other notebooks first came, where that is known."""
    record = copy.record
    versions = {each.work for each in record.attempts}
    versions |= {work for each in record.attempts for work, _ in each.passed_over}
    versions |= {each.version for each in record.timestamps}
    times = []
    for version in versions - {"", copy.submission.version}:
        written = [
            read_time(each.text, zone)
            for each in record.timestamps
            if each.version == version
        ]
        known = [on_clock(each, zone) for each in written if each]
        known = known or _stamped(record.attempts, version)
        known = known or [
            *_came_with(record.attempts, version, zone),
            *_seen_with(record.exported, version, zone)[:1],
        ]
        times += sorted(known)[:1]
    return times


def _stamped(attempts: Sequence[Attempt], version: str) -> list[datetime]:
    """The times in the names that a platform gave to this version's files."""
    stamps = [(each.version, each.stamp) for each in attempts]
    stamps += [pair for each in attempts for pair in each.passed_over]
    times = []
    for stamped_version, stamp in stamps:
        if stamped_version == version and (parts := _TIME_STAMP.search(stamp)):
            day, hour, minute = parts[0].rsplit("-", 2)
            times.append(read_time(f"{day} {hour}:{minute}"))
    return [each for each in times if each]


def _came_with(
    attempts: Sequence[Attempt], version: str, zone: tzinfo
) -> list[datetime]:
    times = [each.time for each in attempts if each.version == version]
    return [on_clock(each, zone) for each in times if each]


def _seen_with(
    exported: Sequence[Exported], version: str, zone: tzinfo
) -> list[datetime]:
    times = [each.hand_in.time for each in exported if each.version == version]
    return [on_clock(each, zone) for each in times if each]


# What only the platform knows.


def _platform_has_newer(copy: Copy, time: datetime, zone: tzinfo) -> bool:
    """Whether an export has dated a later version than any download has brought."""
    accounted_for = [time]
    seen = []
    for each in copy.record.exported:
        if each.hand_in.time:
            seen.append(on_clock(each.hand_in.time, zone))
            if each.is_downloaded:
                accounted_for.append(seen[-1])
    has_timestamp = copy.submission.timestamp is not None
    return not has_timestamp and max(seen, default=time) > max(accounted_for)


def _left_to_platform(record: SubmissionRecord, deadline: Deadline) -> list[Note]:
    """It takes its own penalty off the score that is uploaded, so ours is none."""
    current = latest(record.attempts)
    if not current.is_marked_late:
        return []
    notes = []
    if deadline.is_charged:
        notes.append(note(Kind.LEFT_TO_PLATFORM, review=True))
    earlier = [each for each in record.attempts if each.work not in ("", current.work)]
    if any(each.stamp and not each.is_marked_late for each in earlier):
        notes.append(note(Kind.LATE_RESUBMISSION, review=True))
    return notes
