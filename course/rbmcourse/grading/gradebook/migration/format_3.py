"""Format 3 kept times in UTC, and a teacher's options in files beside the roster.

It did not store what formgrader showed, or a question's earlier rubrics.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from rbmcourse.course_folder.folder import Folder
from rbmcourse.grading.gradebook import view
from rbmcourse.grading.gradebook.assignment import Gradebook
from rbmcourse.grading.gradebook.schema import decode
from rbmcourse.grading.platforms.base import HandIn
from rbmcourse.grading.scoring.options import Options
from rbmcourse.grading.scoring.submission_record import (
    Exported,
    SubmissionRecord,
    Timestamp,
)
from rbmcourse.notes import Note


@dataclass(frozen=True)
class _Record:
    changes: tuple[Note, ...] = ()
    hand_ins: dict[str, HandIn] = field(default_factory=dict)  # By version.


def adopt_options(folder: Folder, gradebook: Gradebook) -> None:
    """The due date is nbgrader's, and is taken in like one that was set there."""

    def text(suffix: str) -> str:
        path = folder.roster.with_suffix(suffix)
        return path.read_text(encoding="utf-8") if path.exists() else ""

    gradebook.store_options(
        Options(
            column=text(".column.txt"),
            is_group_work=bool(text(".groups.txt")),
            dismissed=tuple(text(".dismissed.txt").split()),
        )
    )


def adopt(rows: Sequence[Any], gradebook: Gradebook) -> None:
    forms = gradebook.formgrader.read()
    for row in rows:
        record = _with_times(gradebook.record(row.student), decode(row, _Record))
        gradebook.store(replace(record, change=last_change(row)))
        if row.student in forms:
            edits = gradebook.edits(row.student)
            before = view.shown(record.result, edits, gradebook.questions, 0.0)
            form = gradebook.formgrader.with_boxes_only(before.form)
            typed = view.changes(forms[row.student], replace(before, form=form), edits)
            gradebook.add_edits(row.student, typed)

    # A mark that waits for --reworded keeps its score, as its rubric is not known.
    questions = []
    for stored, now in zip(gradebook.as_released, gradebook.questions, strict=True):
        waiting = set(now.wordings[:-1]) - set(now.reworded)
        questions.append(replace(stored, old_rubrics=dict.fromkeys(waiting, ())))
    gradebook.store_questions(questions)
    gradebook.show_in_formgrader()


def last_change(row: Any) -> Note | None:
    changes = decode(row, _Record).changes
    return replace(changes[-1], review=False) if changes else None


def _with_times(record: SubmissionRecord, old: _Record) -> SubmissionRecord:
    attempts = [replace(each, time=_in_utc(each.time)) for each in record.attempts]
    stamped = {each.work for each in attempts if "-" in each.stamp}
    exported = []
    timestamps = []
    for version, hand_in in old.hand_ins.items():
        time = _in_utc(hand_in.time)
        if hand_in.seconds_late is not None:
            exported.append(Exported(version, replace(hand_in, time=time), True))
        elif time and version not in stamped:
            timestamps.append(Timestamp(version, str(time)))
    return replace(
        record,
        attempts=tuple(attempts),
        exported=tuple(exported),
        timestamps=tuple(timestamps),
    )


def _in_utc(time: datetime | None) -> datetime | None:
    return time.replace(tzinfo=UTC) if time else None
