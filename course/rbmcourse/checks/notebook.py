"""The student's side of the checks."""

import contextlib
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from rbmcourse.checks import cards, passing
from rbmcourse.checks.answer import stand_in
from rbmcourse.checks.calling import Namespace, Substitute, replaced
from rbmcourse.checks.catalogue import catalogue, find
from rbmcourse.checks.exercise import Exercise, Recorded
from rbmcourse.checks.inspecting import current
from rbmlib.plumbing.threads import keep_to_one_thread, one_thread

# Students' notebooks may still check these.
_RETIRED = ("count_parameters", "count_rbms", "count_updates")
_hints_seen: Counter[str] = Counter()
if shell := cards.shell():
    passing.watch_cells(shell)
    keep_to_one_thread()


class CheckFailed(AssertionError):
    """An answer is not right yet."""

    def _render_traceback_(self) -> list[str]:
        """One line for IPython to show, in place of a traceback into the checks."""
        return str(self).splitlines()[:1]


def _exercise(name: str | Callable[..., Any]) -> Exercise:
    return find(name if isinstance(name, str) else getattr(name, "__name__", ""))


def check(name: str | Callable[..., Any]) -> None:
    """Check your function called `name`, and say which mistake it makes, if any."""
    if name in _RETIRED:
        print(
            f"The course no longer has the exercise {name}. Your answer is kept, and "
            "nothing needs it."
        )
        return
    exercise = _exercise(name)
    found = passing.verdicts_in(sys._getframe(1).f_globals).judge(exercise.name)
    offer = (
        f'{found.verdict.evidence}\n\nStuck? Run hint("{exercise.name}") in a new cell.'
    )
    text = replace(found.verdict, evidence=offer).message(exercise.name)
    raises = not (found.verdict.passed or found.verdict.is_open or exercise.practice)
    if cards.shell() or not raises:
        cards.show(text, cards.verdict(exercise, found))
    if raises:
        raise CheckFailed(text)


def hint(name: str | Callable[..., Any]) -> None:
    """Show the hints for an exercise: one more each time you run this."""
    exercise = _exercise(name)
    _hints_seen[exercise.name] += 1
    for number, text in enumerate(
        exercise.hints[: _hints_seen[exercise.name]], start=1
    ):
        print(f"Hint {number} of {len(exercise.hints)}: {text}")
    if _hints_seen[exercise.name] < len(exercise.hints):
        print("Run this cell again for the next hint.")


def stand_ins() -> contextlib.AbstractContextManager[None]:
    """In `with stand_ins():`, the course's version replaces any that has not passed."""
    return _standing_in(sys._getframe(1).f_globals)


@contextlib.contextmanager
def _standing_in(namespace: Namespace) -> Iterator[None]:
    functions = {
        name: _Switch(exercise, namespace)
        for name, exercise in catalogue().items()
        if not exercise.practice and callable(namespace.get(name, callable))
    }
    try:
        with replaced(namespace, functions), one_thread():
            yield
    finally:
        used = [name for name, function in functions.items() if function.stood_in]
        private = [name for name in used if isinstance(find(name), Recorded)]
        if private:
            print(
                "Not passed yet, and with no stand-in, so this may be wrong: "
                f"{', '.join(private)}."
            )
        used = [name for name in used if name not in private]
        verdicts = passing.verdicts_in(namespace)
        slow = [name for name in used if verdicts.has_passed(name, functions[name].own)]
        wrong = [name for name in used if name not in slow]
        for reason, names in (("Not passed yet", wrong), ("Too slow", slow)):
            if names:
                print(
                    f"{reason}, so working stand-ins are used here for: "
                    f"{', '.join(names)}."
                )


class _Switch(Substitute):
    """The student's function or the course's, decided at the first call."""

    def __init__(self, exercise: Exercise, namespace: Namespace) -> None:
        self.exercise = exercise
        self.namespace = namespace
        self.__name__ = exercise.name
        self.own = current(exercise.name, namespace)
        self.stood_in = False
        self._function: Callable[..., Any] | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not self._function:
            own = passing.verdicts_in(self.namespace).usable(self.exercise.name)
            self._function = own or stand_in(self.exercise, self.own)
            self.stood_in = not own
        if self.exercise.in_place:
            args = tuple(
                value.copy() if isinstance(value, np.ndarray) else value
                for value in args
            )
        return _as_checked(self._function(*args, **kwargs))


def _as_checked(result: Any) -> Any:
    """Turn lists of numbers into arrays, since a check accepts either."""
    if isinstance(result, list):
        with contextlib.suppress(ValueError):
            return np.array(result)
    if isinstance(result, list | tuple | Iterator):
        return tuple(map(_as_checked, result))
    return np.asarray(result) if isinstance(result, np.matrix) else result
