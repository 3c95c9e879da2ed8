"""What running a notebook gives. The gradebook stores it."""

from dataclasses import dataclass, field

from rbmcourse.checks.exercise import Verdict
from rbmcourse.notes import Note


@dataclass(frozen=True)
class Limits:
    timeout: float = 20.0  # Seconds for one cell, or for one call of an answer.
    memory_mb: int = 2000
    output_mb: float = 2.0  # For one cell.
    # Past this, the student's cells contribute only their definitions.
    notebook_timeout: float = 300.0


@dataclass(frozen=True)
class QuestionResult:
    """What running a notebook gave for one question."""

    share: float | None  # Of its points. None leaves it to a person.
    answer: str  # A digest of what the student wrote for it.
    verdict: Verdict | None = None
    stop: Note | None = None  # The limit that its check ran into.
    key: str = ""  # This student's own, for the marker.


@dataclass(frozen=True)
class Result:
    """One run of one version of the work.

    It has no outcomes if there was nothing to run.
    """

    work: str = ""
    outcomes: dict[str, QuestionResult] = field(default_factory=dict)  # By grade id.
    notes: tuple[Note, ...] = ()
    limits: Limits | None = None  # Only if it ran into one.
    # A digest of all that it depends on besides the work: see dependencies.py.
    grader: str = ""
    lacked_package: bool = False
    packages: str = ""  # A digest of the installed packages, if it did.
    without_isolation: bool = False
    # From which the student's case was made, where each has their own.
    address: str = ""
