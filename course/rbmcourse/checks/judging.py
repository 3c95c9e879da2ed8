"""Deciding whether an answer is right and, if not, which mistake it makes.

Nothing here touches the answer itself, only `Outcome`s. In a notebook they come from a
direct call. In grading they come out of the student's kernel, so no change made there
can bend the comparison.
"""

import copy
import pickle
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from rbmcourse.checks.diagnosis import diagnose
from rbmcourse.checks.diagnosis.symptoms import no_result
from rbmcourse.checks.diagnosis.wrong_answer import Call, WrongAnswer, problem_with
from rbmcourse.checks.exercise import (
    VISIBLE_SEEDS,
    Case,
    Exercise,
    Outcome,
    Procedure,
    Recorded,
    Special,
    Symptom,
    Trial,
    Unsound,
    Verdict,
)
from rbmcourse.checks.values import listing, result_of, same, show

_TOO_SLOW = 60  # Seconds that the experiments would spend in one function.


class Helpers(NamedTuple):
    """The earlier exercises that an answer calls."""

    own: list[str]  # The student's will do.
    borrowed: list[str]  # The course's stand in.
    lacking: list[str]  # The student's are wrong, and the teacher's are private.


class Answer(Protocol):
    """A student's function, wherever it lives."""

    def helpers(self) -> Helpers: ...

    def call(
        self, cases: Sequence[Case], patience: float | None = None, *, own: bool
    ) -> list[Outcome]:
        """Call it with the student's `own` helpers, or with the course's.

        The outcomes end early if one is a TimeoutError.
        """


@dataclass(frozen=True)
class Examination:
    verdict: Verdict
    own: bool = True  # Whether it passed with the student's own helpers.
    slow: bool = False
    shown: Trial | None = None  # A small case that fails.
    problem: str = ""  # What a judge said of it.
    expected: Any = None


def examine(exercise: Exercise, answer: Answer, explain: bool = True) -> Examination:
    """Judge an answer on the visible inputs.

    One that is right with the course's helpers passes, even if the student's are wrong.
    """
    if isinstance(exercise, Recorded) and exercise.left_to_grader:
        return _only_run(exercise, answer)
    cases = exercise.draw(VISIBLE_SEEDS[0])
    own, borrowed, lacking = answer.helpers()
    first = _try_visible(exercise, partial(answer.call, own=True))
    found = first
    final = (
        (Symptom.NOT_ATTEMPTED,) if own else (Symptom.NOT_ATTEMPTED, Symptom.STOPPED)
    )
    if not first.verdict.passed and first.verdict.symptom not in final:
        found = replace(
            _try_visible(exercise, partial(answer.call, own=False)), own=False
        )
    call = partial(answer.call, own=found.own)
    if found.verdict.passed:
        seconds = (
            0.0 if isinstance(exercise, Recorded) else _workload(exercise, cases, call)
        )
        slow = seconds > _TOO_SLOW
        remarks = []
        if own and not found.own:
            remarks.append(_clash(own, first))
        if slow:
            remarks.append(_slowness(seconds))
        return replace(
            found, verdict=Verdict(True, advice="\n".join(remarks)), slow=slow
        )
    if not (found.shown and explain):
        return found
    if lacking:
        advice = (
            f"It calls your {_quoted(lacking)}, which must pass first. Then run this "
            "check again."
        )
        return Examination(Verdict(False, "waits for an earlier function", advice))
    wrong = WrongAnswer(exercise, call, cases)
    verdict = diagnose(wrong).verdict()
    advice = verdict.advice
    if wrong.crash:
        found = replace(found, shown=wrong.crash)
    if borrowed:
        advice += (
            f"\nThis ran with the course's {_quoted(borrowed)}, standing in for yours."
        )
    return replace(
        found, verdict=replace(verdict, advice=advice, evidence=_evidence(found))
    )


def confirm(exercise: Exercise, answer: Answer, own: bool, seed: str) -> bool:
    """Whether an answer that has passed is right on fresh inputs too."""
    ways = [partial(answer.call, own=way) for way in dict.fromkeys([own, False])]
    return any(_try(exercise, seed, call).verdict.passed for call in ways)


def _only_run(exercise: Exercise, answer: Answer) -> Examination:
    """See whether the answer runs. Judging it would take the teacher's code."""
    for case in exercise.draw(VISIBLE_SEEDS[0])[:1]:
        (outcome,) = answer.call([case], own=True)
        if verdict := _ruled_out(exercise, outcome):
            return Examination(verdict)
        if failure := no_result(outcome):
            return Examination(failure.verdict(), shown=(case, outcome))
    advice = (
        "Judging it takes your teacher's code, which is not on your machine. Test it "
        "yourself."
    )
    return Examination(Verdict.of(Symptom.LEFT_TO_GRADER, advice))


def _try_procedure(exercise: Procedure, seed: str, call: Call) -> Verdict:
    def run(case: Case) -> Any:
        (outcome,) = call([case])
        if verdict := _ruled_out(exercise, outcome):
            raise Unsound(verdict)
        if failure := no_result(outcome):
            raise Unsound(failure.verdict())
        return outcome.value

    try:
        exercise.trial(exercise.generator(seed), run)
    except Unsound as error:
        return error.verdict
    return Verdict(True)


def _try_visible(exercise: Exercise, call: Call) -> Examination:
    """Try several draws, so that the grader's fresh one seldom overturns a pass."""
    is_large = exercise.judge or isinstance(exercise, Procedure)
    for seed in VISIBLE_SEEDS[:1] if is_large else VISIBLE_SEEDS:
        found = _try(exercise, seed, call)
        if not found.verdict.passed:
            break
    return found


def _try(exercise: Exercise, seed: str, call: Call) -> Examination:
    """Try one draw, up to the first case that fails. This makes no diagnosis."""
    if isinstance(exercise, Procedure):
        return Examination(_try_procedure(exercise, seed, call))
    trials: list[Trial] = []
    cases = sorted(exercise.draw(seed), key=lambda case: isinstance(case, Special))
    # A judge's later cases are large, and a wrong shape can make them enormous, so
    # those go one at a time.
    outcomes = (call([case])[0] for case in cases) if exercise.judge else call(cases)
    for case, outcome in zip(cases, outcomes, strict=False):
        if verdict := _ruled_out(exercise, outcome):
            return Examination(verdict)
        if problem := problem_with(exercise, case, outcome):
            expected = None if exercise.judge else result_of(exercise.solution, case)
            return Examination(
                Verdict(False),
                shown=(case, outcome),
                problem=problem,
                expected=expected,
            )
        trials.append((case, outcome))
    return Examination(
        _check_randomness(trials, call) if exercise.random else Verdict(True)
    )


def _ruled_out(exercise: Exercise, outcome: Outcome) -> Verdict | None:
    if outcome.borrowed:
        advice = (
            f"Your function calls {outcome.borrowed}. Write it with numpy and your own "
            "functions."
        )
        return Verdict(False, "ready-made solution", advice)
    if outcome.error == "NotImplementedError":
        advice = (
            "Replace the line `raise NotImplementedError()` with your code, then run "
            "that cell again."
        )
        return Verdict.of(Symptom.NOT_ATTEMPTED, advice)
    if outcome.error == "TimeoutError":
        return Verdict.of(
            Symptom.STOPPED, f"{outcome.detail} Look for a loop that never ends."
        )
    if exercise.in_place is True:
        return None
    allowed = exercise.in_place or ()
    changed = [name for name in outcome.changed if name not in allowed]
    if changed:
        advice = (
            f"The call changes {_quoted(changed)}, which would spoil later "
            "experiments. Look for `-=`, `[...] =`, `.reverse()` or a shuffle. A slice "
            "or a second name is not a copy."
        )
        return Verdict(False, "modifies its input", advice)
    return None


def _check_randomness(trials: list[Trial], call: Call) -> Verdict:
    """Check that `rng` alone decides the result, on the case with the largest one."""
    case, first = max(
        trials, key=lambda trial: min(len(pickle.dumps(trial[1].value)), 3000)
    )
    again, other = call([case, case | {"rng": copy.deepcopy(case["rng"]).spawn(1)[0]}])
    if not same(again.value, first.value):
        seen = "Two calls with the same `rng` give different results."
    elif same(other.value, first.value):
        seen = "Two calls with different generators give the same result."
    else:
        return Verdict(True)
    advice = (
        "Draw every random number from the `rng` argument, so that a seed decides the "
        "experiment."
    )
    return Verdict(False, "ignores rng", f"{seen} {advice}")


def _workload(exercise: Exercise, cases: Sequence[Case], call: Call) -> float:
    """Roughly how many seconds the experiments would spend in it."""
    case, calls = (
        exercise.workload(np.random.default_rng(0))
        if exercise.workload
        else (cases[0], 100)
    )
    seconds = call([case], 2.0)[0].seconds
    # The first call may have had something to import.
    if seconds * calls > _TOO_SLOW and seconds < 1:
        seconds = min(seconds, call([case], 2.0)[0].seconds)
    return seconds * calls


def _slowness(seconds: float) -> str:
    return (
        "It earns its points, but it is slow: "
        f"the experiments would take {seconds / 60:.0f} minutes or more, "
        "so they use the course's version until yours is faster. "
        "Look for a loop that numpy can do in one step."
    )


def _clash(helpers: list[str], first: Examination) -> str:
    how = first.shown[1].detail if first.shown else first.verdict.advice
    return (
        f"But it fails with your own {_quoted(helpers)}, so the experiments run it "
        "with the course's. Look at what they hand each other: a list does not behave "
        f"as an array does.\n{how}"
    ).strip()


def _quoted(names: list[str]) -> str:
    return listing([f"`{name}`" for name in names])


def _labelled(label: str, value: Any) -> str:
    return f"{label} = " + show(value).replace("\n", "\n" + " " * (len(label) + 3))


def _evidence(found: Examination) -> str:
    assert found.shown
    case, outcome = found.shown
    arguments = "\n".join(_labelled(name, value) for name, value in case.items())
    text = "\nWith this input:\n" + textwrap.indent(arguments, "  ")
    if outcome.error:
        return text
    wanted = (
        found.problem
        if found.expected is None
        else _labelled("expected", found.expected)
    )
    return text + textwrap.indent(
        f"\n\n{wanted}\n{_labelled('actual  ', outcome.value)}", "  "
    )
