"""Running a repaired notebook, cell by cell, for an outcome on each question."""

import contextlib
import copy
import difflib
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_output

from rbmcourse.checks import catalogue
from rbmcourse.checks.errors import did_not_run
from rbmcourse.checks.exercise import Exercise, Remembered, Symptom, Verdict
from rbmcourse.checks.keys import CASES_SEED
from rbmcourse.errors import CourseError
from rbmcourse.notebook.cells import (
    Role,
    defined_names,
    exercise_of,
    exercises_named,
    grade_id,
    role,
    syntax_error,
)
from rbmcourse.notebook.history import Assignment
from rbmcourse.notebook.questions import Question, answer_cells, answers
from rbmcourse.notebook.repair.rebuild import Repaired
from rbmcourse.notes import Kind, Note, note
from rbmcourse.runner.case_keys import read_variables, with_keys
from rbmcourse.runner.checking import Check
from rbmcourse.runner.kernel import KernelSetup, Run
from rbmcourse.runner.results import QuestionResult, Result
from rbmcourse.runner.session import Session
from rbmcourse.wording import sentence

_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")


def own_modules(assignment: Assignment, folder: Path) -> list[Path]:
    """The files in the course's `folder` of exercises that this assignment needs."""
    names = exercises_named(assignment.notebook)
    return catalogue.needed(folder, names, assignment.name)[0]


def exercises_for(assignment: Assignment, folder: Path) -> dict[str, Exercise]:
    """The kit's exercises and those in `folder`. Refuses if a checked one is absent."""
    exercises = catalogue.load(own_modules(assignment, folder))
    for name in map(exercise_of, assignment.notebook.cells):
        if name and name not in exercises:
            message = (
                f'{assignment.name} has check("{name}"), and no exercise has that name.'
            )
            every = catalogue.load(catalogue.own_files(folder))
            if near := difflib.get_close_matches(name, every, 1):
                message += f" Did you mean {near[0]}?"
            raise CourseError(message)
    return {
        name: replace(each, remembered=Remembered()) for name, each in exercises.items()
    }


def execute(
    work: Repaired, exercises: Mapping[str, Exercise], setup: KernelSetup
) -> tuple[Result, NotebookNode]:
    """The result, and the notebook with the outputs of every cell but the checks."""
    notebook = copy.deepcopy(work.notebook)
    execution = _Execution(notebook, list(work.notes))
    session = Session(setup, work.asked_for, defined_names(notebook))
    with contextlib.closing(session):
        execution.run(session, exercises)
        variables = read_variables(session, setup.keys)
    variables[CASES_SEED] = setup.cases_seed

    digests = answers(notebook)
    outcomes = {}
    for question, places in answer_cells(notebook):
        answer = digests[question.id]
        if question.automatic:
            outcomes[question.id] = execution.outcome(question, places, answer)
        elif question.id in work.blank:
            outcomes[question.id] = QuestionResult(0.0, answer)
        else:
            outcomes[question.id] = QuestionResult(None, answer)

    result = Result(
        outcomes=outcomes,
        notes=tuple(execution.notes),
        limits=setup.limits if session.stopped or session.overdue else None,
        lacked_package=execution.lacked_package(),
    )
    return with_keys(result, setup.keys, variables), notebook


class _Execution:
    """What happened in each cell of one notebook."""

    def __init__(self, notebook: NotebookNode, notes: list[Note]) -> None:
        self.cells = notebook.cells
        self.notes = notes
        self.checks: dict[str, Check] = {}  # By grade id.
        self.runs: dict[int, Run] = {}  # By the place of the cell.

    def run(self, session: Session, exercises: Mapping[str, Exercise]) -> None:
        own = {
            place for place, cell in enumerate(self.cells) if role(cell) == Role.ANSWER
        }
        for place, cell in enumerate(self.cells):
            if name := exercise_of(cell):
                check = Check(exercises[name], session, own)
                check.first_look()
                self.checks[grade_id(cell)] = check
            elif cell.cell_type == "code":
                self._run_cell(session, place)
        for check in self.checks.values():
            check.last_look()
            self.notes += check.notes

    def _run_cell(self, session: Session, place: int) -> None:
        cell = self.cells[place]
        whole = role(cell) == Role.TEST or not session.overdue
        if not whole:
            self.notes.append(note(Kind.OUT_OF_TIME, review=True))
        run = session.run_cell(place, cell.source, _is_given(cell), whole)
        self.runs[place] = run
        cell.outputs = run.outputs
        if run.stop:
            name = grade_id(cell)
            self.notes.append(replace(run.stop, about=(name,), review=bool(name)))
            # So that a marker can tell a figure that was lost from one never drawn.
            why = sentence(replace(run.stop, about=("This cell",)), flagged=False)
            stopped = new_output("stream", text=f"[Stopped. {why}.]\n")
            cell.outputs = [stopped, *run.outputs]

    def outcome(
        self, question: Question, places: list[int], answer: str
    ) -> QuestionResult:
        """The outcome of a test, whose answer is in the cells at `places`."""
        stop = None
        test = Run()
        if check := self.checks.get(question.id):
            verdict = check.verdict
            share = float(verdict.passed)
            stop = check.stop
        else:
            test = self.runs[list(map(grade_id, self.cells)).index(question.id)]
            share = _plain_test(test, question.points)
            verdict = Verdict(True) if share else Verdict.of(Symptom.FAILED_TEST)
        if stop:
            self.notes.append(replace(stop, about=(question.name,), review=not share))

        if doubt := self._never_ran(question, verdict, test, places):
            self.notes.append(doubt)
            if verdict.symptom == Symptom.NOT_ATTEMPTED:
                verdict = self._why_undefined(places)
        return QuestionResult(share, answer, verdict, stop)

    def _never_ran(
        self, question: Question, verdict: Verdict, test: Run, places: list[int]
    ) -> Note | None:
        """A note, if a failed cell or a missing package may have cost the points."""
        own = [self.runs[place] for place in places if place in self.runs]
        if verdict.symptom == Symptom.MISSING_PACKAGE:
            messages = [verdict.advice]
            causes = ["ImportError"]
        elif test.error in _IMPORT_ERRORS:
            messages = _import_errors([test])
            causes = [test.error]
        elif verdict.symptom == Symptom.UNKNOWN_NAME or test.error == "NameError":
            # The name may be one that a failed import was to define, in any cell.
            messages = _import_errors(self.runs.values())
            causes = [run.error for run in own] + ["ImportError"] * bool(messages)
        elif verdict.symptom == Symptom.NOT_ATTEMPTED:
            messages = _import_errors(own)
            causes = [run.error for run in own]
        else:
            return None
        # A name that an installed package does not have is the student's own slip.
        for message in messages:
            if "cannot import name" not in message:
                named = re.search(
                    r"['\"`]([\w.]+)['\"`]", message.rpartition("Error")[2]
                )
                package = named[1] if named else "ImportError"
                return note(Kind.MISSING_PACKAGE, question.name, package, review=True)
        causes = [each for each in causes if each not in ("", "NotImplementedError")]
        if not causes:
            return None
        return note(Kind.DID_NOT_RUN, question.name, causes[0], review=True)

    def _why_undefined(self, places: list[int]) -> Verdict:
        for place in places:
            if error := syntax_error(self.cells[place].source):
                return did_not_run(error)
        return Verdict.of(Symptom.DID_NOT_RUN)

    def lacked_package(self) -> bool:
        if any(run.error in _IMPORT_ERRORS for run in self.runs.values()):
            return True
        symptoms = [check.verdict.symptom for check in self.checks.values()]
        return Symptom.MISSING_PACKAGE in symptoms


def _is_given(cell: NotebookNode) -> bool:
    return role(cell) in (Role.TEST, Role.LOCKED)


def _plain_test(run: Run, points: float) -> float:
    """The share of its points that a test made of asserts gives.

    As in nbgrader, a number as its last value is partial credit.
    """
    results = [
        output for output in run.outputs if output.output_type == "execute_result"
    ]
    final = results[-1].data.get("text/plain", "") if results else ""
    if run.failed or re.search(r"\b(False_?|nan)\b", final):
        return 0.0
    number = re.fullmatch(
        r"(?:np\.\w+\(|array\(\[*)?(-?(?:\d+\.?\d*(?:e[-+]?\d+)?|inf))\]*\)?", final
    )
    if not number:
        return 1.0
    return float(number[1]) / points if 0 < float(number[1]) <= points else 0.0


def _import_errors(runs: Iterable[Run]) -> list[str]:
    """The message of each failed import."""
    return [
        output.evalue
        for run in runs
        for output in run.outputs
        if output.output_type == "error" and output.ename in _IMPORT_ERRORS
    ]
