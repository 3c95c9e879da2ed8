"""What is known about a wrong answer, and the means to try it on more inputs."""

import contextlib
import hashlib
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from rbmcourse.checks.exercise import (
    VISIBLE_SEEDS,
    Case,
    Exercise,
    Outcome,
    Special,
    Symptom,
    Trial,
    Verdict,
)
from rbmcourse.checks.values import as_array, parts, result_of, same

# Takes cases and, if it likes, the seconds to wait for each.
Call = Callable[..., list[Outcome]]
_BUDGET = 4.0  # Seconds of the answer's time for all the experiments.


class Finding(NamedTuple):
    # The same for everyone who makes this mistake, so that a class report can count
    # them.
    name: str
    words: str
    symptom: Symptom | None = None
    says_it_all: bool = False  # Any other finding would only distract from it.

    def verdict(self) -> Verdict:
        return Verdict(False, self.name, self.words, symptom=self.symptom)


@dataclass(frozen=True)
class Sample:
    """One call. Of several results, it has the first that is wrong."""

    case: Case
    outcome: Outcome
    wrong: bool
    actual: Any
    expected: Any

    @property
    def comparable(self) -> bool:
        return isinstance(self.actual, np.ndarray) and self.actual.shape == np.shape(
            self.expected
        )


def problem_with(exercise: Exercise, case: Case, outcome: Outcome) -> str:
    """What is wrong with the outcome, or "" if it is right."""
    if outcome.error:
        return outcome.error
    if exercise.judge:
        return exercise.judge(case, outcome)
    return "" if same(outcome.value, _expected(exercise, case)) else "another result"


def _expected(exercise: Exercise, case: Case) -> Any:
    if exercise.remembered is None:
        return result_of(exercise.solution, case)
    key = hashlib.sha256(pickle.dumps(case)).digest()
    if key not in exercise.remembered.results:
        exercise.remembered.results[key] = result_of(exercise.solution, case)
    return exercise.remembered.results[key]


class WrongAnswer:
    def __init__(self, exercise: Exercise, call: Call, cases: Sequence[Case]) -> None:
        self.exercise = exercise
        self._call = call
        self._spent = 0.0
        self.trials: list[tuple[Case, Outcome, str]] = []
        for case in sorted(cases, key=lambda case: isinstance(case, Special)):
            # A judge's later cases are large, and a wrong shape can make them enormous.
            if not self.failures or not (exercise.judge or self.is_out_of_time):
                self._add(case, self.run(case) if self.failures else call([case])[0])
        self.draws = [list(cases)] + [
            list(exercise.draw(seed)) for seed in VISIBLE_SEEDS[1:]
        ]
        if not exercise.judge:
            for case in chain(*self.draws[1:]):
                self._add(case, self.run(case))

    def _add(self, case: Case, outcome: Outcome | None) -> None:
        if outcome:
            self.trials.append(
                (case, outcome, problem_with(self.exercise, case, outcome))
            )

    @property
    def failures(self) -> list[tuple[Case, Outcome, str]]:
        return [trial for trial in self.trials if trial[2]]

    @property
    def crash(self) -> Trial | None:
        """The first call that raised. A special case counts only if it alone fails."""
        for case, outcome, _ in self.failures:
            if outcome.error and (self.only_special or not isinstance(case, Special)):
                return case, outcome
        return None

    @property
    def is_out_of_time(self) -> bool:
        return self._spent > _BUDGET

    def run(self, case: Case) -> Outcome | None:
        """Call the answer, or give None once it has used up its time."""
        if self.is_out_of_time:
            return None
        (outcome,) = self._call([case], 1.0)
        self._spent += (
            _BUDGET / 2 if outcome.error == "TimeoutError" else outcome.seconds
        )
        return None if outcome.error == "TimeoutError" else outcome

    @cached_property
    def verdicts_by_part(self) -> list[bool]:
        """For an exercise with several results, whether each is always right."""
        case, outcome, _ = self.failures[0]
        expected = (
            None if self.exercise.judge else result_of(self.exercise.solution, case)
        )
        if not isinstance(expected, list) or not parts(outcome.value, len(expected)):
            return []
        right = [True] * len(expected)
        for case, outcome, _ in self.failures:
            pairs = zip(
                parts(outcome.value, len(right)) or [],
                result_of(self.exercise.solution, case),
                strict=False,
            )
            for index, pair in enumerate(pairs):
                right[index] &= (
                    same(*pair) or isinstance(case, Special) != self.only_special
                )
        return right

    @property
    def only_special(self) -> bool:
        return all(isinstance(case, Special) for case, _, _ in self.failures)

    def name_of(self, index: int) -> str:
        return (
            self.exercise.results[index]
            if self.exercise.results
            else f"result {index + 1}"
        )

    @property
    def subject(self) -> str:
        """What to call the result under study."""
        several = self.verdicts_by_part
        return (
            f"Your {self.name_of(several.index(False))}" if several else "Your result"
        )

    def _part(self, value: Any) -> Any:
        if several := self.verdicts_by_part:
            results = parts(value, len(several))
            value = results[several.index(False)] if results else None
        return as_array(value)

    def expected(self, case: Case) -> Any:
        """The right result, or None for an input that the exercise does not allow."""
        with contextlib.suppress(Exception):
            value = self._part(result_of(self.exercise.solution, case))
            return (
                value
                if self.exercise.allows(case)
                and value.size
                and (abs(value) < 1e9).all()
                else None
            )
        return None

    def _sample(self, case: Case, outcome: Outcome, expected: Any) -> Sample:
        actual = self._part(outcome.value)
        return Sample(case, outcome, not same(actual, expected), actual, expected)

    def sample(self, case: Case) -> Sample | None:
        """An experiment, if the input is allowed and there is time for it."""
        expected = self.expected(case)
        outcome = None if expected is None else self.run(case)
        return self._sample(case, outcome, expected) if outcome else None

    @cached_property
    def samples(self) -> list[Sample]:
        """The trials as samples. Special cases count only if they alone fail."""
        trials = [
            trial
            for trial in self.trials
            if self.only_special or not isinstance(trial[0], Special)
        ]
        return [
            self._sample(case, outcome, self.expected(case))
            for case, outcome, _ in trials
        ]

    @property
    def wrong(self) -> list[Sample]:
        return [sample for sample in self.samples if sample.wrong]

    @cached_property
    def variations(self) -> list[Sample]:
        """Failing cases with other settings, to catch a pattern that is only chance."""
        cases = [sample.case for sample in self.wrong[:4]]
        settings = [
            (case, name)
            for case in cases
            for name in case
            if isinstance(case[name], float)
        ]
        found = (
            self.sample(other)
            for case, name in settings
            for other in self.others(case, name)
        )
        return [sample for sample in found if sample and sample.actual is not None]

    def far_others(self, case: Case, name: str) -> Iterator[Case]:
        """`others` and more drastic changes, on which to test a claim first."""
        yield from self.others(case, name)
        value = case[name]
        values: list[Any] = []
        if isinstance(value, int):
            values = [1, value - 1, 2 * value + 1, 7 * value + 3]
        elif isinstance(value, float):
            values = [-value, value + 5, value - 5]
        elif isinstance(value, np.ndarray) and value.ndim:
            values = [
                np.zeros_like(value),
                value[::-1],
                -value,
                3 * value,
                np.roll(value, 1, -1),
            ]
        yield from (case | {name: other} for other in values)

    def others(self, case: Case, name: str) -> Iterator[Case]:
        """The case with other values for one argument."""
        value = case[name]
        values: list[Any]
        if isinstance(value, int):
            values = [value + 1, value + 2]
        elif isinstance(value, float):
            values = [value * 3 + 0.1, value / 10]
        else:
            twins = (
                other[name] for draw in self.draws for other in draw if name in other
            )
            alike = [twin for twin in twins if layout(twin) == layout(value)]
            values = [twin for twin in alike if repr(twin) != repr(value)][:2]
            if (
                not values
                and isinstance(value, list)
                and all(isinstance(item, float) for item in value)
            ):
                values = [[3 * item + 1 for item in value]]
        yield from (case | {name: other} for other in values)


def guess(place: str) -> str:
    """Word advice as a guess. Results cannot show where in the code a mistake is."""
    return f"A guess: look at {place}."


def layout(value: Any) -> Any:
    """The shapes of all the arrays in a value."""
    if isinstance(value, list | tuple):
        return [layout(item) for item in value]
    return value.shape if isinstance(value, np.ndarray) else type(value)


def is_data(value: Any) -> bool:
    """Whether an argument is made of numbers, unlike a generator or a function."""
    if isinstance(value, list | tuple):
        return all(map(is_data, value))
    return isinstance(value, int | float | np.ndarray)
