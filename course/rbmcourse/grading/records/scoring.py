"""From a dossier and its edits to where the student stands. It is worked out afresh each time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rbmcourse.grading import edits as table
from rbmcourse.grading.edits import Edit, Field, Mark
from rbmcourse.grading.intake.submissions import Submission
from rbmcourse.grading.notes import Kind, Note, note
from rbmcourse.grading.records.grades import Comment, QuestionGrade, Status, StudentGrade
from rbmcourse.grading.records.submission_record import Reading, Reported, SubmissionRecord
from rbmcourse.grading.run.results import Outcome, Result
from rbmcourse.notebook.questions import Question

Penalty = Callable[[float], float]  # What lateness takes from a score.
_NOT_RUN = Outcome(None, "")  # A question that was added since the work last ran.


def reading(question_grade: QuestionGrade) -> Reading:
    """What a mark is given to: the question, the answer and, for an override, what the test said."""
    answer = question_grade.outcome.answer
    if question_grade.question.automatic:
        answer = f"{answer}/{question_grade.outcome.share}"
    return Reading(answer, question_grade.question.wording)


def is_current(edit: Edit, question_grade: QuestionGrade) -> bool:
    """Whether its author read the answer that is there now, to the question as it is now."""
    wordings = (question_grade.question.wording, *question_grade.question.reworded)
    return edit.answer == reading(question_grade).answer and edit.wording in wordings


def question_grade(result: Result, edits: Sequence[Edit], question: Question) -> QuestionGrade:
    """A mark for an earlier version counts for now, until there is one for this version."""
    own = (edit for edit in edits if edit.question == question.id)
    history = tuple(sorted(own, key=lambda edit: edit.id))
    found = QuestionGrade(question, result.outcomes.get(question.id, _NOT_RUN), history=history)
    marks = _standing_marks(history, question)
    current = [edit for edit in marks if is_current(edit, found)]
    counted = current or [edit for edit in marks if edit.mark.score is not None]

    extras = table.standing(table.of(history, question.id, Field.EXTRA_CREDIT))
    extra_credit = extras[0].mark.score if extras else None
    earlier_extras = [edit for edit in extras if edit.mark.score and not is_current(edit, found)]
    stale = () if current else (*counted, *earlier_extras)
    found = replace(found, extra_credit=extra_credit, stale=stale)

    # To withdraw another's score is an opinion too. A remark with no score is none.
    scored = {edit.id for edit in history if edit.field == Field.MARK and edit.mark.score is not None}
    opinions = [edit for edit in counted if edit.mark.score is not None or scored.intersection(edit.saw)]
    if len({edit.mark.score for edit in opinions}) > 1:
        return replace(found, dispute=tuple(opinions))
    return replace(found, mark=_agreed([edit.mark for edit in counted]))


def _standing_marks(history: Sequence[Edit], question: Question) -> list[Edit]:
    marks = table.standing(table.of(history, question.id, Field.MARK))
    return [replace(edit, mark=table.rescored(edit.mark, question)) for edit in marks]


def _agreed(marks: Sequence[Mark]) -> Mark:
    """Of marks with one score, the one that tells the student most, with what the others remarked."""
    fullest = max(marks, key=lambda mark: (mark.score is not None, mark.by_rubric), default=Mark())
    remarks = {remark.text: remark for remark in fullest.remarks}
    for mark in marks:
        for remark in mark.remarks:
            remarks.setdefault(remark.text, replace(remark, points=0.0))
    return replace(fullest, remarks=tuple(remarks.values()))


def comments(question_grades: Sequence[QuestionGrade], edits: Sequence[Edit]) -> dict[str, Comment]:
    """By grade id. Where two markers have commented, the student reads both."""
    by_question = {question_grade.question.id: question_grade for question_grade in question_grades}
    found = {}
    for cell in sorted({edit.question for edit in edits if edit.field == Field.COMMENT}):
        written = [edit for edit in table.standing(table.of(edits, cell, Field.COMMENT)) if edit.text]
        current = [edit for edit in written if cell not in by_question or is_current(edit, by_question[cell])]
        if written:
            texts = dict.fromkeys(edit.text for edit in current or written)
            found[cell] = Comment("\n\n".join(texts), stale=not current)
    return found


def total(question_grades: Sequence[QuestionGrade]) -> float:
    return round(sum(question_grade.score or 0.0 for question_grade in question_grades), 6)


def raw_score(result: Result, edits: Sequence[Edit], questions: Sequence[Question]) -> float:
    return total([question_grade(result, edits, question) for question in questions])


def _why_stale(question_grade: QuestionGrade) -> Iterator[Note]:
    now = reading(question_grade)
    for edit in question_grade.stale:
        if not edit.answer and edit.source != table.FORMGRADER:
            version = f"#{now.answer}:{now.wording}"
            yield note(Kind.WHICH_ANSWER, question_grade.question.name, edit.source, version, review=True)
        elif edit.answer == now.answer:
            yield note(Kind.QUESTION_CHANGED, question_grade.question.name, review=True)
        else:
            yield note(Kind.MARKED_BEFORE, question_grade.question.name, review=True)


def _disputes(question_grade: QuestionGrade) -> Iterator[Note]:
    if question_grade.dispute:
        yield note(Kind.MARKERS_DISAGREE, question_grade.question.name, *question_grade.sides, review=True)
    for item in question_grade.disputed_items:
        sides = [f"{points:g}" for points in item.disputed]
        yield note(Kind.POINTS_DISPUTED, question_grade.question.name, *sides, review=True)


def shifted(record: SubmissionRecord, shift: float) -> SubmissionRecord:
    """Remember that unchanged work has gained or lost points, until that has been reported."""
    last = record.reported
    if not last or not round(shift, 6):
        return record
    return replace(record, reported=replace(last, shift=last.shift + shift))


def _change(last: Reported | None, raw_score: float, penalty: Penalty) -> Note | None:
    """Both scores count today's marks, so that marking is never reported as a change."""
    if not last:
        return None
    old_raw_score = raw_score - last.shift
    old_penalty = penalty(old_raw_score)
    if penalty(last.raw_score) != last.penalty:  # The due date, the time or the late rule has changed.
        old_penalty = old_raw_score * last.penalty / (last.raw_score or 1)
    before = round(old_raw_score - old_penalty, 4)
    after = round(raw_score - penalty(raw_score), 4)
    return note(Kind.SCORE_CHANGED, before, after, review=True) if before != after else None


def student_grade(
    record: SubmissionRecord,
    edits: Sequence[Edit],
    questions: Sequence[Question],
    submission: Submission,
    penalty: Penalty,
) -> StudentGrade:
    """There is no score unless it is for the work that the course holds now."""
    result = record.result
    if not submission.work or submission.work != result.work:
        waiting = [note(Kind.NOT_GRADED)] if submission.work else []
        return StudentGrade(record.student, Status.FAILED, (*waiting, *submission.notes))

    question_grades = tuple(question_grade(result, edits, question) for question in questions)
    stale = dict.fromkeys(doubt for question_grade in question_grades for doubt in _why_stale(question_grade))
    notes = [*submission.notes, *result.notes, *stale]
    status = Status.REPAIRED if result.notes or any(note.review for note in notes) else Status.GRADED
    notes += [dispute for question_grade in question_grades for dispute in _disputes(question_grade)]

    lost = penalty(total(question_grades))
    if lost:
        notes.append(note(Kind.PENALTY, lost))
    notes += record.changes
    change = _change(record.reported, total(question_grades), penalty)
    if change:
        notes.append(change)
    return StudentGrade(
        record.student,
        status,
        tuple(notes),
        question_grades,
        lost,
        comments(question_grades, edits),
        result.notes,
        change,
    )
