"""The options of `rbmcourse grade`, and refusing bad ones before any work is done."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from pathlib import Path
from typing import Any

from rbmcourse.errors import CourseError
from rbmcourse.grading.inputs.columns import columns_meant
from rbmcourse.grading.inputs.marks import MarkRow, grade_id_of, read_marks
from rbmcourse.grading.inputs.roster import Roster
from rbmcourse.grading.outputs import screen
from rbmcourse.grading.scoring.options import NO_DUE_DATE, Options
from rbmcourse.grading.times import read_due_date
from rbmcourse.notebook.questions import Question


@dataclass(frozen=True)
class Request:
    """The options of `rbmcourse grade`."""

    # A download. Without one, what the course already holds is graded.
    source: Path | None = None
    roster: Path | None = None
    jobs: int | None = None
    force: bool = False
    chosen: Callable[[str], bool] = lambda _student: True
    say: Callable[[str], object] = print
    marks: Sequence[Path] = ()
    column: str = ""
    groups: bool | None = None  # Whether this is group work. None leaves it as it was.
    autograded_only: bool | None = None  # Likewise.
    reworded: Sequence[str] = ()  # Questions whose earlier marks still hold.
    due: str = ""  # A date, or "none". Nothing leaves it as it was.
    dismiss: Sequence[str] = ()  # Students whose flags the teacher has dealt with.

    def applied_to(self, options: Options) -> Options:
        """The assignment's options, with those that this request gives."""
        given = {
            "column": self.column or None,
            "due": NO_DUE_DATE if self._removes_due_date else self.due or None,
            "is_group_work": self.groups,
            "is_autograded_only": self.autograded_only,
        }
        changes: dict[str, Any] = {
            name: value for name, value in given.items() if value is not None
        }
        return replace(options, **changes)

    @property
    def _removes_due_date(self) -> bool:
        return self.due.strip().casefold() == NO_DUE_DATE

    def refuse_bad_due_date(self, zone: tzinfo) -> None:
        if self.due and not self._removes_due_date:
            read_due_date(self.due, zone)

    def read_marks(self, name: str, asked: Sequence[Question]) -> list[MarkRow]:
        try:
            return read_marks(self.marks, name, asked)
        except CourseError as error:
            raise CourseError(
                f"{error} Nothing else of this command was done."
            ) from None

    def reworded_ids(self, asked: Sequence[Question]) -> list[str]:
        try:
            return [grade_id_of(question, asked) for question in self.reworded]
        except ValueError as error:
            raise CourseError(f"--reworded: {error}.") from None


def refuse_unknown_weights(weights: Mapping[str, float], names: Sequence[str]) -> None:
    for name in weights:
        if name not in names:
            raise CourseError(
                f"c.Course.weights has {name!r}, which is no assignment. There are: "
                f"{', '.join(names)}."
            )


def refuse_options_that_do_not_fit(
    request: Request, roster: Roster | None, name: str, asked: Sequence[Question]
) -> None:
    has_autograded_points = any(each.automatic and each.points for each in asked)
    if request.autograded_only and not has_autograded_points:
        raise CourseError(f"--autograded-only: {name} has no autograded points.")
    if request.column:
        columns = columns_meant(roster, name, request.column) if roster else []
        if len(columns) != 1:
            raise CourseError(
                screen.no_such_column(request.column, len(columns), roster)
            )
    has_groups = roster and any(entry.group for entry in roster.entries)
    if request.groups and not has_groups:
        raise CourseError(
            "--groups needs a roster with a column `group`, which says who worked "
            "together."
        )
