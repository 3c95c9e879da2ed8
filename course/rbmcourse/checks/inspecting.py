"""Reading a student's function, for the names that it uses."""

import builtins
import dis
import inspect
from collections.abc import Iterator, Sequence
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from rbmcourse.checks.calling import Namespace, Substitute


def current(name: str, namespace: Namespace) -> Any:
    """The student's function, even inside `with stand_ins():`."""
    value = namespace.get(name)
    return (
        value.own if isinstance(value, Substitute) and value.__name__ == name else value
    )


def names_read(function: Any, namespace: Namespace) -> Namespace:
    """The notebook's variables that the function reads, directly or not."""
    codes = reached_by(function, namespace, exercises=())
    names = {step.argval for code in codes for step in _global_loads(code)}
    shielded = {"np", *vars(builtins)}
    return {name: current(name, namespace) for name in names - shielded}


def reached_by(
    function: Any, namespace: Namespace, exercises: Sequence[str]
) -> list[CodeType]:
    """Its code, and that of the student's other functions which it uses."""
    found: list[CodeType] = []
    waiting = [function]
    while waiting:
        caller = inspect.unwrap(waiting.pop())
        if isinstance(caller, FunctionType) and caller.__code__ not in found:
            codes = list(_with_inner_functions(caller.__code__))
            found += codes
            names = {name for code in codes for name in code.co_names} - set(exercises)
            helpers = (current(name, namespace) for name in names)
            waiting += [
                h
                for h in helpers
                if getattr(h, "__globals__", None) is caller.__globals__
            ]
    return found


def _with_inner_functions(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner_functions(constant)


@cache
def _global_loads(code: CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]


def globals_called(code: CodeType) -> set[str]:
    """The global names that are called. Python loads a NULL along with each."""
    return {step.argval for step in _global_loads(code) if "NULL" in step.argrepr}
