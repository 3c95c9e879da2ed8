"""Changes to nbgrader, where it has no extension point.

test_patches.py fails if nbgrader changes in one of these places.
"""

import fnmatch
import glob
from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from nbgrader import utils
from nbgrader.converters import (
    Autograde,
    BaseConverter,
    GenerateAssignment,
    NbGraderException,
)
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import parse_utc

from rbmcourse.authoring import release
from rbmcourse.course_folder import masters
from rbmcourse.course_folder.folder import Folder, is_chosen
from rbmcourse.errors import CourseError
from rbmcourse.grading import pipeline
from rbmcourse.grading.nbgrader import stale_saves
from rbmcourse.grading.scoring.grades import Status
from rbmcourse.grading.times import read_utc
from rbmcourse.wording import sentences

_EXCHANGE = [
    f"exchange.default.{name}"
    for name in ("collect", "fetch_feedback", "list", "release_feedback")
]
GLOBBING = ["apps.api", "converters.base", "utils", *_EXCHANGE]
READING_TIMESTAMPS = ["apps.api", "coursedir", "exchange.default.collect"]


@cache
def apply() -> None:
    _take_over(Autograde, _autograde)
    _take_over(GenerateAssignment, _generate)
    for name in GLOBBING:
        vars(import_module(f"nbgrader.{name}"))["glob"] = SimpleNamespace(glob=_glob)
    # As the pipeline reads them. It flags one that is malformed.
    for name in READING_TIMESTAMPS:
        vars(import_module(f"nbgrader.{name}"))["parse_utc"] = read_utc
    vars(utils)["parse_utc"] = _due_date
    stale_saves.refuse_them()


def _glob(pattern: str) -> list[str]:
    """`glob.glob`, with any bracket in a course's or a student's name taken as text."""
    return glob.glob(pattern.replace("[", "[[]"))  # noqa: PTH207


def _due_date(time: datetime | str | None) -> datetime | None:
    """Read a due date. nbgrader alone would take the offset -0500 for 500 seconds."""
    return (read_utc(time) if isinstance(time, str) else None) or parse_utc(time)


def _take_over(
    converter: type[BaseConverter], ours: Callable[[Any, str], None]
) -> None:
    """Make an nbgrader command run `ours`.

    Its own converter deletes its last results before it starts, and again if it fails.
    """
    stock = converter.start

    def start(self: BaseConverter) -> None:
        if "ExecuteChecks" not in self.config:  # Some other course, on the same server.
            return stock(self)
        pattern = self.coursedir.assignment_id
        errors = []
        for name in fnmatch.filter(
            masters.names(Path(self.coursedir.root)), pattern
        ) or [pattern]:
            try:
                ours(self, name)
            except (CourseError, OSError) as error:
                self.log.error("%s", error)
                errors.append(str(error))
        if errors:
            raise NbGraderException("\n".join(errors))

    converter.start = start


def _autograde(self: Autograde, name: str) -> None:
    chosen = partial(is_chosen, self.coursedir)
    if not any(map(chosen, Folder(self.coursedir, name).students())):
        raise CourseError(
            f"There is no submission of {name} from {self.coursedir.student_id}."
        )
    request = pipeline.Request(
        force=self.force, chosen=chosen, say=lambda line: self.log.info("%s", line)
    )
    student_grades = pipeline.grade(CourseDirectory(config=self.config), name, request)
    failed = [
        s for s in student_grades if s.status == Status.FAILED and chosen(s.source)
    ]
    if failed:
        raise CourseError(
            "\n".join(
                f"{s.student.id} could not be graded: {sentences(s.notes)}"
                for s in failed
            )
        )


def _generate(self: GenerateAssignment, name: str) -> None:
    if Folder(self.coursedir, name).release.exists() and not self.force:
        self.log.info(
            "Skipping existing assignment: %s. To replace it, add --force.", name
        )
    else:
        release.release(
            CourseDirectory(config=self.config),
            name,
            lambda line: self.log.info("%s", line),
            trial=False,
        )
