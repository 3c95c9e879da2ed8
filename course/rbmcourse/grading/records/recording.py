"""Putting what the other steps found into a student's dossier."""

from dataclasses import replace

from nbformat import NotebookNode

from rbmcourse.grading.intake.submissions import Submission
from rbmcourse.grading.records import scoring
from rbmcourse.grading.records.folder import Folder
from rbmcourse.grading.records.gradebook import Gradebook
from rbmcourse.grading.records.grades import StudentGrade
from rbmcourse.grading.records.submission_record import Reported
from rbmcourse.grading.run.results import Result


def store_result(
    folder: Folder, gradebook: Gradebook, student: str, result: Result, notebook: NotebookNode
) -> None:
    """The notebook is written first. If the run stops there, its digest shows that it must be run again."""
    old = gradebook.record(student)
    new = replace(old, result=result, page=folder.write_autograded(student, notebook))
    if result.work == old.result.work:
        edits = gradebook.edits(student)
        before = scoring.raw_score(old.result, edits, gradebook.questions)
        after = scoring.raw_score(result, edits, gradebook.questions)
        gradebook.save(scoring.shifted(new, after - before))
    else:
        gradebook.save(replace(new, changes=(), reported=None))
    gradebook.commit()


def store_grade(folder: Folder, gradebook: Gradebook, student: str, submission: Submission) -> StudentGrade:
    """Where the student stands, which is taken to be reported once the ledger is committed."""
    record = gradebook.record(student)
    current = submission.work == record.result.work
    if current and (
        folder.copy_exchange_files(student) or submission.time
    ):  # Or it may have been set by hand.
        gradebook.formgrader.set_time(student, submission.time)
    edits = gradebook.edits(student)
    found = scoring.student_grade(record, edits, gradebook.questions, submission, gradebook.penalty(student))
    if found.raw_score is not None:
        changes = (*record.changes, found.change) if found.change else record.changes
        record = replace(record, changes=changes, reported=Reported(found.raw_score, found.penalty))
    gradebook.save(record)
    return found


def name_submissions(gradebook: Gradebook, student_grades: list[StudentGrade]) -> None:
    """For formgrader to show. Only a name from the roster replaces one that is there."""
    for student_grade in student_grades:
        name = student_grade.group or student_grade.student.name
        if student_grade.handed_in_as and (
            (name and student_grade.entry) or not gradebook.formgrader.has_name(student_grade.source)
        ):
            gradebook.formgrader.introduce(student_grade.source, name or student_grade.source)
