"""The general rules, on an exercise that lists no mistake, as a teacher's own might
not.
"""

import numpy as np
import pytest

from rbmcourse.checks import cards
from rbmcourse.checks.answer import LocalAnswer
from rbmcourse.checks.catalogue import find
from rbmcourse.checks.diagnosis import UNKNOWN
from rbmcourse.checks.exercise import Exercise, small
from rbmcourse.checks.judging import confirm, examine
from support import run_cell

LAYER = Exercise(
    "layer",
    solution=lambda X, W, c, rate: (np.tanh(X @ W.T + c), rate * X.mean(axis=0)),
    cases=lambda rng: [
        {
            "X": small(rng, n, d),
            "W": small(rng, r, d),
            "c": small(rng, r),
            "rate": rng.integers(2, 9) / 10,
        }
        for n, d, r in [(3, 2, 2), (4, 3, 2), (6, 5, 4)]
    ],
    hints=["A first <hint>.", "A second."],
    results=["output", "drift"],
)
OUTPUT, DRIFT = "np.tanh(X @ W.T + c)", "rate * X.mean(axis=0)"


def examined(body, exercise=LAYER):
    code = (
        f"import numpy as np\ndef answer({', '.join(exercise.parameters)}):\n    {body}"
    )
    namespace = run_cell(code, {})
    return examine(exercise, LocalAnswer(exercise, namespace["answer"], namespace))


@pytest.mark.parametrize(
    ("output", "drift", "words"),
    [
        (
            "np.tanh(X @ W.T) + c",
            DRIFT,
            "when `c` is all zeros. A guess: look at how `c` enters",
        ),
        (OUTPUT, "rate * X.max(axis=0)", "Your output is right, and your drift is not"),
        (
            OUTPUT,
            "rate * X.max(axis=0)",
            "right in every trial when all the rows of `X` are equal",
        ),
        (OUTPUT, "rate * X.sum(axis=0)", "times the number of rows of `X`"),
        (OUTPUT, DRIFT + " / 2", "divided by 2"),
        (OUTPUT, DRIFT + " + 1", "always 1 above"),
        (OUTPUT, "0.37 * X.std(axis=0)", "does not change with `rate`"),
        (
            OUTPUT,
            DRIFT + " + c[0] ** 2",
            "changes with `c`, and the right one does not",
        ),
        (OUTPUT, DRIFT + " + np.random.rand()", "Two calls on the same input"),
        (OUTPUT, f"np.r_[7, ({DRIFT})[1:]]", "right except for its first entry"),
        (DRIFT, OUTPUT, "Return them in this order: output, drift"),
        ("-" + OUTPUT, DRIFT, "with its sign changed"),
        (OUTPUT + ".T", DRIFT, "the transpose"),
        (f"np.tanh({OUTPUT})", DRIFT, "A guess: look at the last step"),
        (
            "np.tanh(X @ W.reshape(W.T.shape) + c)",
            DRIFT,
            "`W` reshaped where it needs transposing",
        ),
        (
            "np.tanh(X[:1] @ W.T + c).repeat(len(X), 0)",
            DRIFT,
            "the first row or entry of `X` throughout",
        ),
        ("1.0 * (X @ W.T + c > 0)", DRIFT, "whole numbers only"),
        (
            OUTPUT,
            "rate * np.subtract(X, 1, out=X).mean(axis=0)",
            "The call changes `X`",
        ),
    ],
)
def test_a_rule_says_where_to_look(output, drift, words):
    assert words in examined(f"return {output}, {drift}").verdict.advice


def test_an_exception_shows_the_students_line_and_its_shapes():
    advice = examined(f"Z = X @ W.T\n    return Z @ X, {DRIFT}").verdict.advice
    assert "line 4 of the cell: `return Z @ X," in advice
    assert "`Z` has shape (3, 2)" in advice and "gufunc" not in advice


def test_with_nothing_found_it_says_so():
    verdict = examined(
        "return 5 + np.sin(predictions[0] + 2 * y[0] + 1)", find("squared_error")
    ).verdict
    assert (verdict.mistake, verdict.advice) == UNKNOWN[:2]


def test_a_known_mistake_is_not_named_on_the_strength_of_one_case():
    body = "return 1 / (1 + np.exp(-(V @ W.reshape(W.T.shape) + c)))"
    assert "reshaped" in examined(body, find("hidden_probabilities")).verdict.mistake


def test_a_card_marks_what_differs_and_nests_its_hints():
    page = cards.verdict(LAYER, examined(f"return {OUTPUT}, np.r_[7, ({DRIFT})[1:]]"))
    assert page.count("≠") == 1 and "≠ 7<" in page
    assert page.count("<details") == 2 and page.endswith("</details></details></div>")
    assert "&lt;hint&gt;" in page and "<script" not in page


@pytest.mark.parametrize(
    ("name", "body", "said", "unsaid"),
    [
        (
            "one_hot",
            "Y = np.zeros((len(labels), k)); Y[labels] = 2; return Y",
            "Your result",
            "no effect",
        ),
        (
            "fold_rows",
            "h = np.r_[i:n:k][::-1]; return np.setdiff1d(range(n), h), h",
            "reverse",
            "round",
        ),
        (
            "on_probability",
            "return 1 / (1 + np.exp(-abs(E_on - E_off)))",
            "`E_on` is above `E_off`",
            "guess",
        ),
        ("go_up", "return layers[0].W", "A tuple has no `W`", "np.array"),
        (
            "cd_update",
            "H = hidden_probabilities(W, b, c, V); return W + H.T @ V, b, c",
            "Your W",
            "zeros",
        ),
    ],
)
def test_a_card_says_what_was_seen_and_nothing_else(name, body, said, unsaid):
    message = examined(body, find(name)).verdict.message(name)
    assert said in message and unsaid not in message


def test_an_argument_that_matters_only_at_times_is_not_said_to_play_no_part():
    exercise = Exercise(
        "updates",
        solution=lambda n, size: -(-n // size),
        cases=lambda rng: [{"n": n, "size": 20} for n in (41, 62, 103, 144)],
        hints=[],
    )
    assert "depends on" not in examined("return n / size", exercise).verdict.message(
        "updates"
    )


def test_a_crash_comes_first_with_its_input():
    body = (
        "A = add_ones(X); return np.linalg.solve(A.T @ A + lam * "
        "np.zeros((X.shape[1],) * 2), A.T @ y)"
    )
    found = examined(body, find("fit_ridge"))
    assert found.verdict.mistake == "raises ValueError" and found.shown[1].error


def test_an_empty_batch_is_blamed_on_its_slice():
    body = (
        "for i in list(range(0, len(X), batch_size)) * epochs:\n"
        "        W, b, c = cd_update(W, b, c, X[i:batch_size], rate)\n"
        "    return W, b, c"
    )
    advice = examined(body, find("train_epochs")).verdict.advice
    assert (
        "`X[i:batch_size]` has shape (0, 2)" in advice
        and "Argument 4 of `cd_update` is empty" in advice
    )


SYSTEM = (
    "A = add_ones(X); J = np.diag(np.r_[0, np.ones(X.shape[1])]); G = A.T @ A + lam * "
    "J; r = A.T @ y\n    "
)


@pytest.mark.parametrize(
    "method",
    [
        "np.linalg.inv(G) @ A.T @ y",
        "np.linalg.pinv(G) @ r",
        "np.linalg.lstsq(G, r)[0]",
        "np.linalg.lstsq(np.r_[A, lam**0.5 * J], np.r_[y, np.zeros(len(J))])[0]",
    ],
)
def test_every_direct_method_fits_well_enough_whatever_the_seed(method):
    namespace = run_cell(
        f"import numpy as np\ndef fit_ridge(X, y, lam):\n    {SYSTEM}return {method}",
        {},
    )
    answer = LocalAnswer(find("fit_ridge"), namespace["fit_ridge"], namespace)
    assert all(
        confirm(find("fit_ridge"), answer, False, str(seed)) for seed in range(50)
    )


def test_gradient_descent_that_would_spoil_the_experiments_is_refused():
    body = (
        f"{SYSTEM}scale = np.diag(G)**-0.5; G = G * np.outer(scale, scale)\n"
        "    step = np.eye(len(G)) - G / len(G)\n"
        "    left = np.linalg.matrix_power(step, 10**6) @ np.linalg.solve(G, scale * "
        "r)\n    return scale * (np.linalg.solve(G, scale * r) - left)"
    )
    assert (
        "fewer examples than parameters"
        in examined(body, find("fit_ridge")).verdict.advice
    )
