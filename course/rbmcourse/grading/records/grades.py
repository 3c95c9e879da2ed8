"""A student's grade on an assignment, and on each question. These are worked out, and never stored."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from rbmcourse.grading.edits import Edit, Mark
from rbmcourse.grading.intake.roster import RosterEntry
from rbmcourse.grading.notes import Note
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.run.results import Outcome
from rbmcourse.notebook.questions import Item, Question


class Status(StrEnum):
    GRADED = auto()
    REPAIRED = auto()
    FAILED = auto()
    MISSING = auto()


@dataclass(frozen=True)
class QuestionGrade:
    """Where a student stands on one question."""

    question: Question
    outcome: Outcome
    mark: Mark = field(default_factory=Mark)  # Under today's points and rubric.
    extra_credit: float | None = None
    stale: tuple[Edit, ...] = ()  # Those that count for now, though they are about another version.
    dispute: tuple[Edit, ...] = ()  # Those of markers who disagree. None of them counts.
    history: tuple[Edit, ...] = ()  # Every edit, whether or not it stands.

    @property
    def automatic_score(self) -> float | None:
        share = self.outcome.share
        return None if share is None else round(share * self.question.points, 6)

    @property
    def score(self) -> float | None:
        """None until a person has marked it."""
        score = self.automatic_score if self.mark.score is None else self.mark.score
        return None if score is None else score + (self.extra_credit or 0.0)

    @property
    def overridden(self) -> bool:
        """Whether a marker's score has taken the place of a different automatic one."""
        return self.question.automatic and self.mark.score not in (None, self.automatic_score)

    @property
    def is_itemised(self) -> bool:
        """Whether its marker went through the rubric, as opposed to just giving a score."""
        return self.mark.score is not None and bool(self.mark.by_rubric or self.mark.ticked)

    @property
    def sides(self) -> list[str]:
        """Of a dispute: each score, and where it came from."""
        sides = []
        for edit in self.dispute:
            score = "no mark" if edit.mark.score is None else f"{edit.mark.score:g}"
            sides.append(f"{score} in {edit.source}")
        return sorted(sides)

    @property
    def disputed_items(self) -> list[Item]:
        counted = self.mark.ticked if self.mark.by_rubric else ()
        return [item for item in self.question.items if item.disputed and item.id in counted]

    @property
    def in_doubt(self) -> bool:
        return bool(self.stale or self.dispute or self.disputed_items)

    @property
    def pending(self) -> bool:
        return self.score is None or self.in_doubt


class Comment(NamedTuple):
    text: str
    stale: bool  # It was made on another version of the answer or of the question.


@dataclass(frozen=True)
class StudentGrade:
    """Where a student stands on an assignment."""

    student: Student
    status: Status
    notes: tuple[Note, ...]
    question_grades: tuple[QuestionGrade, ...] = ()
    penalty: float = 0.0
    comments: dict[str, Comment] = field(default_factory=dict)  # By grade id.
    repairs: tuple[Note, ...] = ()  # Those of the notes that the student is shown.
    change: Note | None = None  # Among the notes: a change of score, reported for the first time.
    owner: Student | None = None  # Whose name the work came under, once the roll has been called.
    entry: RosterEntry | None = None
    group: str = ""  # Only for group work.

    @property
    def handed_in_as(self) -> Student | None:
        return None if self.status == Status.MISSING else self.owner or self.student

    @property
    def source(self) -> str:
        """The id that the submission is filed under. For a group's members it is the same."""
        return (self.owner or self.student).id

    @property
    def display_name(self) -> str:
        return self.group or self.student.name or self.student.id

    @property
    def raw_score(self) -> float | None:
        scored = self.status in (Status.GRADED, Status.REPAIRED)
        return (
            round(sum(question_grade.score or 0.0 for question_grade in self.question_grades), 6)
            if scored
            else None
        )

    @property
    def score(self) -> float | None:
        return None if self.raw_score is None else round(max(0.0, self.raw_score - self.penalty), 6)

    @property
    def pending(self) -> int:
        return sum(question_grade.pending for question_grade in self.question_grades)

    @property
    def needs_attention(self) -> bool:
        return self.score is None or any(note.review for note in self.notes)
