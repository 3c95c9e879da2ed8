"""Deciding whether an answer is right and, if not, which mistake it makes.

Nothing here touches the answer itself, only `Outcome`s. In a notebook they come from a direct call. In
grading they come out of the student's kernel, so no change made there can bend the comparison.
"""

import contextlib
import copy
import hashlib
import pickle
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rbmcourse.checks.exercise import Case, Exercise, Mistake, Outcome, Symptom, Verdict
from rbmcourse.checks.values import as_array, parts, plain, same, show

# Runs the answer on some cases; the flag says whether with `calling.assistance`.
Call = Callable[[Sequence[Case], bool], list[Outcome]]
_CallOneWay = Callable[[Sequence[Case]], list[Outcome]]
Trial = tuple[Case, Outcome]

VISIBLE_SEED = "visible"


def examine(exercise: Exercise, call: Call, seed: str = VISIBLE_SEED) -> Verdict:
    """Pass an answer that is right with working versions of earlier exercises, or with the student's own."""
    digest = hashlib.sha256(f"{seed}/{exercise.name}".encode()).digest()
    cases = exercise.cases(np.random.default_rng(list(digest)))
    verdict = _examine(exercise, cases, lambda some: call(some, True))
    if verdict.passed or verdict.mistake == Symptom.NOT_ATTEMPTED:
        return verdict
    alone = _examine(exercise, cases, lambda some: call(some, False))
    return alone if alone.passed else verdict


def _examine(exercise: Exercise, cases: Sequence[Case], call: _CallOneWay) -> Verdict:
    trials: list[Trial] = []
    failures: list[tuple[Case, Outcome, str]] = []
    # A judge's later cases are large, and a wrong shape can make them enormous, so those go one at a time.
    outcomes = (call([case])[0] for case in cases) if exercise.judge else call(cases)
    for case, outcome in zip(cases, outcomes, strict=True):
        if verdict := _ruled_out(exercise, outcome):
            return verdict
        trials.append((case, outcome))
        if problem := _problem(exercise, case, outcome):
            failures.append((case, outcome, problem))
            if exercise.judge:
                break
    if not failures:
        return _check_randomness(trials, call) if exercise.random else Verdict(True)
    for mistake in exercise.mistakes:
        for case, outcome, problem in failures[: 1 if mistake.only else None]:
            if _makes(mistake, (case, outcome), trials):
                return Verdict(False, mistake.name, mistake.advice, _evidence(case, outcome, problem))
    case, outcome, problem = failures[0]
    return Verdict(False, *_general_diagnosis(exercise, case, outcome, trials), _evidence(*failures[0]))


def _ruled_out(exercise: Exercise, outcome: Outcome) -> Verdict | None:
    if outcome.borrowed:
        advice = f"Your function calls {outcome.borrowed}. Write it with numpy and your own functions."
        return Verdict(False, "ready-made solution", advice)
    if outcome.error == "NotImplementedError":
        advice = "Replace the line `raise NotImplementedError()` with your code, then run that cell again."
        return Verdict(False, Symptom.NOT_ATTEMPTED, advice)
    if outcome.changed and not exercise.in_place:
        advice = f"`{outcome.changed}` is different after the call, which would spoil later experiments. "
        return Verdict(
            False, "modifies its input", advice + "Look for `-=`, `[...] =`, `.reverse()` or a shuffle of it."
        )
    return None


def _result(function: Callable[..., Any], case: Case) -> Any:
    with np.errstate(all="ignore"):
        return plain(function(*copy.deepcopy(case).values()))


def _problem(exercise: Exercise, case: Case, outcome: Outcome) -> str:
    if outcome.error:
        return f"{outcome.error}: {outcome.detail}"
    if exercise.judge:
        return exercise.judge(case, outcome)
    expected = _result(exercise.solution, case)
    return "" if same(outcome.value, expected) else _labelled("expected", expected)


def _makes(mistake: Mistake, failure: Trial, trials: list[Trial]) -> bool:
    """An imitation has to give this wrong result, and may contradict none of the others."""
    if mistake.recognise:
        return mistake.recognise(*failure)

    def agrees(case: Case, outcome: Outcome) -> bool | None:
        if mistake.imitate and not outcome.error:
            with contextlib.suppress(ValueError, IndexError):  # Many mistakes run on some shapes only.
                imitation = _result(mistake.imitate, case)
                if not isinstance(imitation, np.ndarray) or np.isfinite(imitation).all():
                    return same(outcome.value, imitation)
        return None

    return bool(agrees(*failure)) and all(agrees(*trial) is not False for trial in trials)


def _general_diagnosis(
    exercise: Exercise, case: Case, outcome: Outcome, trials: list[Trial]
) -> tuple[str, str]:
    if outcome.error == "NameError":
        return Symptom.UNKNOWN_NAME, "Check its spelling, and run the cell that defines it."
    if outcome.error in ("ImportError", "ModuleNotFoundError"):
        return Symptom.MISSING_PACKAGE, "The course's Python does not have it. numpy is all that you need."
    if outcome.error:
        return f"raises {outcome.error}", "Call your function on this input to see the whole traceback."
    if outcome.value is None:
        return (
            "returns nothing",
            "On this input, no `return` is reached. Printing a result does not return it.",
        )
    if diagnosis := _shape_diagnosis(outcome.value, _result(exercise.solution, case)):
        return diagnosis
    if len(trials) > 2 and all(same(other.value, outcome.value) for _, other in trials):
        return "same result for every input", "Compute it from the arguments, not from notebook variables."
    return "wrong result", "This is not a mistake the check knows. Work through this input step by step."


def _shape_diagnosis(actual: Any, expected: Any) -> tuple[str, str] | None:
    if isinstance(expected, list):
        items = parts(actual, len(expected))
        if items is None:
            return "wrong number of results", f"Return {len(expected)} results, separated by commas."
        for number, diagnosis in enumerate(map(_shape_diagnosis, items, expected), start=1):
            if diagnosis:
                return diagnosis[0], f"Look at result {number} of {len(expected)}. {diagnosis[1]}"
        return None
    actual = as_array(actual)
    if actual is None:
        return "wrong type", "The result should be a number or a numpy array of numbers."
    if expected.ndim == 1 and actual.shape == (len(expected), 1):
        shapes = f"The shape is {actual.shape}, and should be {expected.shape}. "
        return "column instead of flat array", shapes + "Mixing the two broadcasts into a square table."
    if actual.shape != expected.shape:
        wanted = f"have shape {expected.shape}" if expected.ndim else "be a single number"
        return "wrong shape", f"The result has shape {actual.shape}, and should {wanted}."
    return None


def _check_randomness(trials: list[Trial], call: _CallOneWay) -> Verdict:
    """On the largest case, where two seeds cannot give the same result by chance."""
    case, first = max(trials, key=lambda trial: len(pickle.dumps(trial[1].value)))
    again, other = call([case, case | {"rng": copy.deepcopy(case["rng"]).spawn(1)[0]}])
    if same(again.value, first.value) and not same(other.value, first.value):
        return Verdict(True)
    advice = "Draw every random number from the `rng` argument, so that a seed decides the experiment."
    return Verdict(False, "ignores rng", advice)


def _labelled(label: str, value: Any) -> str:
    return f"{label} = " + show(value).replace("\n", "\n" + " " * (len(label) + 3))


def _evidence(case: Case, outcome: Outcome, problem: str) -> str:
    inputs = "\n".join(_labelled(name, value) for name, value in case.items())
    result = problem if outcome.error else f"{problem}\n{_labelled('actual  ', outcome.value)}"
    return f"\nWith this input:\n{textwrap.indent(inputs, '  ')}\n\n{textwrap.indent(result, '  ')}"
