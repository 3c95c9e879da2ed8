"""The releases that students may have. Only their outlines are kept, so a handout can carry them."""

import ast
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import nbformat
from nbformat import NotebookNode

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.notebook.cells import (
    Role,
    grade_id,
    names,
    role,
    statements,
    text_digest,
)
from rbmlib.storage import writing


@dataclass(frozen=True)
class Fingerprint:
    """Enough to recognise a cell of a release, and too little to read it."""

    id: str
    grade_id: str
    role: Role
    text: str
    names: tuple[str, ...]  # Its functions and its title.
    statements: tuple[str, ...]  # Of code that the student is not meant to edit.


Outline = tuple[Fingerprint, ...]


def outline(release: NotebookNode) -> Outline:
    def fingerprint(cell: NotebookNode) -> Fingerprint:
        given = cell.cell_type == "code" and role(cell) in (Role.LOCKED, Role.TEST)
        code = tuple(text_digest(ast.unparse(s)) for s in statements(cell.source) or []) if given else ()
        known_by = names(cell) if role(cell) == Role.ANSWER else ()
        text = text_digest(cell.source)
        return Fingerprint(cell.get("id", ""), grade_id(cell), role(cell), text, known_by, code)

    return tuple(map(fingerprint, release.cells))


@dataclass(frozen=True)
class Assignment:
    """An assignment as it is now."""

    name: str
    notebook: NotebookNode  # The release, with its hidden tests put back.
    outlines: tuple[Outline, ...]  # Of every release that a student may have, this one first.
    files: dict[str, Path]  # What the grader puts beside the notebook, by name.
    master: NotebookNode = field(default_factory=NotebookNode)  # Empty on a student's machine.


def read_notebook(path: Path) -> NotebookNode:
    """A master or a release."""
    try:
        return nbformat.read(path, 4)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a notebook that can be read: {str(error)[:200]}") from None


def outlines(root: Path, name: str, current: NotebookNode) -> tuple[Outline, ...]:
    """That of `current`, and then those of the course's and the kit's earlier releases, newest first."""
    return tuple(dict.fromkeys([outline(current), *_read(root, name), *_read(kit.ROOT, name)]))


def of_course(root: Path) -> dict[str, tuple[Outline, ...]]:
    releases = kit.releases(kit.ROOT) | kit.releases(root)
    return {name: outlines(root, name, read_notebook(path)) for name, path in releases.items()}


def remember(root: Path, name: str, release: NotebookNode) -> None:
    if (new := outline(release)) not in (earlier := _read(root, name)):
        lines = b",\n\n".join(b"[" + b",\n".join(map(msgspec.json.encode, o)) + b"]" for o in (new, *earlier))
        with writing(_path(root, name)) as file:
            file.write(b"[\n" + lines + b"\n]\n")


def _path(root: Path, name: str) -> Path:
    return root / kit.HISTORY / f"{name}.json"


def _read(root: Path, name: str) -> list[Outline]:
    path = _path(root, name)
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[Outline]) if path.exists() else []
    except msgspec.DecodeError as error:
        raise CourseError(f"{path}, the list of past releases, is damaged ({error}). Restore it.") from None
