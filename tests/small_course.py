"""A cut-down hw1_ridge for the tests of grading, with one question tested by plain
asserts.
"""

import copy
import csv
import re
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook
from nbgrader.preprocessors import (
    ClearHiddenTests,
    ClearSolutions,
    ComputeChecksums,
    LockCells,
)

from rbmcourse import kit
from rbmcourse.authoring.release import release
from rbmcourse.checks.exercise import Verdict
from rbmcourse.course_folder.settings import load_course
from rbmcourse.grading.gradebook.opening import open_records
from rbmcourse.notebook.cells import grade_id
from rbmcourse.notebook.questions import answer_cells, answers
from rbmcourse.runner.results import QuestionResult, Result
from support import allow_no_isolation, cell, grade_class, master

NAME = "hw1_ridge"
N = f"{NAME}.ipynb"
KEPT = ["title", "setup", "add_ones", "check_add_ones", "ask_proof", "proof"]
KEPT += [
    "part2",
    "fit_ridge",
    "check_fit_ridge",
    "ask_classify",
    "classify",
    "check_classify",
]
FULL = {"add_ones": 0.25, "fit_ridge": 1, "classify": 0.25, "test_double": 0.5}
WRONG = {
    "fit_ridge": "def fit_ridge(X, y, lam):\n    A = add_ones(X)\n"
    "    return np.linalg.solve(A.T @ A + lam * np.eye(len(A.T)), A.T @ y)",
    "double": "def double(x):\n    return x * x",
}
TEST = "assert np.allclose(double(2), 4)\n### BEGIN HIDDEN TESTS\n"
TEST += "assert np.allclose(double(3177), 6354)\n### END HIDDEN TESTS"


def graded_cell(name, source, **flags):
    entry = {
        "schema_version": 3,
        "grade_id": name,
        "grade": False,
        "solution": False,
        "locked": False,
    } | flags
    return new_code_cell(source, id=name, metadata={"nbgrader": entry})


@cache
def _both():
    source = master()
    source.cells = [c for c in source.cells if grade_id(c) in KEPT]
    cell(
        source, "setup"
    ).source = "import numpy as np\nfrom rbmcourse.checks import check, hint, stand_ins"
    for c in source.cells:  # Tests change the points freely, so no heading states them.
        c.source = re.sub(
            r"(?m)(?<=.) \([\d.]+(, written| points)?\)$|10 points, ", "", c.source
        )
    source.cells += [
        graded_cell(
            "double",
            "def double(x):\n    ### BEGIN SOLUTION\n"
            "    return 2 * x\n    ### END SOLUTION",
            solution=True,
        ),
        graded_cell("test_double", TEST, grade=True, locked=True, points=0.5),
    ]
    released = copy.deepcopy(source)
    for step in (LockCells, ClearSolutions, ClearHiddenTests, ComputeChecksums):
        released, _ = step().preprocess(released, {})
    return source, released


def small_release():
    return copy.deepcopy(_both()[1])


def answered(**given):
    """A synthetic submission: right, but for the answers `given`."""
    notebook = small_release()
    for c, worked in zip(notebook.cells, _both()[0].cells, strict=True):
        if c.metadata.nbgrader.solution:
            code = "\n".join(
                line for line in worked.source.splitlines() if "###" not in line
            )
            c.source = given.get(
                grade_id(c), code if c.cell_type == "code" else "My proof."
            )
    return notebook


def pretend_to_run(work, _exercises, _setup):
    notebook, outcomes = work.notebook, {}
    digests = answers(notebook)
    for question, places in answer_cells(notebook):
        right = not any(
            notebook.cells[place].source.strip() in WRONG.values() for place in places
        )
        if question.automatic:
            verdict = Verdict(True) if right else Verdict(False, "wrong result")
            outcomes[question.id] = QuestionResult(
                float(right), digests[question.id], verdict
            )
        else:
            outcomes[question.id] = QuestionResult(
                0.0 if question.id in work.blank else None, digests[question.id]
            )
    return Result(outcomes=outcomes, notes=work.notes), notebook


def make_small_course(root):
    for step, notebook in zip(("source", "release"), _both(), strict=True):
        (root / "assignments" / step / NAME).mkdir(parents=True)
        nbformat.write(notebook, root / "assignments" / step / NAME / f"{NAME}.ipynb")
    kit.copy_missing(kit.ROOT / kit.CONFIG, root / kit.CONFIG)
    allow_no_isolation(root)
    with open_records(load_course(root)):  # A new gradebook takes seconds to make.
        return root


def as_bytes(content):
    return (
        content if isinstance(content, bytes) else nbformat.v4.writes(content).encode()
    )


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, as_bytes(content))
    return path


def write_folder(folder, members):
    for name, content in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def results(root):
    return root / "course" / "results" / NAME


def table(path, key="student"):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


def grades(root):
    return table(results(root) / "grades.csv")


def summary(rows):
    return {student: (row["status"], row["score"]) for student, row in rows.items()}


def feedback(root, student):
    return (results(root) / "feedback" / f"{student}.html").read_text(encoding="utf-8")


def gradebook(root):
    return Gradebook(load_course(root).db_url, "capacity")


def mark(root, student, score, comment=None, question="proof"):
    """As formgrader does it."""
    with gradebook(root) as book:
        grade = book.find_grade(question, NAME, NAME, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(
                question.removeprefix("check_"), NAME, NAME, student
            ).manual_comment = comment
        book.db.commit()


def download(root, members, **options):
    """Grade a new zip of these files, and return what was said."""
    folder = Path(tempfile.mkdtemp(dir=root.parent))
    return grade_class(
        root, NAME, write_zip(folder / "download.zip", members), **options
    )


def configure(root, *lines):
    with (root / kit.CONFIG).open("a", encoding="utf-8") as config:
        config.write("".join(f"{line}\n" for line in lines))


def edit_master(root, change):
    notebook = nbformat.read(path := root / "assignments/source" / NAME / N, 4)
    change(notebook)
    nbformat.write(notebook, path)


def revise(root, change, trial=False):
    """Change the master and release it. Returns what was said."""
    edit_master(root, change)
    said = []
    release(load_course(root), NAME, said.append, trial)
    return "\n".join(said)


def worth(points):
    """A change of the master: other points for the proof, and for its rubric in
    proportion.
    """

    def change(master):
        proof = cell(master, "proof")
        factor = points / proof.metadata.nbgrader.points
        model, rubric = proof.source.split("**Rubric")
        rubric = re.sub(
            r"\b([\d.]+): ", lambda item: f"{float(item[1]) * factor:.10g}: ", rubric
        )
        proof.source = f"{model}**Rubric{rubric}"
        proof.metadata.nbgrader.points = points

    return change


def replacing(name, old, new):
    """A change of the master's text."""

    def change(master):
        assert old in cell(master, name).source
        cell(master, name).source = cell(master, name).source.replace(old, new)

    return change


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
