"""What the steps of grading pass to each other. A `Dossier`, and all that it holds, is also stored."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum, StrEnum, auto
from pathlib import Path

from nbformat import NotebookNode

from rbmcourse.checks.exercise import Verdict
from rbmcourse.grading.cells import Outline, Question
from rbmcourse.grading.notes import Cause, Note
from rbmcourse.grading.sheets import Sheet

SLIPS = ("timestamp.txt", "submission_secret.txt")  # nbgrader's exchange puts these beside the work.


@dataclass(frozen=True)
class Edition:
    """An assignment as it is now."""

    name: str
    notebook: NotebookNode  # The release, with its hidden tests put back.
    outlines: tuple[Outline, ...]  # Of every release that a student may have, this one first.
    files: tuple[Path, ...]  # Released beside the notebook.


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    platform: str = ""  # The one whose `number` this is.
    number: str = ""
    login: str = field(default="", compare=False)  # An e-mail address or a user name, from a roster.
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
    blank: frozenset[str]  # The grade ids of the answer cells that were left as they came.
    notes: tuple[Note, ...]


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


@dataclass(frozen=True)
class Result:
    """One run of one version of the work. It has no outcomes if there was nothing to run."""

    work: str = ""
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # By grade id.
    notes: tuple[Note, ...] = ()
    limits: Limits | None = None  # Only if it ran into one.
    rules: dict[Cause, str] = field(default_factory=dict)  # A digest of each.


@dataclass(frozen=True)
class Item:
    """Of a rubric. One with no points is a reusable comment."""

    text: str
    points: float
    earned: bool = False


@dataclass(frozen=True)
class Opinion:
    """One marker's latest word on an answer, from an imported file."""

    source: str  # The file's name.
    score: float | None
    points: float
    comment: str
    items: tuple[Item, ...]
    read: str
    time: str = ""  # As text that sorts. Only the marking page gives one.
    retired: bool = False  # Someone who saw it has decided otherwise.


@dataclass(frozen=True)
class MarkRow:
    place: str  # The file and the row.
    student: str
    question: Question
    marker: str
    opinion: Opinion
    replaces: tuple[float, ...]  # The scores that the marker saw, and means to replace.


@dataclass(frozen=True)
class Mark:
    """What a marker decided, out of how many points, and about which answer."""

    score: float | None
    extra_credit: float | None
    points: float
    read: str
    items: tuple[Item, ...] = ()


@dataclass(frozen=True)
class Reported:
    """The score that the instructor last saw, and how far anything but marking has moved it since."""

    raw_score: float
    penalty: float
    shift: float = 0.0
    causes: tuple[Cause, ...] = ()


@dataclass(frozen=True)
class Dossier:
    """The facts about one student's assignment. Scores and statuses are derived from them."""

    student: Student
    receipt: Receipt = Receipt()
    result: Result = field(default_factory=Result)
    page: str = ""  # A digest of the autograded notebook that shows the result.
    marks: dict[str, Mark] = field(default_factory=dict)  # By grade id, dropped questions included.
    comments: dict[str, str] = field(default_factory=dict)
    changes: tuple[Note, ...] = ()  # To the score of this version of the work.
    reported: Reported | None = None
    opinions: dict[str, dict[str, Opinion]] = field(default_factory=dict)  # By grade id, then by marker.


class Status(StrEnum):
    GRADED = auto()
    REPAIRED = auto()
    FAILED = auto()
    MISSING = auto()


@dataclass(frozen=True)
class Line:
    """Where a student stands on one question."""

    question: Question
    score: float | None  # None until a person has marked it.
    outcome: Outcome
    overridden: bool  # A marker's score has taken the place of a different automatic one.
    stale: bool  # The mark was given to another version of the answer.
    mark: float | None = None  # A marker's score, without extra credit.
    items: tuple[Item, ...] = ()
    dispute: tuple[float, ...] = ()  # The scores of markers who disagree.

    @property
    def pending(self) -> bool:
        return self.score is None or self.stale or bool(self.dispute)


@dataclass(frozen=True)
class Standing:
    """Where a student stands on an assignment."""

    student: Student
    status: Status
    notes: tuple[Note, ...]
    lines: tuple[Line, ...] = ()
    penalty: float = 0.0
    comments: dict[str, str] = field(default_factory=dict)
    repairs: tuple[Note, ...] = ()  # Those of the notes that the student is shown.
    change: Note | None = None  # Among the notes: a change of score, reported for the first time.
    owner: Student | None = None  # Whose name the work came under, once the roll has been called.
    entry: Entry | None = None

    @property
    def handed_in_as(self) -> Student | None:
        return None if self.status == Status.MISSING else self.owner or self.student

    @property
    def source(self) -> str:
        """The id that the submission is filed under. For a group's members it is the same."""
        return (self.owner or self.student).id

    @property
    def group(self) -> str:
        return self.entry.group if self.entry else ""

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
