"""From the rows of a file of marks to edits, with what a row leaves out filled in."""

from collections.abc import Sequence
from dataclasses import replace

from rbmcourse.grading import rubric
from rbmcourse.grading.edits import (
    Edit,
    Field,
    Mark,
    Remark,
    identified,
    rescored,
    total,
)
from rbmcourse.grading.inputs.marks import Tick
from rbmcourse.grading.scoring.one_submission import current_reading, question_grade
from rbmcourse.grading.scoring.submission_record import SubmissionRecord
from rbmcourse.grading.scoring.submissions import Submission
from rbmcourse.notebook.questions import Question


def completed(
    edit: Edit,
    ticks: Sequence[Tick],
    record: SubmissionRecord,
    question: Question,
    submission: Submission,
) -> Edit:
    """The edit, with its points, answer and wording filled in from the records.

    Its id depends only on the row, so a second import finds it whatever is filled in.
    """
    mark = replace(edit.mark, out_of=edit.mark.out_of or question.points)
    if ticks and edit.field == Field.MARK:
        mark = with_ticks(mark, ticks, question)

    # A score by hand, for a PDF say.
    if submission.unusable and edit.answer in ("", submission.unusable):
        return replace(
            edit, mark=mark, answer=submission.unusable, wording=question.wording
        )

    readings = record.readings.get(question.id, ())
    answer = edit.answer
    if not answer and len({reading.answer for reading in readings}) == 1:
        answer = current_reading(question_grade(record.result, [], question)).answer
    # It may be as old as the answer, so it is taken to be about the first wording that
    # this answer met. An answer that no download has brought yet will meet today's.
    wordings = [
        reading.wording
        for reading in readings
        if reading.answer == answer.partition("/")[0]
    ]
    wording = edit.wording or next(iter(wordings), question.wording if answer else "")
    return replace(edit, mark=mark, answer=answer, wording=wording)


def with_ticks(mark: Mark, ticks: Sequence[Tick], question: Question) -> Mark:
    """The mark with its rubric. If the ticks do not add up to it, the score wins."""
    named_by_text = any(tick.id is None for tick in ticks)
    if named_by_text:
        ticks = with_ids(ticks, question)
    earned = [tick for tick in ticks if tick.earned]
    ticked = tuple(tick.id for tick in earned if tick.id)
    remarks = tuple(
        Remark(tick.text, tick.points, tick.remark) for tick in earned if not tick.id
    )
    itemised = Mark(mark.score, mark.out_of, ticked, remarks, by_rubric=True)

    adds_up = any(tick.id for tick in ticks) and mark.score == total(
        [t.points for t in earned], mark.out_of
    )
    if adds_up and named_by_text:
        free = replace(itemised, by_rubric=False)
        adds_up = rescored(itemised, question).score == rescored(free, question).score
    return replace(itemised, by_rubric=adds_up)


def with_ids(ticks: Sequence[Tick], question: Question) -> list[Tick]:
    """Find each tick's item by its text. The page of format 2 gave no ids."""
    items = rubric.recognise([tick.text for tick in ticks], question.items)
    return [
        replace(tick, id=items[place].id) if place in items else tick
        for place, tick in enumerate(ticks)
    ]


def confirmation(question: Question, marked_under: set[str]) -> list[Edit]:
    """Edits that record the teacher's word that a question was only reworded.

    They go back to the last wording that was marked. One before that may have been
    another question, so its marks stay as they are.
    """
    edits = []
    for wording in reversed(question.wordings[:-1]):
        edits.append(
            identified(
                Edit(question.id, Field.WORDING, "", wording, text=question.wording)
            )
        )
        if wording in marked_under:
            break
    return edits
