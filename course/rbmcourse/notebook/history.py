"""An assignment, and the history of its releases.

A student may have any release. The history keeps only an outline of each, with no text,
so a handout can carry it.
"""

import ast
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import nbformat
from nbformat import NotebookNode

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.lesson_names import as_it_was
from rbmcourse.notebook.cells import (
    Role,
    grade_id,
    names,
    role,
    statements,
    text_digest,
)
from rbmlib.plumbing.files import writing


@dataclass(frozen=True)
class Fingerprint:
    """Digests of a released cell, by which it can be recognised."""

    id: str
    grade_id: str
    role: Role
    text: str
    names: tuple[str, ...]  # Its functions and its title.
    statements: tuple[str, ...]  # Of code that the student is not meant to edit.


Outline = tuple[Fingerprint, ...]


def outline(release: NotebookNode) -> Outline:
    return tuple(map(_fingerprint, release.cells))


def _fingerprint(cell: NotebookNode) -> Fingerprint:
    given_code = []
    if cell.cell_type == "code" and role(cell) in (Role.LOCKED, Role.TEST):
        given_code = statements(cell.source) or []
    return Fingerprint(
        id=cell.get("id", ""),
        grade_id=grade_id(cell),
        role=role(cell),
        text=text_digest(cell.source),
        names=names(cell) if role(cell) == Role.ANSWER else (),
        statements=tuple(text_digest(ast.unparse(code)) for code in given_code),
    )


@dataclass(frozen=True)
class Assignment:
    """An assignment as it is now."""

    name: str
    notebook: NotebookNode  # The release, with its hidden tests put back.
    # Of every release that a student may have, this one first.
    outlines: tuple[Outline, ...]
    files: dict[str, Path]  # What the grader puts beside the notebook, by name.
    # Empty on a student's machine.
    master: NotebookNode = field(default_factory=NotebookNode)
    # Without its hidden tests, as students have it. Empty on a student's machine.
    release: NotebookNode = field(default_factory=NotebookNode)
    cases_seed: str = ""  # Of the course's own cases, if its students have those.


def read_notebook(path: Path) -> NotebookNode:
    """A master or a release."""
    try:
        return nbformat.read(path, 4)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise CourseError(
            f"{path} is not a notebook that can be read: {str(error)[:200]}"
        ) from None


def outlines(root: Path, name: str, current: NotebookNode) -> tuple[Outline, ...]:
    """The outline of `current`, then those of earlier releases, newest first."""
    return tuple(dict.fromkeys([outline(current), *earlier(root, name)]))


def earlier(root: Path, name: str) -> tuple[Outline, ...]:
    """The outlines that `root` and the kit have recorded, newest first."""
    found = []
    for folder in (root, kit.ROOT):
        for known_as in dict.fromkeys([name, as_it_was(name)]):
            found += _read(folder, known_as)
    return tuple(dict.fromkeys(found))


def of_course(root: Path) -> dict[str, tuple[Outline, ...]]:
    releases = kit.releases(kit.ROOT) | kit.releases(root)
    return {
        name: outlines(root, name, read_notebook(path))
        for name, path in releases.items()
    }


def remember(root: Path, name: str, release: NotebookNode) -> None:
    """Add a release to the history. It has a line for each cell, to suit git."""
    new = outline(release)
    known = _read(root, name)
    if new in known:
        return
    blocks = []
    for cells in (new, *known):
        lines = b",\n".join(map(msgspec.json.encode, cells))
        blocks.append(b"[" + lines + b"]")
    with writing(_path(root, name)) as file:
        file.write(b"[\n" + b",\n\n".join(blocks) + b"\n]\n")


def _path(root: Path, name: str) -> Path:
    return root / kit.HISTORY / f"{name}.json"


def _read(root: Path, name: str) -> list[Outline]:
    path = _path(root, name)
    if not path.exists():
        return []
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[Outline])
    except msgspec.DecodeError as error:
        raise CourseError(
            f"{path}, the list of past releases, is damaged ({error}). Restore it."
        ) from None
