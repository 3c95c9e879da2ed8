"""Every exercise of the course, by the name of the function that students write."""

import difflib
import importlib
import os
import pickle
import re
import sys
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType

from rbmcourse import kit
from rbmcourse.checks import recording
from rbmcourse.checks.exercise import Exercise
from rbmcourse.checks.keys import Key
from rbmcourse.errors import CourseError, located

# Tells a grader's kernel where the course's own exercises are.
FOLDER_VARIABLE = "RBMCOURSE_EXERCISES"
_PACKAGES_OWN = kit.PACKAGE / "exercises"  # Found by their folder, as a teacher's are.
GIVEN = _PACKAGES_OWN / "own"  # Where a handout has them.
_RECORDED = ".recorded"


@cache
def catalogue() -> dict[str, Exercise]:
    """The package's exercises, and those of the course folder that this runs in."""
    folder = os.environ.get(FOLDER_VARIABLE)
    return load(
        own_files(Path(folder or kit.course_or_kit(Path.cwd()) / kit.EXERCISES))
    )


def load(files: Sequence[Path]) -> dict[str, Exercise]:
    """The `EXERCISES` of rbmcourse.exercises and of a course's own `files`.

    A course's own exercise replaces one of the kit's that has the same name.
    """
    ours = [module.EXERCISES for module in _package_modules()]
    return (
        _by_name(ours)
        | _by_name(list(own(own_files(GIVEN)).values()))
        | _by_name(list(own(files).values()))
    )


def keys(files: Sequence[Path], assignment: str) -> list[Key]:
    """The `KEYS` of the same modules. A course's own come last, and so override."""
    modules = _package_modules() + [
        _module(path) for path in files if path.suffix == ".py"
    ]
    return [
        key
        for module in modules
        for key in getattr(module, "KEYS", [])
        if key.assignment == assignment
    ]


def _package_modules() -> list[ModuleType]:
    paths = sorted(_PACKAGES_OWN.glob("[!_.]*.py"))
    return [
        importlib.import_module(f"rbmcourse.exercises.{path.stem}") for path in paths
    ]


def _by_name(modules: Sequence[Sequence[Exercise]]) -> dict[str, Exercise]:
    found: dict[str, Exercise] = {}
    for module in modules:
        for exercise in module:
            if found.setdefault(exercise.name, exercise) is not exercise:
                raise CourseError(f"Two exercises are called {exercise.name!r}.")
    return found


def own_files(folder: Path) -> list[Path]:
    return sorted([*folder.glob("[!_.]*.py"), *folder.glob(f"[!_.]*{_RECORDED}")])


def needed(
    folder: Path, names: Collection[str], assignment: str = ""
) -> tuple[list[Path], set[str]]:
    """The course's files that these exercises or this assignment's keys are in.

    Also returns the names, with those of the exercises that they use. A file that
    cannot be loaded is an error only if it may be one of these, so that a slip in next
    week's file stops nothing.
    """
    defined: dict[Path, Sequence[Exercise]] = {}
    broken: dict[Path, CourseError] = {}
    with_keys = []
    for path in own_files(folder):
        try:
            defined[path] = own([path]).get(path, [])
            if path.suffix == ".py" and _has_keys(path, assignment):
                with_keys.append(path)
        except CourseError as error:
            broken[path] = error
    known = load([]) | {each.name: each for found in defined.values() for each in found}
    wanted = set(names)
    while (
        new := {use for name in wanted & known.keys() for use in known[name].uses}
        - wanted
    ):
        wanted |= new
    for path, failure in broken.items():
        text = path.read_text(encoding="utf-8", errors="replace")
        quoted = set(re.findall(r"""["'](\w+)["']""", text))
        has_keys = assignment in quoted and "KEYS" in text
        if has_keys or quoted & wanted or wanted - known.keys():
            raise failure
    files = [
        path
        for path, found in defined.items()
        if path in with_keys or wanted & {each.name for each in found}
    ]
    return files, wanted


def _has_keys(path: Path, assignment: str) -> bool:
    found = getattr(sys.modules[recording.OWN_MODULES + path.stem], "KEYS", [])
    return any(key.assignment == assignment for key in found)


def own(files: Sequence[Path]) -> dict[Path, Sequence[Exercise]]:
    """A course's own exercises, by file. Not cached, since a teacher edits them."""
    found = {}
    for path in files:
        if path.suffix == _RECORDED:
            found[path] = pickle.loads(path.read_bytes())
        elif found_here := getattr(_module(path), "EXERCISES", []):
            found[path] = found_here
    return found


def _module(path: Path) -> ModuleType:
    module = ModuleType(recording.OWN_MODULES + path.stem)
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:  # A teacher's module can raise anything.
        raise CourseError(
            f"The exercises cannot be loaded. {located(path, error)}"
        ) from None
    if not hasattr(module, "EXERCISES") and not hasattr(module, "KEYS"):
        raise CourseError(f"{path} defines neither EXERCISES nor KEYS.")
    return module


def recorded(path: Path, module: Sequence[Exercise]) -> tuple[str, bytes]:
    """The name and the content of the file that takes a module's place."""
    try:
        return path.stem + _RECORDED, pickle.dumps(
            [recording.record(exercise) for exercise in module]
        )
    except Exception as error:  # A teacher's functions can raise anything.
        raise CourseError(
            f"The exercises fail on their own cases. {located(path, error)}"
        ) from None


def for_kernel(own_modules: Sequence[Path]) -> dict[str, bytes]:
    """The course's own exercises, as files for a student's kernel.

    Students' code can read them, so a module goes as code only if it has to run there.
    """
    helpers = {
        name for exercise in load(own_modules).values() for name in exercise.uses
    }
    modules = own(own_modules)
    files: dict[str, bytes] = {}
    for path, module in modules.items():
        folder = path.parent
        name, content = recorded(path, module)
        if any(
            exercise.name in helpers or recording.inputs_hold_code(exercise)
            for exercise in module
        ):
            data = [
                file
                for file in kit.files_under(folder)
                if file not in own_files(folder)
            ]
            files |= {
                file.relative_to(folder).as_posix(): file.read_bytes()
                for file in (path, *data)
            }
        else:
            files[name] = content
    return files


class NoSuchExercise(ValueError):
    def _render_traceback_(self) -> list[str]:
        """One line for IPython to show, in place of a traceback into the checks."""
        return [str(self)]


def find(name: str) -> Exercise:
    if name in catalogue():
        return catalogue()[name]
    if not name:
        raise NoSuchExercise('Give a name in quotes, as in check("fit_ridge").')
    typed = name.strip().casefold()
    longer = [each for each in catalogue() if each.startswith(typed)]
    nearest = difflib.get_close_matches(typed, catalogue(), 1, 0.7) or longer
    nearest = nearest or difflib.get_close_matches(typed, catalogue(), 1, 0)
    raise NoSuchExercise(f'There is no exercise "{name}". Did you mean "{nearest[0]}"?')
