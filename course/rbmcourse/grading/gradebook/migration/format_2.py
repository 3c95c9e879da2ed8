"""Format 2 kept a student's marks and comments in their submission record."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rbmcourse.checks.exercise import Symptom
from rbmcourse.course_folder.folder import Folder
from rbmcourse.grading.edits import Edit, Field, Mark, edits_of, identified, scaled
from rbmcourse.grading.gradebook import mark_rows, view
from rbmcourse.grading.gradebook.assignment import NOBODY, Gradebook
from rbmcourse.grading.gradebook.migration.format_3 import last_change
from rbmcourse.grading.gradebook.schema import SUBMISSION_RECORDS, decode
from rbmcourse.grading.inputs.attempts import Attempt
from rbmcourse.grading.inputs.marks import Tick
from rbmcourse.grading.scoring.one_submission import (
    comments_in_force,
    current_reading,
    question_grade,
)
from rbmcourse.grading.scoring.submission_record import Reading, SubmissionRecord
from rbmcourse.notebook.cells import digest
from rbmcourse.notebook.parsing import parse_notebook
from rbmcourse.notebook.questions import Question
from rbmcourse.notes import Kind, Note, Unusable
from rbmcourse.runner.results import QuestionResult


@dataclass(frozen=True)
class _Mark:
    """The mark that counted, or one marker's latest word."""

    score: float | None
    points: float
    read: str
    items: tuple[Tick, ...] = ()
    extra_credit: float | None = None
    comment: str = ""
    source: str = ""
    time: str = ""
    retired: bool = False


@dataclass(frozen=True)
class _Marking:
    marks: dict[str, _Mark] = field(default_factory=dict)  # By grade id.
    comments: dict[str, str] = field(default_factory=dict)
    # By grade id, then by marker.
    opinions: dict[str, dict[str, _Mark]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Receipt:
    work: str = ""
    path: str = ""
    stamp: str = ""
    saved: float = 0.0
    notes: tuple[Note, ...] = ()
    refused: tuple[Note, ...] = ()


@dataclass(frozen=True)
class _Intake:
    receipt: _Receipt = _Receipt()
    page: str = ""  # The digest of the autograded notebook.


def adopt(rows: Sequence[Any], folder: Folder, gradebook: Gradebook) -> None:
    markings = {row.student: decode(row, _Marking) for row in rows}
    gradebook.add_edits(
        NOBODY, _changes_of_points(list(markings.values()), gradebook.questions)
    )
    forms = gradebook.formgrader.read()
    for row in rows:
        record = _upgraded(row)
        if folder.submitted(row.student).is_dir() or record.result.work:
            marking = markings[row.student]
            edits = _edits(marking, record, gradebook.questions)
            if row.student in forms:
                before = _as_shown(marking, record, edits, gradebook)
                edits += view.changes(forms[row.student], before, edits)
            gradebook.add_edits(row.student, edits)
            gradebook.store(with_history(record, folder, gradebook))
        else:  # It only held the id that a roster had suggested for someone absent.
            del gradebook.records[row.student]
            gradebook.db.execute(
                SUBMISSION_RECORDS.delete().filter_by(
                    assignment=gradebook.name, student=row.student
                )
            )


def _upgraded(row: Any) -> SubmissionRecord:
    """It kept one attempt, with notes on any that came after.

    Its guesses about who is who are dropped.
    """
    record = decode(row, SubmissionRecord)
    intake = decode(row, _Intake)
    receipt = intake.receipt
    notes = [
        note for note in (*receipt.notes, *receipt.refused) if note.kind != Kind.UNCLEAR
    ]
    attempt = Attempt(
        receipt.work,
        path=receipt.path,
        stamp=receipt.stamp,
        saved=receipt.saved,
        notes=tuple(notes),
    )
    outcomes = {
        name: with_symptom(outcome) for name, outcome in record.result.outcomes.items()
    }
    return replace(
        record,
        student=replace(record.student, login=""),
        attempts=(attempt,),
        change=last_change(row),
        notebook_digest=intake.page,
        result=replace(record.result, outcomes=outcomes),
    )


def with_symptom(outcome: QuestionResult) -> QuestionResult:
    """Earlier formats stored only a verdict's words."""
    if not outcome.verdict:
        return outcome
    symptom = next(
        (symptom for symptom in Symptom if symptom.label == outcome.verdict.mistake),
        None,
    )
    return replace(outcome, verdict=replace(outcome.verdict, symptom=symptom))


def with_history(
    record: SubmissionRecord, folder: Folder, gradebook: Gradebook
) -> SubmissionRecord:
    """Earlier attempts were not listed, but their notebooks were kept."""
    replaced = sorted(folder.replaced(record.student.id).glob("*.ipynb"))
    if not replaced:
        return record
    (current,) = record.attempts
    earlier = []
    for path in replaced:
        with contextlib.suppress(Unusable):
            work = digest(parse_notebook(path.read_bytes(), path.name))
            if current.work and work != current.work:
                earlier.append(Attempt(work, stamp=current.stamp))
    # Any answer that a marker read may have been another.
    unknown: tuple[Reading, ...] = (Reading("", ""),)
    readings = {question.id: unknown for question in gradebook.questions}
    return replace(record, attempts=(*earlier, current), readings=readings)


def _changes_of_points(
    markings: Sequence[_Marking], questions: Sequence[Question]
) -> Iterator[Edit]:
    """Every mark carried its own copy of the rubric.

    Where all agree on other points, a marker set those.
    """
    for question in questions:
        points = defaultdict(set)
        for mark in filter(
            None, (marking.marks.get(question.id) for marking in markings)
        ):
            for tick in mark_rows.with_ids(mark.items, question):
                points[tick.id].add(
                    scaled(Mark(tick.points, mark.points), question.points)
                )
        for item in question.items:
            if len(points[item.id]) == 1 and points[item.id] != {round(item.points, 6)}:
                change = Mark(points[item.id].pop(), question.points)
                yield identified(
                    Edit(question.id, Field.POINTS, item.version, "", change)
                )


def _edits(
    marking: _Marking, record: SubmissionRecord, questions: Sequence[Question]
) -> list[Edit]:
    asked = {question.id: question for question in questions}
    edits = []
    for name in {*marking.marks, *marking.opinions}:
        question = asked.get(name) or Question(name, name, 0.0, False)
        edits += _marks(marking, record, question)

    # A file's comment on a check was kept under the exercise's name.
    checks = {
        question.name: question.id
        for question in questions
        if question.id in marking.opinions
    }
    comments = {checks.get(name, name): text for name, text in marking.comments.items()}
    question_grades = {
        question.id: question_grade(record.result, edits, question)
        for question in questions
    }
    shown = {
        cell: comment.text
        for cell, comment in comments_in_force(
            record.result, list(question_grades.values()), edits
        ).items()
    }
    for cell in {*comments, *shown}:
        if comments.get(cell) != shown.get(cell):
            answer, wording = (
                current_reading(question_grades[cell])
                if cell in question_grades
                else ("", "")
            )
            saw = tuple(edit.id for edit in edits_of(edits, cell, Field.COMMENT))
            edits.append(
                identified(
                    Edit(
                        cell,
                        Field.COMMENT,
                        answer,
                        wording,
                        text=comments.get(cell, ""),
                        saw=saw,
                    )
                )
            )
    return edits


def _marks(
    marking: _Marking, record: SubmissionRecord, question: Question
) -> list[Edit]:
    """Edits with the ids that the markers' files would give, so none counts twice."""
    live = []
    retired = []
    comments = []
    for marker, word in marking.opinions.get(question.id, {}).items():
        said = Edit(
            question.id, Field.MARK, "", "", Mark(word.score), source=word.source
        )
        if word.time:
            said = replace(said, answer=word.read, marker=marker, time=word.time)
        if word.comment or word.time:
            comments.append(
                _edit(
                    replace(said, field=Field.COMMENT, text=word.comment),
                    word,
                    question,
                )
            )
        if word.score is not None and word.retired:
            retired.append(_edit(said, word, question))
        elif word.score is not None:
            live.append(_edit(said, word, question))
    settled = tuple(edit.id for edit in retired)
    edits = [*retired, *(replace(edit, saw=settled) for edit in live)]

    mark = marking.marks.get(question.id)
    found = question_grade(record.result, edits, question)
    if mark:
        counted = Edit(
            question.id,
            Field.MARK,
            mark.read,
            "",
            Mark(mark.score),
            saw=tuple(e.id for e in edits),
        )
        agreed = (
            any(edit.answer == mark.read for edit in live) and mark.score is not None
        )
        if not (agreed or (found.dispute and live)):
            edits.append(_edit(counted, mark, question))
        if mark.extra_credit is not None:
            extra = replace(
                counted, field=Field.EXTRA_CREDIT, mark=Mark(mark.extra_credit), saw=()
            )
            edits.append(_edit(extra, mark, question))
    elif retired and not live:  # It was cleared in formgrader.
        edits.append(
            identified(
                Edit(question.id, Field.MARK, *current_reading(found), saw=settled)
            )
        )
    return edits + comments


def _edit(said: Edit, old: _Mark, question: Question) -> Edit:
    mark = replace(said.mark, out_of=old.points)
    if old.items and said.field == Field.MARK:
        mark = mark_rows.with_ticks(mark, old.items, question)
    return replace(
        identified(said), mark=mark, answer=old.read, wording=question.wording
    )


def _as_shown(
    marking: _Marking,
    record: SubmissionRecord,
    edits: list[Edit],
    gradebook: Gradebook,
) -> view.Shown:
    """What format 2 last wrote to formgrader's rows."""
    shown = view.shown(record.result, edits, gradebook.questions, 0.0)
    rows = dict(shown.form.grades)
    for question in gradebook.questions:
        mark = marking.marks.get(question.id)
        score = scaled(Mark(mark.score, mark.points), question.points) if mark else None
        rows[question.id] = rows[question.id]._replace(manual_score=score)
    comments = marking.comments if record.result.work else {}
    form = replace(shown.form, grades=rows, comments=comments)
    return replace(shown, form=gradebook.formgrader.with_boxes_only(form))
