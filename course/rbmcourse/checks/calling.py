"""Calling a student's function, in their kernel, and noting what it does."""

import _thread
import contextlib
import copy
import itertools
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from types import FrameType
from typing import Any

import numpy as np

from rbmcourse.checks.errors import explain
from rbmcourse.checks.exercise import Case, Outcome, Service
from rbmcourse.checks.values import plain

Namespace = dict[str, Any]
_READY_MADE = {"rbmlib", "rbmcourse", "sklearn"}
_ABSENT = object()


def _stopwatch() -> Callable[[], float]:
    """The processor's seconds from now on, which a busy machine does not add to.

    Windows counts those in steps of 16 ms, so the time on the clock caps them.
    """
    worked = time.thread_time()
    passed = time.perf_counter()
    return lambda: min(time.thread_time() - worked, time.perf_counter() - passed)


def observe(
    function: Callable[..., Any], case: Case, patience: float | None = None
) -> Outcome:
    """Call `function` on a copy of the case, for at most `patience` seconds."""
    arguments = copy.deepcopy(dict(case))
    outcome = Outcome()
    elapsed = _stopwatch()
    try:
        with _quiet(), _time_limit(patience), _watch_for_borrowing(outcome):
            result = function(*arguments.values())
            # Such as zip(...), which does its work only when read.
            if isinstance(result, Iterator):
                result = tuple(itertools.islice(result, 100_000))
        outcome.value = plain(result)
    except (Exception, SystemExit) as error:
        outcome.error = type(error).__name__
        outcome.seconds = elapsed()
        with _quiet(), contextlib.suppress(TimeoutError), _time_limit(1.0):
            outcome.detail = (
                str(error) if isinstance(error, TimeoutError) else explain(error)
            )
    else:
        outcome.seconds = elapsed()
    for name, argument in arguments.items():
        if isinstance(argument, Service):
            outcome.log += argument.log
        elif isinstance(argument, np.random.Generator):
            outcome.drew = (
                argument.bit_generator.state != case[name].bit_generator.state
            )
        elif _contents(argument) != _contents(case[name]):
            outcome.changed.append(name)
    return outcome


class replaced(contextlib.AbstractContextManager[None]):
    """Rebind some names inside a `with` block.

    It is a class for speed, since a helper may be called a million times inside one.
    """

    def __init__(self, namespace: Namespace, values: Mapping[str, Any]) -> None:
        self.namespace = namespace
        self.values = values

    def __enter__(self) -> None:
        self.before = [self.namespace.get(name, _ABSENT) for name in self.values]
        self.namespace.update(self.values)

    def __exit__(self, *_error: object) -> None:
        for (name, value), old in zip(self.values.items(), self.before, strict=True):
            # Assigned in the meantime, so not ours to undo.
            if self.namespace.get(name) is not value:
                continue
            if old is _ABSENT:
                del self.namespace[name]
            else:
                self.namespace[name] = old


class Substitute:
    """Something that takes the name of a student's function for a while."""

    __name__: str
    own: Any  # That function.


class Bound(Substitute):
    """A function that sees these `names`, whatever the notebook has under them."""

    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        namespace: Namespace,
        names: Namespace,
    ) -> None:
        self.__name__ = name
        self.own = function
        self._namespace = namespace
        self._names = names

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with replaced(self._namespace, self._names):
            return self.own(*args, **kwargs)


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Hide warnings. Stock nbgrader gives zero to a test that writes to stderr."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):  # noqa: SIM117
        with contextlib.redirect_stderr(sys.stdout):
            yield


@contextlib.contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    """Raise TimeoutError after `seconds`, by interrupting as the stop button does."""
    if not seconds or threading.current_thread() is not threading.main_thread():
        yield
        return
    rang = threading.Event()

    def ring() -> None:
        rang.set()
        _thread.interrupt_main()

    # A program that a script started in the background ignores interrupts.
    earlier_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(seconds, ring)
    timer.start()
    try:
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
    except KeyboardInterrupt:
        if not rang.is_set():
            raise
        raise TimeoutError(f"Your function ran for more than {seconds:g} s.") from None
    finally:
        signal.signal(signal.SIGINT, earlier_handler)


@contextlib.contextmanager
def _watch_for_borrowing(outcome: Outcome) -> Iterator[None]:
    """Note any call into a ready-made solution, under whatever name it was imported."""

    written: list[str] = []  # The names in the function that made the first such call.

    def on_call(frame: FrameType, _event: str, _argument: Any) -> None:
        module = str(frame.f_globals.get("__name__"))
        package = module.partition(".")[0]
        is_checking = module == __name__ or frame.f_code is Service.__call__.__code__
        # In the grader's kernel, `display` and `plt.show` pass through it.
        is_runner = module.startswith("rbmcourse.runner.")
        if package not in _READY_MADE or is_checking or is_runner:
            return
        if not outcome.borrowed and frame.f_back:
            outcome.borrowed = package
            written.extend(frame.f_back.f_code.co_names)
        # A wrapper may come first, and the student never wrote its name.
        if frame.f_code.co_name in written and "._" not in module:
            outcome.borrowed = f"{module}.{frame.f_code.co_name}"
            written.clear()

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
    if isinstance(argument, dict):
        return {key: _contents(item) for key, item in argument.items()}
    return argument if isinstance(argument, int | float | str | set) else None
