"""A student's grade, on an assignment and on each question.

They are worked out at each run, and never stored.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property
from typing import NamedTuple

from rbmcourse.grading.edits import Edit, Mark
from rbmcourse.grading.inputs.roster import RosterEntry
from rbmcourse.grading.platforms.base import Student
from rbmcourse.notebook.questions import Item, Question
from rbmcourse.notes import Kind, Note
from rbmcourse.runner.results import QuestionResult


class Status(StrEnum):
    GRADED = auto()
    REPAIRED = auto()  # It was mended, met a limit, or has something in doubt.
    FAILED = auto()
    MISSING = auto()


@dataclass(frozen=True)
class QuestionGrade:
    """One student's grade on one question."""

    question: Question
    outcome: QuestionResult
    mark: Mark = field(default_factory=Mark)  # Under today's points and rubric.
    extra_credit: float | None = None
    stale: tuple[Edit, ...] = ()  # About an earlier version, and counted for now.
    dispute: tuple[Edit, ...] = ()  # From markers who disagree. None of them counts.
    history: tuple[Edit, ...] = ()  # Every edit, in force or not.
    counts: bool = True  # A written answer does not, under --autograded-only.

    @cached_property
    def automatic_score(self) -> float | None:
        share = self.outcome.share
        return None if share is None else round(share * self.question.points, 6)

    @property
    def score(self) -> float | None:
        """The points earned, or None if a person has yet to mark it."""
        score = self.automatic_score if self.mark.score is None else self.mark.score
        return None if score is None else score + (self.extra_credit or 0.0)

    @property
    def overridden(self) -> bool:
        """Whether a marker's score has taken the place of a different automatic one."""
        return self.question.automatic and self.mark.score not in (
            None,
            self.automatic_score,
        )

    @property
    def is_itemised(self) -> bool:
        """Whether its marker used the rubric, and did not just give a score."""
        return self.mark.score is not None and bool(
            self.mark.by_rubric or self.mark.ticked
        )

    @property
    def sides(self) -> list[str]:
        """If markers disagree: each score, and where it came from."""
        sides = []
        for edit in self.dispute:
            score = "no mark" if edit.mark.score is None else f"{edit.mark.score:g}"
            sides.append(f"{score} in {edit.source}")
        return sorted(sides)

    @property
    def disputed_items(self) -> list[Item]:
        if not self.mark.by_rubric:
            return []
        counted = [*self.mark.ticked, *(remark.id for remark in self.mark.remarks)]
        items = (*self.question.items, *self.question.remarks)
        return [item for item in items if item.disputed and item.id in counted]

    @property
    def in_doubt(self) -> bool:
        return bool(self.stale or self.dispute or self.disputed_items)

    @property
    def pending(self) -> bool:
        return self.counts and (self.score is None or self.in_doubt)


class Comment(NamedTuple):
    text: str
    stale: bool  # It was made on another version of the answer or of the question.


@dataclass(frozen=True)
class StudentGrade:
    """One student's grade on one assignment: a row of grades.csv."""

    student: Student
    status: Status
    notes: tuple[Note, ...]
    question_grades: tuple[QuestionGrade, ...] = ()
    penalty: float = 0.0
    comments: dict[str, Comment] = field(default_factory=dict)  # By grade id.
    repairs: tuple[Note, ...] = ()  # The notes that the student is shown.
    change: Note | None = None  # A change of score that is new in this run.
    owner: Student | None = None  # Who handed it in, once the roster has been read.
    entry: RosterEntry | None = None
    group: str = ""  # Only for group work.
    # The ids of other submissions, theirs or their group's, that hold the same work.
    copies: tuple[str, ...] = ()
    is_excused: bool = False
    is_dismissed: bool = False  # The teacher has seen that it has no score.

    @property
    def handed_in_as(self) -> Student | None:
        if self.status == Status.MISSING:
            return None
        return self.owner or self.student

    @property
    def source(self) -> str:
        """The id that the submission is filed under. A group's members share it."""
        return (self.owner or self.student).id

    @property
    def has_notebook(self) -> bool:
        """Whether a notebook was run. Work that was scored by hand has none."""
        return bool(self.question_grades) and not self.notes_of(Kind.SCORED_BY_HAND)

    @property
    def answers(self) -> tuple[str, ...]:
        """A digest of each answer. They are equal in two copies of the same work."""
        return tuple(grade.outcome.answer for grade in self.question_grades)

    @property
    def max_score(self) -> float:
        counted = [grade for grade in self.question_grades if grade.counts]
        return round(sum(grade.question.points for grade in counted), 6)

    @property
    def display_name(self) -> str:
        return self.group or self.student.name or self.student.id

    @cached_property
    def raw_score(self) -> float | None:
        """The score before any late penalty, or None if there is no graded work."""
        if self.status in (Status.FAILED, Status.MISSING):
            return None
        return total(self.question_grades)

    @property
    def score(self) -> float | None:
        if self.raw_score is None or self.is_excused:
            return None
        return round(max(0.0, self.raw_score - self.penalty), 6)

    def with_notes(self, *notes: Note) -> "StudentGrade":
        return replace(self, notes=(*self.notes, *notes))

    @cached_property
    def pending(self) -> int:
        if self.is_excused:
            return 0
        return sum(grade.pending for grade in self.question_grades)

    @property
    def needs_attention(self) -> bool:
        lacks_score = self.score is None and not (self.is_excused or self.is_dismissed)
        return lacks_score or any(note.review for note in self.notes)

    @property
    def shown_status(self) -> str:
        return "excused" if self.is_excused else self.status

    def notes_of(self, *kinds: Kind) -> list[Note]:
        return [note for note in self.notes if note.kind in kinds]

    @property
    def timing(self) -> list[Note]:
        """The notes on when it came, which the student is shown too."""
        return self.notes_of(Kind.LATE, Kind.MARKED_LATE, Kind.EXTENSION)


def total(grades: Sequence[QuestionGrade]) -> float:
    return round(sum(grade.score or 0.0 for grade in grades if grade.counts), 6)


def answers_to_mark(grades: Sequence[StudentGrade]) -> int:
    """How many answers are pending on the marking page. A group's count once."""
    by_submission = {each.source: each.pending for each in grades if each.has_notebook}
    return sum(by_submission.values())
