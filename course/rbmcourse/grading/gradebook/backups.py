"""Dated copies of the gradebook, and a check that it has not lost its contents."""

import contextlib
import filecmp
import sqlite3
from datetime import datetime
from pathlib import Path

from rbmcourse.errors import CourseError
from rbmcourse.grading.gradebook.schema import SUBMISSION_RECORDS

KEPT = 5  # The latest copies, and also the last copy of as many days.


def inspect(path: Path, autograded: Path) -> None:
    """Refuse a gradebook that is damaged, or empty though work has been graded.

    nbgrader would take an empty one for a new one, and every mark would be gone.
    """
    try:
        tables = _tables(path)
        graded_elsewhere = SUBMISSION_RECORDS.name not in tables and any(
            autograded.glob("*/*/*.ipynb")
        )
        if any(tables.values()) or not (_copies(path) or graded_elsewhere):
            return
        cause = (
            "is missing or holds no submissions, though work has been graded in this "
            "course"
        )
    except sqlite3.OperationalError as error:
        raise CourseError(
            f"The gradebook {path} cannot be opened: {error}. Nothing was changed."
        ) from None
    except sqlite3.DatabaseError as error:
        cause = f"is damaged ({error})"
    newest = (
        f"the latest backup, {_copies(path)[-1]},"
        if _copies(path)
        else "a backup of your own"
    )
    raise CourseError(
        f"The gradebook {path} {cause}. Nothing was changed.\n"
        f"To restore it, close formgrader, copy {newest} over it, and run this again.\n"
        f"To start afresh with no marks, delete it, {path.parent / 'backups'} and "
        f"{autograded}."
    )


def keep_copy(path: Path) -> None:
    if not any(_tables(path).values()):
        return
    folder = path.parent / "backups"
    folder.mkdir(exist_ok=True)
    unfinished = folder / "unfinished.db"
    unfinished.unlink(missing_ok=True)
    try:
        with (
            contextlib.closing(sqlite3.connect(path)) as database,
            contextlib.closing(sqlite3.connect(unfinished)) as copied,
        ):
            database.backup(copied)
        if not _copies(path) or not filecmp.cmp(
            _copies(path)[-1], unfinished, shallow=False
        ):
            unfinished.replace(
                folder / f"gradebook-{datetime.now():%Y-%m-%d_%H%M%S.%f}.db"
            )
    except sqlite3.OperationalError as error:
        raise CourseError(
            f"No backup could be made in {folder}: {error}. The gradebook is whole."
        ) from None
    finally:
        unfinished.unlink(missing_ok=True)
    copies = _copies(path)
    daily = list({copy.name.partition("_")[0]: copy for copy in copies}.values())
    for copy in set(copies) - {*copies[-KEPT:], *daily[-KEPT:]}:
        copy.unlink()


def _copies(path: Path) -> list[Path]:
    return sorted((path.parent / "backups").glob("gradebook-*.db"))


def _tables(path: Path) -> dict[str, bool]:
    """The tables that record students' work, and whether each has any rows."""
    if not path.exists():
        return {}
    with contextlib.closing(sqlite3.connect(path)) as database:
        if (verdict := database.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(verdict.splitlines()[-1])
        present = {
            name for (name,) in database.execute("SELECT name FROM sqlite_master")
        }
        wanted = present & {"submitted_assignment", SUBMISSION_RECORDS.name}
        return {name: any(database.execute(f"SELECT 1 FROM {name}")) for name in wanted}
