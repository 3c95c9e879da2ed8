"""Calling a student's function in this kernel, with their helpers or the course's."""

import builtins
import contextlib
import inspect
import io
import sys
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from rbmcourse.checks.calling import Bound, Namespace, Substitute, observe, replaced
from rbmcourse.checks.catalogue import find
from rbmcourse.checks.exercise import (
    Case,
    Exercise,
    ForHelper,
    Outcome,
    Procedure,
    Recorded,
    Service,
    Symptom,
    Verdict,
)
from rbmcourse.checks.inspecting import current, globals_called, reached_by
from rbmcourse.checks.judging import Helpers

# Seconds for one call in a notebook, as under the grader's default limit.
PATIENCE = 20.0


class LocalAnswer:
    """A function in this kernel.

    `usable` gives the student's helper of a name, or None if it does not pass. When the
    function is tried with the course's helpers, it also gets the names in `seen`.
    `patience` is the seconds that a call may take, or None if the time is kept from
    outside.
    """

    def __init__(
        self,
        exercise: Exercise,
        function: Any,
        namespace: Namespace,
        usable: Callable[[str], Callable[..., Any] | None] = lambda _name: None,
        seen: Namespace | None = None,
        patience: float | None = PATIENCE,
    ):
        self.exercise = exercise
        self.function = function
        self.namespace = namespace
        self.seen = seen or {}
        self.patience = patience
        codes = reached_by(function, namespace | self.seen, exercise.uses)
        self._mentioned = {name for code in codes for name in code.co_names}
        self._called = {name for code in codes for name in globals_called(code)}
        called = [name for name in exercise.uses if name in self._mentioned]
        # A procedure's check also calls helpers that the answer itself does not.
        needed = exercise.uses if isinstance(exercise, Procedure) else called
        self._passed = {name: usable(name) for name in needed}
        self._own = {name: self._passed[name] for name in called}
        self._calls = 0

    def helpers(self) -> Helpers:
        helpers = Helpers([], [], [])
        for name, own in self._own.items():
            exercise = find(name)
            if own:
                helpers.own.append(name)
            elif not isinstance(exercise, Recorded):
                helpers.borrowed.append(name)
            elif not exercise.left_to_grader:
                helpers.lacking.append(name)
        return helpers

    def names(self, own: bool) -> Namespace:
        """The names to run it with: its helpers, and builtins that `sum = 0` hid."""
        visible = self.namespace if own else self.namespace | self.seen
        mentioned = self._mentioned & visible.keys() - {self.exercise.name}
        names = {name: current(name, visible) for name in mentioned}
        # `min = 0` may be meant as a number.
        suspects = self._called & names.keys() if own else names.keys()
        shadowed = [
            name
            for name in suspects
            if hasattr(builtins, name) and not callable(names[name])
        ]
        names |= {name: getattr(builtins, name) for name in shadowed} | {"np": np}
        for name in self.exercise.uses:
            names[name] = (own and self._own.get(name)) or stand_in(
                find(name), current(name, visible)
            )
        return names

    def call(
        self, cases: Sequence[Case], patience: float | None = None, *, own: bool
    ) -> list[Outcome]:
        """Call it on each case. What it prints is shown for the first call only."""
        patience = patience or self.patience
        outcomes = []
        for case in cases:
            self._calls += 1
            output = sys.stdout if self._calls == 1 else io.StringIO()
            with (
                replaced(self.namespace, self.names(own)),
                contextlib.redirect_stdout(output),
            ):
                outcomes.append(observe(self._function_for(case, own), case, patience))
            if outcomes[-1].error == "TimeoutError":
                break
        return outcomes

    def _function_for(self, case: Case, own: bool) -> Callable[..., Any]:
        if not isinstance(case, ForHelper):
            return self.function
        # The student's helper counts if it has passed, even if it is never called.
        helper = own and self._passed.get(case.name)
        return helper or stand_in(find(case.name), None)

    def bound(self, own: bool) -> Bound:
        """The function as experiments are to run it: with the helpers of its check."""
        return Bound(self.exercise.name, self.function, self.namespace, self.names(own))


def undefined(name: str) -> Verdict:
    advice = (
        f"There is no function called {name}. Run the cell that defines it, and keep "
        "that name for it."
    )
    return Verdict.of(Symptom.NOT_ATTEMPTED, advice)


class _StandIn(Service, Substitute):
    def __init__(self, name: str, function: Callable[..., Any], own: Any) -> None:
        super().__init__(name, function)
        self.own = own
        self.__name__ = name


def stand_in(exercise: Exercise, own: Any) -> Callable[..., Any]:
    """The course's version. It also takes the keywords of the student's own `def`."""

    def missing(*_args: Any, **_kwargs: Any) -> Any:
        raise NameError(undefined(exercise.name).advice)

    if isinstance(exercise, Recorded):
        return own if callable(own) else missing

    def solve(*args: Any, **kwargs: Any) -> Any:
        names = exercise.parameters[len(args) :] if kwargs else []
        if kwargs.keys() != set(names) and isinstance(own, FunctionType):
            names = list(inspect.signature(own).parameters)[
                len(args) : len(exercise.parameters)
            ]
        if kwargs.keys() != set(names):
            raise TypeError(f"{exercise.name} takes {', '.join(exercise.parameters)}.")
        arguments = [*args, *(kwargs[name] for name in names)]
        is_empty = any(
            isinstance(value, np.ndarray) and not value.size for value in arguments
        )
        # Or its NaN would get a later call blamed.
        if is_empty and not exercise.takes_empty_arrays:
            raise ValueError(f"{exercise.name} was given an empty array.")
        return exercise.solution(*arguments)

    return _StandIn(exercise.name, solve, own)
