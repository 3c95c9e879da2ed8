"""What the steps of grading pass to each other. A `Dossier`, and all that it holds, is also stored."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum, StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode

from rbmcourse.checks.exercise import Verdict
from rbmcourse.grading.cells import Item, Outline, Question
from rbmcourse.grading.edits import Edit, Mark
from rbmcourse.grading.notes import Cause, Note
from rbmcourse.grading.sheets import Sheet

SLIPS = ("timestamp.txt", "submission_secret.txt")  # nbgrader's exchange puts these beside the work.


@dataclass(frozen=True)
class Edition:
    """An assignment as it is now."""

    name: str
    notebook: NotebookNode  # The release, with its hidden tests put back.
    outlines: tuple[Outline, ...]  # Of every release that a student may have, this one first.
    files: dict[str, Path]  # What the grader puts beside the notebook, by name.
    master: NotebookNode | None = None  # A student's machine has none.


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    platform: str = ""  # The one whose `number` this is.
    number: str = ""
    login: str = field(default="", compare=False)  # An address or an id from the school, where one is given.
    sender: str = field(default="", compare=False)  # Who handed a group's work in, where a download says.
    folder: str = field(
        default="", compare=False
    )  # In the download, where feedback has to be named after it.


@dataclass(frozen=True)
class Entry:
    """A row of the roster."""

    row: int
    label: str
    name: str
    ids: frozenset[str]
    number: str  # The platform's, if the roster is its export.
    login: str
    group: str
    same_as: str  # An id in this course, by which the teacher settles who this is.
    draft: bool = False  # The platform says that what they uploaded was never submitted.


@dataclass(frozen=True)
class Roster:
    entries: tuple[Entry, ...]
    sheet: Sheet
    platform: str  # Whose export it is, or "".


class Effort(IntEnum):
    """What a notebook is to an assignment."""

    FOREIGN = auto()
    UNTOUCHED = auto()
    WORKED_ON = auto()


@dataclass(frozen=True)
class Attempt:
    """The notebook to grade, out of a student's files."""

    data: bytes
    work: str  # A digest of its cells.
    effort: Effort
    path: str
    stamp: str  # The platform's own order of attempts, as text that sorts, or "".
    saved: float  # The file's date.
    time: datetime | None  # From nbgrader's timestamp.txt, in UTC.
    slips: dict[str, bytes]  # That file and the submission's secret, by name.
    notes: tuple[Note, ...]


@dataclass(frozen=True)
class Receipt:
    """What downloads have brought from one student. The first five fields describe the `Attempt` kept."""

    work: str = ""
    path: str = ""
    stamp: str = ""
    saved: float = 0.0
    notes: tuple[Note, ...] = ()
    refused: tuple[Note, ...] = ()  # About what came since, and did not take its place.


@dataclass(frozen=True)
class Submission:
    """What the course holds from one student now."""

    work: str  # "" if there is nothing to grade.
    notes: tuple[Note, ...]
    time: datetime | None


@dataclass(frozen=True)
class Repaired:
    notebook: NotebookNode
    blank: frozenset[str]  # The grade ids of the questions for a marker that have no answer.
    notes: tuple[Note, ...]
    asked_for: frozenset[str]  # The names that answers are meant to define.


@dataclass(frozen=True)
class Limits:
    timeout: float = 20.0  # Seconds for one cell, or for one call of an answer.
    memory_mb: int = 2000
    output_mb: float = 2.0  # For one cell.
    notebook_timeout: float = 300.0  # Past this, the student's cells contribute only their definitions.


@dataclass(frozen=True)
class Outcome:
    """What running a notebook gave for one question."""

    share: float | None  # Of its points. None leaves it to a person.
    answer: str  # A digest of what the student wrote for it.
    verdict: Verdict | None = None
    stop: Note | None = None  # The limit that its check ran into.
    key: str = ""  # This student's own, for the marker.


@dataclass(frozen=True)
class Result:
    """One run of one version of the work. It has no outcomes if there was nothing to run."""

    work: str = ""
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # By grade id.
    notes: tuple[Note, ...] = ()
    limits: Limits | None = None  # Only if it ran into one.
    rules: dict[Cause, str] = field(default_factory=dict)  # A digest of each.
    without_isolation: bool = False
    address: str = ""  # From which the student's case was made, where each has their own.


@dataclass(frozen=True)
class Tick:
    """An item or a remark, as the marking page showed it."""

    text: str
    points: float
    earned: bool = False
    id: str | None = None  # An item's, or "" for a remark. The page of format 2 gave none.


@dataclass(frozen=True)
class MarkRow:
    place: str  # The file and the row.
    student: str
    edit: Edit  # With only what the row says.
    ticks: tuple[Tick, ...]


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
    causes: tuple[Cause, ...] = ()


@dataclass(frozen=True)
class Dossier:
    """The facts about one student's assignment. Scores and statuses come from these and the edits."""

    student: Student
    receipt: Receipt = Receipt()
    result: Result = field(default_factory=Result)
    page: str = ""  # A digest of the autograded notebook that shows the result.
    changes: tuple[Note, ...] = ()  # To the score of this version of the work.
    reported: Reported | None = None
    readings: dict[str, tuple[Reading, ...]] = field(default_factory=dict)  # By grade id, oldest first.
    alias: str = ""  # What marking pages, and the files that they save, call this submission.


class Status(StrEnum):
    GRADED = auto()
    REPAIRED = auto()
    FAILED = auto()
    MISSING = auto()


@dataclass(frozen=True)
class Line:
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
class Standing:
    """Where a student stands on an assignment."""

    student: Student
    status: Status
    notes: tuple[Note, ...]
    lines: tuple[Line, ...] = ()
    penalty: float = 0.0
    comments: dict[str, Comment] = field(default_factory=dict)  # By grade id.
    repairs: tuple[Note, ...] = ()  # Those of the notes that the student is shown.
    change: Note | None = None  # Among the notes: a change of score, reported for the first time.
    owner: Student | None = None  # Whose name the work came under, once the roll has been called.
    entry: Entry | None = None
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
        return round(sum(line.score or 0.0 for line in self.lines), 6) if scored else None

    @property
    def score(self) -> float | None:
        return None if self.raw_score is None else round(max(0.0, self.raw_score - self.penalty), 6)

    @property
    def pending(self) -> int:
        return sum(line.pending for line in self.lines)

    @property
    def needs_attention(self) -> bool:
        return self.score is None or any(note.review for note in self.notes)
