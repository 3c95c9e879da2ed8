"""Whether the student's function runs, or the course's.

One rule holds in checks, in experiments and in grading. The student's is used once it
passes, and until then the course's stands in. It is checked again whenever it changes,
or anything that it calls.

A teacher's private solution cannot stand in, so there the student's always runs.
"""

import contextlib
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rbmcourse.checks.answer import PATIENCE, LocalAnswer, undefined
from rbmcourse.checks.calling import Namespace
from rbmcourse.checks.catalogue import find
from rbmcourse.checks.errors import did_not_run
from rbmcourse.checks.exercise import Verdict
from rbmcourse.checks.inspecting import current, names_read
from rbmcourse.checks.judging import Examination, examine
from rbmcourse.checks.questions import VariableExercise
from rbmlib.plumbing.threads import one_thread

VARIABLE = "_rbmcourse_verdicts"  # Where a notebook keeps its `Verdicts`.


@dataclass(frozen=True)
class Judged:
    function: Any
    passed: bool = False
    runs_as: Callable[..., Any] | None = None  # None if the course's version stands in.
    # What it read from the notebook then, by name.
    reads: Namespace = field(default_factory=dict)

    def is_about(self, function: Any, namespace: Namespace) -> bool:
        """Whether the function, and all that it reads, are as they were judged."""
        for name, then in self.reads.items():
            now = current(name, namespace)
            # As after `f = 3` in some later cell.
            is_stray = callable(then) and not callable(now)
            if now is not then and not is_stray:
                return False
        return function is self.function


class Verdicts:
    """Which of one notebook's functions have passed.

    In a student's own kernel, a function that is needed is judged there and then. The
    grader judges from outside the kernel, and keeps the time there. So it passes
    `judges_when_needed=False` and no `patience`, and calls `accept` itself.
    """

    def __init__(
        self,
        namespace: Namespace,
        judges_when_needed: bool = True,
        patience: float | None = PATIENCE,
    ) -> None:
        self.namespace = namespace
        self.judges_when_needed = judges_when_needed
        self.patience = patience
        self.judged: dict[str, Judged] = {}
        # Functions whose cell has since failed, and why.
        self._outdated: dict[str, tuple[Any, Verdict]] = {}

    def judge(self, name: str, explain: bool = True) -> Examination:
        """Examine the function as it is now, and remember the verdict."""
        exercise = find(name)
        if isinstance(exercise, VariableExercise):
            return Examination(exercise.verdict(self.namespace.get(name)))
        function = current(name, self.namespace)
        # In case they have to interrupt it.
        reads = names_read(function, self.namespace)
        self.judged[name] = Judged(function, reads=reads)
        if name in self._outdated and self._outdated[name][0] is function:
            return Examination(self._outdated[name][1])
        if not callable(function):
            return Examination(undefined(name))
        answer = self.answer(name, function)
        with one_thread():
            found = examine(exercise, answer, explain)
        if found.verdict.passed:
            self.accept(answer, found.own, found.slow)
        return found

    def answer(
        self, name: str, function: Any, seen: Namespace | None = None
    ) -> LocalAnswer:
        """The function, ready to be examined. Its helpers are settled first."""
        return LocalAnswer(
            find(name), function, self.namespace, self.usable, seen, self.patience
        )

    def accept(self, answer: LocalAnswer, own: bool, slow: bool) -> None:
        """Record a pass. `own` and `slow` are as in its `Examination`."""
        runs_as = None if slow else answer.bound(own)
        reads = names_read(answer.function, self.namespace)
        name = answer.exercise.name
        self.judged[name] = Judged(answer.function, True, runs_as, reads)

    def usable(self, name: str) -> Callable[..., Any] | None:
        """The student's function if it passes, even if they have not run its check."""
        function = current(name, self.namespace)
        known = self.judged.get(name)
        is_known = known and known.is_about(function, self.namespace)
        if self.judges_when_needed and not is_known:
            with contextlib.redirect_stdout(io.StringIO()):
                self.judge(name, explain=False)
        known = self.judged.get(name)
        return known.runs_as if known and known.function is function else None

    def has_passed(self, name: str, function: Any) -> bool:
        known = self.judged.get(name)
        return bool(known and known.function is function and known.passed)

    def outdate(self, name: str, function: Any, why: Verdict) -> None:
        self._outdated[name] = (function, why)
        self.judged[name] = Judged(function)


def verdicts_in(namespace: Namespace) -> Verdicts:
    """Those of the notebook whose variables these are."""
    kept = namespace.get(VARIABLE)
    if not (isinstance(kept, Verdicts) and kept.namespace is namespace):
        kept = namespace[VARIABLE] = Verdicts(namespace)
    return kept


def watch_cells(shell: Any) -> None:
    """Notice a cell that fails before its `def`, and so leaves the old function."""
    before: Namespace = {}

    def pre_run_cell(info: Any) -> None:
        before.clear()
        for name in re.findall(r"(?m)^\s*def\s+(\w+)", info.raw_cell):
            before[name] = shell.user_ns.get(name)

    def post_run_cell(result: Any) -> None:
        error = result and (result.error_before_exec or result.error_in_exec)
        for name, function in before.items():
            if error and shell.user_ns.get(name) is function:
                verdicts_in(shell.user_ns).outdate(name, function, did_not_run(error))

    shell.events.register("pre_run_cell", pre_run_cell)
    shell.events.register("post_run_cell", post_run_cell)
