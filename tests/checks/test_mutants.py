"""No wrong answer passes: every mutant of a solution that differs from it within the
question's terms.
"""

import contextlib
import copy
import functools
import itertools
import os
import random
import warnings
from dataclasses import replace

import numpy as np
import pytest

from mutants import allowed_input, mutants, solutions
from rbmcourse.checks.answer import LocalAnswer
from rbmcourse.checks.catalogue import catalogue, find
from rbmcourse.checks.exercise import Procedure, Remembered
from rbmcourse.checks.judging import examine
from rbmcourse.checks.questions import VariableExercise

SOLUTIONS = solutions()
FUNCTIONS = [
    name
    for name, e in catalogue().items()
    if not isinstance(e, VariableExercise | Procedure)
]
# A long solution has thousands. After a change to a check, set this to try them all.
MOST_MUTANTS = int(os.environ.get("RBMCOURSE_MUTANTS", 200))


class StoppingEarly(LocalAnswer):
    """Most mutants fail on the first case, so the others are not called for."""

    def call(self, cases, patience=None, *, own):
        call = super().call
        outcomes = (call([case], 2.0, own=own)[0] for case in cases)
        return list(outcomes) if len(cases) == 1 else outcomes


def some_mutants(name):
    every = mutants(SOLUTIONS[name])
    return random.Random(name).sample(every, min(len(every), MOST_MUTANTS))


def survivors(name):
    """The solution, and its mutants that pass the check."""
    given = {"np": np}
    exec(
        "def softmax(A):\n    return np.exp(A - np.logaddexp.reduce(A, axis=1)[:, None])",
        given,
    )
    for source in SOLUTIONS.values():
        exec(source, given)
    given["sgm"] = given["sigmoid"]
    exercise = replace(find(name), workload=None, remembered=Remembered())
    object.__setattr__(exercise, "draw", functools.cache(exercise.draw))
    passed = {}
    for source in [SOLUTIONS[name], *some_mutants(name)]:
        namespace = dict(given)
        with warnings.catch_warnings(action="ignore"):
            exec(source, namespace)
        answer = StoppingEarly(exercise, namespace[name], namespace)
        if examine(exercise, answer, explain=False).verdict.passed:
            passed[source] = namespace[name]
    return passed.pop(SOLUTIONS[name]), passed


def result(function, arguments):
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(Exception):
        value = function(*copy.deepcopy(arguments))
        return [
            np.asarray(part, dtype=float)
            for part in (value if isinstance(value, tuple) else [value])
        ]


def agree(mine, theirs):
    if mine is None or [part.shape for part in mine] != [part.shape for part in theirs]:
        return False
    return all(
        np.allclose(a, b, rtol=1e-3, atol=1e-4)
        for a, b in zip(mine, theirs, strict=True)
    )


def alike_on_average(mutant, solution, arguments):
    """Random functions may use their generator differently.

    This compares each result's first two moments.
    """

    def moments(function):
        draws = [
            result(function, [*arguments[:-1], np.random.default_rng(seed)])
            for seed in range(150)
        ]
        if None in draws:
            return [], np.nan
        shapes = [part.shape for part in draws[0]]
        return shapes, np.array(
            [[np.mean(part**power) for part in d for power in (1, 2)] for d in draws]
        )

    (shapes, mine), (due_shapes, theirs) = moments(mutant), moments(solution)
    if shapes != due_shapes:
        return False
    margin = 6 * np.sqrt(2 * theirs.var(axis=0) / 150) + 0.02 * (
        1 + abs(theirs.mean(axis=0))
    )
    return bool((abs(mine.mean(axis=0) - theirs.mean(axis=0)) <= margin).all())


def wrong_survivors(name):
    solution, passed = survivors(name)
    rng = np.random.default_rng(0)
    inputs = [allowed_input(name, rng) for _ in range(200)]
    inputs = [
        [values[parameter] for parameter in find(name).parameters] for values in inputs
    ]
    expected = [result(solution, arguments) for arguments in inputs]
    assert None not in expected
    wrong = []
    for code, mutant in passed.items():
        differing = (
            arguments
            for arguments, due in zip(inputs, expected, strict=True)
            if not agree(result(mutant, arguments), due)
        )
        if find(name).random:
            differing = (
                arguments
                for arguments in itertools.islice(differing, 8)
                if not alike_on_average(mutant, solution, arguments)
            )
        if any(differing):
            wrong.append(code)
    return wrong


@pytest.mark.slow
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_mutant_that_passes_is_right(name):
    assert wrong_survivors(name) == []
