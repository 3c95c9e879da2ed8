"""Matching the exercise's list of mistakes. One is named only if no case contradicts it."""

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
    """Different code can give the same results, so a match with an imitation is evidence and no proof."""
    if mistake.recognise:
        return mistake.advice
    return f"Your results match those of this mistake, so it is the likely cause. {mistake.advice}"


def _makes(mistake: Mistake, answer: WrongAnswer) -> bool:
    failures = [
        trial for trial in answer.failures if answer.only_special or not isinstance(trial[0], Special)
    ]
    if recognise := mistake.recognise:
        first, *rest = failures[: 1 if mistake.only else None]
        return all(
            recognise(case, outcome) for case, outcome, _ in [first, *(t for t in rest if not t[1].error)]
        )
    if not (imitate := mistake.imitate):
        return False
    votes = []
    for case, outcome, problem in answer.trials:
        vote = _agrees(imitate, case, outcome)
        if vote is False and not (problem and isinstance(case, Special) and not answer.only_special):
            return False
        votes.append(bool(vote and problem))
    return any(votes)


def _agrees(imitate: Callable[..., Any], case: Case, outcome: Outcome) -> bool | None:
    """None if this case cannot tell. Many mistakes run on some shapes only, and so must the answer."""
    try:
        imitation = result_of(imitate, case)
    except np.linalg.LinAlgError:
        return None
    except (ValueError, IndexError):
        return None if outcome.error else False
    if isinstance(imitation, np.ndarray) and not (abs(imitation) < 1e6).all():
        return None
    return not outcome.error and same(outcome.value, imitation)
