"""The student's side of the checks."""

import contextlib
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rbmcourse.checks.calling import Namespace, assistance, observe, replaced
from rbmcourse.checks.catalogue import catalogue, find
from rbmcourse.checks.exercise import Case, Outcome, Symptom, Verdict
from rbmcourse.checks.judging import examine

# For each exercise, the very function that last passed its check.
passed: dict[str, Any] = {}
_hints_seen: Counter[str] = Counter()


class CheckFailed(AssertionError):
    """An answer is not right yet."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, which would only lead into the checks."""
        return str(self).splitlines()


def check(name: str) -> None:
    """Check your function called `name`, and say which mistake it makes, if any."""
    exercise, namespace = find(name), sys._getframe(1).f_globals
    function = namespace.get(name)
    passed.pop(name, None)

    def call(cases: Sequence[Case], assisted: bool) -> list[Outcome]:
        with replaced(namespace, assistance(exercise, namespace) if assisted else {}):
            return [observe(namespace[name], case) for case in cases]

    verdict = examine(exercise, call) if callable(function) else undefined(name)
    if verdict.passed:
        passed[name] = function
    else:
        verdict = replace(verdict, evidence=f'{verdict.evidence}\n\nStuck? Run hint("{name}") in a new cell.')
    if not verdict.passed and not exercise.practice:
        raise CheckFailed(verdict.message(name))
    print(verdict.message(name))


def undefined(name: str) -> Verdict:
    advice = f"There is no function called {name}. Run the cell that defines it, and keep that name for it."
    return Verdict(False, Symptom.NOT_ATTEMPTED, advice)


def hint(name: str) -> None:
    """Show the hints for an exercise: one more each time you run this."""
    hints = find(name).hints
    _hints_seen[name] += 1
    for number, text in enumerate(hints[: _hints_seen[name]], start=1):
        print(f"Hint {number} of {len(hints)}: {text}")
    if _hints_seen[name] < len(hints):
        print("Run this cell again for the next hint.")


def stand_ins() -> contextlib.AbstractContextManager[None]:
    """Inside `with stand_ins():`, working versions replace the answers that have not passed their check."""
    namespace: Namespace = sys._getframe(1).f_globals
    missing = {
        name: exercise.solution
        for name, exercise in catalogue().items()
        if name not in namespace or (callable(namespace[name]) and namespace[name] is not passed.get(name))
    }
    if unfinished := [name for name in missing if name in namespace]:
        print(f"Not passed yet, so working stand-ins are used here for: {', '.join(unfinished)}.")
    return replaced(namespace, missing)
