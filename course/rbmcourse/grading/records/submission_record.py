"""The facts that the gradebook stores about one student's submission."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rbmcourse.grading.intake.attempts import Attempt
from rbmcourse.grading.notes import Note
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.run.results import Result


class Reading(NamedTuple):
    """The answer and the question that a marker read, as digests."""

    answer: str
    wording: str


@dataclass(frozen=True)
class Reported:
    """The score that the teacher last saw.

    `shift` is how far it has moved since, for any reason but marking.
    """

    raw_score: float
    penalty: float
    shift: float = 0.0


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
    # By grade id, oldest first.
    readings: dict[str, tuple[Reading, ...]] = field(default_factory=dict)
    # What marking pages, and the files that they save, call this submission.
    alias: str = ""
