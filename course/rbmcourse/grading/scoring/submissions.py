"""Which of a student's attempts counts, over all the downloads.

The latest attempt that has work in it counts, even if it is late or scores less than an
earlier one. storing.py adds each new attempt by `with_attempt`, and copies the `latest`
to the student's folder. What is in that folder is then graded, so a teacher can put
another file there. Such an attempt is `by_hand`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from rbmcourse.grading.inputs.attempts import (
    UNUSABLE,
    Attempt,
)
from rbmcourse.notebook.cells import digest
from rbmcourse.notebook.matching import Effort
from rbmcourse.notes import Kind, Note, note

_ZIP_CLOCK = 2  # A zip keeps dates to this many seconds.


@dataclass(frozen=True)
class OnFile:
    """What was found in one student's folder, in course/submitted."""

    attempt: Attempt  # With nothing to grade, it has no work, and its notes say why.
    checksum: str = ""  # Of the notebook's file.
    timestamp: str | None = None  # The text of its timestamp.txt, if it has one.
    receipt: str = ""  # A digest of the exchange's secret, which is new at each submit.
    # A digest of the files' sizes and dates. While it holds, they are not read again.
    state: str = ""


@dataclass(frozen=True)
class Submission:
    """The version of one student's work that counts now."""

    work: str  # A digest of the notebook's cells, or "" if there is nothing to grade.
    notes: tuple[Note, ...]
    timestamp: str | None = None  # This and the next are as in OnFile.
    receipt: str = ""
    unusable: str = ""  # With nothing to grade, a digest of the files that came.

    @property
    def version(self) -> str:
        return self.work or self.unusable


def with_attempt(
    attempts: Sequence[Attempt], on_file: Attempt, new: Attempt
) -> tuple[Attempt, ...]:
    """A student's attempts, in the order in which they came.

    `on_file` is what their folder holds now, which the teacher may have put there. The
    same download again adds nothing.
    """
    # The teacher has emptied the folder.
    if not on_file.work and latest(attempts).work:
        return (new,)
    found = tuple(attempts)
    if on_file.work and on_file.work != latest(attempts).work:
        found += (replace(on_file, by_hand=True),)

    downloaded = [old for old in attempts if not old.by_hand]
    # Without a stamp, work that comes back after other work may be the student's change
    # of mind.
    is_dated = new.stamp or new.time
    earlier = downloaded if is_dated else downloaded[-1:]
    is_repeat = any(old.matches(new) for old in earlier)
    return found if is_repeat else (*found, new)


def latest(attempts: Sequence[Attempt]) -> Attempt:
    """The one to grade, with a note if that choice is in doubt."""
    chosen = Attempt()
    doubts: tuple[Note, ...] = ()
    for place, new in enumerate(attempts):
        is_later = is_later_than(new, attempts[:place])
        if new.by_hand or (new.work and not chosen.work):
            chosen = new
            doubts = ()
        elif is_later is False:
            continue
        elif not chosen.work:
            chosen = new
        elif not new.work:
            reasons = [each for each in new.notes if each.kind != Kind.MARKED_LATE]
            doubts = (note(Kind.KEPT_EARLIER, review=True), *reasons)
        elif _is_blank_beside(new, chosen):
            doubts = (note(Kind.KEPT_EARLIER, review=True), note(Kind.UNTOUCHED))
        elif is_later is None and _seems_older(new, chosen, attempts[:place]):
            doubts = (note(Kind.KEPT_NEWER, new.path, review=True),)
        else:
            chosen = _in_place_of(chosen, new)
            doubts = ()
    return replace(chosen, notes=(*chosen.notes, *doubts))


def is_later_than(new: Attempt, earlier: Sequence[Attempt]) -> bool | None:
    """Whether it was handed in after all the others, or None if nothing says."""
    # An export that was given with two downloads cannot date both.
    has_own_time = new.time and not any(
        old.time == new.time and old.version != new.version for old in earlier
    )
    orders = []
    for old in earlier:
        if (new.work and not old.work) or _is_blank_beside(old, new):
            continue
        # One platform's stamps are times, and another's are numbers.
        is_comparable = (
            new.stamp and old.stamp and ("-" in new.stamp) == ("-" in old.stamp)
        )
        times = (new.time, old.time) if has_own_time else (None, None)
        if (is_after := _is_after(*times)) is not None:
            orders.append(is_after)
        elif is_comparable and new.stamp != old.stamp:
            orders.append(new.stamp > old.stamp)
    return all(orders) if orders else None


def _is_after(one: datetime | None, other: datetime | None) -> bool | None:
    """None if they are equal, or if only one of them names its zone."""
    if not (one and other) or bool(one.tzinfo) != bool(other.tzinfo) or one == other:
        return None
    return one > other


def _is_blank_beside(one: Attempt, other: Attempt) -> bool:
    return one.effort == Effort.UNTOUCHED and other.effort == Effort.WORKED_ON


def _seems_older(new: Attempt, chosen: Attempt, earlier: Sequence[Attempt]) -> bool:
    """Whether work with no usable stamp was replaced before, or saved earlier."""
    if new.work == chosen.work:
        return False
    was_replaced = any(old.work == new.work for old in earlier)
    return was_replaced or (
        not chosen.by_hand and new.saved < chosen.saved - _ZIP_CLOCK
    )


def _in_place_of(old: Attempt, new: Attempt) -> Attempt:
    """The new attempt, flagged if it came by another way than the old one."""
    came_another_way = old.by_hand or bool(new.stamp) != bool(old.stamp)
    if new.work == old.work or (new.time and old.time) or not came_another_way:
        return new
    return replace(new, notes=(*new.notes, note(Kind.REPLACED, new.path, review=True)))


def submission_of(on_file: OnFile, attempts: Sequence[Attempt]) -> Submission:
    """The folder's work, with the notes of the latest attempt if that is the same."""
    attempt = latest(attempts)
    work = on_file.attempt.work
    notes = on_file.attempt.notes
    if work:
        notes = attempt.notes if attempt.work == work else notes
        return Submission(work, notes, on_file.timestamp, on_file.receipt)
    # An unusable file is not copied to the folder, so only its attempt can say what it
    # was.
    if notes == (note(Kind.NO_NOTEBOOK),) and attempt.notes and not attempt.work:
        notes = attempt.notes
    unusable = attempt.unusable or UNUSABLE + digest(repr(notes), on_file.receipt)[:12]
    return Submission("", notes, on_file.timestamp, on_file.receipt, unusable)
