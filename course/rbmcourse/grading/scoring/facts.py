"""Everything that the term's grades are worked out from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import Protocol

from rbmcourse.grading.edits import Edit
from rbmcourse.grading.inputs.exceptions import ExceptionRow
from rbmcourse.grading.inputs.roster import Roster
from rbmcourse.grading.scoring.options import Options
from rbmcourse.grading.scoring.submission_record import SubmissionRecord
from rbmcourse.grading.scoring.submissions import Submission
from rbmcourse.notebook.questions import Question


@dataclass(frozen=True)
class Work:
    """One submission, and all that is stored about it."""

    record: SubmissionRecord
    submission: Submission
    edits: tuple[Edit, ...] = ()
    # As set in nbgrader's own gradebook. The time is in UTC.
    nbgrader_time: datetime | None = None
    nbgrader_extension: timedelta = timedelta()


@dataclass(frozen=True)
class AssignmentFacts:
    name: str
    questions: tuple[Question, ...]
    options: Options
    roster: Roster | None
    work: Mapping[str, Work]  # By the id that it is filed under.

    @property
    def max_score(self) -> float:
        return max_score_of(self.questions, self.options)


def max_score_of(questions: Sequence[Question], options: Options) -> float:
    counted = [each for each in questions if options.counts(each)]
    return round(sum(each.points for each in counted), 6)


class LateRule(Protocol):
    is_set: bool  # Whether late work loses anything.

    def penalty(self, student: str, seconds_late: float, score: float) -> float: ...


@dataclass(frozen=True)
class TermFacts:
    # Those that have work, in the order in which it first came.
    assignments: tuple[AssignmentFacts, ...]
    names: tuple[str, ...]  # Of every assignment that has a master.
    exceptions: tuple[ExceptionRow, ...]
    zone: tzinfo
    weights: Mapping[str, float]
    late_rule: LateRule
