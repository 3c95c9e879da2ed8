"""Working out a student's grade from their record, their edits and the questions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rbmcourse.grading.edits import (
    FORMGRADER,
    Edit,
    Field,
    Mark,
    edits_of,
    in_force,
    rescored,
)
from rbmcourse.grading.inputs.attempts import UNUSABLE
from rbmcourse.grading.scoring.grades import (
    Comment,
    QuestionGrade,
    Status,
    StudentGrade,
)
from rbmcourse.grading.scoring.options import Options
from rbmcourse.grading.scoring.submission_record import (
    Reading,
    SubmissionRecord,
)
from rbmcourse.grading.scoring.submissions import Submission
from rbmcourse.notebook.questions import Question
from rbmcourse.notes import Kind, Note, note
from rbmcourse.runner.results import QuestionResult, Result

# For a question that was added since the work last ran.
_NOT_RUN = QuestionResult(None, "")


def current_reading(grade: QuestionGrade) -> Reading:
    """The versions of the answer and of the question that a marker would read now.

    For a test, the answer includes the test's result, since a mark overrides that.
    """
    answer = grade.outcome.answer
    if grade.question.automatic and not answer.startswith(UNUSABLE):
        answer = f"{answer}/{grade.outcome.share}"
    return Reading(answer, grade.question.wording)


def is_current(edit: Edit, grade: QuestionGrade) -> bool:
    """Whether the edit's author read the present answer and the present question."""
    wordings = (grade.question.wording, *grade.question.reworded)
    return edit.answer == current_reading(grade).answer and edit.wording in wordings


def question_grade(
    result: Result, edits: Sequence[Edit], question: Question
) -> QuestionGrade:
    """Combine the test's result and the marks for one question.

    A mark for an earlier version counts until there is one for this version, and the
    question is pending meanwhile.
    """
    own = (edit for edit in _about(result, edits) if edit.question == question.id)
    history = tuple(sorted(own, key=lambda edit: edit.id))
    found = QuestionGrade(
        question, result.outcomes.get(question.id, _NOT_RUN), history=history
    )
    if not history:
        return found
    marks = _marks_in_force(history, question)
    current = [edit for edit in marks if is_current(edit, found)]
    counted = current or [edit for edit in marks if edit.mark.score is not None]

    extras = in_force(edits_of(history, question.id, Field.EXTRA_CREDIT))
    extra_credit = extras[0].mark.score if extras else None
    earlier_extras = [
        edit for edit in extras if edit.mark.score and not is_current(edit, found)
    ]
    stale = () if current else (*counted, *earlier_extras)
    found = replace(found, extra_credit=extra_credit, stale=stale)

    # To withdraw another's score is an opinion too. A remark with no score is none.
    scored = {
        edit.id
        for edit in history
        if edit.field == Field.MARK and edit.mark.score is not None
    }
    opinions = [
        edit
        for edit in counted
        if edit.mark.score is not None or scored.intersection(edit.saw)
    ]
    if len({edit.mark.score for edit in opinions}) > 1:
        return replace(found, dispute=tuple(opinions))
    return replace(found, mark=_agreed([edit.mark for edit in counted]))


def unusable_result(submission: Submission, questions: Sequence[Question]) -> Result:
    """For work that cannot be run. Every question is left to a person."""
    outcome = QuestionResult(None, submission.unusable)
    return Result(submission.unusable, {question.id: outcome for question in questions})


def _about(result: Result, edits: Sequence[Edit]) -> list[Edit]:
    """Scores that were given by hand to a PDF say nothing of a notebook, or back."""
    is_by_hand = result.work.startswith(UNUSABLE)
    return [edit for edit in edits if edit.answer.startswith(UNUSABLE) == is_by_hand]


def _marks_in_force(history: Sequence[Edit], question: Question) -> list[Edit]:
    marks = in_force(edits_of(history, question.id, Field.MARK))
    return [
        replace(edit, mark=rescored(edit.mark, question, edit.wording))
        for edit in marks
    ]


def _agreed(marks: Sequence[Mark]) -> Mark:
    """Merge marks of the same score: the most detailed, with the others' remarks."""
    fullest = max(
        marks, key=lambda mark: (mark.score is not None, mark.by_rubric), default=Mark()
    )
    remarks = {remark.text: remark for remark in fullest.remarks}
    for mark in marks:
        for remark in mark.remarks:
            remarks.setdefault(remark.text, replace(remark, points=0.0))
    return replace(fullest, remarks=tuple(remarks.values()))


def comments_in_force(
    result: Result, grades: Sequence[QuestionGrade], edits: Sequence[Edit]
) -> dict[str, Comment]:
    """By grade id. Where two markers have commented, the student reads both."""
    by_question = {grade.question.id: grade for grade in grades}
    edits = _about(result, edits)
    found = {}
    for cell in sorted(
        {edit.question for edit in edits if edit.field == Field.COMMENT}
    ):
        written = [
            edit for edit in in_force(edits_of(edits, cell, Field.COMMENT)) if edit.text
        ]
        current = [
            edit
            for edit in written
            if cell not in by_question or is_current(edit, by_question[cell])
        ]
        if written:
            texts = dict.fromkeys(edit.text for edit in current or written)
            found[cell] = Comment("\n\n".join(texts), stale=not current)
    return found


def question_grades(
    result: Result,
    edits: Sequence[Edit],
    questions: Sequence[Question],
    options: Options,
) -> tuple[QuestionGrade, ...]:
    by_question = defaultdict(list)
    for edit in edits:
        by_question[edit.question].append(edit)
    grades = []
    for question in questions:
        grade = question_grade(result, by_question[question.id], question)
        if not options.counts(question):
            grade = replace(grade, counts=False)
        grades.append(grade)
    return tuple(grades)


def _why_stale(grade: QuestionGrade) -> Iterator[Note]:
    now = current_reading(grade)
    for edit in grade.stale:
        if edit.answer.startswith(UNUSABLE) and edit.answer != now.answer:
            yield note(Kind.NEW_FILES, f"#{now.answer}", review=True)
        elif not edit.answer and edit.source != FORMGRADER:
            version = f"#{now.answer}:{now.wording}"
            yield note(
                Kind.WHICH_ANSWER,
                grade.question.name,
                edit.source,
                version,
                review=True,
            )
        elif edit.answer == now.answer:
            yield note(Kind.QUESTION_CHANGED, grade.question.name, review=True)
        else:
            yield note(Kind.MARKED_BEFORE, grade.question.name, review=True)


def _disputes(grade: QuestionGrade) -> Iterator[Note]:
    if grade.dispute:
        yield note(
            Kind.MARKERS_DISAGREE, grade.question.name, *grade.sides, review=True
        )
    for item in grade.disputed_items:
        sides = [f"{points:g}" for points in item.disputed]
        yield note(Kind.POINTS_DISPUTED, grade.question.name, *sides, review=True)


def submission_grade(
    record: SubmissionRecord,
    edits: Sequence[Edit],
    questions: Sequence[Question],
    submission: Submission,
    options: Options,
) -> StudentGrade:
    """The grade before lateness.

    It has no score unless the stored result is for the latest work, or the work cannot
    be run and has been scored by hand.
    """
    result = record.result
    notes = list(submission.notes)
    troubles = [record.trouble] if record.trouble and submission.work else []
    if not submission.work:
        result = unusable_result(submission, questions)
        if not any(edit.field == Field.MARK for edit in _about(result, edits)):
            return StudentGrade(record.student, Status.FAILED, tuple(notes))
    elif submission.work != result.work:
        notes = [note(Kind.NOT_GRADED), *notes, *troubles]
        return StudentGrade(record.student, Status.FAILED, tuple(notes))

    grades = question_grades(result, edits, questions, options)
    counted = [grade for grade in grades if grade.counts]
    repairs = [each for each in result.notes if not _is_settled(each, grades)]
    if not submission.work:
        unmarked = [grade.question.name for grade in counted if grade.score is None]
        repairs = [*notes, note(Kind.SCORED_BY_HAND, *unmarked)]
        notes = []
    notes += repairs
    for grade in counted:
        notes += _why_stale(grade)
    notes = list(dict.fromkeys(notes))
    needs_review = any(note.review for note in notes)
    status = Status.REPAIRED if repairs or needs_review else Status.GRADED
    for grade in counted:
        notes += _disputes(grade)
    is_outdated = submission.work and options.grader not in ("", result.grader)
    if is_outdated and not troubles:
        notes.append(note(Kind.OUTDATED))
    return StudentGrade(
        student=record.student,
        status=status,
        notes=(*notes, *troubles),
        question_grades=grades,
        comments=comments_in_force(result, grades, edits),
        repairs=tuple(repairs),
    )


def _is_settled(found: Note, grades: Sequence[QuestionGrade]) -> bool:
    """Whether a marker has scored the question that a missing package had cost."""
    return found.kind == Kind.MISSING_PACKAGE and any(
        grade.question.name == found.about[0] and grade.mark.score is not None
        for grade in grades
    )
