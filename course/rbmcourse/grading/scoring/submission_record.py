"""The facts that the gradebook stores about one student's submission."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rbmcourse.grading.inputs.attempts import Attempt
from rbmcourse.grading.platforms.base import HandIn, Student
from rbmcourse.grading.scoring.submissions import OnFile
from rbmcourse.notes import Note
from rbmcourse.runner.results import Result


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
class Exported:
    """What an export said about a submission, while this version of it was here."""

    version: str
    hand_in: HandIn
    # Whether a download brought this version while that export was the current one.
    is_downloaded: bool = False


@dataclass(frozen=True)
class Timestamp:
    """What a timestamp.txt said about a version of the work."""

    version: str
    text: str
    receipt: str = ""  # Tells one submit through nbgrader's exchange from another.


@dataclass(frozen=True)
class SubmissionRecord:
    """What is stored about one student's work on one assignment."""

    student: Student
    attempts: tuple[Attempt, ...] = ()  # Every attempt that has come, in that order.
    exported: tuple[Exported, ...] = ()  # In the order in which they were seen.
    # Whether its last download came with no export, so that the next one dates it.
    awaits_export: bool = False
    timestamps: tuple[Timestamp, ...] = ()
    result: Result = field(default_factory=Result)
    # A digest of the autograded notebook that shows the result.
    notebook_digest: str = ""
    trouble: Note | None = None  # Why this machine failed to run it, the last time.
    change: Note | None = None  # The last change in the score of this version.
    reported: Reported | None = None
    # By grade id, oldest first.
    readings: dict[str, tuple[Reading, ...]] = field(default_factory=dict)
    # What marking pages, and the files that they save, call this submission.
    alias: str = ""
    on_file: OnFile | None = None  # As the last run found it.
