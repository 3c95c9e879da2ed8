"""Opening a course's records: checked for damage, and brought up to today's format."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sql
from nbgrader import api
from nbgrader.coursedir import CourseDirectory

from rbmcourse.errors import CourseError
from rbmcourse.grading.records import backups, migration
from rbmcourse.grading.records.folder import Folder
from rbmcourse.grading.records.gradebook import DOSSIERS, Ledger
from rbmcourse.grading.records.lateness import LateRule


@dataclass(frozen=True)
class Records:
    course: CourseDirectory
    book: api.Gradebook

    def ledger(self, name: str) -> Ledger:
        return Ledger(self.book, name, LateRule(self.course.config))

    def assignments(self) -> list[str]:
        return sorted(self.book.db.scalars(sql.select(api.Assignment.name)))

    def back_up(self) -> None:
        if file := _file(self.course):
            backups.keep_copy(file)


def _file(course: CourseDirectory) -> Path | None:
    url = sql.make_url(course.db_url)
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def inspect(course: CourseDirectory) -> None:
    if file := _file(course):
        backups.inspect(file, Path(course.root, course.autograded_directory))


@contextlib.contextmanager
def open_records(course: CourseDirectory) -> Iterator[Records]:
    inspect(course)
    try:
        with api.Gradebook(course.db_url, course.course_id) as book:
            records = Records(course, book)
            if not sql.inspect(book.engine).has_table(DOSSIERS.name):
                records.back_up()
                DOSSIERS.create(book.engine)
            for name in records.assignments():
                if strangers := migration.without_dossier(book, folder := Folder(course, name)):
                    migration.adopt(strangers, folder, records.ledger(name))
            yield records
    except sql.exc.OperationalError as error:
        raise CourseError(f"The gradebook cannot be used: {error.orig}. What it held is kept.") from None
