"""Running each lesson once, and keeping its outputs and a picture for every position of its sliders."""

import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path

import nbclient
import nbformat

import rbmlib
from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.grading.records import history

_FIRST = "import rbmcourse.site.sliders as _sliders; _sliders.draw_into({!r})"
_QUIET = ["--IPKernelApp.log_level=ERROR"]  # Or each kernel warns that the loopback is not encrypted.


def run_lessons(course: Path, cache: Path) -> dict[str, Path]:
    """The folder of each lesson's run. One is made again only if its code, or what that uses, has changed."""
    beside = [path for path in kit.files_under(course / "notebooks") if path.suffix not in (".ipynb", ".svg")]
    code = [
        Path(rbmlib.__file__).parent,
        kit.PACKAGE / "checks",
        kit.PACKAGE / "exercises",
        course / kit.EXERCISES,
    ]
    used = [
        *beside,
        Path(__file__).with_name("sliders.py"),
        *(f for folder in code for f in kit.files_under(folder)),
    ]
    shared, runs = _digest(path.read_bytes() for path in used), {}
    for path in sorted(course.glob("notebooks/[!.]*.ipynb")):
        cells = [cell for cell in history.read_notebook(path).cells if cell.cell_type == "code"]
        run = runs[path.name] = cache / _digest(
            text.encode() for text in (shared, *(c.source for c in cells))
        )
        if not (run / "code.ipynb").exists():
            print(f"Running {path.name}", flush=True)
            _run(cells, path, run)
    for run in set(cache.glob("*")) - set(runs.values()):
        shutil.rmtree(run)
    return runs


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


def _run(cells: list[nbformat.NotebookNode], lesson: Path, run: Path) -> None:
    shutil.rmtree(run, ignore_errors=True)
    run.mkdir(parents=True)
    first = nbformat.v4.new_code_cell(_FIRST.format(str((run / "sliders").resolve())))
    notebook = nbformat.v4.new_notebook(cells=[first, *cells])
    try:
        nbclient.execute(
            notebook, cwd=str(lesson.parent), timeout=3600, store_widget_state=False, extra_arguments=_QUIET
        )
    except nbclient.exceptions.CellExecutionError as error:
        raise CourseError(f"{lesson} does not run: {error.ename}: {error.evalue}") from None
    except nbclient.exceptions.DeadKernelError:
        raise CourseError(f"The kernel died in {lesson}. Run this again to carry on from there.") from None
    del notebook.cells[0]
    nbformat.write(notebook, run / "partial")
    (run / "partial").rename(run / "code.ipynb")
