"""What a teacher has said about one assignment. It holds until they say otherwise."""

from dataclasses import dataclass
from datetime import datetime

from rbmcourse.notebook.questions import Question

NO_DUE_DATE = "none"


@dataclass(frozen=True)
class Options:
    due: str = ""  # As it was typed, so that a later change of zone applies to it too.
    column: str = ""
    is_group_work: bool = False
    is_autograded_only: bool = False
    dismissed: tuple[str, ...] = ()  # A digest of each note that has been dealt with.
    # The due date as nbgrader was last given it. Another one was set in formgrader.
    shown_due: datetime | None = None
    # What results should depend on, as of the last release or grading. See
    # dependencies.py.
    grader: str = ""
    grader_exactly: str = ""  # The same, but of every byte, comments included.

    def counts(self, question: Question) -> bool:
        return question.automatic or not self.is_autograded_only
