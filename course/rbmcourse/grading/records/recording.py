"""Storing a student's result and grade in their record."""

from dataclasses import replace

from nbformat import NotebookNode

from rbmcourse.grading.intake.submissions import Submission
from rbmcourse.grading.records import scoring
from rbmcourse.grading.records.folder import Folder
from rbmcourse.grading.records.gradebook import Gradebook
from rbmcourse.grading.records.grades import StudentGrade
from rbmcourse.grading.records.submission_record import Lateness, Reported
from rbmcourse.grading.run.results import Result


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
    new = replace(old, result=result, notebook_digest=notebook_digest)
    if result.work == old.result.work:
        edits = gradebook.edits(student)
        before = scoring.raw_score(old.result, edits, gradebook.questions)
        after = scoring.raw_score(result, edits, gradebook.questions)
        gradebook.save(scoring.shifted(new, after - before))
    else:
        gradebook.save(replace(new, changes=(), reported=None))
    gradebook.commit()


def store_grade(
    gradebook: Gradebook, student: str, submission: Submission, lateness: Lateness
) -> StudentGrade:
    """Work out the student's grade, and remember it as the one last reported."""
    record = replace(gradebook.record(student), lateness=lateness)
    if lateness.hand_in:
        record = replace(
            record, hand_ins=record.hand_ins | {submission.work: lateness.hand_in}
        )
    grade = gradebook.grade(record, submission)
    if grade.change:
        record = replace(record, changes=(*record.changes, grade.change))
    if grade.raw_score is not None:
        record = replace(record, reported=Reported(grade.raw_score, grade.penalty))
    gradebook.save(record)
    return grade


def name_submissions(gradebook: Gradebook, grades: list[StudentGrade]) -> None:
    """Give formgrader the students' names. Only the roster's replace existing ones."""
    for grade in grades:
        if not grade.handed_in_as:
            continue
        name = grade.group or grade.student.name
        is_from_roster = name and grade.entry
        if is_from_roster or not gradebook.formgrader.has_name(grade.source):
            gradebook.formgrader.introduce(grade.source, name or grade.source)


def store_time(
    folder: Folder, gradebook: Gradebook, student: str, submission: Submission
) -> None:
    """Give nbgrader the time in the submission's timestamp.txt."""
    if submission.work == gradebook.record(student).result.work:
        lost_its_time = folder.copy_exchange_files(student)
        # Otherwise the gradebook's time stays: a teacher may have set it by hand.
        if submission.time or lost_its_time:
            gradebook.formgrader.set_time(student, submission.time)
