"""What the kit gave a course folder, to tell corrections from a teacher's edits.

`assignments/history/given/` has each notebook's outlines, and `files.json`, with the
digests that each file may have had. The kit's own copy of that folder describes version
0.1, whose course folders kept no record.
"""

import json
from pathlib import Path

import msgspec

from rbmcourse import kit
from rbmcourse.lesson_names import NEW_NAMES, renamed
from rbmcourse.notebook import history
from rbmcourse.notebook.history import Outline
from rbmcourse.workspace.manifest import digest

_FILES = f"{kit.HISTORY}/given/files.json"


def kit_files() -> dict[str, Path]:
    """The lessons, the masters and the other texts that the kit corrects, by path."""
    paths = kit.teaching_files(kit.ROOT)
    for folder in ("notebooks", "assignments/source"):
        paths += kit.files_under(kit.ROOT / folder)
    return {path.relative_to(kit.ROOT).as_posix(): path for path in paths}


def digest_of(path: Path) -> str:
    if path.suffix == ".ipynb":
        return digest_of_outline(history.outline(history.read_notebook(path)))
    return digest(path.read_bytes())


def digest_of_outline(outline: Outline) -> str:
    return digest(msgspec.json.encode(outline))


def digests(root: Path) -> dict[str, list[str]]:
    path = root / _FILES if (root / _FILES).exists() else kit.ROOT / _FILES
    known = json.loads(path.read_bytes())
    return {renamed(place, NEW_NAMES): each for place, each in known.items()}


def outlines(root: Path, source: Path) -> tuple[Outline, ...]:
    """Those of the kit's notebook `source`, as it is now and as it was given before."""
    return history.outlines(root, f"given/{source.stem}", history.read_notebook(source))


def remember(root: Path, place: str, source: Path) -> None:
    """Record that the folder has had the kit's file `source`."""
    if source.suffix == ".ipynb":
        history.remember(root, f"given/{source.stem}", history.read_notebook(source))
    known = digests(root) | {place: [digest_of(source)]}
    kit.put(root / _FILES, json.dumps(known, indent=0, sort_keys=True).encode())
