"""Running a rebuilt notebook and writing each test's result where nbgrader looks for it."""

import contextlib
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict

from nbformat import NotebookNode
from nbformat.v4 import new_output

from rbmcourse.checks.catalogue import find
from rbmcourse.checks.exercise import Case, Outcome, Verdict
from rbmcourse.checks.judging import NOT_ATTEMPTED, UNKNOWN_NAME, examine
from rbmcourse.checks.notebook import undefined
from rbmcourse.checks.values import from_json
from rbmcourse.grading.cells import add_note, exercise_of, grade_id, record, role
from rbmcourse.grading.kernel import Kernel, Limits, Run, Stopped
from rbmcourse.grading.session import Session

MAX_VERSIONS = 5  # Of one function: the latest are tried.


def execute(notebook: NotebookNode, seed: str, limits: Limits, start: Callable[[], Kernel]) -> None:
    """Fill in the outputs of `notebook`. Checks draw fresh inputs from `seed`."""
    with contextlib.closing(Session(start, limits)) as session:
        checks = []
        for index, cell in enumerate(notebook.cells):
            if exercise_of(cell):
                checks.append(_Check(notebook, index, session, seed))
                checks[-1].first_look()
            elif cell.cell_type == "code":
                _run_cell(notebook, index, session)
        for check in checks:
            check.last_look()
    record(notebook).update(
        executed=True, limits=asdict(limits) if session.stopped or session.overdue else None
    )


def _run_cell(notebook: NotebookNode, index: int, session: Session) -> None:
    cell = notebook.cells[index]
    whole = role(cell) == "test" or not session.overdue
    run = session.run_cell(index, cell.source, role(cell) in ("test", "locked"), whole)
    cell.outputs = run.outputs
    if not whole:
        add_note(notebook, "the notebook ran out of time, so later cells gave definitions only", review=True)
    if run.stopped:
        add_note(notebook, f"{grade_id(cell) or 'an extra cell'} {run.stopped}")
        cell.outputs.append(_error(f"This cell {run.stopped}, and was stopped."))
    if role(cell) == "test":
        _settle_plain_test(cell, run)


def _settle_plain_test(cell: NotebookNode, run: Run) -> None:
    """For a test made of asserts. nbgrader reads a final number as partial credit, and any final value that
    it cannot read as full marks, so here it is given only an error or a plain number."""
    results = [output for output in cell.outputs if output.output_type == "execute_result"]
    final = results[-1].data.get("text/plain", "") if results else ""
    cell.outputs = [output for output in cell.outputs if output.output_type != "execute_result"]
    number = re.fullmatch(r"(?:np\.\w+\(|array\(\[*)?(-?(?:[\d.]+(?:e[-+]?\d+)?|inf))\]*\)?", final)
    points = cell.metadata.nbgrader.points
    score = float(number[1]) if number else points
    if run.failed or re.search(r"\b(False_?|nan)\b", final) or not 0 < score <= points:
        record(cell).update(mistake="failed test", message=f"✗ {grade_id(cell)}: the test failed.")
        cell.outputs.append(_error("This test failed."))
    elif number:
        cell.outputs.append(new_output("execute_result", data={"text/plain": repr(float(score))}))


class _Check:
    """One `check("name")` cell. Its source is never run: the answer is called from outside."""

    def __init__(self, notebook: NotebookNode, index: int, session: Session, seed: str) -> None:
        self.notebook, self.session, self.seed = notebook, session, seed
        self.cell = notebook.cells[index]
        self.name = exercise_of(self.cell)
        self.verdicts: dict[int, Verdict] = {}  # By the cell that defined the function.

    def first_look(self) -> None:
        """Where the check stands in the notebook, as the student saw it."""
        self._examine_new_definitions()
        self._write_result()

    def last_look(self) -> None:
        """At the end of the notebook, for students who ran their cells in another order."""
        if any(verdict.passed for verdict in self.verdicts.values()):
            return
        self.verdicts = {i: v for i, v in self.verdicts.items() if v.mistake != UNKNOWN_NAME}
        attempts = self._attempts()
        self._examine_new_definitions()
        passes = any(verdict.passed for verdict in self.verdicts.values())
        if not attempts:
            self._write_result()
        if passes and attempts:
            note = f"{self.name} is wrong above its check (0 given), but a version further down passes"
            add_note(self.notebook, note, review=True)
        elif passes:
            add_note(self.notebook, f"{self.name} needed cells further down, so it was checked at the end")

    def _attempts(self) -> dict[int, Verdict]:
        return {index: v for index, v in self.verdicts.items() if v.mistake != NOT_ATTEMPTED}

    def _examine_new_definitions(self) -> None:
        for index in self.session.kernel.ask("definitions", self.name)[-MAX_VERSIONS:]:
            if index not in self.verdicts:
                self.verdicts[index] = self._examine(index)

    def _examine(self, index: int) -> Verdict:
        """Feedback comes from the visible inputs. The private ones only confirm a pass."""
        deadline = time.monotonic() + self.session.kernel.limits.timeout

        def call(cases: Sequence[Case], assisted: bool) -> list[Outcome]:
            left = deadline - time.monotonic()
            replies = self.session.kernel.ask("call", self.name, index, cases, assisted, timeout=left)
            return [Outcome(**reply | {"value": from_json(reply["value"])}) for reply in replies]

        try:
            verdict = examine(find(self.name), call)
            if not verdict.passed:
                return verdict
            verdict = examine(find(self.name), call, self.seed)
        except Stopped as reason:
            self.session.stopped = True
            add_note(self.notebook, f"{self.name} {reason}")
            return Verdict(False, "stopped", f"Your function {reason}. Look for a loop that never ends.")
        advice = "It passes the check in the notebook, but not on fresh inputs of the same kind."
        return verdict if verdict.passed else Verdict(False, "fails on fresh inputs", advice)

    def _write_result(self) -> None:
        attempts = self._attempts() or self.verdicts
        index = max(attempts, key=lambda i: (attempts[i].passed, i), default=None)
        verdict = undefined(self.name) if index is None else attempts[index]
        if verdict.passed:
            self.session.tell("accept", self.name, index)
            if not all(other.passed for other in attempts.values()):
                note = f"{self.name} is defined more than once, right and wrong (the right one was credited)"
                add_note(self.notebook, note, review=True)
            elif role(self.notebook.cells[index]) != "answer" and len(attempts) == 1:
                add_note(self.notebook, f"{self.name} was found outside its answer cell")
        message = verdict.message(self.name)
        record(self.cell).update(mistake=verdict.mistake, message=message)
        self.cell.outputs = [new_output("stream", text=message) if verdict.passed else _error(message)]


def _error(message: str) -> NotebookNode:
    return new_output("error", ename="CheckFailed", evalue=message, traceback=message.splitlines())
