"""Results that are not arrays of numbers, and names that an answer shares with
Python.
"""

import json
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from rbmcourse.checks.exercise import Exercise
from rbmcourse.checks.judging import examine
from rbmcourse.checks.passing import LocalAnswer
from rbmcourse.checks.values import from_json, plain, same, to_json
from support import run_cell


def sent(value):
    """As it comes out of a student's kernel."""
    return from_json(json.loads(json.dumps(to_json(plain(value)))))


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        ("ridge", np.str_("ridge"), "Ridge"),
        ("1", "1", 1),
        (["a", "b"], np.array(["a", "b"]), "ab"),
        (
            {"a": 1, "b": [2, 3]},
            {"b": np.array([2, 3]), "a": 1.00000001},
            {"a": 1, "b": [2, 4]},
        ),
        ({1: 2}, Counter(np.array([1, 1])), {"1": 2}),
        ({"shape": "x", "bytes": "y"}, {"bytes": "y", "shape": "x"}, {"shape": "x"}),
        ({(1, 2), 3}, frozenset({3.0, (1, 2)}), {(2, 1), 3}),
        (("low", None), ["low", None], ("low", 0)),
        (0.5, Fraction(1, 2), "0.5"),
        ("a value of type object", "a value of type object", object()),
    ],
    ids=range(10),
)
def test_what_counts_as_the_same(expected, right, wrong):
    assert same(sent(right), plain(expected)) and not same(sent(wrong), plain(expected))


def test_what_cannot_be_read_is_never_right():
    assert not same(sent(object()), plain(object()))


def verdict(source, solution):
    exercise = Exercise(
        "f", solution, lambda rng: [{"x": [1, -2, 1]}, {"x": [3]}], ["A hint."]
    )
    namespace = run_cell(source, {})
    return examine(exercise, LocalAnswer(exercise, namespace["f"], namespace)).verdict


@pytest.mark.parametrize(
    ("result", "solution", "told"),
    [
        ("{v: x.count(v) for v in x}", Counter, "correct"),
        ("{v: 1 for v in x}", Counter, "has the right keys, and is wrong at 1"),
        ("{abs(v): x.count(v) for v in x}", Counter, "lacks -2, and should not have 2"),
        ("x", Counter, "should be a dict"),
        ("'Odd '", lambda x: "odd", "only in its spaces or its capitals"),
        ("'even'", lambda x: "odd", "expected = 'odd'"),
        ("['a']", lambda x: ["a"] * len(x), "has 1 items, and should have 3"),
        ("'3'", len, "is a string, and should be a number"),
    ],
    ids=range(8),
)
def test_the_verdict_says_how_it_differs(result, solution, told):
    assert told in verdict(f"def f(x): return {result}", solution).message("f")


@pytest.mark.parametrize(
    "source",
    [
        "min = 0\ndef f(x): return [v - min for v in x]",
        "list = 0\ndef f(x): return list(x)",
    ],
)
def test_a_builtins_name_means_what_the_answer_takes_it_to(source):
    found = verdict(source, list)
    assert found.passed and not found.advice
