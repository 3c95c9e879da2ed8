"""Matching an exercise's known mistakes. No case may contradict the one named."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rbmcourse.checks.diagnosis.wrong_answer import Finding, WrongAnswer
from rbmcourse.checks.exercise import Case, Mistake, Outcome, Special
from rbmcourse.checks.values import result_of, same


def known_mistake(answer: WrongAnswer) -> Finding | None:
    found = (mistake for mistake in answer.exercise.mistakes if _makes(mistake, answer))
    return next((Finding(mistake.name, _words(mistake)) for mistake in found), None)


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
