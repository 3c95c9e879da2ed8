"""Questions that are answered in a variable, with a number, a letter or an object."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from rbmcourse.checks.exercise import Exercise, Mistake, Symptom, Verdict
from rbmcourse.checks.values import listing, plain


@dataclass(frozen=True)
class VariableExercise(Exercise):
    """Its solution and its mistakes take no arguments. No verdict gives the answer."""

    tolerance: float = 0.0  # For a number. It is wide enough for any seed.
    replies: Mapping[str, str] = field(default_factory=dict)  # For a choice, by letter.
    inspect: Callable[[Any], Verdict] | None = None  # For an object, such as a model.

    def verdict(self, answer: Any) -> Verdict:
        if answer is None:
            advice = (
                f"Put your answer in `{self.name}`, in place of None, and run the cell "
                "again."
            )
            return Verdict.of(Symptom.NOT_ATTEMPTED, advice)
        if self.inspect:
            return self.inspect(answer)
        return self._of_letter(answer) if self.replies else self._of_number(answer)

    def _of_letter(self, answer: Any) -> Verdict:
        letter = str(answer).strip(" .").upper()
        if letter not in self.replies:
            letters = listing([f'"{letter}"' for letter in self.replies], "or")
            return Verdict(
                False, "not one of the letters", f"Give {letters}, in quotes."
            )
        if letter == self.solution():
            return Verdict(True, advice=self.replies[letter])
        return Verdict(False, f"not {letter}", self.replies[letter])

    def _of_number(self, answer: Any) -> Verdict:
        value = plain(answer)
        if not (
            isinstance(value, np.ndarray)
            and value.size == 1
            and np.isfinite(value).all()
        ):
            return Verdict(
                False, "not one number", f"`{self.name}` should hold a single number."
            )
        found = value.item()
        if abs(found - self.solution()) <= self.tolerance:
            return Verdict(True)
        for mistake in self.mistakes:
            mistaken = mistake.imitate() if mistake.imitate else np.nan
            if abs(found - mistaken) <= max(self.tolerance, abs(mistaken) / 10):
                return Verdict(False, f"perhaps {mistake.name}", mistake.advice)
        side = "high" if found > self.solution() else "low"
        advice = (
            f"{found:.4g} is not what the analysis gives. Compare your steps with the "
            "hints."
        )
        return Verdict(False, f"too {side}", advice)


def number(
    name: str,
    solution: Callable[[], float],
    tolerance: float,
    mistakes: Sequence[Mistake],
    hints: Sequence[str],
) -> VariableExercise:
    return VariableExercise(
        name,
        cache(solution),
        lambda _: [{}],
        hints,
        mistakes,
        practice=True,
        tolerance=tolerance,
    )


def choice(
    name: str, right: str, replies: Mapping[str, str], hints: Sequence[str]
) -> VariableExercise:
    return VariableExercise(
        name, lambda: right, lambda _: [{}], hints, practice=True, replies=replies
    )


def built(
    name: str, inspect: Callable[[Any], Verdict], hints: Sequence[str]
) -> VariableExercise:
    return VariableExercise(
        name, lambda: None, lambda _: [{}], hints, practice=True, inspect=inspect
    )
