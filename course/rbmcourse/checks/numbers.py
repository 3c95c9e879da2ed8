"""Questions whose answer is a number, which the learner finds by running an analysis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from rbmcourse.checks.exercise import Exercise, Mistake, Symptom, Verdict
from rbmcourse.checks.values import plain


@dataclass(frozen=True)
class Number(Exercise):
    """Its solution and its mistakes take no arguments, and run the analysis."""

    tolerance: float = 0.0  # Wide enough for any seed.


def number(
    name: str,
    solution: Callable[[], float],
    tolerance: float,
    mistakes: Sequence[Mistake],
    hints: Sequence[str],
) -> Number:
    return Number(name, cache(solution), lambda _: [{}], hints, mistakes, practice=True, tolerance=tolerance)


def judge_number(question: Number, answer: Any) -> Verdict:
    """It never says what the number is."""
    if answer is None or answer is Ellipsis:
        advice = f"Run the analysis, and put what it finds in `{question.name}`."
        return Verdict(False, Symptom.NOT_ATTEMPTED, advice)
    value = plain(answer)
    if not isinstance(value, np.ndarray) or value.size != 1 or not np.isfinite(value).all():
        return Verdict(False, "not one number", f"`{question.name}` should hold a single number.")
    found = value.item()
    if abs(found - question.solution()) <= question.tolerance:
        return Verdict(True)
    for mistake in question.mistakes:
        if mistake.imitate and abs(found - (made := mistake.imitate())) <= max(
            question.tolerance, abs(made) / 10
        ):
            return Verdict(False, f"perhaps {mistake.name}", mistake.advice)
    side = "high" if found > question.solution() else "low"
    return Verdict(
        False, f"too {side}", f"{found:.4g} is not what the analysis gives. Check each of its steps."
    )
