"""Dated copies of the gradebook, and refusing to go on with one that has lost its contents."""

import contextlib
import sqlite3
from datetime import datetime
from pathlib import Path

from rbmcourse.errors import CourseError
from rbmcourse.grading.records.folder import put

KEPT = 5  # The latest copies, and also the last copy of as many days.


def inspect(path: Path, autograded: Path) -> None:
    """nbgrader would take an empty gradebook for a new one, and every mark would be gone."""
    try:
        if _has_submissions(path) or not (_copies(path) or any(autograded.glob("*/*/*.ipynb"))):
            return
        cause = "is missing or holds no submissions, though work has been graded in this course"
    except sqlite3.OperationalError as error:
        raise CourseError(f"The gradebook {path} cannot be opened: {error}. Nothing was changed.") from None
    except sqlite3.DatabaseError as error:
        cause = f"is damaged ({error})"
    newest = f"the latest backup, {_copies(path)[-1]}," if _copies(path) else "a backup of your own"
    raise CourseError(
        f"The gradebook {path} {cause}. Nothing was changed.\n"
        f"To restore it, close formgrader, copy {newest} over it, and run this again.\n"
        f"To start afresh with no marks, delete it, {path.parent / 'backups'} and {autograded}."
    )


def keep_copy(path: Path) -> None:
    if not _has_submissions(path):
        return
    with contextlib.closing(sqlite3.connect(path)) as database:
        data = database.serialize()
    if not _copies(path) or _copies(path)[-1].read_bytes() != data:
        put(path.parent / "backups" / f"gradebook-{datetime.now():%Y-%m-%d_%H%M%S.%f}.db", data)
    copies = _copies(path)
    daily = list({copy.name.partition("_")[0]: copy for copy in copies}.values())
    for copy in set(copies) - {*copies[-KEPT:], *daily[-KEPT:]}:
        copy.unlink()


def _copies(path: Path) -> list[Path]:
    return sorted((path.parent / "backups").glob("gradebook-*.db"))


def _has_submissions(path: Path) -> bool:
    if not path.exists():
        return False
    with contextlib.closing(sqlite3.connect(path)) as database:
        if (verdict := database.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(verdict.splitlines()[-1])
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        return "submitted_assignment" in tables and any(
            database.execute("SELECT 1 FROM submitted_assignment")
        )
