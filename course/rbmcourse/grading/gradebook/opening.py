"""Opening a course's records: checked for damage, and brought up to today's format."""

import contextlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import sqlalchemy as sql
from nbgrader import api
from nbgrader.coursedir import CourseDirectory

from rbmcourse.course_folder import privacy
from rbmcourse.course_folder.folder import Folder
from rbmcourse.errors import CourseError
from rbmcourse.grading.gradebook import backups, migration
from rbmcourse.grading.gradebook.assignment import Gradebook
from rbmcourse.grading.gradebook.schema import (
    ASSIGNMENTS,
    FORMAT,
    SUBMISSION_RECORDS,
    TABLES,
)


@dataclass(frozen=True)
class Records:
    """The course's database, while it is open."""

    course: CourseDirectory
    book: api.Gradebook
    _gradebooks: dict[str, Gradebook] = field(default_factory=dict)

    def gradebook(self, name: str) -> Gradebook:
        if name not in self._gradebooks:
            self._gradebooks[name] = Gradebook(self.book, name)
        return self._gradebooks[name]

    def assignments(self) -> list[str]:
        return sorted(self.book.db.scalars(sql.select(api.Assignment.name)))

    def handed_in(self) -> list[str]:
        """The assignments that have had work, in the order in which it first came."""
        names = sql.select(ASSIGNMENTS.c.assignment).order_by(ASSIGNMENTS.c.place)
        return list(self.book.db.scalars(names))

    def take_in_formgrader(self) -> None:
        for name in self.assignments():
            self.gradebook(name).take_in_formgrader()

    def back_up(self) -> None:
        if file := _file(self.course):
            backups.keep_copy(file)


def _file(course: CourseDirectory) -> Path | None:
    url = sql.make_url(course.db_url)
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


@contextlib.contextmanager
def open_records(course: CourseDirectory) -> Iterator[Records]:
    if file := _file(course):
        backups.inspect(file, Path(course.root, course.autograded_directory))
    try:
        with (
            api.Gradebook(course.db_url, course.course_id) as book,
            privacy.protected(course),
        ):
            records = Records(course, book)
            found_format = migration.stored_format(book.db.connection())
            if found_format > migration.CURRENT:
                raise CourseError(
                    f"This course folder has format {found_format}, and this version "
                    f"of the course reads up to {migration.CURRENT}. Upgrade the "
                    "course. Nothing was changed."
                )
            if found_format < migration.CURRENT:
                _upgrade(records, found_format)
            yield records
    except (sql.exc.OperationalError, sqlite3.OperationalError) as error:
        cause = getattr(error, "orig", error)
        raise CourseError(
            f"The gradebook cannot be used: {cause}. What it held is kept."
        ) from None


def _upgrade(records: Records, found_format: int) -> None:
    db = records.book.db
    records.back_up()
    TABLES.create_all(db.connection())
    stored = defaultdict(list)  # In the order in which they were written.
    for row in db.execute(SUBMISSION_RECORDS.select()):
        stored[row.assignment].append(row)
    for name in dict.fromkeys([*stored, *records.assignments()]):
        migration.upgrade(
            Folder(records.course, name),
            records.gradebook(name),
            stored[name],
            found_format,
        )
    db.execute(FORMAT.delete())
    db.execute(FORMAT.insert(), {"number": migration.CURRENT})
    db.commit()
