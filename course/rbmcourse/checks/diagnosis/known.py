"""Matching an exercise's known mistakes. No case may contradict the one named."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from rbmcourse.checks.diagnosis.wrong_answer import Finding, WrongAnswer
from rbmcourse.checks.exercise import Case, Mistake, Outcome, Special
from rbmcourse.checks.values import result_of, same


def known_mistake(answer: WrongAnswer) -> Finding | None:
    found = (mistake for mistake in answer.exercise.mistakes if _makes(mistake, answer))
    return next((Finding(mistake.name, _words(mistake)) for mistake in found), None)


def two_known_mistakes(answer: WrongAnswer) -> Finding | None:
    """Two mistakes whose effects together give every result.

    The effects add up if the mistakes are in different terms. They multiply if one
    mistake scales the whole result.
    """
    exercise = answer.exercise
    trials = [trial for trial in answer.trials if not isinstance(trial[0], Special)]
    cases = [case for case, _, _ in trials]
    actual = _end_to_end([outcome.value for _, outcome, _ in trials])
    right = _results(exercise.solution, cases)
    if actual is None or right is None or actual.shape != right.shape:
        return None

    imitations = []
    for mistake in exercise.mistakes:
        results = _results(mistake.imitate, cases) if mistake.imitate else None
        if results is not None and results.shape == right.shape:
            imitations.append((mistake, results))
    for (first, one), (second, other) in combinations(imitations, 2):
        # Otherwise one of them explains nothing, or both are the same mistake.
        if same(one, right) or same(other, right) or same(one, other):
            continue
        ratio = np.divide(other, right, out=np.ones_like(right), where=right != 0)
        if same(actual, one + other - right) or same(actual, one * ratio):
            return Finding(
                f"{first.name}, and {second.name}",
                "Your results match those of two mistakes together, so they are the "
                f"likely causes.\n1. {first.advice}\n2. {second.advice}",
            )
    return None


def _results(function: Callable[..., Any], cases: Sequence[Case]) -> Any:
    try:
        return _end_to_end([result_of(function, case) for case in cases])
    except (np.linalg.LinAlgError, ValueError, IndexError):
        return None


def _end_to_end(values: Sequence[Any]) -> Any:
    """All their numbers in one flat array, or None unless each value is an array."""
    if not (values and all(isinstance(value, np.ndarray) for value in values)):
        return None
    return np.concatenate([value.ravel() for value in values])


def _words(mistake: Mistake) -> str:
    """The advice. A match is only called likely, as other code could match too."""
    if mistake.recognise:
        return mistake.advice
    return (
        "Your results match those of this mistake, so it is the likely cause. "
        f"{mistake.advice}"
    )


def _makes(mistake: Mistake, answer: WrongAnswer) -> bool:
    failures = [
        trial
        for trial in answer.failures
        if answer.only_special or not isinstance(trial[0], Special)
    ]
    if recognise := mistake.recognise:
        judged = failures[:1]
        if not mistake.only:
            judged += [trial for trial in failures[1:] if not trial[1].error]
        return all(recognise(case, outcome) for case, outcome, _ in judged)
    if not (imitate := mistake.imitate):
        return False
    votes = []
    for case, outcome, problem in answer.trials:
        vote = _agrees(imitate, case, outcome)
        # A special case may fail because of a second mistake.
        is_excused = problem and isinstance(case, Special) and not answer.only_special
        if vote is False and not is_excused:
            return False
        votes.append(bool(vote and problem))
    return any(votes)


def _agrees(imitate: Callable[..., Any], case: Case, outcome: Outcome) -> bool | None:
    """Whether the imitation gives this outcome, or None if the case cannot tell."""
    try:
        imitation = result_of(imitate, case)
    except np.linalg.LinAlgError:
        return None
    except (ValueError, IndexError):
        return None if outcome.error else False
    if isinstance(imitation, np.ndarray) and not (abs(imitation) < 1e6).all():
        return None
    return not outcome.error and same(outcome.value, imitation)
