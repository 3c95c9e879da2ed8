"""Where each student stands, worked out afresh from the submission, the graded notebook and the gradebook."""

from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbgrader.api import Gradebook, MissingEntry

from rbmcourse.errors import CourseError
from rbmcourse.grading.assignment import Assignment
from rbmcourse.grading.cells import REVIEW, exercise_of, grade_id, record, role
from rbmcourse.intake.names import Student
from rbmcourse.intake.roster import Entry, match


@dataclass(frozen=True)
class Mark:
    question: str
    automatic: bool
    score: float | None  # None until a person has marked it.
    points: float
    mistake: str
    pending: bool


@dataclass
class Row:
    student: Student
    status: str  # "graded", "repaired", "failed" or "missing"
    notes: list[str]
    score: float | None = None
    penalty: float = 0.0
    marks: dict[str, Mark] = field(default_factory=dict)  # By grade id.

    @property
    def pending(self) -> int:
        return sum(mark.pending for mark in self.marks.values())

    @property
    def needs_attention(self) -> bool:
        return self.score is None or any(note.startswith(REVIEW) for note in self.notes)


def standing(assignment: Assignment, book: Gradebook, student_id: str) -> tuple[Row, NotebookNode | None]:
    """A student's row, and their graded notebook. There is no score unless it is for their current work."""
    state = assignment.recall(student_id)
    student = Student(**state.get("student", {"id": student_id}))
    try:
        submission = assignment.submission(student_id)
        notebook = assignment.graded(student_id, submission)
        if notebook is None:
            raise CourseError(
                state.get("failure") or "this version has not been graded, or grading it failed"
            )
        entry = book.find_submission(assignment.name, student_id)
    except (CourseError, MissingEntry, OSError) as error:
        return Row(student, "failed", [str(error)]), None

    grades = {grade.name: grade for part in entry.notebooks for grade in part.grades}
    notes, marks = [*submission.notes, *record(notebook).get("notes", [])], {}
    repaired = bool(record(notebook).get("notes"))
    for cell in notebook.cells:
        if grade := grades.get(grade_id(cell)):
            unmarked = grade.manual_score is None and grade.auto_score is None
            stale = grade.manual_score is not None and grade.needs_manual_grade
            question, points = exercise_of(cell) or grade.name, cell.metadata.nbgrader.points
            score = None if unmarked else grade.score
            mistake = record(cell).get("mistake", "")
            marks[grade.name] = Mark(
                question, role(cell) == "test", score, points, mistake, unmarked or stale
            )
            notes += [f"{REVIEW}{question} was marked before its latest version was graded"] * stale
    penalty = entry.late_submission_penalty or 0.0
    notes += [f"late penalty of {penalty:g}"] * bool(penalty)
    total = max(0.0, sum(mark.score or 0.0 for mark in marks.values()) - penalty)
    row = Row(student, "graded", notes, round(total, 6), penalty, marks)
    if repaired or row.needs_attention:
        row.status = "repaired"
    return row, notebook


def apply_roster(rows: list[Row], roster: list[Entry]) -> list[Row]:
    """Add a row for everyone on the roster who handed nothing in, and flag those who are not on it."""
    matched, absent = match([row.student for row in rows], roster)
    strangers = len(rows) - len(matched)
    for row in rows:
        if not (entry := matched.get(row.student.id)):
            row.notes.append(f"{REVIEW}matches nobody on the roster, or more than one person")
        elif entry.canvas_id and not row.student.platform:
            row.student = Student(row.student.id, entry.name, "canvas", entry.canvas_id)
    doubt = [f"{REVIEW}{strangers} submission(s) match nobody on the roster, and one may be theirs"]
    return rows + [
        Row(
            Student(entry.label, entry.name, "canvas" * bool(entry.canvas_id), entry.canvas_id),
            "missing",
            [
                "nothing handed in" + f" by {entry.name}" * (entry.name not in ("", entry.label)),
                *doubt[:strangers],
            ],
        )
        for entry in absent
    ]
