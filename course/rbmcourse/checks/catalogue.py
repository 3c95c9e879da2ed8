"""Every exercise of the course, by the name of the function that students write."""

import importlib
import pkgutil
from functools import cache

from rbmcourse import exercises
from rbmcourse.checks.exercise import Exercise


@cache
def catalogue() -> dict[str, Exercise]:
    """The `EXERCISES` of every module in rbmcourse.exercises."""
    found: dict[str, Exercise] = {}
    for module in pkgutil.iter_modules(exercises.__path__):
        for exercise in importlib.import_module(f"{exercises.__name__}.{module.name}").EXERCISES:
            if found.setdefault(exercise.name, exercise) is not exercise:
                raise ValueError(f"Two exercises are called {exercise.name!r}.")
    return found


def find(name: str) -> Exercise:
    if not isinstance(name, str) or name not in catalogue():
        raise ValueError(f"Give the name of an exercise, in quotes. They are: {', '.join(catalogue())}.")
    return catalogue()[name]
