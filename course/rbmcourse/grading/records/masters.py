"""From a master to its release, by nbgrader's own preprocessors, and nothing written until it is whole."""

import contextlib
import copy
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import SaveCells
from nbgrader.utils import find_all_files
from traitlets.utils.importstring import import_item

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.grading.cells import Role, grade_id, role
from rbmcourse.grading.records import history
from rbmcourse.grading.records.folder import Folder, put, remove
from rbmcourse.grading.values import Edition


@dataclass(frozen=True)
class Draft:
    """A release that is not written yet."""

    master: NotebookNode
    release: NotebookNode
    files: dict[Path, Path]  # Each file beside the master, by its place in the release.
    edition: Edition


def names(root: Path) -> list[str]:
    """The assignments that have a master."""
    return sorted({path.parent.name for path in (root / "assignments" / "source").glob("[!.]*/*.ipynb")})


def draft(folder: Folder) -> Draft:
    source = folder.master.parent
    if not (found := sorted(path.name for path in source.glob("[!.]*.ipynb"))):
        raise CourseError(
            f"There is no assignment {folder.name}. There are: {', '.join(names(folder.root))}."
        )
    if folder.file_name not in found:
        raise CourseError(
            f"The notebook of an assignment is named after its folder. In {source}, "
            f"rename {' or '.join(found)} to {folder.file_name}. An assignment is one notebook."
        )
    master = history.read_notebook(folder.master)
    release, tests = _generate(folder, master)
    graded = copy.deepcopy(release)
    for cell in graded.cells:
        cell.source = tests.get(grade_id(cell), cell.source)
    beside = map(Path, find_all_files(str(source), [*folder.course.ignore, "*.ipynb"]))
    files = {folder.release.parent / path.relative_to(source): path for path in beside}
    outlines = history.outlines(folder.root, folder.name, release)
    return Draft(
        master, release, files, Edition(folder.name, graded, outlines, kit.companions(folder.master), master)
    )


def _generate(folder: Folder, master: NotebookNode) -> tuple[NotebookNode, dict[str, str]]:
    """The release, and the source of each test as it was before its hidden part went."""
    converter = GenerateAssignment(folder.course, config=folder.course.config)
    notebook, tests = copy.deepcopy(master), {}
    ids = {"assignment": folder.name, "notebook": folder.name, "student": "."}
    resources = {"nbgrader": ids, "metadata": {"path": str(folder.master.parent)}}
    try:
        with contextlib.chdir(folder.root):  # A header or footer is named from here.
            for step in (import_item(s) if isinstance(s, str) else s for s in converter.preprocessors):
                if issubclass(step, SaveCells):
                    tests = {
                        grade_id(cell): cell.source for cell in notebook.cells if role(cell) == Role.TEST
                    }
                else:
                    notebook, resources = step(parent=converter)(notebook, resources)
    except Exception as error:  # nbgrader refuses a master with several kinds of exception.
        raise CourseError(f"nbgrader cannot release {folder.master}: {error}") from None
    for cell in notebook.cells:  # A picture whose mention has gone belonged to the model answer.
        shown = unquote(cell.source)
        pictures = cell.pop("attachments", {})
        if kept := {name: data for name, data in pictures.items() if f"attachment:{unquote(name)}" in shown}:
            cell.attachments = kept
    return notebook, tests


def write(folder: Folder, new: Draft) -> None:
    with contextlib.suppress(FileNotFoundError, CourseError):
        history.remember(folder.root, folder.name, history.read_notebook(folder.release))
    history.remember(folder.root, folder.name, new.release)
    for target, source in new.files.items():
        put(target, source.read_bytes())
    put(folder.release, nbformat.writes(new.release).encode() + b"\n")
    for path in set(kit.files_under(folder.release.parent)) - {folder.release, *new.files}:
        remove(path)


def released(folder: Folder) -> Edition:
    """The assignment as students have it, provided that this is what its master gives."""
    new, cure = draft(folder), f"Run: rbmcourse release {folder.name}"
    if not folder.release.exists():
        raise CourseError(f"{folder.name} has a master, and has not been released. {cure}")
    if not is_released(folder, new):
        raise CourseError(f"The master of {folder.name} has changed since it was released. {cure}")
    return replace(new.edition, files=kit.companions(folder.release))


def is_released(folder: Folder, new: Draft) -> bool:
    try:
        release = history.read_notebook(folder.release)
    except (FileNotFoundError, CourseError):
        return False
    return _essence(release) == _essence(new.release) and not any(_is_behind(*f) for f in new.files.items())


def _essence(release: NotebookNode) -> list[object]:
    return [
        (cell.source, cell.metadata.get("nbgrader"), cell.get("attachments") or {}) for cell in release.cells
    ]


def _is_behind(target: Path, source: Path) -> bool:
    if not target.exists():
        return True
    return source.stat().st_mtime > target.stat().st_mtime and source.read_bytes() != target.read_bytes()
