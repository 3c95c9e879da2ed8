"""Synthetic submissions, and running the commands."""

import linecache
import os
import subprocess
import sys
import sysconfig
import venv
from functools import partial
from pathlib import Path

import nbformat

from rbmcourse import kit
from rbmcourse.checks.catalogue import catalogue
from rbmcourse.course_folder.settings import load_course
from rbmcourse.grading import pipeline
from rbmcourse.grading.run import isolation, sandbox
from rbmcourse.notebook.cells import exercise_of, grade_id, role
from rbmcourse.notebook.history import Assignment, outline
from rbmcourse.notebook.questions import questions
from rbmcourse.notebook.repair.rebuild import rebuild
from rbmcourse.runner.execute import execute
from rbmcourse.runner.kernel import KernelSetup
from rbmcourse.runner.results import Limits
from rbmcourse.wording import sentences

ASSIGNMENTS = sorted(kit.releases(kit.ROOT))


def master(name="hw1_ridge"):
    return nbformat.read(
        kit.ROOT / "assignments" / "source" / name / f"{name}.ipynb", 4
    )


def release(name="hw1_ridge"):
    return nbformat.read(kit.releases(kit.ROOT)[name], 4)


def cell(notebook, name):
    return next(c for c in notebook.cells if grade_id(c) == name)


def position(notebook, name):
    return [grade_id(c) for c in notebook.cells].index(name)


def solved(name="hw1_ridge", figures=False, **answers):
    """The release with every function and written answer filled in, but for the given
    `answers`.
    """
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
    """With no code but the setup, the functions and their checks."""
    functions = {"setup", *(exercise_of(c) for c in notebook.cells)} - {None, ""}
    notebook.cells = [
        c
        for c in notebook.cells
        if c.cell_type != "code" or exercise_of(c) or grade_id(c) in functions
    ]
    return notebook


def run_cell(source, namespace):
    """As IPython does, which lets a verdict quote the line that failed."""
    name = f"<cell {hash(source)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    exec(compile(source, name, "exec"), namespace)
    return namespace


def assignment(*releases, master=None):
    """Of an assignment that has had these releases, the current one first."""
    return Assignment(
        "hw1_ridge", releases[0], tuple(map(outline, releases)), {}, master
    )


class Graded:
    """A notebook put through the repair and run steps."""

    def __init__(self, submitted, template, limits=None, hidden=None, master=None):
        confine = None if hidden is None else partial(sandbox.wrap, hidden=hidden)
        setup = KernelSetup(limits or Limits(), "a private seed", confine=confine)
        self.result, self.notebook = execute(
            rebuild(assignment(template, master=master), submitted), catalogue(), setup
        )
        tests = [
            (q, self.result.outcomes[q.id]) for q in questions(template) if q.automatic
        ]
        self.scores = {q.name: q.points * outcome.share for q, outcome in tests}
        self.mistakes = {
            q.name: outcome.verdict.mistake
            for q, outcome in tests
            if outcome.verdict.mistake
        }
        self.notes = sentences(self.result.notes)


def allow_no_isolation(root):
    """The tests' code is our own, so they also run on a machine that has no sandbox."""
    if not isolation.available():
        with (root / kit.CONFIG).open("a", encoding="utf-8") as config:
            config.write("c.ExecuteChecks.isolate = False\n")
    return root


def grade_class(root, name, source=None, limits=None, **options):
    """`rbmcourse grade`, in this process. Returns what it said."""
    said = []
    request = pipeline.Request(source, say=said.append, **options)
    pipeline.grade(load_course(root, limits), name, request)
    return "\n".join(said)


def run(module, *arguments, cwd, expect=0, python=sys.executable, **environment):
    """Run `python -m module`, check its exit code, and return everything that it
    printed.
    """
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


def install(source, folder):
    """An environment with this one's third-party packages and no sight of the checkout,
    with no network.
    """
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    Path(paths["purelib"], "dependencies.pth").write_text(
        sysconfig.get_path("purelib"), encoding="utf-8"
    )
    python = Path(paths["scripts"], "python")
    options = [
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--ignore-installed",
        "--no-compile",
    ]
    run("pip", "install", *options, source, cwd=folder, python=python)
    return python
