"""A student's workspace: filling it, and bringing it up to date.

It remembers what it was given, in `.given/`, so that our corrections can be told from
the student's changes.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec
import nbformat
from nbformat import NotebookNode

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.lesson_names import NEW_NAMES, as_it_was
from rbmcourse.notebook import history, moved
from rbmcourse.notebook.history import Outline, outline
from rbmcourse.project import pool
from rbmcourse.workspace import manifest
from rbmcourse.workspace.corrections import is_behind, merge
from rbmcourse.workspace.open_notebooks import refuse_if_open
from rbmcourse.workspace.supply import Supply
from rbmlib.plumbing.files import writing


def place_in_workspace(place: str) -> str:
    """From a path in a course folder."""
    return place.replace("assignments/release/", "assignments/", 1).removeprefix(
        "course/"
    )


@dataclass(frozen=True)
class Origin:
    course_folder: str = ""  # A teacher's, if that filled the workspace.
    made: datetime | None = None  # When the newest handout that it has had was made.


def origin_of(folder: Path) -> Origin:
    path = folder / kit.ORIGIN
    if not path.exists():
        return Origin()
    return msgspec.json.decode(path.read_bytes(), type=Origin)


def course_to_update(start: Path) -> Path | None:
    """The teacher's course folder that holds `start`, unless a workspace is nearer.

    A clone and a handout are none, since they hold the kit itself.
    """
    start = start.resolve()
    for folder in (start, *start.parents):
        if (folder / kit.CONFIG).is_file():
            return None if (folder / "course" / "rbmcourse").exists() else folder
        if is_workspace(folder):
            return None
    return None


def find_workspace(start: Path) -> Path:
    """The workspace that holds `start`, or else the one in the usual place."""
    for folder in (start, *start.parents):
        if "before_update" not in folder.parts and is_workspace(folder):
            return folder
    usual = [start / "workspace", kit.course_or_kit(start) / "workspace"]
    return next((folder for folder in usual if folder.is_dir()), usual[0])


def is_workspace(folder: Path) -> bool:
    """The first week may bring no assignment. The first release kept no `.given/`."""
    has_parts = (folder / "notebooks").is_dir() and (folder / "assignments").is_dir()
    has_record = (folder / ".given").is_dir()
    return (has_parts or has_record) and not (folder / kit.CONFIG).exists()


class Workspace:
    def __init__(self, folder: Path, supply: Supply) -> None:
        if (folder / kit.CONFIG).exists():
            raise CourseError(
                f"{folder} is a course folder. Work in a folder of your own, such as "
                "`workspace`."
            )
        self.folder = folder.resolve()
        self._given = self.folder / ".given"
        self._record = self._given / "files.json"
        self.origin = origin_of(self.folder)
        self.supply = supply
        self.source = supply.root

    def must_exist(self) -> None:
        if not is_workspace(self.folder):
            raise CourseError(
                f"{self.folder} is not a workspace. Give the folder that holds your "
                "work."
            )

    def fill(self, solutions: bool = False) -> list[Path]:
        """Add whichever files are missing, and never touch one that is there.

        A lesson is not missing if the student's work on it is in another file.
        """
        if solutions:
            kit.need_masters(self.source)
        self._record_origin()
        missing = {
            path: data
            for path, data in self._files(solutions)
            if not path.exists() and not self._is_elsewhere(path, data)
        }
        for path, data in missing.items():
            self._give(path, data, data)
        return list(missing)

    def _record_origin(self) -> None:
        """Remember the source. Refuse one that would undo a teacher's corrections."""
        handout = manifest.of(self.source)
        newest = self.origin.made
        if newest and not (handout and handout.made >= newest):
            raise CourseError(
                f"{self.folder} has your teacher's handout of "
                f"{manifest.in_words(newest)}, and {self.source} is an older one or "
                "another copy of the course. Start from the folder of that handout."
            )
        is_teachers = not handout and self.source != kit.ROOT
        if self.origin.course_folder and not (
            handout or is_teachers or self.folder.is_relative_to(kit.ROOT)
        ):
            raise CourseError(
                f"{self.folder} came from the course folder "
                f"{self.origin.course_folder}, which is not there now. Run this from "
                "inside that folder, wherever it is."
            )
        origin = Origin(
            str(self.source) if is_teachers else "", handout.made if handout else None
        )
        if origin != self.origin:
            with writing(self.folder / kit.ORIGIN) as file:
                file.write(msgspec.json.encode(origin))
            self.origin = origin

    def outdated(self, solutions: bool = False) -> dict[Path, bytes]:
        """The files that have a correction, each with its new content."""
        files = self._files(solutions)
        return {
            path: data
            for path, data in files
            if self._is_elsewhere(path, data)
            or (path.exists() and self._is_behind(path, data))
        }

    def new_backup_folder(self) -> Path:
        backups = self.folder / "before_update" / f"{datetime.now():%Y-%m-%d_%H%M%S}"
        while backups.exists():  # From an update in the same second.
            backups = backups.with_name(f"{backups.name}+")
        return backups

    def update(self) -> Iterator[str]:
        """Bring each file up to date, and yield a line on what was done."""
        self.must_exist()
        solutions = self._has_solutions()
        outdated = self.outdated(solutions)
        holders = [moved.under_old_name(path) or moved.giver(path) for path in outdated]
        refuse_if_open([*outdated, *filter(None, holders)])
        self._record_origin()
        backups = self.new_backup_folder()
        yield from self._follow_lessons(outdated, backups)
        outdated = self.outdated(solutions)
        yield from (f"{self._name(path)}: new." for path in self.fill(solutions))
        for path, data in self._files(solutions):
            if path.suffix == ".ipynb" and not self._read(path):
                yield f"{self._name(path)} cannot be read, and was left as it is."
            elif self._keeps_public_case(path):
                yield (
                    "You began the project on its public case, and you keep that case. "
                    "Your teacher's handout now has other cases, so tell your teacher."
                )
            elif path in outdated:
                kit.copy_missing(path, backups / self._name(path))
                yield from self._renew(path, data)
        for path in self.folder.glob("solutions/*/*.ipynb"):
            # Named like the student's own.
            if path.stem == path.parent.name and solutions:
                kit.copy_missing(path, backups / self._name(path))
                path.unlink()
        if backups.exists():
            yield (
                "Your answers and your own cells are in place. The files as they were "
                f"are in {backups}."
            )

    def _is_elsewhere(self, path: Path, data: bytes) -> bool:
        return bool(moved.under_old_name(path) or self._moved_cells(path, data))

    def _moved_cells(self, path: Path, data: bytes) -> moved.PartedLesson | None:
        """The student's cells that belong in the new lesson `path`, if any do."""
        giver = moved.giver(path)
        theirs = self._read(giver) if giver else None
        if not (giver and theirs):
            return None
        name = NEW_NAMES.get(giver.stem, giver.stem)
        outlines = history.earlier(self._given, name)
        parts = moved.split(theirs, outlines, nbformat.reads(data.decode(), 4))
        return parts if parts.going.cells else None

    def _follow_lessons(
        self, outdated: dict[Path, bytes], backups: Path
    ) -> Iterator[str]:
        """Give each lesson its new name, and move the cells that have moved."""
        for path in outdated:
            if old := moved.under_old_name(path):
                old.rename(path)
                yield f"{self._name(old)} is now {path.name}."
        for path, data in outdated.items():
            giver = moved.giver(path)
            if giver and (parts := self._moved_cells(path, data)):
                current = nbformat.reads(data.decode(), 4)
                merged, _ = merge(current, parts.going, parts.outlines, given=1)
                kit.copy_missing(giver, backups / self._name(giver))
                self._give(path, data, nbformat.v4.writes(merged).encode())
                kit.put(giver, nbformat.v4.writes(parts.staying).encode())
                yield (
                    f"{self._name(path)}: new. It has the cells that moved there from "
                    f"{giver.name}, with your work on them."
                )

    def _has_solutions(self) -> bool:
        return (self.folder / "solutions").is_dir() and kit.has_masters(self.source)

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def _files(self, solutions: bool = False) -> Iterator[tuple[Path, bytes]]:
        """What a new workspace would hold."""
        contents = self.supply.files()
        # The cases come first, so that a notebook is never there without them.
        for place in sorted(contents, key=lambda place: Path(place).name != pool.FILE):
            path = self.folder / place_in_workspace(place)
            yield path, b"" if self._keeps_public_case(path) else contents[place]
        for place, data in self.supply.solutions().items() if solutions else ():
            yield self.folder / place, data

    def _keeps_public_case(self, path: Path) -> bool:
        """Whether this is a file of cases, for a project that was begun without one."""
        if path.name != pool.FILE:
            return False
        if self._name(path) in self._digests():
            return self._digests()[self._name(path)] == manifest.digest(b"")
        notebook = path.with_name(f"{path.parent.name}.ipynb")
        theirs = self._read(notebook) if notebook.exists() else None
        sources = [cell.source for cell in theirs.cells] if theirs else []
        return any(re.search(r"(?m)^email *=", source) for source in sources)

    def _digests(self) -> dict[str, str]:
        return json.loads(self._record.read_bytes()) if self._record.exists() else {}

    def _versions(self, path: Path, data: bytes) -> tuple[tuple[Outline, ...], int]:
        """A notebook's outlines, newest first, and the place of the one last given."""
        outlines = history.outlines(
            self._given, path.stem, nbformat.reads(data.decode(), 4)
        )
        digests = [_digest_of(version) for version in outlines]
        known = self._digests()
        given = known.get(self._name(path)) or known.get(as_it_was(self._name(path)))
        return outlines, digests.index(given) if given in digests else 0

    def _read(self, path: Path) -> NotebookNode | None:
        try:
            return history.read_notebook(path)
        except CourseError:
            return None

    def _is_behind(self, path: Path, data: bytes) -> bool:
        if path.read_bytes() == data:
            return False
        if path.suffix != ".ipynb":
            return self._digests().get(self._name(path)) != manifest.digest(data)
        theirs = self._read(path)
        return bool(theirs and is_behind(theirs, *self._versions(path, data)))

    def _renew(self, path: Path, data: bytes) -> Iterator[str]:
        """Replace or merge a file. It is announced first, in case of a kill."""
        if path.suffix != ".ipynb":
            yield f"{self._name(path)}: replaced."
            self._give(path, data, data)
            return
        current = nbformat.reads(data.decode(), 4)
        merged, changes = merge(
            current, history.read_notebook(path), *self._versions(path, data)
        )
        yield (
            f"{self._name(path)}: corrected. Look again at:"
            if changes
            else f"{self._name(path)}: renewed."
        )
        yield from changes.lines()
        self._give(path, data, nbformat.v4.writes(merged).encode())

    def _give(self, path: Path, ours: bytes, content: bytes) -> None:
        """Write a file, and only then its digest, which says that it is there."""
        digest = manifest.digest(ours)
        if path.suffix == ".ipynb":
            notebook = nbformat.reads(ours.decode(), 4)
            history.remember(self._given, path.stem, notebook)
            digest = _digest_of(outline(notebook))
        with writing(path) as file:
            file.write(content)
        digests = self._digests() | {self._name(path): digest}
        with writing(self._record) as file:
            file.write(json.dumps(digests).encode())


def _digest_of(version: Outline) -> str:
    return manifest.digest(msgspec.json.encode(version))
