"""`rbmcourse grade --marks` and `--reworded`: adding edits to the gradebook."""

from collections import defaultdict
from collections.abc import Sequence

from rbmcourse.grading.edits import Edit, Field
from rbmcourse.grading.gradebook import mark_rows
from rbmcourse.grading.gradebook.assignment import NOBODY, Gradebook
from rbmcourse.grading.inputs.marks import MarkRow, refusal
from rbmcourse.grading.scoring.submissions import Submission
from rbmcourse.grading.scoring.term import Term

_OF_A_QUESTION = (Field.POINTS, Field.REMARK)


def take_marks(term: Term, gradebook: Gradebook, rows: Sequence[MarkRow]) -> int:
    """Import all the rows, or none. Returns how many were new."""
    work = term.assignments[gradebook.name].work
    submissions: dict[str, str] = {}
    by_student = defaultdict(list)
    for row in rows:
        if row.edit.field in _OF_A_QUESTION:
            by_student[NOBODY].append(row)
            continue
        if row.student not in submissions:
            submissions[row.student] = _submission_of(row, term, gradebook)
        by_student[submissions[row.student]].append(row)

    new = {}
    for student, own in by_student.items():
        submission = work[student].submission if student in work else Submission("", ())
        new[student] = new_edits(gradebook, student, submission, own)
    for student, edits in new.items():
        gradebook.add_edits(student, edits)
    return sum(map(len, new.values()))


def _submission_of(row: MarkRow, term: Term, gradebook: Gradebook) -> str:
    """A row may give a marking page's code, or anyone for whom the work counts."""
    if row.student.startswith("#"):
        for id, record in gradebook.records.items():
            if record.alias == row.student:
                return id
        cure = (
            "If the gradebook was restored from a backup, run `rbmcourse mark` and "
            "then import it again"
        )
        raise refusal(
            row.place, f"{row.student} is nobody on this course's marking pages. {cure}"
        )
    work = term.assignments[gradebook.name].work
    grades = [grade for grade in term.grades[gradebook.name] if grade.handed_in_as]
    sources = {grade.student.id: grade.source for grade in grades}
    people = [person.id for person in term.directory.find(row.student)]
    found = {sources[id] for id in people if id in sources}
    if row.student in work and row.student not in sources:
        found = {row.student}  # A group's work is filed under an id of its own.
    elif not people:
        found = {id for id in work if id.casefold() == row.student.casefold()}
    graded = [
        id for id in found if work[id].record.readings or work[id].submission.unusable
    ]
    if len(found) != 1 or len(people) > 1 or not graded:
        raise refusal(
            row.place,
            f"{row.student!r} is not the id or the address of one graded student in "
            "grades.csv",
        )
    return graded[0]


def new_edits(
    gradebook: Gradebook, student: str, submission: Submission, rows: Sequence[MarkRow]
) -> list[Edit]:
    record = gradebook.record(student)
    present = {edit.id for edit in gradebook.edits(student)}
    questions = gradebook.dropped | {
        question.id: question for question in gradebook.questions
    }
    new = []
    for row in rows:
        if row.edit.id in present:
            continue
        question = questions.get(row.edit.question)
        if not question:
            raise refusal(row.place, f"there is no question {row.edit.question!r}")
        edit = mark_rows.completed(row.edit, row.ticks, record, question, submission)
        highest = edit.mark.out_of
        lowest = -highest if edit.field in _OF_A_QUESTION else 0
        if not lowest <= (edit.mark.score or 0) <= highest:
            raise refusal(
                row.place,
                f"{edit.mark.score:g} is not a number from {lowest:g} to {highest:g}, "
                f"for {question.name}",
            )
        new.append(edit)
    return new


def confirm_rewording(gradebook: Gradebook, grade_id: str) -> None:
    """Let the marks that were given before this question was reworded count again."""
    question = next(each for each in gradebook.questions if each.id == grade_id)
    marked_under = set()
    for student in gradebook.records:
        for edit in gradebook.edits(student):
            if edit.question == grade_id and edit.field == Field.MARK:
                marked_under.add(edit.wording)
    gradebook.add_edits(NOBODY, mark_rows.confirmation(question, marked_under))
