"""What an exercise is made of. docs/instructors.md shows how to write one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeAlias

import numpy as np

# One set of arguments by name, in the order that the student's function takes them.
Case: TypeAlias = dict[str, Any]


@dataclass
class Outcome:
    """What one call of a student's function did, as plain data that can leave the kernel."""

    value: Any = None
    error: str = ""  # The exception's class name.
    detail: str = ""  # Its message, and the line that raised it.
    borrowed: str = ""  # A library function that did the work.
    changed: str = ""  # An argument that was modified.
    drew: bool = False  # Whether it took numbers from a generator among its arguments.
    log: list[str] = field(default_factory=list)  # What a `Service` argument noted.


class Service:
    """A callable that a check passes to the student's function, and which may note how it is used."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self.function = name, function
        self.log: list[str] = []

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __repr__(self) -> str:
        return "a function supplied by the check"


@dataclass(frozen=True)
class Mistake:
    """A known way to go wrong, with advice that points to it and does not give the answer.

    `imitate` takes the exercise's arguments and makes the mistake: an answer that gives the same results
    has made it too. Where results cannot be compared, `recognise` looks at one failing call instead.
    """

    name: str
    advice: str
    imitate: Callable[..., Any] | None = None
    recognise: Callable[[Case, Outcome], bool] | None = None
    only: bool = False  # `recognise` applies only to the first case that fails.


@dataclass(frozen=True)
class Exercise:
    """One function for the student to write.

    `cases` draws inputs, smallest first, since the first that fails is the one shown. Results must match
    `solution`, unless there is a `judge`, which returns what is wrong with an outcome, or "".
    `uses` names earlier exercises that an answer may call; they are replaced by working ones if need be.
    """

    name: str
    solution: Callable[..., Any]
    cases: Callable[[np.random.Generator], Sequence[Case]]
    hints: Sequence[str]
    mistakes: Sequence[Mistake] = ()
    uses: Sequence[str] = ()
    judge: Callable[[Case, Outcome], str] | None = None
    random: bool = False  # Its results must depend on the argument `rng`, and on no other randomness.
    in_place: bool = False  # It may modify its arguments.
    practice: bool = False  # Failing it does not stop "Run All".


class Symptom(StrEnum):
    """The verdicts that grading acts on. Any other names a `Mistake`, or describes a wrong result."""

    NOT_ATTEMPTED = "not attempted"
    UNKNOWN_NAME = "unknown name"
    MISSING_PACKAGE = "missing package"
    DID_NOT_RUN = "its cell did not run"
    STOPPED = "stopped"
    FRESH_INPUTS = "fails on fresh inputs"
    FAILED_TEST = "failed test"


@dataclass(frozen=True)
class Verdict:
    """The result of a check. `evidence` shows inputs, so it is dropped when those are private."""

    passed: bool
    mistake: str = ""
    advice: str = ""
    evidence: str = ""

    def message(self, name: str) -> str:
        if self.passed:
            return f"✓ {name}: correct."
        return "\n".join(filter(None, [f"✗ {name}: {self.mistake}.", self.advice, self.evidence]))


def small(rng: np.random.Generator, *shape: int) -> Any:
    """Random numbers with one decimal and never 0, which a student can work through by hand."""
    return rng.integers(1, 21, size=shape) * rng.choice([-1, 1], size=shape) / 10


def generator(rng: np.random.Generator) -> np.random.Generator:
    """A new generator, to pass to the student's function."""
    return np.random.default_rng(rng.integers(2**63))
