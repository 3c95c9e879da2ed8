"""One assignment in the gradebook: its questions, each student's dossier, and the table of edits.

nbgrader's own rows are a view of these, written at every save. Where they differ from what was written,
someone has typed in formgrader, and that becomes an edit.
"""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import sqlalchemy as sql
from nbformat import NotebookNode
from nbgrader import api

from rbmcourse.grading import rubric
from rbmcourse.grading.cells import Question
from rbmcourse.grading.edits import Edit, amended
from rbmcourse.grading.notes import Cause
from rbmcourse.grading.records import scoring, view
from rbmcourse.grading.records.formgrader import Formgrader
from rbmcourse.grading.records.lateness import LateRule
from rbmcourse.grading.records.schema import (
    ASSIGNMENTS,
    DOSSIERS,
    EDITS,
    QUESTIONS,
    decode,
    encode,
    ensure,
    find,
    write,
)
from rbmcourse.grading.values import Dossier, Reading, Student

NOBODY = ""  # The student of an edit that belongs to a question.


class Ledger:
    """Changes last once `commit` is called."""

    def __init__(self, book: api.Gradebook, name: str, late_rule: LateRule) -> None:
        self.name = name
        self.late_rule = late_rule
        self.db = book.db()
        self.formgrader = Formgrader(book, name)
        self.minds_time = bool(self.formgrader.assignment.duedate or late_rule.is_set)
        self.read_questions()

    def commit(self) -> None:
        self.db.commit()

    # The questions.

    def _question_rows(self) -> Sequence[sql.Row]:
        rows = QUESTIONS.select().filter_by(assignment=self.name).order_by(QUESTIONS.c.place)
        return self.db.execute(rows).all()

    def read_questions(self) -> None:
        rows = self._question_rows()
        self._as_released = [decode(row, Question) for row in rows if row.place is not None]
        self.dropped = {row.id: decode(row, Question) for row in rows if row.place is None}
        self.amendments = self._stored_edits(NOBODY)
        self.questions = [amended(question, self.amendments) for question in self._as_released]

    def _revised(self, release: NotebookNode, master: NotebookNode) -> list[Question]:
        return rubric.revised([*self._as_released, *self.dropped.values()], release, master)

    def register(self, release: NotebookNode, master: NotebookNode) -> None:
        """Make these the assignment's cells and rubrics, whether or not work has been graded and marked."""
        if self._revised(release, master) == self._as_released and self.formgrader.has_cells_of(release):
            self.formgrader.set_cells(release)
            return
        before = self.questions
        with self._rescoring() as dossiers:
            self.formgrader.set_cells(release)
            self.store_questions(release, master)
            for student, dossier in dossiers.items():
                edits = self._stored_edits(student)
                old_score = scoring.raw_score(dossier.result, edits, before)
                new_score = scoring.raw_score(dossier.result, edits, self.questions)
                dossiers[student] = scoring.shifted(dossier, new_score - old_score, Cause.ASSIGNMENT)

    def store_questions(self, release: NotebookNode, master: NotebookNode) -> None:
        """A dropped question stays in the table, so that its marks still hold if it returns."""
        questions = self._revised(release, master)
        self.db.execute(QUESTIONS.update().filter_by(assignment=self.name), {"place": None})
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
    def _rescoring(self) -> Iterator[dict[str, Dossier]]:
        """What was typed in formgrader is read first, under the questions that it showed."""
        dossiers = {}
        for student in self.students():
            self._take_up(student)
            dossiers[student] = self.dossier(student)
        yield dossiers
        for dossier in dossiers.values():
            self.overwrite(dossier)

    # The students.

    def students(self) -> list[str]:
        """Those who have a dossier."""
        return sorted(self.db.scalars(sql.select(DOSSIERS.c.student).filter_by(assignment=self.name)))

    def dossier(self, student: str) -> Dossier:
        row = find(self.db, DOSSIERS, assignment=self.name, student=student)
        return decode(row, Dossier) if row else Dossier(Student(student))

    def edits(self, student: str) -> list[Edit]:
        """With what has been typed in formgrader since the last save."""
        stored = self._stored_edits(student)
        form = self.formgrader.read(student)
        if not form:
            return stored
        result = self.dossier(student).result
        shown = view.form(result, stored, self.questions, self.penalty(student))
        return stored + view.changes(form, shown, result, stored, self.questions)

    def _stored_edits(self, student: str) -> list[Edit]:
        rows = self.db.execute(EDITS.select().filter_by(assignment=self.name, student=student))
        return [decode(row, Edit) for row in rows]

    def append(self, student: str, edits: Iterable[Edit]) -> None:
        """To the table alone. `save` and `amend` bring formgrader's rows up to date as well."""
        key = {"assignment": self.name, "student": student}
        present = set(self.db.scalars(sql.select(EDITS.c.id).filter_by(**key)))
        for edit in edits:
            if edit.id not in present:
                self.db.execute(EDITS.insert(), key | {"id": edit.id, "facts": encode(edit)})
                present.add(edit.id)

    def _take_up(self, student: str) -> None:
        """The update changes nothing, but no marker can write from then until the next commit."""
        self.db.execute(
            DOSSIERS.update().filter_by(assignment=self.name, student=student), {"student": student}
        )
        self.append(student, self.edits(student))

    def save(self, dossier: Dossier, edits: Iterable[Edit] = ()) -> None:
        """Store a student's dossier, and add these edits to theirs."""
        self._take_up(dossier.student.id)
        self.overwrite(dossier, edits)

    def overwrite(self, dossier: Dossier, edits: Iterable[Edit] = ()) -> None:
        """As `save`, for a caller who has already read what formgrader's rows hold."""
        student = dossier.student.id
        key = {"assignment": self.name, "student": student}
        facts = encode(_with_readings(dossier, self.questions))
        ensure(self.db, ASSIGNMENTS, {"assignment": self.name})
        write(self.db, DOSSIERS, find(self.db, DOSSIERS, **key), key, facts=facts)
        self.append(student, edits)
        if dossier.result.work:
            self.formgrader.enrol(student)
        form = view.form(dossier.result, self._stored_edits(student), self.questions, self.penalty(student))
        self.formgrader.show(student, form)

    def penalty(self, student: str) -> scoring.Penalty:
        return partial(self.late_rule.penalty, student, self.formgrader.seconds_late(student))


def _with_readings(dossier: Dossier, questions: Sequence[Question]) -> Dossier:
    """Add what a marker would read now to all that they could have read before."""
    readings = dict(dossier.readings)
    for question in questions:
        if outcome := dossier.result.outcomes.get(question.id):
            now = Reading(outcome.answer, question.wording)
            readings[question.id] = tuple(dict.fromkeys([*readings.get(question.id, ()), now]))
    return replace(dossier, readings=readings)
