"""Grading one `check("name")` cell, by calling the answer from outside its kernel."""

from collections.abc import Sequence

from rbmcourse.checks.answer import undefined
from rbmcourse.checks.exercise import Case, Exercise, Outcome, Symptom, Verdict
from rbmcourse.checks.judging import Examination, Helpers, confirm, examine
from rbmcourse.checks.values import from_json
from rbmcourse.notes import Kind, Note, note
from rbmcourse.runner.kernel import Stopped
from rbmcourse.runner.session import Session

MAX_VERSIONS = 5  # Of one function: the latest are tried.


class _RemoteAnswer:
    """One version of a function in the student's kernel."""

    def __init__(self, session: Session, name: str, index: int) -> None:
        self.session = session
        self.key = (name, index)
        limits = session.setup.limits
        self.allowed = max(limits.notebook_timeout, limits.timeout)
        self.deadline = session.seconds + self.allowed
        self.stop: Note | None = None  # The last limit that it ran into.

    def helpers(self) -> Helpers:
        return Helpers(*self.session.ask("helpers", *self.key))

    def call(
        self, cases: Sequence[Case], patience: float | None = None, *, own: bool
    ) -> list[Outcome]:
        outcomes: list[Outcome] = []
        try:
            while len(outcomes) < len(cases):
                if self.session.seconds > self.deadline:
                    raise Stopped(note(Kind.TOO_SLOW, self.allowed))
                replies = self.session.ask(
                    "call", *self.key, cases[len(outcomes) :], patience, own
                )
                outcomes += [
                    Outcome(**reply | {"value": from_json(reply["value"])})
                    for reply in replies
                ]
        except Stopped as error:
            if not patience:  # An experiment of ours is not held against it.
                self.stop = error.stop
            outcomes.append(Outcome(error="TimeoutError", seconds=patience or 0.0))
        return outcomes


class Check:
    def __init__(
        self, exercise: Exercise, session: Session, answer_cells: set[int]
    ) -> None:
        self.exercise = exercise
        self.session = session
        self.answer_cells = answer_cells
        self.verdict = undefined(exercise.name)
        self.stop: Note | None = None  # The last limit that it ran into.
        self.notes: list[Note] = []
        # By the cell that defined the function.
        self._verdicts: dict[int, Verdict] = {}
        self._passes: dict[int, Examination] = {}

    def first_look(self) -> None:
        """Check the answers that are defined above the check's own cell."""
        self._examine_new_definitions()
        self._decide()

    def last_look(self) -> None:
        """Check again at the end, for students who ran their cells in another order."""
        if self.verdict.passed:
            return
        self._verdicts = {
            i: v for i, v in self._verdicts.items() if v.symptom != Symptom.UNKNOWN_NAME
        }
        attempted = bool(self._attempts())
        self._examine_new_definitions()
        if not attempted:
            self._decide()
        if any(verdict.passed for verdict in self._verdicts.values()):
            kind = Kind.RIGHT_FURTHER_DOWN if attempted else Kind.CHECKED_AT_END
            self.notes.append(note(kind, self.exercise.name, review=attempted))

    def _attempts(self) -> dict[int, Verdict]:
        return {
            index: v
            for index, v in self._verdicts.items()
            if v.symptom != Symptom.NOT_ATTEMPTED
        }

    def _examine_new_definitions(self) -> None:
        for index in self.session.ask("definitions", self.exercise.name)[
            -MAX_VERSIONS:
        ]:
            if index not in self._verdicts:
                self._verdicts[index] = self._examine(index)

    def _examine(self, index: int) -> Verdict:
        """Check one definition on the visible inputs, then on the private ones."""
        answer = _RemoteAnswer(self.session, self.exercise.name, index)
        found = examine(self.exercise, answer)
        self._passes[index] = found
        verdict = found.verdict
        if verdict.passed:
            answer.stop = None
            if not confirm(self.exercise, answer, found.own, self.session.setup.seed):
                verdict = Verdict.of(
                    Symptom.STOPPED if answer.stop else Symptom.FRESH_INPUTS
                )
        if answer.stop and not verdict.passed:
            self.session.stopped = True
            self.stop = answer.stop
        return verdict

    def _decide(self) -> None:
        attempts = self._attempts() or self._verdicts
        name = self.exercise.name
        if not attempts:
            return
        index = max(attempts, key=lambda i: (attempts[i].passed, i))
        self.verdict = attempts[index]
        if self.verdict.passed:
            self.session.tell(
                "accept", name, index, self._passes[index].own, self._passes[index].slow
            )
            if not all(other.passed for other in attempts.values()):
                self.notes.append(note(Kind.RIGHT_AND_WRONG, name, review=True))
            elif index not in self.answer_cells and len(attempts) == 1:
                self.notes.append(note(Kind.OUTSIDE_ITS_CELL, name))
