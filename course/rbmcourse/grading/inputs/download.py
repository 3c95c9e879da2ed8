"""Opening a download: check that it is this assignment's, and sort it by student."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from rbmcourse.errors import CourseError
from rbmcourse.grading.inputs.attempts import (
    Appraiser,
    Attempt,
    ChosenFile,
    choose,
    unusable_attempt,
)
from rbmcourse.grading.inputs.files import listing
from rbmcourse.grading.inputs.roster import Roster
from rbmcourse.grading.inputs.students import Bundle, Known, sort_by_student
from rbmcourse.grading.platforms.base import Student
from rbmcourse.notes import Kind, Note, Unusable


@dataclass(frozen=True)
class Download:
    strays: list[Note]  # About the files that belong to nobody.
    attempts: dict[Student, Attempt]
    # Reads the notebook of an attempt that has one. A class's would not fit in memory.
    notebook_of: Callable[[Student], ChosenFile]


@contextlib.contextmanager
def open_download(
    source: Path,
    assignment: str,
    known: Known,
    appraiser: Appraiser,
    roster: Roster | None,
) -> Iterator[Download]:
    with listing(source) as files:
        place = source.resolve()
        origin = (
            place.parent.name
            if place.suffix == ".ipynb"
            else place.name.removesuffix(".zip")
        )
        bundles, strays = sort_by_student(files, assignment, known, origin, roster)
        if not bundles:
            raise CourseError(
                f"Found no submissions in {source}, among {len(files)} files."
            )
        attempts = {
            student: _attempt(bundle, appraiser) for student, bundle in bundles.items()
        }
        ours = sum(bool(attempt.work) for attempt in attempts.values())
        others = sum(map(_is_another_assignment, attempts.values()))
        if others > ours:
            raise CourseError(
                f"{source} seems to be for another assignment: the notebooks of "
                f"{others} of its {len(bundles)} students are not {assignment}. "
                "Nothing was changed."
            )
        yield Download(
            strays, attempts, lambda student: choose(bundles[student].files, appraiser)
        )


def _attempt(bundle: Bundle, appraiser: Appraiser) -> Attempt:
    try:
        attempt = choose(bundle.files, appraiser).attempt
    except Unusable as error:
        return unusable_attempt(bundle.files, (*error.notes, *bundle.notes))
    return replace(attempt, notes=(*bundle.notes, *attempt.notes))


def _is_another_assignment(attempt: Attempt) -> bool:
    kinds = [note.kind for note in attempt.notes]
    return not attempt.work and Kind.OTHER_ASSIGNMENT in kinds
