"""`rbmcourse new`: a master with one question of each kind, for a teacher to edit."""

import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from rbmcourse import kit
from rbmcourse.authoring import plan
from rbmcourse.errors import CourseError

_MODULE = '''"""The exercises of NAME. docs/instructors.md explains them."""

from rbmcourse.checks.exercise import Exercise, Mistake, small

EXERCISES = [
    Exercise(
        "FUNCTION",
        solution=lambda predictions, y: abs(predictions - y).max(),
        cases=lambda rng: [
            {"predictions": small(rng, n), "y": small(rng, n)} for n in (3, 8, 40)
        ],
        mistakes=[
            Mistake(
                "signs kept",
                "A large negative error is a large error too.",
                lambda predictions, y: (predictions - y).max(),
            )
        ],
        hints=["Subtract, then drop the signs.", "Arrays have a method `max`."],
    )
]
'''


def write(root: Path, name: str) -> list[Path]:
    """Returns the master and its file of exercises. Neither replaces a file."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,39}", name):
        raise CourseError(
            f"{name!r} cannot name an assignment. Start with a letter, and use up to "
            "40 letters, digits, - and _."
        )
    stem = name.replace("-", "_").lower()
    master = root / "assignments" / "source" / name / f"{name}.ipynb"
    module = root / kit.EXERCISES / f"{stem}.py"
    if name.casefold() in map(str.casefold, plan.contents(root)):
        raise CourseError(f"This course already has {name}.")
    if module.exists():
        raise CourseError(f"{module} is in the way. Choose another name.")

    # Exercises share one list of names in a course.
    function = f"worst_error_{stem}"
    kit.put(
        module, _MODULE.replace("NAME", name).replace("FUNCTION", function).encode()
    )
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = new_notebook(
        cells=_cells(name, function), metadata={"kernelspec": kernel}
    )
    for cell in notebook.cells:
        cell.id = f"{name}-{cell.metadata.nbgrader.grade_id}"
    kit.put(master, nbformat.writes(notebook).encode() + b"\n")
    return [master, module]


def _cells(name: str, function: str) -> list[NotebookNode]:
    return [
        _text(
            "title",
            f"# {name}\n\n*5 points.* Replace each `raise NotImplementedError()` with "
            "your code.",
        ),
        _code(
            "setup",
            "import matplotlib.pyplot as plt\n"
            "import numpy as np\n\nfrom rbmcourse.checks import check, hint, "
            "scoreboard",
            locked=True,
        ),
        _text(
            "ask_worst_error",
            "## 1. A function with a check (1)\n\n"
            "Return the size of the largest error.",
        ),
        _answer(
            "worst_error",
            f"def {function}(predictions, y):",
            "return np.max(np.abs(predictions - y))",
        ),
        _test("check_worst_error", f'check("{function}")'),
        _text(
            "ask_centre",
            "## 2. A function with plain tests (1)\n\nReturn `values` less their mean.",
        ),
        _answer("centre", "def centre(values):", "return values - np.mean(values)"),
        _test(
            "test_centre",
            "assert np.allclose(centre(np.array([1, 3])), [-1, 1])\n"
            "### BEGIN HIDDEN TESTS\nassert np.allclose(centre(np.array([2, 2, 8])), "
            "[-2, -2, 4])\n### END HIDDEN TESTS",
        ),
        _text(
            "ask_figure",
            "## 3. A figure (1, written)\n\n"
            "Plot x² for x from −1 to 1, and label the axes.",
        ),
        _code(
            "figure",
            "### BEGIN SOLUTION\npositions = np.linspace(-1, 1, 51)\n"
            "plt.plot(positions, positions**2)\n"
            'plt.gca().set(xlabel="x", ylabel="x squared");\n'
            "### END SOLUTION",
            solution=True,
            grade=True,
            points=1,
        ),
        _text(
            "ask_outlier",
            "## 4. A written answer (1, written)\n\n"
            "Why is the largest error a fragile measure of a model?",
        ),
        _text(
            "outlier",
            "**Model answer.** One mistyped target decides it, however good the other "
            "predictions are.\n\n**Rubric.** 0.5: a single example decides it. 0.5: "
            "that example may be faulty.",
            solution=True,
            grade=True,
            locked=False,
            points=1,
        ),
        _text(
            "comments",
            "## 5. A task (1, written)\n\nComment your code, so that a classmate "
            "could follow it.",
            task=True,
            points=1,
        ),
        _text("hand_in", "## Before you hand in\n\nSave, and run this."),
        _code("scoreboard", "scoreboard()", locked=True),
    ]


def _grading(grade_id: str, flags: dict[str, Any]) -> dict[str, Any]:
    unset = dict.fromkeys(("grade", "solution", "locked", "task"), False)
    return {"nbgrader": {"schema_version": 3, "grade_id": grade_id, **unset, **flags}}


def _text(grade_id: str, source: str, **flags: Any) -> NotebookNode:
    return new_markdown_cell(
        source, metadata=_grading(grade_id, {"locked": True} | flags)
    )


def _code(grade_id: str, source: str, **flags: Any) -> NotebookNode:
    metadata = _grading(grade_id, flags)
    if flags.get("solution") or flags.get("grade"):  # So that Run All goes on.
        metadata["tags"] = ["raises-exception"]
    return new_code_cell(source, metadata=metadata)


def _answer(grade_id: str, head: str, body: str) -> NotebookNode:
    lines = [head, "### BEGIN SOLUTION", body, "### END SOLUTION"]
    return _code(grade_id, "\n    ".join(lines), solution=True)


def _test(grade_id: str, source: str) -> NotebookNode:
    return _code(grade_id, source, grade=True, locked=True, points=1)
