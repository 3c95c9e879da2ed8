"""A student's workspace: filling it, and bringing it up to date.

It remembers what it was given, in `.given/`, so that our corrections can be told from the student's changes.
"""

import hashlib
import json
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.grading import outgoing
from rbmcourse.grading.cells import Outline
from rbmcourse.grading.records import history, masters
from rbmcourse.grading.records.folder import Folder
from rbmcourse.grading.settings import load_course
from rbmcourse.workspace.merging import is_behind, merge
from rbmlib.storage import writing

_BANNER = (
    "> **This is the worked solution**, with model answers and rubrics. "
    "Your own notebook is in `assignments/`."
)


def place_in_workspace(place: str) -> str:
    """From a path in a course folder."""
    return place.replace("assignments/release/", "assignments/", 1).removeprefix("course/")


class Workspace:
    def __init__(self, folder: Path) -> None:
        if (folder / kit.CONFIG).exists():
            raise CourseError(
                f"{folder} is a course folder. Work in a folder of your own, such as `workspace`."
            )
        self.folder, self._given = folder, folder / ".given"
        self._record = self._given / "files.json"

    def exists(self) -> bool:
        return (self.folder / "notebooks").is_dir() and (self.folder / "assignments").is_dir()

    def fill(self, solutions: bool = False) -> list[Path]:
        """Add whichever files are missing, and never touch one that is there."""
        if solutions:
            kit.need_masters()
        missing = {path: data for path, data in self._files(solutions) if not path.exists()}
        for path, data in missing.items():
            self._give(path, data, data)
        return list(missing)

    def outdated(self) -> list[Path]:
        return [path for path, data in self._files() if path.exists() and self._is_behind(path, data)]

    def update(self) -> Iterator[str]:
        """Says what it does, a file at a time."""
        if not self.exists():
            raise CourseError(
                f"{self.folder.resolve()} is not a workspace. Give the folder that holds your work."
            )
        attic = self.folder / "before_update" / f"{datetime.now():%Y-%m-%d_%H%M%S}"
        while attic.exists():  # From an update in the same second.
            attic = attic.with_name(f"{attic.name}+")
        yield from (f"{self._name(path)}: new." for path in self.fill(self._has_solutions()))
        for path, data in self._files(self._has_solutions()):
            if path.suffix == ".ipynb" and not self._read(path):
                yield f"{self._name(path)} cannot be read, and was left as it is."
            elif self._is_behind(path, data):
                kit.copy_missing(path, attic / self._name(path))
                yield f"{self._name(path)}: {self._renew(path, data)}."
        for path in self.folder.glob("solutions/*/*.ipynb"):
            if path.stem == path.parent.name and self._has_solutions():  # Named like the student's own.
                kit.copy_missing(path, attic / self._name(path))
                path.unlink()
        if attic.exists():
            yield f"Your answers and your own cells are in place. The files as they were are in {attic}."

    def _has_solutions(self) -> bool:
        return (self.folder / "solutions").is_dir() and kit.has_masters()

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def _files(self, solutions: bool = False) -> Iterator[tuple[Path, bytes]]:
        """What a new workspace would hold. A release comes whole, since whoever runs this can read it."""
        contents = self._material.contents()
        for release in kit.releases(kit.ROOT).values():
            for path in kit.companions(release).values():
                contents[path.relative_to(kit.ROOT).as_posix()] = path.read_bytes()
        for place, content in contents.items():
            yield self.folder / place_in_workspace(place), content
        for name, release in kit.releases(kit.ROOT).items() if solutions else ():
            master = kit.ROOT / "assignments" / "source" / name / release.name
            yield self.folder / "solutions" / name / f"SOLUTION_{master.name}", _as_solution(master)
            for file, path in masters.draft(Folder(load_course(kit.ROOT), name)).edition.files.items():
                yield self.folder / "solutions" / name / file, path.read_bytes()

    @cached_property
    def _material(self) -> outgoing.Material:
        return outgoing.material(load_course(kit.ROOT))

    def _digests(self) -> dict[str, str]:
        return json.loads(self._record.read_bytes()) if self._record.exists() else {}

    def _outlines(self, path: Path, data: bytes) -> tuple[Outline, ...]:
        return history.outlines(self._given, path.stem, nbformat.reads(data.decode(), 4))

    def _read(self, path: Path) -> NotebookNode | None:
        try:
            return history.read_notebook(path)
        except CourseError:
            return None

    def _is_behind(self, path: Path, data: bytes) -> bool:
        if path.read_bytes() == data:
            return False
        if path.suffix != ".ipynb":
            return self._digests().get(self._name(path)) != hashlib.sha256(data).hexdigest()
        return bool((theirs := self._read(path)) and is_behind(theirs, self._outlines(path, data)))

    def _renew(self, path: Path, data: bytes) -> str:
        if path.suffix != ".ipynb":
            self._give(path, data, data)
            return "replaced"
        current = nbformat.reads(data.decode(), 4)
        merged, counts = merge(current, history.read_notebook(path), self._outlines(path, data))
        self._give(path, data, nbformat.v4.writes(merged).encode())
        return (
            "; ".join(f"{count} cell{'s' * (count > 1)} {what}" for what, count in counts.items())
            or "renewed"
        )

    def _give(self, path: Path, ours: bytes, content: bytes) -> None:
        """A digest says that the file is there, so it comes last, in case of an interruption."""
        if path.suffix == ".ipynb":
            history.remember(self._given, path.stem, nbformat.reads(ours.decode(), 4))
        with writing(path) as file:
            file.write(content)
        if path.suffix != ".ipynb":
            digests = self._digests() | {self._name(path): hashlib.sha256(ours).hexdigest()}
            with writing(self._record) as file:
                file.write(json.dumps(digests).encode())


def _as_solution(master: Path) -> bytes:
    notebook = history.read_notebook(master)
    title = next((cell for cell in notebook.cells if cell.source.startswith("# ")), None)
    if title and title.cell_type == "markdown":
        heading, _, rest = title.source.partition("\n")
        title.source = f"# Worked solution · {heading[2:]}\n\n{_BANNER}\n{rest}"
    return nbformat.v4.writes(notebook).encode()
