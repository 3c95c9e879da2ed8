"""The course's own files: where they are, and copying them for a student or an instructor."""

import os
import shutil
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from rbmcourse.errors import CourseError

PACKAGE = Path(__file__).resolve().parent
# An installed package carries the files with it. In a clone they are at the top of the repository.
ROOT = PACKAGE / "kit" if (PACKAGE / "kit").is_dir() else PACKAGE.parents[1]
FIRST_LESSON = "notebooks/00_start_here.ipynb"
CONFIG = "course/nbgrader_config.py"
EXERCISES = "course/exercises"
HISTORY = "assignments/history"

_PRIVATE = """# Students' work, their grades and the grading seed stay out of version control.
/*
!/.gitignore
!/nbgrader_config.py
!/syllabus.md
!/exercises/
"""


def files_under(folder: Path) -> Iterator[Path]:
    """The files in a folder, without checkpoints, caches and other hidden files."""
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(
            p.startswith((".", "__pycache__")) for p in path.relative_to(folder).parts
        ):
            yield path


def copy_missing(source: Path, target: Path) -> list[Path]:
    """Copy a file or a folder, never over a file that exists. Returns the new files."""
    pairs = [(path, target / path.relative_to(source)) for path in files_under(source)]
    added = []
    for old, new in pairs if source.is_dir() else [(source, target)]:
        if not new.exists():
            new.parent.mkdir(parents=True, exist_ok=True)
            added.append(Path(shutil.copyfile(old, new)))
    return added


def make_course(folder: Path) -> list[Path]:
    """Give an instructor the configuration, the masters, the releases and the lessons."""
    need_masters()
    names = [CONFIG, "course/syllabus.md", "assignments", "notebooks"]
    added = [new for name in names for new in copy_missing(ROOT / name, folder / name)]
    if not (ignore := folder / "course" / ".gitignore").exists():
        ignore.write_text(_PRIVATE, encoding="utf-8")
    return added


def find_course(start: Path) -> Path:
    """The course folder that holds `start`."""
    for folder in (start, *start.parents):
        if (folder / CONFIG).is_file():
            return folder
    raise CourseError(f"{start} is not in a course folder. Go to one, or make one with `rbmcourse init DIR`.")


def course_or_kit(start: Path) -> Path:
    try:
        return find_course(start)
    except CourseError:
        return ROOT


def releases(root: Path) -> dict[str, Path]:
    """The released notebook of each assignment."""
    folders = sorted((root / "assignments" / "release").glob("*"))
    return {f.name: path for f in folders if (path := f / f"{f.name}.ipynb").is_file()}


def companions(release: Path) -> tuple[Path, ...]:
    """Data files and folders that were released beside a notebook."""
    return tuple(p for p in sorted(release.parent.glob("[!.]*")) if p.suffix != ".ipynb")


def unpack_companions(assignment: str) -> None:
    """Into the working folder, for a notebook that came without them, as in Colab."""
    for path in companions(releases(ROOT)[assignment]):
        copy_missing(path, Path(path.name))


def put_scripts_on_path() -> None:
    """The launcher does not activate its environment, so its programs are not on PATH otherwise."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "").split(os.pathsep)
    if path[0] != scripts:
        os.environ["PATH"] = os.pathsep.join([scripts, *path])


def need_masters() -> None:
    if not (ROOT / "assignments" / "source").is_dir():
        raise CourseError("This copy of the course is a student handout, so it holds no solutions.")
