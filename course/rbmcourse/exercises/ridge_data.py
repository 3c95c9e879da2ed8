"""hw1_ridge: drawing examples and splitting them. Many different results are right, so judges decide."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rbmcourse.checks.exercise import Case, Exercise, Mistake, Outcome, generator, small
from rbmcourse.checks.values import as_array, parts
from rbmlib import datasets
from rbmlib.inputs import Array

# For n standard normal draws, P(|mean| > √(2t/n)) and P(|mean square − 1| > 2√(t/n) + 2t/n) are each below
# 2e^−t (the second by Laurent and Massart, 2000), and so is P(Kolmogorov distance > √(t/2n)) (Massart,
# 1990). With t = 20 and under 50 such tests in a graded run, a right answer fails less than once in 10⁶.
_T = 20
_MANY = 4000


def _arrays(outcome: Outcome, count: int) -> list[Any]:
    """The outcome's `count` arrays, or an empty list."""
    arrays = [as_array(part) for part in parts(outcome.value, count) or []]
    return [] if any(array is None for array in arrays) else arrays


def _standard_normal(values: Array) -> bool:
    ratio = _T / len(values)
    below_one = np.mean(values < 1)  # One point of the distribution function, 0.841345 for a normal.
    return bool(
        abs(values.mean()) <= np.sqrt(2 * ratio)
        and abs(np.mean(values**2) - 1) <= 2 * np.sqrt(ratio) + 2 * ratio
        and abs(below_one - 0.841345) <= np.sqrt(ratio / 2)
    )


def _drawn(case: Case, outcome: Outcome) -> tuple[Array, Array] | None:
    """The inputs and the noise, if the shapes are right."""
    arrays = _arrays(outcome, 2)
    if [array.shape for array in arrays] != [(case["n"], len(case["w_star"])), (case["n"],)]:
        return None
    return arrays[0], arrays[1] - arrays[0] @ case["w_star"] - case["b_star"]


def _judge_draw(case: Case, outcome: Outcome) -> str:
    drawn = _drawn(case, outcome)
    if drawn is None:
        return f"expected X of shape ({case['n']}, {len(case['w_star'])}) and y of shape ({case['n']},)"
    X, noise = drawn
    if case["sigma"] == 0:
        return "" if abs(noise).max() < 1e-4 else "expected y = w*·x + b* exactly, since σ = 0"
    if not all(map(_standard_normal, [*X.T, X.sum(axis=1) / np.sqrt(X.shape[1])])):
        return f"expected independent N(0, 1) inputs; yours have mean {X.mean():.2f}, spread {X.std():.2f}"
    independent = (noise / case["sigma"] + X[:, 0]) / np.sqrt(2)
    if not (_standard_normal(noise / case["sigma"]) and _standard_normal(independent)):
        return f"expected noise from N(0, σ²); yours has mean {noise.mean():.2f}, spread {noise.std():.2f}"
    return ""


def _draw_mistake(name: str, advice: str, test: Callable[[Array, Array, Case], Any]) -> Mistake:
    def recognise(case: Case, outcome: Outcome) -> bool:
        drawn = _drawn(case, outcome)
        return drawn is not None and bool(test(*drawn, case))

    return Mistake(name, advice, recognise=recognise)


def _unexplained(X: Array, noise: Array) -> bool:
    """Whether what is left of y is random, as opposed to a wrong affine function of x."""
    design = np.c_[np.ones(len(X)), X]
    return bool(
        np.isfinite(design).all() and abs(design @ np.linalg.pinv(design) @ noise - noise).max() > 1e-6
    )


def _draw_cases(rng: np.random.Generator) -> list[Case]:
    return [
        {"n": n, "w_star": small(rng, d), "b_star": float(small(rng)), "sigma": sigma, "rng": generator(rng)}
        for n, d, sigma in [(4, 2, 0.0), (_MANY, 2, rng.integers(20, 40) / 10)]
    ]


def _split_cases(rng: np.random.Generator) -> list[Case]:
    """Every row and every target is different, and they are sorted, as a file may be."""
    cases = []
    for n in (4, 7, 200):
        order = np.arange(n) + float(rng.integers(1, 9))
        cases.append({"X": np.c_[order, small(rng, n)], "y": 10 * order, "rng": generator(rng)})
    return cases


def _split_fault(case: Case, outcome: Outcome) -> str:
    arrays, half = _arrays(outcome, 4), len(case["y"]) // 2
    dimensions = [array.ndim for array in arrays]
    if dimensions == [2, 2, 1, 1]:
        return "results in another order"
    if dimensions != [2, 1, 2, 1] or any(X.shape[1] != 2 for X in arrays[::2]):
        return "not four arrays"
    if any(len(array) != half for array in arrays):
        return "unequal halves"
    rows = np.c_[np.r_[arrays[0], arrays[2]], np.r_[arrays[1], arrays[3]]]
    if not set(map(tuple, rows)) <= set(map(tuple, np.c_[case["X"], case["y"]])):
        return "labels no longer match"
    if len(set(rows[:, 0])) < len(rows):
        return "examples used twice"
    # A fair shuffle leaves the 200 examples in two sorted blocks with probability below 10⁻⁵⁸.
    return "not shuffled" if half == 100 and np.ptp(arrays[1]) < 10 * half else ""


def _split_mistake(name: str, advice: str) -> Mistake:
    return Mistake(name, advice, recognise=lambda *trial: _split_fault(*trial) == name)


_SPLIT = "expected X_train, y_train, X_test, y_test: n // 2 shuffled examples each, none of them twice"

EXERCISES = [
    Exercise(
        "draw_examples",
        solution=lambda n, w_star, b_star, sigma, rng: datasets.make_linear(n, w_star, b_star, sigma, rng),
        cases=_draw_cases,
        judge=_judge_draw,
        random=True,
        uses=["add_ones", "predict"],
        mistakes=[
            Mistake(
                "(n, 1) against (n,)",
                "Your y is not flat. A column of noise added to a flat array makes an n × n table.",
                recognise=lambda case, outcome: [a.ndim for a in _arrays(outcome, 2)] == [2, 2],
            ),
            _draw_mistake(
                "no bias",
                "Your targets leave out b*.",
                lambda X, noise, case: abs(noise + case["b_star"]).max() < 1e-6,
            ),
            _draw_mistake(
                "noise ignores σ",
                "There is noise even when σ = 0. Note that the first argument of `rng.normal` is the mean.",
                lambda X, noise, case: case["sigma"] == 0 and _unexplained(X, noise),
            ),
            _draw_mistake(
                "uniform instead of normal",
                "`random` and `uniform` draw evenly from an interval. These draws have to be normal.",
                lambda X, noise, case: (
                    len(X) == _MANY and (abs(X).max() < 2 or min(noise.min(), noise.std()) > 1e-6)
                ),
            ),
            _draw_mistake(
                "no noise",
                "Your targets lie exactly on the true model, whatever σ is.",
                lambda X, noise, case: abs(noise).max() < 1e-6 < case["sigma"],
            ),
            _draw_mistake(
                "same noise for every example",
                "You draw one number and add it to all the targets. Each needs its own.",
                lambda X, noise, case: noise.std() < 1e-6 < case["sigma"],
            ),
            _draw_mistake(
                "variance instead of standard deviation",
                "N(0, σ²) names the variance, but numpy asks for the standard deviation.",
                lambda X, noise, case: case["sigma"] and _standard_normal(noise / case["sigma"] ** 2),
            ),
        ],
        hints=[
            "`rng.normal(size=...)` draws from N(0, 1). X needs n × d such draws, and the noise n more.",
            "Multiplying draws from N(0, 1) by σ gives draws from N(0, σ²).",
        ],
    ),
    Exercise(
        "split_halves",
        solution=lambda X, y, rng: datasets.split_halves(X, y, rng),
        cases=_split_cases,
        judge=lambda *trial: _SPLIT if _split_fault(*trial) else "",
        random=True,
        mistakes=[
            Mistake(
                "indexed with None",
                "`rng.shuffle` works in place and returns None. Another method returns the shuffled array.",
                recognise=lambda case, outcome: any(array.ndim == 3 for array in _arrays(outcome, 4)),
            ),
            _split_mistake("results in another order", "The order is X_train, y_train, X_test, y_test."),
            _split_mistake("unequal halves", "Each half has n // 2 examples. If n is odd, leave one out."),
            _split_mistake("labels no longer match", "X and y have to be shuffled in the same order."),
            _split_mistake("examples used twice", "An example is in both halves, or twice in one of them."),
            _split_mistake("not shuffled", "On a file sorted by class, each half would hold only one class."),
        ],
        hints=[
            "Shuffle the row numbers instead of the rows: `rng.permutation(n)`.",
            "Cut two slices of n // 2 from those numbers, and index both X and y with each.",
        ],
    ),
]
