"""Running each lesson once, for its outputs and the pictures of its sliders."""

import copy
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import nbclient
import nbformat

from rbmcourse import kit
from rbmcourse.authoring.outgoing import Material
from rbmcourse.checks import catalogue
from rbmcourse.errors import CourseError

_CODE = (
    "rbmlib/",
    "rbmcourse/checks/",
    "rbmcourse/exercises/",
    "rbmcourse/site/sliders.py",
)
_FIRST = "import rbmcourse.site.sliders as _sliders; _sliders.draw_into({!r})"
# Or each kernel warns that the loopback is not encrypted.
_QUIET = ["--IPKernelApp.log_level=ERROR"]
_SHARP = ["--InlineBackend.figure_formats=retina"]


def run_lessons(
    course: Path, material: Material, exercises: Mapping[str, bytes], cache: Path
) -> dict[str, Path]:
    """The folder of each lesson's run.

    One is made again only if its code, or what that uses, has changed.
    """
    files = material.beside("notebooks")
    used = [path for path in files.values() if path.suffix != ".svg"]
    used += [path for name, path in kit.code().items() if name.startswith(_CODE)]
    used += catalogue.own_files(course / kit.EXERCISES)
    shared = _digest(path.read_bytes() for path in used)
    runs = {}
    for place, notebook in material.lessons.items():
        name = Path(place).name
        cells = [
            copy.deepcopy(cell) for cell in notebook.cells if cell.cell_type == "code"
        ]
        run = runs[name] = cache / _digest(
            text.encode() for text in (shared, *(c.source for c in cells))
        )
        if not (run / "code.ipynb").exists():
            print(f"Running {name}", flush=True)
            # With only what a student has.
            with tempfile.TemporaryDirectory() as folder:
                for file, path in files.items():
                    kit.copy_missing(path, Path(folder, "notebooks", file))
                for file, content in exercises.items():
                    kit.put(Path(folder, "exercises", Path(file).name), content)
                _run(cells, place, Path(folder), run)
    for run in set(cache.glob("*")) - set(runs.values()):
        shutil.rmtree(run)
    return runs


def with_outputs(
    material: Material, runs: Mapping[str, Path]
) -> Iterator[nbformat.NotebookNode]:
    """The lessons' code cells as they are now, with the outputs of their runs."""
    for place, lesson in material.lessons.items():
        ran = nbformat.read(runs[Path(place).name] / "code.ipynb", 4).cells
        code = [cell for cell in lesson.cells if cell.cell_type == "code"]
        for cell, result in zip(code, ran, strict=True):
            yield nbformat.from_dict(cell | {"outputs": result.outputs})


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


def _run(
    cells: list[nbformat.NotebookNode], lesson: str, folder: Path, run: Path
) -> None:
    shutil.rmtree(run, ignore_errors=True)
    run.mkdir(parents=True)
    first = nbformat.v4.new_code_cell(_FIRST.format(str((run / "sliders").resolve())))
    notebook = nbformat.v4.new_notebook(cells=[first, *cells])
    client = nbclient.NotebookClient(
        notebook,
        timeout=3600,
        store_widget_state=False,
        extra_arguments=[*_QUIET, *_SHARP],
    )
    environment = os.environ | {catalogue.FOLDER_VARIABLE: str(folder / "exercises")}
    (folder / "notebooks").mkdir(exist_ok=True)
    try:
        client.execute(cwd=str(folder / "notebooks"), env=environment)
    except nbclient.exceptions.CellExecutionError as error:
        raise CourseError(
            f"{lesson} does not run: {error.ename}: {error.evalue}"
        ) from None
    except nbclient.exceptions.DeadKernelError:
        raise CourseError(
            f"The kernel died in {lesson}. Run this again to carry on from there."
        ) from None
    del notebook.cells[0]
    nbformat.write(notebook, run / "partial")
    (run / "partial").rename(run / "code.ipynb")
