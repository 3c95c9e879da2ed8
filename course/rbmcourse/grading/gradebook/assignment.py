"""One assignment in the gradebook: its options, questions, records and edits.

They are read once, and each change is made both here and in the database. nbgrader's
own rows are a view of them: `take_in_formgrader` reads what was typed there, and
`show_in_formgrader` writes the rows anew.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import sqlalchemy as sql
from nbformat import NotebookNode
from nbgrader import api

from rbmcourse.grading import rubric
from rbmcourse.grading.edits import Edit, amended
from rbmcourse.grading.gradebook import view
from rbmcourse.grading.gradebook.formgrader import Formgrader
from rbmcourse.grading.gradebook.schema import (
    ASSIGNMENTS,
    EDITS,
    OPTIONS,
    QUESTIONS,
    SHOWN,
    SUBMISSION_RECORDS,
    decode,
    encode,
    ensure,
    find,
    write,
)
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.scoring.grades import total
from rbmcourse.grading.scoring.one_submission import question_grades
from rbmcourse.grading.scoring.options import NO_DUE_DATE, Options
from rbmcourse.grading.scoring.score_changes import with_score_shift
from rbmcourse.grading.scoring.submission_record import Reading, SubmissionRecord
from rbmcourse.notebook.questions import Question

NOBODY = ""  # The student of an edit that belongs to a question.


class Gradebook:
    """Nothing that is changed here is kept until `commit` is called."""

    def __init__(self, book: api.Gradebook, name: str) -> None:
        self.name = name
        self.db = book.db()
        self.formgrader = Formgrader(book, name)
        row = find(self.db, OPTIONS, assignment=name)
        self.options = decode(row, Options) if row else Options()
        self.records = {
            row.student: decode(row, SubmissionRecord)
            for row in self._rows(SUBMISSION_RECORDS)
        }
        self._read_edits()
        self._read_questions()

    def commit(self) -> None:
        self.db.commit()

    def _rows(self, table: sql.Table) -> Sequence[Any]:
        return self.db.execute(table.select().filter_by(assignment=self.name)).all()

    def _put(self, table: sql.Table, facts: object, **key: str) -> None:
        key["assignment"] = self.name
        write(self.db, table, find(self.db, table, **key), key, facts=encode(facts))

    def store_options(self, options: Options) -> None:
        if options != self.options:
            self.options = options
            self._put(OPTIONS, options)

    # The questions.

    def _read_questions(self) -> None:
        rows = self._rows(QUESTIONS)
        asked = sorted((r for r in rows if r.place is not None), key=lambda r: r.place)
        self.as_released = [decode(row, Question) for row in asked]
        self.dropped = {
            row.id: decode(row, Question) for row in rows if row.place is None
        }
        self.questions = [
            amended(question, self.edits(NOBODY)) for question in self.as_released
        ]

    def register(self, release: NotebookNode, master: NotebookNode) -> None:
        """Store the assignment's cells and rubrics, and note any change of score.

        nbgrader's rows for a dropped cell go, so call `take_in_formgrader` first.
        """
        self.formgrader.set_cells(release)
        known = [*self.as_released, *self.dropped.values()]
        questions = rubric.revised(known, release, master)
        if questions == self.as_released:
            return
        before = {id: self.raw_score(record) for id, record in self.records.items()}
        self.store_questions(questions)
        for id, record in self.records.items():
            self.store(with_score_shift(record, self.raw_score(record) - before[id]))
        self.show_in_formgrader()

    def store_questions(self, questions: Sequence[Question]) -> None:
        """Store them. A dropped one is kept, with its marks, in case it returns."""
        self.db.execute(
            QUESTIONS.update().filter_by(assignment=self.name), {"place": None}
        )
        for place, question in enumerate(questions):
            key = {"assignment": self.name, "id": question.id}
            row = find(self.db, QUESTIONS, **key)
            write(self.db, QUESTIONS, row, key, place=place, facts=encode(question))
        self._read_questions()

    # The students.

    def record(self, student: str) -> SubmissionRecord:
        return self.records.get(student) or SubmissionRecord(Student(student))

    def store(self, record: SubmissionRecord) -> None:
        record = _with_readings(record, self.questions)
        student = record.student.id
        old = self.records.get(student)
        # Times in two zones can be equal, and each is to be kept as it was written.
        if record == old and _times_of(record) == _times_of(old):
            return
        self.records[student] = record
        ensure(self.db, ASSIGNMENTS, {"assignment": self.name})
        self._put(SUBMISSION_RECORDS, record, student=student)

    def raw_score(self, record: SubmissionRecord) -> float:
        edits = self.edits(record.student.id)
        return total(
            question_grades(record.result, edits, self.questions, self.options)
        )

    # The edits.

    def _read_edits(self) -> None:
        self._edits: dict[str, dict[str, Edit]] = defaultdict(dict)
        for row in self._rows(EDITS):
            self._edits[row.student][row.id] = decode(row, Edit)

    def edits(self, student: str) -> list[Edit]:
        return list(self._edits.get(student, {}).values())

    def add_edits(self, student: str, edits: Iterable[Edit]) -> None:
        """Add those that are new. Edits of `NOBODY` bear on every student."""
        for edit in edits:
            if edit.id not in self._edits[student]:
                self._edits[student][edit.id] = edit
                key = {"assignment": self.name, "student": student, "id": edit.id}
                self.db.execute(EDITS.insert(), key | {"facts": encode(edit)})
        if student == NOBODY:
            self._read_questions()

    # Formgrader.

    def take_in_formgrader(self) -> None:
        """Store what was typed there, and lock it out until the next commit."""
        # This changes nothing, but takes the lock.
        self.db.execute(
            OPTIONS.update().filter_by(assignment=self.name), {"assignment": self.name}
        )
        self._read_edits()  # Another command may have added some since.
        forms = self.formgrader.read()
        for row in self._rows(SHOWN):
            before = decode(row, view.Shown)
            found = forms.get(row.student, before.form)
            if typed := view.changes(found, before, self.edits(row.student)):
                self.add_edits(row.student, typed)
                seen = (*before.edits, *(edit.id for edit in typed))
                now = replace(before, form=found, edits=seen)
                self._put(SHOWN, now, student=row.student)
        due = self.formgrader.due_date()
        if due != self.options.shown_due:
            typed_due = f"{due} UTC" if due else NO_DUE_DATE
            self.store_options(replace(self.options, due=typed_due, shown_due=due))

    def show_in_formgrader(self, penalties: Mapping[str, float] | None = None) -> None:
        """Write nbgrader's rows. Call `take_in_formgrader` first, with no commit since.

        Without `penalties`, the late penalties stay as they are.
        """
        forms = self.formgrader.read()
        stored = {row.student: row.facts for row in self._rows(SHOWN)}
        for student, record in self.records.items():
            found = forms.get(student)
            if not (found or record.result.work):
                continue
            old_penalty = found.penalty if found else 0.0
            penalty = old_penalty if penalties is None else penalties.get(student, 0.0)
            now = view.shown(
                record.result, self.edits(student), self.questions, penalty
            )
            now = replace(now, form=self.formgrader.with_boxes_only(now.form))
            if now.form != found:
                self.formgrader.show(student, now.form)
            if encode(now) != stored.get(student):
                self._put(SHOWN, now, student=student)

    def show_due_date(self, utc: datetime | None) -> None:
        self.formgrader.set_due_date(utc)
        self.store_options(replace(self.options, shown_due=utc))


def _times_of(record: SubmissionRecord) -> str:
    return encode([record.attempts, record.exported])


def _with_readings(
    record: SubmissionRecord, questions: Sequence[Question]
) -> SubmissionRecord:
    """The record, with the present version of each answer added to its readings."""
    readings = dict(record.readings)
    for question in questions:
        if outcome := record.result.outcomes.get(question.id):
            now = Reading(outcome.answer, question.wording)
            earlier = readings.get(question.id, ())
            if now not in earlier:
                readings[question.id] = (*earlier, now)
    return replace(record, readings=readings)
