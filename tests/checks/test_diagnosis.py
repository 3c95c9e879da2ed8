"""The general rules, on an exercise that lists no mistake, as a teacher's own might not."""

import numpy as np
import pytest

from rbmcourse.checks import cards
from rbmcourse.checks.catalogue import find
from rbmcourse.checks.diagnosis import UNKNOWN
from rbmcourse.checks.exercise import Exercise, small
from rbmcourse.checks.judging import examine
from rbmcourse.checks.passing import LocalAnswer
from support import run_cell

LAYER = Exercise(
    "layer",
    solution=lambda X, W, c, rate: (np.tanh(X @ W.T + c), rate * X.mean(axis=0)),
    cases=lambda rng: [
        {"X": small(rng, n, d), "W": small(rng, r, d), "c": small(rng, r), "rate": rng.integers(2, 9) / 10}
        for n, d, r in [(3, 2, 2), (4, 3, 2), (6, 5, 4)]
    ],
    hints=["A first <hint>.", "A second."],
    results=["output", "drift"],
)
OUTPUT, DRIFT = "np.tanh(X @ W.T + c)", "rate * X.mean(axis=0)"


def examined(body, exercise=LAYER):
    code = f"import numpy as np\ndef answer({', '.join(exercise.parameters)}):\n    {body}"
    namespace = run_cell(code, {})
    return examine(exercise, LocalAnswer(exercise, namespace["answer"], namespace))


@pytest.mark.parametrize(
    ("output", "drift", "words"),
    [
        ("np.tanh(X @ W.T) + c", DRIFT, "right when `c` is all zeros, so look at how `c` enters"),
        (OUTPUT, "rate * X.max(axis=0)", "Your output is right, and your drift is not"),
        (OUTPUT, "rate * X.max(axis=0)", "right when all the rows of `X` are equal"),
        (OUTPUT, "rate * X.sum(axis=0)", "times the number of rows of `X`"),
        (OUTPUT, DRIFT + " / 2", "divided by 2"),
        (OUTPUT, DRIFT + " + 1", "always 1 above"),
        (OUTPUT, "0.37 * X.std(axis=0)", "does not change with `rate`"),
        (OUTPUT, DRIFT + " + c[0] ** 2", "changes with `c`, which should play no part"),
        (OUTPUT, DRIFT + " + np.random.rand()", "Two calls on the same input"),
        (OUTPUT, f"np.r_[7, ({DRIFT})[1:]]", "right except for its first entry"),
        (DRIFT, OUTPUT, "Return them in this order: output, drift"),
        ("-" + OUTPUT, DRIFT, "with its sign changed"),
        (OUTPUT + ".T", DRIFT, "the transpose"),
        (f"np.tanh({OUTPUT})", DRIFT, "Look at the last step"),
        ("np.tanh(X @ W.reshape(W.T.shape) + c)", DRIFT, "`W` reshaped where it needs transposing"),
        ("np.tanh(X[:1] @ W.T + c).repeat(len(X), 0)", DRIFT, "the first row or entry of `X` throughout"),
        ("1.0 * (X @ W.T + c > 0)", DRIFT, "whole numbers only"),
        (OUTPUT, "rate * np.subtract(X, 1, out=X).mean(axis=0)", "The call changes `X`"),
    ],
)
def test_a_rule_says_where_to_look(output, drift, words):
    assert words in examined(f"return {output}, {drift}").verdict.advice


def test_an_exception_shows_the_students_line_and_its_shapes():
    advice = examined(f"Z = X @ W.T\n    return Z @ X, {DRIFT}").verdict.advice
    assert "line 4 of the cell: `return Z @ X," in advice
    assert "`Z` has shape (3, 2)" in advice and "gufunc" not in advice


def test_with_nothing_found_it_says_so():
    verdict = examined("return 5 + np.sin(predictions[0] + 2 * y[0] + 1)", find("squared_error")).verdict
    assert (verdict.mistake, verdict.advice) == UNKNOWN


def test_a_known_mistake_is_not_named_on_the_strength_of_one_case():
    body = "return 1 / (1 + np.exp(-(V @ W.reshape(W.T.shape) + c)))"
    assert "reshaped" in examined(body, find("hidden_probabilities")).verdict.mistake


def test_a_card_marks_what_differs_and_nests_its_hints():
    page = cards.verdict(LAYER, examined(f"return {OUTPUT}, np.r_[7, ({DRIFT})[1:]]"))
    assert page.count("≠") == 1 and "≠ 7<" in page
    assert page.count("<details") == 2 and page.endswith("</details></details></div>")
    assert "&lt;hint&gt;" in page and "<script" not in page
