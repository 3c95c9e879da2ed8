"""Calling a student's function and noting what it does. This runs in the student's kernel."""

import builtins
import contextlib
import copy
import itertools
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from types import FrameType
from typing import Any

import numpy as np

from rbmcourse.checks.catalogue import find
from rbmcourse.checks.exercise import Case, Exercise, Outcome, Service
from rbmcourse.checks.values import plain

Namespace = dict[str, Any]
_READY_MADE = {"rbmlib", "rbmcourse", "sklearn"}
_ABSENT = object()


def observe(function: Callable[..., Any], case: Case) -> Outcome:
    """Call `function` on a copy of the case."""
    arguments, outcome = copy.deepcopy(case), Outcome()
    try:
        with _quiet(), _watch_for_borrowing(outcome):
            result = function(*arguments.values())
            if isinstance(result, Iterator):  # Such as zip(...), which does its work only when read.
                result = tuple(itertools.islice(result, 100_000))
        outcome.value = plain(result)
    except (Exception, SystemExit) as error:
        outcome.error, outcome.detail = type(error).__name__, _describe(error)
    for name, argument in arguments.items():
        if isinstance(argument, Service):
            outcome.log += argument.log
        elif isinstance(argument, np.random.Generator):
            outcome.drew = argument.bit_generator.state != case[name].bit_generator.state
        elif _contents(argument) != _contents(case[name]):
            outcome.changed = name
    return outcome


def assistance(exercise: Exercise, namespace: Namespace) -> Namespace:
    """Names that shield an answer from the rest of the notebook, such as a buggy helper or `sum = 0`."""
    shadowed = {name: value for name, value in vars(builtins).items() if name in namespace and name[0] != "_"}
    return shadowed | {"np": np} | {name: Service(name, find(name).solution) for name in exercise.uses}


@contextlib.contextmanager
def replaced(namespace: Namespace, values: Mapping[str, Any]) -> Iterator[None]:
    """Rebind some names for a while."""
    before = {name: namespace.get(name, _ABSENT) for name in values}
    namespace.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if namespace.get(name) is not values[name]:  # Assigned in the meantime, so not ours to undo.
                continue
            if value is _ABSENT:
                namespace.pop(name, None)
            else:
                namespace[name] = value


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """A warning is no reason to fail, and stock nbgrader gives zero to a test that writes to stderr."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):  # noqa: SIM117
        with contextlib.redirect_stderr(sys.stdout):
            yield


@contextlib.contextmanager
def _watch_for_borrowing(outcome: Outcome) -> Iterator[None]:
    """Note any call into a ready-made solution, under whatever name it was imported."""

    def on_call(frame: FrameType, _event: str, _argument: Any) -> None:
        module = str(frame.f_globals.get("__name__"))
        if module.partition(".")[0] not in _READY_MADE or outcome.borrowed or module == __name__:
            return
        for caller, _ in traceback.walk_stack(frame):
            if caller.f_code is Service.__call__.__code__:  # Supplied by the check itself.
                return
            if caller.f_code is observe.__code__:
                break
        outcome.borrowed = f"{module}.{frame.f_code.co_name}"

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)


def _contents(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument.shape, argument.tobytes()
    if isinstance(argument, list | tuple):
        return [_contents(item) for item in argument]
    return argument if isinstance(argument, int | float) else None


def _describe(error: BaseException) -> str:
    """The message, and the deepest line of the student's own code."""
    frames = list(traceback.walk_tb(error.__traceback__))[1:]
    own = [pair for pair in frames if pair[0].f_globals is frames[0][0].f_globals]
    where = [f"\nin {at.name}, at: {at.line}" for at in traceback.StackSummary.extract(iter(own)) if at.line]
    message = str(error)[:300]
    for frame, _ in frames:
        if frame.f_code is Service.__call__.__code__:  # Its own message would be about code they never wrote.
            name = frame.f_locals["self"].name
            message = f"`{name}` cannot use the arguments that it gets here. Check their order and shapes."
    return message + "".join(where[-1:])[:200]
