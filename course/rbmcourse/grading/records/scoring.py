"""From a dossier and its edits to where the student stands. It is worked out afresh each time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rbmcourse.grading import edits as table
from rbmcourse.grading.cells import Question
from rbmcourse.grading.edits import Edit, Field, Mark
from rbmcourse.grading.notes import Cause, Kind, Note, note
from rbmcourse.grading.values import (
    Comment,
    Dossier,
    Line,
    Outcome,
    Reading,
    Reported,
    Result,
    Standing,
    Status,
    Submission,
)

Penalty = Callable[[float], float]  # What lateness takes from a score.
_NOT_RUN = Outcome(None, "")  # A question that was added since the work last ran.


def reading(line: Line) -> Reading:
    """What a mark is given to: the question, the answer and, for an override, what the test said."""
    answer = line.outcome.answer
    if line.question.automatic:
        answer = f"{answer}/{line.outcome.share}"
    return Reading(answer, line.question.wording)


def is_current(edit: Edit, line: Line) -> bool:
    """Whether its author read the answer that is there now, to the question as it is now."""
    wordings = (line.question.wording, *line.question.reworded)
    return edit.answer == reading(line).answer and edit.wording in wordings


def line(result: Result, edits: Sequence[Edit], question: Question) -> Line:
    """A mark for an earlier version counts for now, until there is one for this version."""
    own = (edit for edit in edits if edit.question == question.id)
    history = tuple(sorted(own, key=lambda edit: edit.id))
    found = Line(question, result.outcomes.get(question.id, _NOT_RUN), history=history)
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


def comments(lines: Sequence[Line], edits: Sequence[Edit]) -> dict[str, Comment]:
    """By grade id. Where two markers have commented, the student reads both."""
    by_question = {line.question.id: line for line in lines}
    found = {}
    for cell in sorted({edit.question for edit in edits if edit.field == Field.COMMENT}):
        written = [edit for edit in table.standing(table.of(edits, cell, Field.COMMENT)) if edit.text]
        current = [edit for edit in written if cell not in by_question or is_current(edit, by_question[cell])]
        if written:
            texts = dict.fromkeys(edit.text for edit in current or written)
            found[cell] = Comment("\n\n".join(texts), stale=not current)
    return found


def total(lines: Sequence[Line]) -> float:
    return round(sum(line.score or 0.0 for line in lines), 6)


def raw_score(result: Result, edits: Sequence[Edit], questions: Sequence[Question]) -> float:
    return total([line(result, edits, question) for question in questions])


def _why_stale(line: Line) -> Iterator[Note]:
    now = reading(line)
    for edit in line.stale:
        if not edit.answer and edit.source != table.FORMGRADER:
            version = f"#{now.answer}:{now.wording}"
            yield note(Kind.WHICH_ANSWER, line.question.name, edit.source, version, review=True)
        elif edit.answer == now.answer:
            yield note(Kind.QUESTION_CHANGED, line.question.name, review=True)
        else:
            yield note(Kind.MARKED_BEFORE, line.question.name, review=True)


def _disputes(line: Line) -> Iterator[Note]:
    if line.dispute:
        yield note(Kind.MARKERS_DISAGREE, line.question.name, *line.sides, review=True)
    for item in line.disputed_items:
        sides = [f"{points:g}" for points in item.disputed]
        yield note(Kind.POINTS_DISPUTED, line.question.name, *sides, review=True)


def shifted(dossier: Dossier, shift: float, *causes: Cause) -> Dossier:
    """Remember that unchanged work has gained or lost points, until that has been reported."""
    if not (last := dossier.reported) or not round(shift, 6):
        return dossier
    causes = tuple(dict.fromkeys([*last.causes, *causes]))
    return replace(dossier, reported=replace(last, shift=last.shift + shift, causes=causes))


def _change(last: Reported | None, raw: float, penalty: Penalty) -> Note | None:
    """Both scores count today's marks, so that the difference is the work of the causes alone."""
    if not last:
        return None
    causes, lost = last.causes, penalty(raw - last.shift)
    if penalty(last.raw_score) != last.penalty:
        causes, lost = (*causes, Cause.LATENESS), (raw - last.shift) * last.penalty / (last.raw_score or 1)
    before, after = round(raw - last.shift - lost, 4), round(raw - penalty(raw), 4)
    return Note(Kind.SCORE_CHANGED, causes, (before, after), review=True) if before != after else None


def standing(
    dossier: Dossier,
    edits: Sequence[Edit],
    questions: Sequence[Question],
    submission: Submission,
    penalty: Penalty,
) -> Standing:
    """There is no score unless it is for the work that the course holds now."""
    result = dossier.result
    if not submission.work or submission.work != result.work:
        waiting = [note(Kind.NOT_GRADED)] if submission.work else []
        return Standing(dossier.student, Status.FAILED, (*waiting, *submission.notes))

    lines = tuple(line(result, edits, question) for question in questions)
    stale = dict.fromkeys(doubt for line in lines for doubt in _why_stale(line))
    notes = [*submission.notes, *result.notes, *stale]
    status = Status.REPAIRED if result.notes or any(note.review for note in notes) else Status.GRADED
    notes += [dispute for line in lines for dispute in _disputes(line)]

    lost = penalty(total(lines))
    if lost:
        notes.append(note(Kind.PENALTY, lost))
    notes += dossier.changes
    change = _change(dossier.reported, total(lines), penalty)
    if change:
        notes.append(change)
    return Standing(
        dossier.student, status, tuple(notes), lines, lost, comments(lines, edits), result.notes, change
    )
