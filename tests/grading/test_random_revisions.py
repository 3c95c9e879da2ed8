"""Random corrections, interruptions and marks on one tiny assignment, against a model
of the grades that shares no code with the grader.
"""

import contextlib
import copy
import random
import shutil
from dataclasses import dataclass

import pytest

from rbmcourse.grading.gradebook.assignment import Gradebook
from small_course import NAME, N, answered, download, grades, mark, revise, worth
from support import cell, grade_class, position

STUDENTS = ["a_1", "b_2", "c_3"]
CODE = {
    "2 * x": (True, True),
    "x + x": (True, True),
    "x * x": (True, False),
    "x": (False, False),
}
HIDDEN = "assert np.allclose(double(3177), 6354)"


@dataclass
class Work:
    stamp: int
    code: str
    proof: str


class Model:
    def __init__(self):
        # A mark is the share of the points, and the text that was read.
        self.work, self.marks = {}, {}
        self.points, self.asked, self.strict = 1.5, True, True

    def receive(self, works):
        for student, work in works.items():
            if work and (
                student not in self.work or work.stamp > self.work[student].stamp
            ):
                self.work[student] = work

    def row(self, student):
        work, (share, read) = self.work[student], self.marks.get(student, (0, None))
        score = (
            1.5 + 0.5 * CODE[work.code][self.strict] + self.asked * share * self.points
        )
        return (
            pytest.approx(score),
            2 + self.asked * self.points,
            int(self.asked and read != work.proof),
        )


class Term:
    def __init__(self, root, seed, monkeypatch):
        self.root, self.random, self.monkeypatch = (
            root,
            random.Random(seed),
            monkeypatch,
        )
        self.reworded = False
        self.model, self.downloads, self.stamp, self.dropped = Model(), [], 100, None

    def new_download(self):
        works = {}
        for student in self.random.sample(STUDENTS, self.random.randint(1, 2)):
            self.stamp += 1
            work = Work(
                self.stamp,
                self.random.choice(list(CODE)),
                self.random.choice(["One.", "Two."]),
            )
            works[student] = work if self.random.random() < 0.85 else None
        self.downloads.append(works)
        return works

    def grade(self, works):
        members = {}
        for student, work in works.items():
            notebook = work and answered(
                double=f"def double(x): return {work.code}", proof=work.proof
            )
            members[
                f"{student}_{work.stamp}_{N}" if work else f"{student}_999_report.pdf"
            ] = notebook or b""
        download(self.root, members)
        self.model.receive(works)

    def submit(self):
        self.grade(self.new_download())

    def repeat_an_old_download(self):
        self.grade(self.random.choice(self.downloads))

    def interrupt(self):
        """At a random write to the gradebook, and then the same command again."""
        works, commit, left = (
            self.new_download(),
            Gradebook.commit,
            self.random.randint(0, 6),
        )

        def fail(gradebook):
            nonlocal left
            if (left := left - 1) < 0:
                raise KeyboardInterrupt
            commit(gradebook)

        with (
            self.monkeypatch.context() as patch,
            contextlib.suppress(KeyboardInterrupt),
        ):
            patch.setattr(Gradebook, "commit", fail)
            self.grade(works)
        self.grade(works)

    def mark(self):
        if self.model.work and self.model.asked:
            student, share = (
                self.random.choice(sorted(self.model.work)),
                self.random.choice([0, 0.5, 1]),
            )
            mark(self.root, student, share * self.model.points)
            self.model.marks[student] = share, self.model.work[student].proof

    def change_points(self):
        if self.model.asked:
            self.model.points = points = self.random.choice([0.5, 1.5, 4])
            revise(self.root, worth(points))

    def drop_or_restore(self):
        def change(master):
            if self.model.asked:
                self.dropped = master.cells.pop(position(master, "proof"))
            else:
                master.cells.insert(
                    position(master, "part2"), copy.deepcopy(self.dropped)
                )

        revise(self.root, change)
        self.model.asked ^= True

    def correct(self):
        def change(master):
            old, new = (HIDDEN, "pass") if self.model.strict else ("pass", HIDDEN)
            cell(master, "test_double").source = cell(
                master, "test_double"
            ).source.replace(old, new)
            cell(master, "ask_proof").source += " Reworded."

        revise(self.root, change)
        self.model.strict ^= True
        self.reworded = True

    def delete_results(self):
        shutil.rmtree(self.root / "course/results")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_random_term(small_course, monkeypatch, seed):
    term = Term(small_course, seed, monkeypatch)
    events = [
        term.submit,
        term.interrupt,
        term.mark,
        term.mark,
        term.mark,
        term.repeat_an_old_download,
    ]
    events += [
        term.change_points,
        term.drop_or_restore,
        term.correct,
        term.delete_results,
    ]
    story = [term.submit, *term.random.choices(events, k=16)]
    for step, event in enumerate(story, start=1):
        event()
        grade_class(
            small_course,
            NAME,
            reworded=["proof"] if term.reworded and term.model.asked else [],
        )
        found = {
            student: (
                float(row["score"]),
                float(row["max_score"]),
                int(row["manual_pending"]),
            )
            for student, row in grades(small_course).items()
            if row["score"]
        }
        assert found == {s: term.model.row(s) for s in term.model.work}, [
            e.__name__ for e in story[:step]
        ]
