"""The grader's helper inside a student's kernel. It finds answers, and calls them.

It never learns the private seed or an expected result, and it decides nothing.
"""

import base64
import contextlib
import json
import os
import pickle
import signal
import sys
import time
import warnings
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import numpy.testing
import zmq
from IPython import get_ipython

from rbmcourse.checks import passing
from rbmcourse.checks.answer import LocalAnswer
from rbmcourse.checks.calling import Namespace
from rbmcourse.checks.catalogue import catalogue
from rbmcourse.checks.exercise import Case
from rbmcourse.checks.values import plain, to_json
from rbmcourse.runner import figures
from rbmcourse.runner.names import GivenNames

_GUARDED = (
    "builtins",
    "math",
    "numpy",
    "matplotlib.pyplot",
    "rbmlib",
    "rbmcourse.checks",
)
_shell: Any = get_ipython()
_context = zmq.Context()
_modules: dict[ModuleType, Namespace] = {}
_given = GivenNames()
_verdicts = passing.Verdicts(_shell.user_ns, judges_when_needed=False, patience=None)
_previous: Namespace = {}
_folder = [Path.cwd()]  # Where the assignment's own cells have left the kernel.
# For each exercise, by cell: the function defined there, and the names that it could
# see at the time.
_versions: dict[str, dict[int, tuple[Any, Namespace]]] = {}


def serve(address: str, first_request: bytes) -> None:
    """Answer the grader's requests, until an empty one comes.

    A request is a pickle, of the name of a function below and its arguments. An answer
    is JSON, since a pickle from a student's kernel could run code in the grader.
    """
    request = base64.b64decode(first_request)
    with _context.socket(zmq.DEALER) as socket:
        socket.set_string(zmq.ROUTING_ID, _shell.get_parent()["header"]["msg_id"])
        socket.connect(address)
        while request:
            name, arguments = pickle.loads(request)
            result = globals()[name](*arguments)
            # As after a cell. It closes the figures that a student's function drew.
            _shell.events.trigger("post_execute")
            answer = json.dumps({"result": result}, ensure_ascii=False)
            socket.send(answer.encode("utf-8", "replace"))
            request = socket.recv()


def prepare(max_file_bytes: int) -> None:
    # A stray exit() would end the kernel during some later cell.
    _shell.ask_exit = lambda: None
    figures.keep(_shell)
    _shell.ast_transformers.append(_given)
    # The kernel cannot reply without them.
    streams = {"stdout": sys.stdout, "stderr": sys.stderr}
    _shell.events.register("post_execute", lambda: vars(sys).update(streams))
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    after_cell(-1, locked=True)


def before_locked_cell(asked_for: frozenset[str]) -> None:
    """Undo any changes of names and settings that could upset a test."""
    _given.protect(_shell.user_ns, asked_for)
    np.seterr(divide="warn", over="warn", under="ignore", invalid="warn")
    warnings.simplefilter("default", RuntimeWarning)


def undo_strays(in_answers: frozenset[str]) -> bool:
    return _given.lend(_shell.user_ns, in_answers)


def after_cell(index: int, locked: bool) -> None:
    """Undo the cell's changes of folder and of libraries, and note its answers."""
    if sys.platform != "win32":
        signal.alarm(0)  # A timer that it left running would ring during a check.
    _given.give_back(_shell.user_ns)
    _shell.user_ns[passing.VARIABLE] = _verdicts
    # The data lies beside the notebook here, wherever the student kept it.
    if locked:
        _folder[0] = Path.cwd()
    os.chdir(_folder[0])
    for module, contents in _modules.items():
        vars(module).update(contents)
    if matplotlib := sys.modules.get("matplotlib"):
        vars(matplotlib)["use"] = lambda *_, **__: None
        if "inline" not in str(matplotlib.rcParams._get("backend")):
            _shell.enable_matplotlib()
    names = {
        name: value
        for name, value in _shell.user_ns.items()
        if callable(value) or isinstance(value, ModuleType | Number)
    }
    new = {
        name: value for name, value in names.items() if value is not _previous.get(name)
    }
    _previous.update(new)
    if locked:
        _given.provided.update(
            {
                name: value
                for name, value in new.items()
                if not isinstance(value, Number)
            }
        )
        _remember_libraries()
        return
    for name in new.keys() & catalogue().keys():
        if callable(new[name]):
            _versions.setdefault(name, {})[index] = new[name], names


def _remember_libraries() -> None:
    for name, module in list(sys.modules.items()):
        if name.startswith(_GUARDED) and "._" not in name and module not in _modules:
            public = {
                key: value
                for key, value in vars(module).items()
                if not key.startswith("_")
            }
            _modules[module] = {
                key: value for key, value in public.items() if callable(value)
            }


def definitions(name: str) -> list[int]:
    """The cells that have defined this exercise's function."""
    return list(_versions.get(name, {}))


def _answer(name: str, index: int) -> LocalAnswer:
    function, names_then = _versions[name][index]
    return _verdicts.answer(name, function, names_then | _given.provided)


def helpers(name: str, index: int) -> list[list[str]]:
    return list(_answer(name, index).helpers())


def call(
    name: str, index: int, cases: list[Case], patience: float | None, own: bool
) -> list[dict[str, Any]]:
    """Call an answer on the first few cases.

    It returns after a moment, so that a slow case has the whole time limit to itself.
    """
    answer = _answer(name, index)
    outcomes = []
    pause = time.monotonic() + 0.1
    with (
        Path(os.devnull).open("w", encoding="utf-8") as sink,
        contextlib.redirect_stdout(sink),
    ):
        for case in cases:
            outcomes += answer.call([case], patience, own=own)
            if time.monotonic() > pause:
                break
    return [vars(outcome) | {"value": to_json(outcome.value)} for outcome in outcomes]


def variables(names: list[str]) -> dict[str, Any]:
    return {name: to_json(plain(_shell.user_ns.get(name))) for name in names}


def accept(name: str, index: int, own: bool, slow: bool) -> None:
    """Let the cells further down use this answer, as they would after `check`."""
    _shell.user_ns[name] = _previous[name] = _versions[name][index][0]
    _verdicts.accept(_answer(name, index), own, slow)
