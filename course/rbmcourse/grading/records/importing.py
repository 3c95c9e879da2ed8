"""From the rows of a file of marks to edits: what a row leaves unsaid is filled in from the records."""

from collections.abc import Sequence
from dataclasses import replace

from rbmcourse.grading import rubric
from rbmcourse.grading.edits import Edit, Field, Mark, Remark, identified, rescored, total
from rbmcourse.grading.intake.marks import Tick
from rbmcourse.grading.records import scoring
from rbmcourse.grading.records.submission_record import SubmissionRecord
from rbmcourse.notebook.questions import Question


def completed(edit: Edit, ticks: Sequence[Tick], record: SubmissionRecord, question: Question) -> Edit:
    """Its id is already set, from what the row itself says, so none of this makes an old row a new one."""
    mark = replace(edit.mark, out_of=edit.mark.out_of or question.points)
    if ticks and edit.field == Field.MARK:
        mark = with_ticks(mark, ticks, question)

    readings = record.readings.get(question.id, ())
    answer = edit.answer
    if not answer and len({reading.answer for reading in readings}) == 1:
        answer = scoring.reading(scoring.question_grade(record.result, [], question)).answer
    # It may be as old as the answer, so it is taken to be about the first wording that this answer met.
    wordings = [reading.wording for reading in readings if reading.answer == answer.partition("/")[0]]
    wording = edit.wording or next(iter(wordings), "")
    return replace(edit, mark=mark, answer=answer, wording=wording)


def with_ticks(mark: Mark, ticks: Sequence[Tick], question: Question) -> Mark:
    """A score that is not the sum of what is ticked is a free one."""
    named_by_text = any(tick.id is None for tick in ticks)
    if named_by_text:
        ticks = with_ids(ticks, question)
    earned = [tick for tick in ticks if tick.earned]
    ticked = tuple(tick.id for tick in earned if tick.id)
    remarks = tuple(Remark(tick.text, tick.points) for tick in earned if not tick.id)
    itemised = Mark(mark.score, mark.out_of, ticked, remarks, by_rubric=True)

    adds_up = any(tick.id for tick in ticks) and mark.score == total([t.points for t in earned], mark.out_of)
    if adds_up and named_by_text:
        free = replace(itemised, by_rubric=False)
        adds_up = rescored(itemised, question).score == rescored(free, question).score
    return replace(itemised, by_rubric=adds_up)


def with_ids(ticks: Sequence[Tick], question: Question) -> list[Tick]:
    """The page of format 2 knew an item by its text, and did not tell the master's from a marker's."""
    items = rubric.recognise([tick.text for tick in ticks], question.items)
    return [replace(tick, id=items[place].id) if place in items else tick for place, tick in enumerate(ticks)]


def confirmation(question: Question, marked_under: set[str]) -> list[Edit]:
    """The teacher's word that the question was only reworded, since the last wording that was marked.

    A wording before that one may have been another question, so its marks stay as they are.
    """
    edits = []
    for wording in reversed(question.wordings[:-1]):
        edits.append(identified(Edit(question.id, Field.WORDING, "", wording, text=question.wording)))
        if wording in marked_under:
            break
    return edits
