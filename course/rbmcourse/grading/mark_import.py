"""`rbmcourse grade --marks` and `--reworded`: adding edits to the gradebook."""

from collections import defaultdict
from collections.abc import Sequence

from rbmcourse.grading import register
from rbmcourse.grading.edits import Edit, Field
from rbmcourse.grading.intake.marks import MarkRow, refusal
from rbmcourse.grading.records import mark_rows
from rbmcourse.grading.records.course import Records
from rbmcourse.grading.records.folder import Folder
from rbmcourse.grading.records.gradebook import NOBODY, Gradebook


def take_marks(
    records: Records, folder: Folder, gradebook: Gradebook, rows: Sequence[MarkRow]
) -> int:
    """Import all the rows, or none. Returns how many were new."""
    submissions = _submissions_by_name(records, folder, gradebook)
    by_student = defaultdict(list)
    for row in rows:
        if row.edit.field == Field.POINTS:
            by_student[NOBODY].append(row)
        else:
            by_student[_submission_of(row, submissions)].append(row)

    new = {
        student: _new_edits(gradebook, student, own)
        for student, own in by_student.items()
    }
    gradebook.amend(new.get(NOBODY, []))
    for student in new.keys() - {NOBODY}:
        gradebook.save(gradebook.record(student), new[student])
    gradebook.commit()
    return sum(map(len, new.values()))


def _submissions_by_name(
    records: Records, folder: Folder, gradebook: Gradebook
) -> dict[str, str]:
    """A row may give a submission's id, its alias, or anyone for whom it counts."""
    grades = register.student_grades(folder, gradebook, folder.students())
    by_person = {}
    by_submission = {}
    for person in register.people(records, folder, grades):
        record = gradebook.record(person.source)
        if record.readings:  # It has been graded at some time.
            by_person[person.student.id] = person.source
            by_submission[person.source] = person.source
            by_submission[record.alias or person.source] = person.source
    return by_person | by_submission


def _submission_of(row: MarkRow, submissions: dict[str, str]) -> str:
    if row.student in submissions:
        return submissions[row.student]
    wanted = row.student.casefold()
    alike = {id for name, id in submissions.items() if name.casefold() == wanted}
    if not alike and row.student.startswith("#"):
        cure = (
            "If the gradebook was restored from a backup, run `rbmcourse mark` and "
            "then import it again"
        )
        raise refusal(
            row.place, f"{row.student} is nobody on this course's marking pages. {cure}"
        )
    if len(alike) != 1:
        raise refusal(
            row.place,
            f"{row.student!r} is not the id of a graded student in grades.csv",
        )
    return alike.pop()


def _new_edits(
    gradebook: Gradebook, student: str, rows: Sequence[MarkRow]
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
        edit = mark_rows.completed(row.edit, row.ticks, record, question)
        highest = edit.mark.out_of
        lowest = -highest if edit.field == Field.POINTS else 0
        if not lowest <= (edit.mark.score or 0) <= highest:
            raise refusal(
                row.place,
                f"{edit.mark.score:g} is not a number from {lowest:g} to {highest:g}",
            )
        new.append(edit)
    return new


def confirm_rewording(gradebook: Gradebook, grade_id: str) -> None:
    """Let the marks that were given before this question was reworded count again."""
    question = next(each for each in gradebook.questions if each.id == grade_id)
    marked_under = set()
    for student in gradebook.students():
        for edit in gradebook.edits(student):
            if edit.question == grade_id and edit.field == Field.MARK:
                marked_under.add(edit.wording)
    gradebook.amend(mark_rows.confirmation(question, marked_under))
    gradebook.commit()
