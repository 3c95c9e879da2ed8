"""Synthetic submissions, and running the commands."""

import os
import subprocess
import sys

import nbformat
from nbgrader.utils import determine_grade

from rbmcourse import kit
from rbmcourse.grading.cells import exercise_of, grade_id, record, role
from rbmcourse.grading.execute import execute
from rbmcourse.grading.kernel import Kernel, Limits
from rbmcourse.grading.rebuild import rebuild

ASSIGNMENTS = sorted(kit.releases(kit.ROOT))


def master(name="hw1_ridge"):
    return nbformat.read(kit.ROOT / "assignments" / "source" / name / f"{name}.ipynb", 4)


def release(name="hw1_ridge"):
    return nbformat.read(kit.releases(kit.ROOT)[name], 4)


def cell(notebook, name):
    return next(c for c in notebook.cells if grade_id(c) == name)


def position(notebook, name):
    return [grade_id(c) for c in notebook.cells].index(name)


def solved(name="hw1_ridge", figures=False, **answers):
    """The release with every function and written answer filled in, but for the given `answers`."""
    notebook, solutions = release(name), master(name)
    functions = {exercise_of(c) for c in notebook.cells}
    for c in notebook.cells:
        if role(c) == "written":
            c.source = "A synthetic written answer."
        elif role(c) == "answer" and (figures or grade_id(c) in functions):
            c.source = cell(solutions, grade_id(c)).source
        c.source = answers.get(grade_id(c), c.source)
    return notebook


def without_experiments(notebook):
    """Only the set-up, the functions, their checks and the text, which is quicker to run."""
    keep = {"setup"} | {exercise_of(c) for c in notebook.cells}
    notebook.cells = [
        c for c in notebook.cells if c.cell_type != "code" or exercise_of(c) or grade_id(c) in keep
    ]
    return notebook


def grade(submitted, template, limits=None, hidden=None):
    limits = limits or Limits()
    notebook = rebuild(template, submitted)
    execute(notebook, "a private seed", limits, lambda: Kernel(limits, hidden))
    return notebook


def scores(notebook):
    return {exercise_of(c) or grade_id(c): determine_grade(c)[0] for c in notebook.cells if role(c) == "test"}


def full_marks(notebook):
    tests = [c for c in notebook.cells if role(c) == "test"]
    return {exercise_of(c) or grade_id(c): c.metadata.nbgrader.points for c in tests}


def mistakes(notebook):
    return {exercise_of(c): record(c)["mistake"] for c in notebook.cells if record(c).get("mistake")}


def run(module, *arguments, cwd, expect=0, python=sys.executable, **environment):
    """Run `python -m module`, check its exit code, and return everything that it printed."""
    result = subprocess.run(
        [str(python), "-m", module, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"PYTHONUTF8": "1"} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert result.returncode == expect, result.stdout
    return result.stdout
