"""Making a release from a master, with nbgrader's own preprocessors."""

import contextlib
import copy
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import CheckCellMetadata, SaveCells
from traitlets.utils.importstring import import_item

from rbmcourse import kit
from rbmcourse.course_folder import giving, own_cases
from rbmcourse.course_folder.folder import Folder
from rbmcourse.course_folder.settings import Course
from rbmcourse.errors import CourseError
from rbmcourse.kit import put, remove
from rbmcourse.notebook import history
from rbmcourse.notebook.cells import Role, grade_id, role
from rbmcourse.notebook.history import Assignment


@dataclass(frozen=True)
class Draft:
    """A release that is not written yet."""

    master: NotebookNode
    release: NotebookNode
    files: giving.GivenFiles  # Of those beside the master.
    assignment: Assignment

    @property
    def for_grader_alone(self) -> dict[str, Path]:
        return {
            name: path
            for name, path in self.assignment.files.items()
            if name not in self.files.given
        }

    @property
    def unused(self) -> dict[str, Path]:
        return {
            name: path
            for name, path in self.files.kept.items()
            if name not in self.assignment.files
        }


def names(root: Path) -> list[str]:
    """The assignments that have a master."""
    return sorted(
        {
            path.parent.name
            for path in (root / "assignments" / "source").glob("[!.]*/*.ipynb")
        }
    )


def draft(folder: Folder, validate: bool = False) -> Draft:
    """`validate` checks all the metadata, which is slow. A new release needs it."""
    source = folder.master.parent
    if not (found := sorted(path.name for path in source.glob("[!.]*.ipynb"))):
        raise CourseError(
            f"There is no assignment {folder.name}. There are: "
            f"{', '.join(names(folder.root))}."
        )
    if folder.file_name not in found:
        raise CourseError(
            f"The notebook of an assignment is named after its folder. In {source}, "
            f"rename {' or '.join(found)} to {folder.file_name}. An assignment is one "
            "notebook."
        )
    master = history.read_notebook(folder.master)
    release, tests = _generate(folder, master, validate)
    graded = copy.deepcopy(release)
    for cell in graded.cells:
        cell.source = tests.get(grade_id(cell), cell.source)
    files = beside(folder, folder.master, release)
    read_by_tests = _read_by_hidden_tests(release, graded, files.kept)
    outlines = history.outlines(folder.root, folder.name, release)
    assignment = Assignment(
        folder.name, graded, outlines, files.given | read_by_tests, master, release
    )
    return Draft(master, release, files, assignment)


def beside(folder: Folder, notebook: Path, release: NotebookNode) -> giving.GivenFiles:
    """The files beside a master or a release. Other notebooks are never among them."""
    notebooks = list(notebook.parent.rglob("*.ipynb"))
    course = Course.of(folder.course.config)
    return giving.select(
        folder.root, notebook.parent, giving.text_of([release]), course, notebooks
    )


def _read_by_hidden_tests(
    release: NotebookNode, graded: NotebookNode, files: dict[str, Path]
) -> dict[str, Path]:
    """The files that hidden tests read.

    They reach no student, so a folder or a wildcard is enough to name them.
    """
    pairs = zip(release.cells, graded.cells, strict=True)
    code = "\n".join(
        whole.source for visible, whole in pairs if whole.source != visible.source
    )
    names = giving.named(files, code)
    for matches in giving.patterns(code, files).values():
        names += matches
    return {name: files[name] for name in sorted(names)}


def _generate(
    folder: Folder, master: NotebookNode, validate: bool
) -> tuple[NotebookNode, dict[str, str]]:
    """The release, and by grade id each test's source with its hidden part."""
    converter = GenerateAssignment(folder.course, config=folder.course.config)
    notebook = copy.deepcopy(master)
    tests = {}
    ids = {"assignment": folder.name, "notebook": folder.name, "student": "."}
    resources = {"nbgrader": ids, "metadata": {"path": str(folder.master.parent)}}
    try:
        with contextlib.chdir(folder.root):  # A header or footer is named from here.
            for entry in converter.preprocessors:
                step = import_item(entry) if isinstance(entry, str) else entry
                if issubclass(step, SaveCells):
                    tests = {
                        grade_id(cell): cell.source
                        for cell in notebook.cells
                        if role(cell) == Role.TEST
                    }
                elif validate or not issubclass(step, CheckCellMetadata):
                    notebook, resources = step(parent=converter)(notebook, resources)
    except Exception as error:
        # nbgrader refuses a master with several kinds of exception.
        raise CourseError(f"nbgrader cannot release {folder.master}: {error}") from None
    # Their saved state holds the master's outputs.
    notebook.metadata.pop("widgets", None)
    # A picture whose mention has gone belonged to the model answer.
    for cell in notebook.cells:
        shown = unquote(cell.source)
        pictures = cell.pop("attachments", {})
        kept = {
            name: data
            for name, data in pictures.items()
            if f"attachment:{unquote(name)}" in shown
        }
        if kept:
            cell.attachments = kept
    return notebook, tests


def write(folder: Folder, new: Draft) -> None:
    with contextlib.suppress(FileNotFoundError, CourseError):
        history.remember(
            folder.root, folder.name, history.read_notebook(folder.release)
        )
    history.remember(folder.root, folder.name, new.release)
    for name, source in new.files.given.items():
        put(folder.release.parent / name, source.read_bytes())
    put(folder.release, nbformat.writes(new.release).encode() + b"\n")
    for name, path in kit.files_by_name(folder.release.parent).items():
        if path != folder.release and name not in new.files.given:
            remove(path)


def released(folder: Folder) -> Assignment:
    """The assignment as students have it. Refuses if the master has since changed."""
    new = draft(folder)
    cure = f"Run: rbmcourse release {folder.name}"
    if not folder.release.exists():
        raise CourseError(
            f"{folder.name} has a master, and has not been released. {cure}"
        )
    if not is_released(folder, new):
        raise CourseError(
            f"The master of {folder.name} has changed since it was released. {cure}"
        )
    files = kit.companions(folder.release) | new.for_grader_alone
    return with_cases(folder, replace(new.assignment, files=files))


def with_cases(folder: Folder, assignment: Assignment) -> Assignment:
    """With the course's own cases, if its students were given those."""
    if not own_cases.asks_for_cases(assignment.notebook):
        return assignment
    seed, file = own_cases.given(folder.course)
    files = assignment.files | ({file.name: file} if file else {})
    return replace(assignment, files=files, cases_seed=seed)


def is_released(folder: Folder, new: Draft) -> bool:
    try:
        release = history.read_notebook(folder.release)
    except (FileNotFoundError, CourseError):
        return False
    behind = [
        _is_behind(folder.release.parent / name, path)
        for name, path in new.files.given.items()
    ]
    return _essence(release) == _essence(new.release) and not any(behind)


def _essence(release: NotebookNode) -> list[object]:
    return [
        (cell.source, cell.metadata.get("nbgrader"), cell.get("attachments") or {})
        for cell in release.cells
    ]


def _is_behind(target: Path, source: Path) -> bool:
    if not target.exists():
        return True
    return (
        source.stat().st_mtime > target.stat().st_mtime
        and source.read_bytes() != target.read_bytes()
    )
