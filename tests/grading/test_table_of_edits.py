"""Pages, spreadsheets, formgrader, resubmissions and changes of points, in any order,
against a model.

The model shares no code with the grader. It knows what each author had seen, and scores
are shares of 1.
"""

import csv
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    invariant,
    rule,
    run_state_machine_as_test,
)
from nbformat.v4 import new_markdown_cell, new_notebook
from nbgrader import api

from rbmcourse.grading.gradebook import mark_import
from rbmcourse.grading.gradebook.assignment import Gradebook
from rbmcourse.grading.inputs.marks import read_marks
from rbmcourse.grading.outputs.marking import _mark
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.scoring.one_submission import submission_grade
from rbmcourse.grading.scoring.submission_record import SubmissionRecord
from rbmcourse.grading.scoring.submissions import Submission
from rbmcourse.runner.results import QuestionResult, Result
from small_course import graded_cell

SHARES = st.sampled_from([0, 1 / 3, 0.5, 1])
TEXTS = st.sampled_from(["", "Good.", "See me."])
MARKERS = st.sampled_from(["#ann", "#ben"])


@dataclass(frozen=True, eq=False)
class Word:
    field: str
    value: object
    answer: str | None
    seen: frozenset


class Model:
    def __init__(self):
        self.words, self.answers = set(), ["first"]

    def in_force(self, field):
        words = {word for word in self.words if word.field == field}
        return words - {seen for word in words for seen in word.seen}

    def current(self, field):
        return [
            word for word in self.in_force(field) if word.answer == self.answers[-1]
        ]

    def share(self):
        """None if it is pending."""
        scored = {
            word
            for word in self.words
            if word.field == "mark" and word.value is not None
        }
        values = {
            word.value
            for word in self.current("mark")
            if word.value is not None or word.seen & scored
        }
        return values.pop() if len(values) == 1 else None

    def comments(self):
        now = {word.value for word in self.current("comment")} - {""}
        return now or {word.value for word in self.in_force("comment")} - {""}


class Marking(RuleBasedStateMachine):
    pages = Bundle("pages")
    files = Bundle("files")

    def __init__(self, empty_gradebook):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.book = api.Gradebook(
            f"sqlite:///{shutil.copy(empty_gradebook, self.folder.name)}"
        )
        self.gradebook = Gradebook(self.book, "quiz")
        self.model, self.count, self.by_browser, self.sheets = Model(), 0, {}, {}
        self.change_points(3)
        self.resubmit("first")

    def teardown(self):
        self.book.close()
        self.folder.cleanup()

    def grade(self):
        book = self.gradebook
        book.take_in_formgrader()
        record = book.record("a")
        work = Submission(record.result.work, ())
        return submission_grade(
            record, book.edits("a"), book.questions, work, book.options
        )

    def saved(self, **row):
        self.count += 1
        path = Path(self.folder.name, f"{self.count}.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(
                [["student", "question", *row], ["a", "why", *row.values()]]
            )
        return path

    @rule(points=st.sampled_from([1.5, 3, 4]))
    def change_points(self, points):
        self.points = points
        flags = graded_cell(
            "why", "", grade=True, solution=True, points=points
        ).metadata
        notebook = new_notebook(cells=[new_markdown_cell("Why?", metadata=flags)])
        self.gradebook.take_in_formgrader()
        self.gradebook.register(notebook, notebook)

    @rule(answer=st.sampled_from(["first", "second"]))
    def resubmit(self, answer):
        old = self.gradebook.record("a")
        self.gradebook.store(
            SubmissionRecord(
                Student("a"),
                result=Result(answer, {"why": QuestionResult(None, answer)}),
                readings=old.readings,
            )
        )
        self.model.answers.append(answer)

    @rule(target=pages)
    def make_a_page(self):
        grade = self.grade()
        (line,) = grade.question_grades
        read = f"#{line.outcome.answer}:{line.question.wording}"
        return (
            read,
            _mark(grade, line)["replaces"],
            self.points,
            self.model.answers[-1],
            frozenset(self.model.words),
        )

    @rule(target=files, page=pages, marker=MARKERS, share=st.none() | SHARES)
    def mark_on_a_page(self, page, marker, share):
        return self.on_a_page(
            page,
            marker,
            "mark",
            share,
            score="" if share is None else round(share * page[2], 9),
        )

    @rule(target=files, page=pages, marker=MARKERS, text=TEXTS)
    def comment_on_a_page(self, page, marker, text):
        return self.on_a_page(page, marker, "comment", text, score="", comment=text)

    def on_a_page(self, page, marker, field, value, **cells):
        read, replaces, points, answer, table = page
        own = self.by_browser.setdefault((marker, answer), [])
        word = Word(field, value, answer, table | frozenset(own))
        own.append(word)
        occasion = {
            "answer": read,
            "replaces": replaces,
            "marker": marker,
            "time": f"#{self.count:05}",
        }
        return self.saved(field=field, outof=points, **cells, **occasion), word

    @rule(file=files)
    def import_a_file(self, file):
        path, word = file
        self.take(path)
        self.model.words.add(word)

    @rule(score=st.sampled_from([0, 0.75, 1.5]))
    def import_a_spreadsheet(self, score):
        """It says nothing of the answer or of the points, so the same row means what it
        first meant.
        """
        self.take(self.saved(score=score))
        answer = self.model.answers[0] if len(set(self.model.answers)) == 1 else None
        self.model.words.add(
            self.sheets.setdefault(
                score, Word("mark", score / self.points, answer, frozenset())
            )
        )

    def take(self, path):
        rows = read_marks([path], "quiz", self.gradebook.questions)
        work = Submission("any", ())
        edits = mark_import.new_edits(self.gradebook, "a", work, rows)
        self.gradebook.add_edits("a", edits)

    @rule(share=st.none() | SHARES)
    def mark_in_formgrader(self, share):
        grade = self.row(self.book.find_grade)
        score = None if share is None else round(share * self.points, 6)
        if score != grade.manual_score:
            grade.manual_score, grade.needs_manual_grade = score, score is None
            self.typed("mark", share)

    @rule(text=TEXTS)
    def comment_in_formgrader(self, text):
        comment = self.row(self.book.find_comment)
        if text != (comment.manual_comment or ""):
            comment.manual_comment = text
            self.typed("comment", text)

    def row(self, find):
        self.gradebook.take_in_formgrader()
        self.gradebook.show_in_formgrader()
        self.book.db.expire_all()
        return find("why", "quiz", "quiz", "a")

    def typed(self, field, value):
        self.book.db.flush()
        self.model.words.add(
            Word(field, value, self.model.answers[-1], frozenset(self.model.words))
        )

    @invariant()
    def agrees_with_the_model(self):
        grade, share = self.grade(), self.model.share()
        assert grade.pending == (share is None)
        assert share is None or abs(grade.score - share * self.points) < 1e-5
        texts = {
            text
            for comment in grade.comments.values()
            for text in comment.text.split("\n\n")
        }
        assert texts == self.model.comments()


def test_any_order_gives_what_the_model_gives(_small_course):
    options = settings(
        max_examples=40,
        stateful_step_count=30,
        derandomize=True,
        deadline=None,
        database=None,
    )
    run_state_machine_as_test(
        lambda: Marking(_small_course / "course/gradebook.db"), settings=options
    )
