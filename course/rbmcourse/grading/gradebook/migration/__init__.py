"""Bringing an older course folder up to date, in one transaction of the gradebook."""

from typing import Any

import sqlalchemy as sql

from rbmcourse.course_folder.folder import Folder
from rbmcourse.errors import CourseError
from rbmcourse.grading import platforms, rubric
from rbmcourse.grading.gradebook.assignment import Gradebook
from rbmcourse.grading.gradebook.migration import format_1, format_2, format_3
from rbmcourse.grading.gradebook.schema import FORMAT, SUBMISSION_RECORDS
from rbmcourse.notebook import history

CURRENT = 4


def stored_format(connection: Any) -> int:
    """Formats 1 and 2 did not store their number.

    A new gradebook looks like an empty one of format 1.
    """
    tables = sql.inspect(connection).get_table_names()
    if FORMAT.name in tables and (
        number := connection.scalar(sql.select(FORMAT.c.number))
    ):
        return number
    students = sql.select(SUBMISSION_RECORDS.c.student)
    if SUBMISSION_RECORDS.name in tables and connection.scalar(students):
        return 2
    return 1


def upgrade(
    folder: Folder, gradebook: Gradebook, stored: list[sql.Row], found_format: int
) -> None:
    """Upgrade one assignment. `stored` are the rows of its submission records."""
    format_3.adopt_options(folder, gradebook)
    if found_format == 3:
        format_3.adopt(stored, gradebook)
        return
    without_record = format_1.students(
        folder, gradebook, {row.student for row in stored}
    )
    if not (stored or without_record):
        return
    for path in (folder.master, folder.release):
        if not path.exists():
            raise _lacking(
                folder, f"{path}, for its questions and rubrics. Put it back"
            )
    if found_format == 1 and not format_1.state_folder(folder).is_dir():
        cure = (
            "Put it back. If it is gone for good, make an empty folder of that name, "
            "and give the downloads and the roster again at the next grading"
        )
        raise _lacking(
            folder,
            f"{format_1.state_folder(folder)}, which says whose each submission is. "
            f"{cure}",
        )
    release = history.read_notebook(folder.release)
    master = history.read_notebook(folder.master)
    gradebook.store_questions(rubric.revised([], release, master))
    format_2.adopt(stored, folder, gradebook)
    format_1.adopt(without_record, folder, gradebook)
    gradebook.show_in_formgrader()
    # Earlier formats had a table of unscaled scores for some platforms. Nothing
    # rewrites those now.
    for platform in platforms.ALL:
        (folder.results / f"{platform.name}.csv").unlink(missing_ok=True)


def _lacking(folder: Folder, what: str) -> CourseError:
    return CourseError(
        "This course folder is from an earlier version. To bring the marks of "
        f"{folder.name} up to date, it needs {what}. No mark was changed."
    )
