"""What an exercise is made of. docs/instructors.md shows how to write one."""

import hashlib
import pickle
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from rbmcourse.checks.untidy import Untidy, ways

# One set of arguments by name, in the order that the student's function takes them.
Case: TypeAlias = dict[str, Any]

# A check and its diagnosis draw from each, so that a pass or a pattern is no accident.
VISIBLE_SEEDS = ("visible", "visible 1", "visible 2")
# In `rbmcourse check`, it takes the place of the grader's private seed.
PREVIEW_SEED = "preview"

_INTEGERS = (
    "Perhaps decimals are put in an array of integers, such as `copy` or `zeros_like` "
    "makes of one"
)


class Special(dict[str, Any]):
    """A case that is there for one reason, which the verdict gives if only it fails."""

    # An untidy case has none, since an answer may fail on it for any reason.
    about = ""
    # The same case without that reason. If it fails too, the reason is another.
    control: Case | None = None

    @property
    def condition(self) -> str:
        """The first sentence of `about`. Any other is advice."""
        return self.about.partition(". ")[0]


def special(about: str, case: Case) -> Special:
    """`about` completes "It is wrong on an input where ..."."""
    marked = Special(case)
    marked.about = about
    return marked


@dataclass
class Outcome:
    """What one call of a student's function did, as plain data."""

    value: Any = None
    error: str = ""  # The exception's class name.
    # The line that raised it, the values on that line, and what is wrong with them.
    detail: str = ""
    borrowed: str = ""  # A library function that did the work.
    # The arguments that were modified.
    changed: list[str] = field(default_factory=list)
    drew: bool = False  # Whether it took numbers from a generator among its arguments.
    log: list[str] = field(default_factory=list)  # What a `Service` argument noted.
    seconds: float = 0.0


Trial: TypeAlias = tuple[Case, Outcome]


class Service:
    """A function that a check passes to the student's, and that may log its calls."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name = name
        self.function = function
        self.log: list[str] = []

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        watcher = sys.gettrace()  # What a service calls is not borrowed by the student.
        sys.settrace(None)
        try:
            return self.function(*args, **kwargs)
        finally:
            sys.settrace(watcher)

    def __repr__(self) -> str:
        return "a function supplied by the check"


@dataclass(frozen=True)
class Mistake:
    """A known way to go wrong, with advice that does not give the answer.

    `imitate` takes the exercise's arguments and makes the mistake: an answer that gives
    the same results on every case has made it too. Where results cannot be compared,
    `recognise` looks at each failing call.
    """

    name: str
    advice: str
    imitate: Callable[..., Any] | None = None
    recognise: Callable[[Case, Outcome], bool] | None = None
    only: bool = False  # `recognise` applies only to the first case that fails.


def _anything(_case: Case) -> bool:
    return True


@dataclass(frozen=True)
class Remembered:
    """What the grader works out only once, since a whole class gets the same inputs."""

    # The cases, by seed. They are pickled, so that each student gets a fresh copy.
    draws: dict[str, bytes] = field(default_factory=dict)
    # The solution's results, by a digest of their inputs.
    results: dict[bytes, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Exercise:
    """One function for the student to write.

    `cases` draws inputs, smallest first, since the first that fails is the one shown.
    Results must match `solution`, unless there is a `judge`, which returns what is
    wrong with an outcome, or "". `uses` names earlier exercises that an answer may
    call; they are replaced by working ones if need be. `workload` gives a case, and how
    many calls of that size the experiments amount to.
    """

    name: str
    solution: Callable[..., Any]
    cases: Callable[[np.random.Generator], Sequence[Case]]
    hints: Sequence[str]
    mistakes: Sequence[Mistake] = ()
    uses: Sequence[str] = ()
    judge: Callable[[Case, Outcome], str] | None = None
    # Its results must depend on the argument `rng`, and on no other randomness.
    random: bool = False
    # It may modify its arguments, or those named.
    in_place: bool | Sequence[str] = False
    practice: bool = False  # Failing it raises no exception.
    results: Sequence[str] = ()  # What to call each result, if it returns several.
    workload: Callable[[np.random.Generator], tuple[Case, float]] | None = None
    allows: Callable[[Case], bool] = _anything  # Which inputs may be made up.
    # Draws any input that the question allows.
    untidy: Callable[[Untidy], Case] | None = None
    remembered: Remembered | None = field(default=None, kw_only=True, repr=False)

    @cached_property
    def parameters(self) -> list[str]:
        return list(self.draw(VISIBLE_SEEDS[0])[0])

    @cached_property
    def takes_empty_arrays(self) -> bool:
        values = [
            value for case in self.draw(VISIBLE_SEEDS[0]) for value in case.values()
        ]
        return any(isinstance(value, np.ndarray) and not value.size for value in values)

    def draw(self, seed: str) -> Sequence[Case]:
        if not self.remembered:
            return self._draw_anew(seed)
        if seed not in self.remembered.draws:
            self.remembered.draws[seed] = pickle.dumps(self._draw_anew(seed))
        cases: Sequence[Case] = pickle.loads(self.remembered.draws[seed])
        return cases

    def _draw_anew(self, seed: str) -> Sequence[Case]:
        rng = self.generator(seed)
        cases = list(self.cases(rng))
        if self.untidy:
            cases += [Special(self.untidy(way)) for way in ways(rng)]
        return [
            case for case in cases if not isinstance(case, Special) or self.allows(case)
        ]

    def generator(self, seed: str) -> np.random.Generator:
        digest = hashlib.sha256(f"{seed}/{self.name}".encode()).digest()
        return np.random.default_rng(list(digest))


@dataclass(frozen=True)
class Recorded(Exercise):
    """A teacher's exercise on a student's machine, with results in place of code."""

    draws: Mapping[str, Sequence[Case]] = field(default_factory=dict)  # By seed.
    left_to_grader: bool = False  # Judging an answer would take the teacher's code.

    def draw(self, seed: str) -> Sequence[Case]:
        return self.draws.get(seed, self.draws[PREVIEW_SEED])


@dataclass(frozen=True)
class Procedure(Exercise):
    """An exercise with no one right result, judged over many sets of data.

    `trial` gets a generator, and a function that runs the answer on a case. It raises
    `Unsound`, or returns.
    """

    trial: Callable[[np.random.Generator, Callable[[Case], Any]], None] = lambda *_: (
        None
    )


class ForHelper(dict[str, Any]):
    """A case for an exercise that the answer `uses`, and not for the answer itself."""

    def __init__(self, name: str, case: Case) -> None:
        super().__init__(case)
        self.name = name


class Unsound(Exception):
    def __init__(self, verdict: "Verdict") -> None:
        self.verdict = verdict


class Symptom(StrEnum):
    """The verdicts that grading acts on. The gradebook stores these by name."""

    NOT_ATTEMPTED = auto()
    UNKNOWN_NAME = auto()
    MISSING_PACKAGE = auto()
    DID_NOT_RUN = auto()
    SYNTAX_ERROR = auto()
    STOPPED = auto()
    FRESH_INPUTS = auto()
    FAILED_TEST = auto()
    LEFT_TO_GRADER = auto()

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Symptom.NOT_ATTEMPTED: "not attempted",
    Symptom.UNKNOWN_NAME: "unknown name",
    Symptom.MISSING_PACKAGE: "missing package",
    Symptom.DID_NOT_RUN: "its cell did not run",
    Symptom.SYNTAX_ERROR: "syntax error",
    Symptom.STOPPED: "stopped",
    Symptom.FRESH_INPUTS: "fails on fresh inputs",
    Symptom.FAILED_TEST: "failed test",
    Symptom.LEFT_TO_GRADER: "only the grader can judge it",
}


@dataclass(frozen=True)
class Verdict:
    """The result of a check. `evidence` is dropped if its inputs are private."""

    passed: bool
    mistake: str = ""  # Its name, for people to read.
    advice: str = ""
    evidence: str = ""
    symptom: Symptom | None = None

    @classmethod
    def of(cls, symptom: Symptom, advice: str = "") -> "Verdict":
        return cls(False, symptom.label, advice, symptom=symptom)

    def message(self, name: str) -> str:
        if self.passed:
            return "\n".join(filter(None, [f"✓ {name}: correct.", self.advice]))
        sign = "?" if self.is_open else "✗"
        return "\n".join(
            filter(
                None, [f"{sign} {name}: {self.mistake}.", self.advice, self.evidence]
            )
        )

    @property
    def is_open(self) -> bool:
        return self.symptom == Symptom.LEFT_TO_GRADER


def small(rng: np.random.Generator, *shape: int) -> Any:
    """Random numbers with one decimal and never 0, which are easy to work by hand."""
    return rng.integers(1, 21, size=shape) * rng.choice([-1, 1], size=shape) / 10


def with_integers(case: Case, *names: str) -> Special:
    """The case with these arguments rounded up to integers.

    It catches a `zeros_like` or a `+=` that loses decimals.
    """

    def rounded(value: Any) -> Any:
        whole = np.ceil(value).astype(int)
        return whole if isinstance(value, np.ndarray) else whole.tolist()

    listed = " and ".join(f"`{name}`" for name in names)
    about = f"{listed} {'hold' if len(names) > 1 else 'holds'} integers. {_INTEGERS}"
    marked = special(about, case | {name: rounded(case[name]) for name in names})
    marked.control = case | {name: _as_floats(marked[name]) for name in names}
    return marked


def _as_floats(value: Any) -> Any:
    floats = np.asarray(value, dtype=float)
    return floats if isinstance(value, np.ndarray) else floats.tolist()


def generator(rng: np.random.Generator) -> np.random.Generator:
    """A new generator, to pass to the student's function."""
    return np.random.default_rng(rng.integers(2**63))
