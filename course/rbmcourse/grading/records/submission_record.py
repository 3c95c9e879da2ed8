"""The facts that the gradebook stores about one student's submission."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rbmcourse.grading.intake.attempts import Attempt
from rbmcourse.grading.notes import Note
from rbmcourse.grading.platforms.base import HandIn, Student
from rbmcourse.grading.run.results import Result


class Reading(NamedTuple):
    """The answer and the question that a marker read, as digests."""

    answer: str
    wording: str


@dataclass(frozen=True)
class Reported:
    """The score that the teacher last saw, kept so that a change can be reported."""

    raw_score: float
    penalty: float
    # The points gained since, by a new run or a new release. Marking does not count.
    shift: float = 0.0


@dataclass(frozen=True)
class Lateness:
    seconds: float = 0.0  # After any extension. Zero if it is on time, or not known.
    notes: tuple[Note, ...] = ()
    hand_in: HandIn | None = None  # What it was worked out from.


@dataclass(frozen=True)
class SubmissionRecord:
    """What is stored about one student's work on one assignment."""

    student: Student
    attempts: tuple[Attempt, ...] = ()  # Every attempt that has come, in that order.
    result: Result = field(default_factory=Result)
    # A digest of the autograded notebook that shows the result.
    notebook_digest: str = ""
    changes: tuple[Note, ...] = ()  # To the score of this version of the work.
    reported: Reported | None = None
    lateness: Lateness = Lateness()  # As it was at the last grading.
    # When each version of the work came, by its digest, where that was known.
    hand_ins: dict[str, HandIn] = field(default_factory=dict)
    # By grade id, oldest first.
    readings: dict[str, tuple[Reading, ...]] = field(default_factory=dict)
    # What marking pages, and the files that they save, call this submission.
    alias: str = ""
