"""Putting an assignment and its autograded notebooks into nbgrader's gradebook."""

import logging
import tempfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties, LimitOutput
from nbgrader.utils import determine_grade

from rbmcourse.errors import CourseError
from rbmcourse.grading.assignment import Assignment
from rbmcourse.grading.cells import digest, grade_id, role
from rbmlib.storage import writing


def register(assignment: Assignment) -> None:
    """Run `generate_assignment` for its entries in the gradebook, and see that the release is current."""
    release, config = assignment.release, assignment.course.config
    with tempfile.TemporaryDirectory() as scratch:
        course = CourseDirectory(config=config, assignment_id=assignment.name, release_directory=scratch)
        try:
            GenerateAssignment(course, config=config, log=logging.getLogger(__name__)).start()
        except NbGraderException as error:
            raise CourseError(f"nbgrader cannot generate {assignment.name}. {error}") from None
        if nbformat.read(Path(scratch, assignment.name, assignment.file_name), 4).cells != release.cells:
            raise CourseError(
                f"The master of {assignment.name} has changed since it was released. In the course/ folder, "
                f"run: nbgrader generate_assignment {assignment.name} --force"
            )


def save(assignment: Assignment, gradebook: Gradebook, student: str, notebook: NotebookNode) -> None:
    """Record the automatic scores, in one transaction, and leave manual marks and comments alone.

    The autograded notebook is written last: without it, a student counts as not graded.
    """
    name, course = assignment.name, assignment.course
    timestamp = course.get_existing_timestamp(str(assignment.submitted(student)))
    gradebook.update_or_create_student(student)
    with gradebook.db.no_autoflush:  # Or SQLAlchemy warns about the order in which nbgrader adds rows.
        submission = gradebook.update_or_create_submission(
            name, student, **({"timestamp": timestamp} if timestamp else {})
        )
    grades = {grade.name: grade for entry in submission.notebooks for grade in entry.grades}
    before, answers = assignment.recall(student).get("answers", {}), {}
    for cell in notebook.cells:
        if (grade := grades.get(grade_id(cell))) and role(cell) != "locked":
            grade.auto_score = determine_grade(cell)[0]
            answers[grade.name] = digest(cell.source, grade.auto_score)
            if grade.manual_score is None:
                grade.needs_manual_grade = grade.auto_score is None
            elif before.get(grade.name, answers[grade.name]) != answers[grade.name]:
                grade.needs_manual_grade = True  # The mark stays, but it was given to something else.
    gradebook.db.commit()
    assignment.remember(student, answers=answers, failure="")

    ids = {"assignment": name, "notebook": name, "student": student, "db_url": course.db_url}
    for step in (LimitOutput, AssignLatePenalties) if timestamp else (LimitOutput,):
        step(config=course.config).preprocess(notebook, {"nbgrader": ids})
    with writing(assignment.autograded(student)) as file:
        file.write(nbformat.v4.writes(notebook).encode(errors="replace"))
