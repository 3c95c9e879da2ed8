"""`rbmcourse grade` against serial `nbgrader autograde`, on synthetic right answers."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbclient
import psutil

from benchmarks.measuring import resident_memory, row
from rbmcourse import kit
from small_course import answered, make_small_course, write_folder, write_zip
from support import run, solved

STOCK = """
del c["ExecuteChecks"]
"""


def measure(name, count, tool, small):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (make_small_course if small else kit.make_course)(root)
        notebook = answered() if small else solved(name, figures=True)
        nbclient.execute(notebook, cwd=folder, store_widget_state=False)  # Students hand in their outputs.
        files = {f"s{i}/{name}/{name}.ipynb": notebook for i in range(count)}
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
    start, quiet = time.perf_counter(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([sys.executable, "-m", *command], cwd=root / "course", **quiet)
    with resident_memory(lambda: [process]) as samples:
        assert process.wait() == 0
    return time.perf_counter() - start, round(max(samples))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="+")
    parser.add_argument("--assignment", default="hw1_ridge")
    parser.add_argument("--small", action="store_true", help="the four-question hw1_ridge of the tests")
    parser.add_argument(
        "--tools",
        nargs="+",
        default=["ours", "stock"],
        help="rbmcourse grade; nbgrader autograde as it is without this course's pipeline",
    )
    options = parser.parse_args()
    row("Assignment", "Tool", "Submissions", "Seconds", "Each", "Peak MB of the grader", "Rerun")
    for count in options.counts:
        for tool in options.tools:
            measure(options.assignment, count, tool, options.small)
