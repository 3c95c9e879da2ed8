"""File permissions: students' work, grades and answers are for the teachers only."""

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from rbmcourse import kit

_WRITTEN = ("results", "rosters", "backups")
_FILES = (
    "gradebook.db",
    "private_seed.txt",
    "grading.lock",
    "grades.csv",
    "exceptions.csv",
    "remarks.csv",
    "cases.npz",
)
# A clone also has answers in its history, in its tests and in the site's cache.
_WITH_ANSWERS = (
    ".git",
    "tests",
    ".site_cache",
    "course/rbmcourse/authoring/demo_answers.py",
)


@contextlib.contextmanager
def protected(course: CourseDirectory) -> Iterator[None]:
    """Set permissions before writing, and again afterwards for the new files."""
    protect(course)
    try:
        yield
    finally:
        protect(course)


def protect(course: CourseDirectory) -> None:
    root = Path(course.root)
    steps = (
        course.submitted_directory,
        course.autograded_directory,
        course.feedback_directory,
    )
    written = [root / step for step in steps] + [
        root / "course" / name for name in _WRITTEN
    ]
    for folder in written:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    places = (course.source_directory, kit.EXERCISES, *kit.TEACHERS_OWN, *_WITH_ANSWERS)
    answers = [root / place for place in places]
    files = [
        path for path in (root / "course").glob("*") if path.name.lower() in _FILES
    ]
    for path in (*written, *answers, *files):
        close(path, course)
    if course.groupshared:
        _share(root, [*written, *answers, root / "assignments"])
    kit.copy_missing(kit.ROOT / ".gitignore", root / ".gitignore")


def close(path: Path, course: CourseDirectory) -> None:
    _change(path, remove=0o007 if course.groupshared else 0o077)


def _share(root: Path, folders: list[Path]) -> None:
    """Let the group write, now and to later files, as nbgrader's `groupshared` does."""
    paths = [root, root / "course", *(root / "course").glob("*.*"), *folders]
    paths += [path for folder in folders for path in folder.rglob("*")]
    for path in paths:
        _change(path, add=0o2070 if path.is_dir() else 0o060)


def _change(path: Path, add: int = 0, remove: int = 0) -> None:
    """Change the mode of a file of our own. Windows has no such modes."""
    with contextlib.suppress(FileNotFoundError):
        status = path.stat()
        mode = stat.S_IMODE(status.st_mode)
        is_mine = os.name == "posix" and os.geteuid() in (status.st_uid, 0)
        if is_mine and not path.is_symlink() and (mode | add) & ~remove != mode:
            path.chmod((mode | add) & ~remove)
