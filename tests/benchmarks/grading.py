"""`rbmcourse grade` against serial `nbgrader autograde`, on synthetic right answers."""

import argparse
import copy
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbclient
import nbformat
import psutil

from benchmarks.measuring import resident_memory, row
from rbmcourse import kit
from rbmcourse.authoring.making import make_course
from rbmcourse.notebook.cells import role
from small_course import write_folder, write_zip
from support import run, solved

STOCK = """
del c["ExecuteChecks"]
"""


def synthetic_class(name, count, folder):
    """Right code, with its outputs.

    Everyone's written answers and figures are their own.
    """
    notebook = solved(name, figures=True)
    nbclient.execute(notebook, cwd=str(folder), store_widget_state=False)
    words = (
        " ".join(c.source for c in notebook.cells if c.cell_type == "markdown")
        .replace("$", "")
        .split()
    )
    for number in range(count):
        own, rng = copy.deepcopy(notebook), random.Random(number)
        for c in own.cells:
            c.source = c.source.replace(
                "plt.show()", f'plt.title("Student {number}")\nplt.show()'
            )
            if role(c) == "written":
                c.source = (
                    " ".join(rng.sample(words, 70))
                    + rf" So $\sigma^2 (1 - {number} / n)$."
                )
        yield f"s{number}/{name}/{name}.ipynb", nbformat.v4.writes(own).encode()


def measure(name, count, tool, keep):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(keep or folder)
        make_course(root)
        files = dict(synthetic_class(name, count, folder))
        command = ["rbmcourse", "grade", name, write_zip(root / "download.zip", files)]
        if tool == "stock":
            write_folder(root / "course/submitted", files)
            command = ["nbgrader", "autograde", name]
            with (root / kit.CONFIG).open("a", encoding="utf-8") as config:
                config.write(STOCK)
            run("nbgrader", "generate_assignment", name, "--force", cwd=root / "course")
        seconds, peak = timed(command, root)
        assert len(list(root.glob("course/autograded/*/*/*.ipynb"))) == count
        again = timed(command, root)[0] if tool == "ours" else ""
        row(name, tool, count, seconds, seconds / count, peak, again)


def timed(command, root):
    start, quiet = (
        time.perf_counter(),
        {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL},
    )
    process = psutil.Popen(
        [sys.executable, "-m", *command], cwd=root / "course", **quiet
    )
    with resident_memory(lambda: [process]) as samples:
        assert process.wait() == 0
    return time.perf_counter() - start, round(max(samples))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="+")
    parser.add_argument("--assignment", default="hw1_ridge")
    parser.add_argument(
        "--keep", type=Path, help="a new folder for the course, for benchmarks.marking"
    )
    parser.add_argument(
        "--tools",
        nargs="+",
        default=["ours", "stock"],
        help=(
            "rbmcourse grade; nbgrader autograde as it is without this course's "
            "pipeline"
        ),
    )
    options = parser.parse_args()
    row(
        "Assignment",
        "Tool",
        "Submissions",
        "Seconds",
        "Each",
        "Peak MB of the grader",
        "Rerun",
    )
    for count in options.counts:
        for tool in options.tools:
            measure(options.assignment, count, tool, options.keep)
