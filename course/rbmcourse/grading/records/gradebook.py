"""One assignment in the gradebook: its questions, submission records and edits.

nbgrader's own rows are a view of these, written at every save. Where they differ from
what was written, someone has typed in formgrader, and that becomes an edit.
"""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import sqlalchemy as sql
from nbformat import NotebookNode
from nbgrader import api

from rbmcourse.grading import rubric
from rbmcourse.grading.edits import Edit, amended
from rbmcourse.grading.intake.submissions import Submission
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.records import scoring, view
from rbmcourse.grading.records.formgrader import Formgrader
from rbmcourse.grading.records.grades import StudentGrade
from rbmcourse.grading.records.late_rule import LateRule
from rbmcourse.grading.records.schema import (
    ASSIGNMENTS,
    EDITS,
    QUESTIONS,
    SUBMISSION_RECORDS,
    decode,
    encode,
    ensure,
    find,
    write,
)
from rbmcourse.grading.records.submission_record import Reading, SubmissionRecord
from rbmcourse.notebook.questions import Question

NOBODY = ""  # The student of an edit that belongs to a question.


class Gradebook:
    """Nothing that is changed here is kept until `commit` is called."""

    def __init__(self, book: api.Gradebook, name: str, late_rule: LateRule) -> None:
        self.name = name
        self.late_rule = late_rule
        self.db = book.db()
        self.formgrader = Formgrader(book, name)
        self.read_questions()

    def commit(self) -> None:
        self.db.commit()

    # The questions.

    def _question_rows(self) -> Sequence[sql.Row]:
        rows = (
            QUESTIONS.select()
            .filter_by(assignment=self.name)
            .order_by(QUESTIONS.c.place)
        )
        return self.db.execute(rows).all()

    def read_questions(self) -> None:
        rows = self._question_rows()
        self._as_released = [
            decode(row, Question) for row in rows if row.place is not None
        ]
        self.dropped = {
            row.id: decode(row, Question) for row in rows if row.place is None
        }
        self.amendments = self._stored_edits(NOBODY)
        self.questions = [
            amended(question, self.amendments) for question in self._as_released
        ]

    def _revised(self, release: NotebookNode, master: NotebookNode) -> list[Question]:
        return rubric.revised(
            [*self._as_released, *self.dropped.values()], release, master
        )

    def register(self, release: NotebookNode, master: NotebookNode) -> None:
        """Store the assignment's cells and rubrics, and rescore any graded work."""
        same_questions = self._revised(release, master) == self._as_released
        if same_questions and self.formgrader.has_cells_of(release):
            self.formgrader.set_cells(release)
            return
        before = self.questions
        with self._rescoring() as submission_records:
            self.formgrader.set_cells(release)
            self.store_questions(release, master)
            for student, record in submission_records.items():
                edits = self._stored_edits(student)
                old_score = scoring.raw_score(record.result, edits, before)
                new_score = scoring.raw_score(record.result, edits, self.questions)
                submission_records[student] = scoring.shifted(
                    record, new_score - old_score
                )

    def store_questions(self, release: NotebookNode, master: NotebookNode) -> None:
        """Store them. A dropped one is kept, with its marks, in case it returns."""
        questions = self._revised(release, master)
        self.db.execute(
            QUESTIONS.update().filter_by(assignment=self.name), {"place": None}
        )
        for place, question in enumerate(questions):
            key = {"assignment": self.name, "id": question.id}
            row = find(self.db, QUESTIONS, **key)
            write(self.db, QUESTIONS, row, key, place=place, facts=encode(question))
        self.read_questions()

    def amend(self, edits: Sequence[Edit]) -> None:
        """Add edits that belong to questions, and so bear on every student."""
        if edits:
            with self._rescoring():
                self.append(NOBODY, edits)
                self.read_questions()

    @contextlib.contextmanager
    def _rescoring(self) -> Iterator[dict[str, SubmissionRecord]]:
        """Change the questions inside this, and every student's rows will follow.

        What was typed in formgrader is read first, under the questions that it showed.
        """
        submission_records = {}
        for student in self.students():
            self._take_up(student)
            submission_records[student] = self.record(student)
        yield submission_records
        for record in submission_records.values():
            self.overwrite(record)

    # The students.

    def students(self) -> list[str]:
        """The ids of those who have a record."""
        ids = sql.select(SUBMISSION_RECORDS.c.student).filter_by(assignment=self.name)
        return sorted(self.db.scalars(ids))

    def record(self, student: str) -> SubmissionRecord:
        row = find(self.db, SUBMISSION_RECORDS, assignment=self.name, student=student)
        return (
            decode(row, SubmissionRecord) if row else SubmissionRecord(Student(student))
        )

    def edits(self, student: str) -> list[Edit]:
        """The stored edits, and what was typed in formgrader since the last save."""
        stored = self._stored_edits(student)
        form = self.formgrader.read(student)
        if not form:
            return stored
        record = self.record(student)
        result = record.result
        shown = view.form(result, stored, self.questions, self.penalty(record))
        return stored + view.changes(form, shown, result, stored, self.questions)

    def _stored_edits(self, student: str) -> list[Edit]:
        rows = self.db.execute(
            EDITS.select().filter_by(assignment=self.name, student=student)
        )
        return [decode(row, Edit) for row in rows]

    def append(self, student: str, edits: Iterable[Edit]) -> None:
        """Add edits to their table. Unlike `save`, this leaves formgrader's rows."""
        key = {"assignment": self.name, "student": student}
        present = set(self.db.scalars(sql.select(EDITS.c.id).filter_by(**key)))
        for edit in edits:
            if edit.id not in present:
                self.db.execute(
                    EDITS.insert(), key | {"id": edit.id, "facts": encode(edit)}
                )
                present.add(edit.id)

    def _take_up(self, student: str) -> None:
        """Store what was typed in formgrader, and lock it until the next commit."""
        row = SUBMISSION_RECORDS.update().filter_by(
            assignment=self.name, student=student
        )
        # Changes nothing, but takes the lock.
        self.db.execute(row, {"student": student})
        self.append(student, self.edits(student))

    def save(self, record: SubmissionRecord, edits: Iterable[Edit] = ()) -> None:
        """Store a student's record, and add these edits to theirs."""
        self._take_up(record.student.id)
        self.overwrite(record, edits)

    def overwrite(self, record: SubmissionRecord, edits: Iterable[Edit] = ()) -> None:
        """As `save`, for a caller who has already read formgrader's rows."""
        student = record.student.id
        key = {"assignment": self.name, "student": student}
        facts = encode(_with_readings(record, self.questions))
        ensure(self.db, ASSIGNMENTS, {"assignment": self.name})
        row = find(self.db, SUBMISSION_RECORDS, **key)
        write(self.db, SUBMISSION_RECORDS, row, key, facts=facts)
        self.append(student, edits)
        if record.result.work:
            self.formgrader.enrol(student)
        stored = self._stored_edits(student)
        form = view.form(record.result, stored, self.questions, self.penalty(record))
        self.formgrader.show(student, form)

    def penalty(self, record: SubmissionRecord) -> scoring.Penalty:
        return partial(
            self.late_rule.penalty, record.student.id, record.lateness.seconds
        )

    def grade(self, record: SubmissionRecord, submission: Submission) -> StudentGrade:
        edits = self.edits(record.student.id)
        return scoring.student_grade(
            record, edits, self.questions, submission, self.penalty(record)
        )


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
