"""Every exercise of the course, by the name of the function that students write."""

import importlib
import os
import sys
from functools import cache
from pathlib import Path
from types import ModuleType

from rbmcourse import exercises, kit
from rbmcourse.checks.exercise import Exercise

FOLDER_VARIABLE = "RBMCOURSE_EXERCISES"  # Tells a grader's kernel where its copy of course/exercises is.
OWN = "own_"  # Starts the name of a module from course/exercises, here and in a handout.


@cache
def catalogue() -> dict[str, Exercise]:
    """The package's exercises, and those of the course folder that this runs in."""
    return load(Path(os.environ.get(FOLDER_VARIABLE) or kit.course_or_kit(Path.cwd()) / kit.EXERCISES))


def load(folder: Path | None) -> dict[str, Exercise]:
    """The `EXERCISES` of every module in rbmcourse.exercises and in `folder`. A course's own come first."""
    names = [path.stem for path in sorted(Path(exercises.__file__).parent.glob("[!_.]*.py"))]
    modules = {name: importlib.import_module(f"{exercises.__name__}.{name}") for name in names}
    modules |= {OWN + path.stem: _module(path) for path in own_files(folder)}
    found: dict[bool, dict[str, Exercise]] = {False: {}, True: {}}
    for name, module in modules.items():
        for exercise in module.EXERCISES:
            if found[name.startswith(OWN)].setdefault(exercise.name, exercise) is not exercise:
                raise ValueError(f"Two exercises are called {exercise.name!r}.")
    return found[False] | found[True]


def own_files(folder: Path | None) -> list[Path]:
    return sorted(folder.glob("[!_.]*.py")) if folder else []


def _module(path: Path) -> ModuleType:
    """Read afresh, since a teacher edits these while formgrader runs."""
    module = ModuleType(f"{exercises.__name__}.{OWN}{path.stem}")
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def find(name: str) -> Exercise:
    if not isinstance(name, str) or name not in catalogue():
        raise ValueError(f"Give the name of an exercise, in quotes. They are: {', '.join(catalogue())}.")
    return catalogue()[name]
