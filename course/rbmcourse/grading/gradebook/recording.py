"""Storing a submission's result and times, and showing its grade in nbgrader."""

from collections.abc import Sequence
from dataclasses import replace

from nbformat import NotebookNode

from rbmcourse.course_folder.folder import Folder
from rbmcourse.grading.gradebook.assignment import Gradebook
from rbmcourse.grading.platforms.base import HandIn
from rbmcourse.grading.scoring.grades import StudentGrade
from rbmcourse.grading.scoring.score_changes import with_score_shift
from rbmcourse.grading.scoring.submission_record import (
    Exported,
    Reported,
    SubmissionRecord,
    Timestamp,
)
from rbmcourse.grading.scoring.submissions import Submission
from rbmcourse.grading.scoring.term import Term
from rbmcourse.grading.times import to_utc
from rbmcourse.runner.results import Result


def store_result(
    folder: Folder,
    gradebook: Gradebook,
    student: str,
    result: Result,
    notebook: NotebookNode,
) -> None:
    """Store the result of a run, and its notebook.

    The notebook is written first. If the run stops in between, its digest differs from
    the record's, so it is run again.
    """
    old = gradebook.record(student)
    notebook_digest = folder.write_autograded(student, notebook)
    new = replace(old, result=result, notebook_digest=notebook_digest, trouble=None)
    if result.work == old.result.work:
        shift = gradebook.raw_score(new) - gradebook.raw_score(old)
        gradebook.store(with_score_shift(new, shift))
    else:
        gradebook.store(replace(new, change=None, reported=None))
    gradebook.commit()


def with_export(
    record: SubmissionRecord,
    version: str,
    hand_ins: Sequence[HandIn],
    is_downloaded: bool = False,
) -> SubmissionRecord:
    """The record, with what the current export says. The next one will replace it."""
    new = [Exported(version, hand_in, is_downloaded) for hand_in in hand_ins]
    return replace(record, exported=tuple(dict.fromkeys([*record.exported, *new])))


def with_timestamp(
    record: SubmissionRecord, submission: Submission
) -> SubmissionRecord:
    """The record, with what timestamp.txt says. The next version will replace it."""
    source = (submission.version, submission.receipt)
    kept = [
        each for each in record.timestamps if (each.version, each.receipt) != source
    ]
    if submission.timestamp:
        kept.append(
            Timestamp(submission.version, submission.timestamp, submission.receipt)
        )
    return replace(record, timestamps=tuple(kept))


def show_grades(gradebook: Gradebook, term: Term) -> None:
    """Write nbgrader's rows. Call `take_in_formgrader` first, with no commit since."""
    grades = [grade for grade in term.grades[gradebook.name] if grade.handed_in_as]
    for grade in grades:
        _store_reported(gradebook, grade)
    gradebook.show_in_formgrader({grade.source: grade.penalty for grade in grades})
    due = term.due_date(gradebook.name)
    gradebook.show_due_date(due and to_utc(due, term.facts.zone))
    _name_submissions(gradebook, grades)
    gradebook.commit()


def _store_reported(gradebook: Gradebook, grade: StudentGrade) -> None:
    """Remember the score that the teacher is being told, to report a later change."""
    record = gradebook.record(grade.source)
    if grade.raw_score is not None:
        reported = Reported(grade.raw_score, grade.penalty)
        change = grade.change or record.change
        gradebook.store(replace(record, reported=reported, change=change))


def _name_submissions(gradebook: Gradebook, grades: Sequence[StudentGrade]) -> None:
    """Give formgrader the students' names. Only the roster's replace existing ones."""
    names = {}
    named = gradebook.formgrader.names()
    for grade in grades:
        name = grade.group or grade.student.name
        is_from_roster = name and grade.entry
        if is_from_roster or not any(named.get(grade.source, ())):
            names[grade.source] = name or grade.source
    gradebook.formgrader.introduce(names)
