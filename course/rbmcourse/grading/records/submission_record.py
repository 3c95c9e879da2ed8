"""The facts that the gradebook stores about one student's submission."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rbmcourse.grading.intake.attempts import Upload
from rbmcourse.grading.notes import Note
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.run.results import Result


class Reading(NamedTuple):
    """What a marker reads, as digests."""

    answer: str
    wording: str


@dataclass(frozen=True)
class Reported:
    """The score that the instructor last saw, and how far anything but marking has moved it since."""

    raw_score: float
    penalty: float
    shift: float = 0.0


@dataclass(frozen=True)
class SubmissionRecord:
    """The facts about one student's assignment. Scores and statuses come from these and the edits."""

    student: Student
    uploads: tuple[Upload, ...] = ()  # Every attempt that has come, in that order.
    result: Result = field(default_factory=Result)
    page: str = ""  # A digest of the autograded notebook that shows the result.
    changes: tuple[Note, ...] = ()  # To the score of this version of the work.
    reported: Reported | None = None
    readings: dict[str, tuple[Reading, ...]] = field(default_factory=dict)  # By grade id, oldest first.
    alias: str = ""  # What marking pages, and the files that they save, call this submission.
