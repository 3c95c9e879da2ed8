"""The project's two procedures.

They run on data whose truth is known, so their real error can be computed.

A sound procedure is sometimes unlucky, and an unsound one is wrong every time. So each
kind of data is passed as soon as a few of its sets go well, and the kinds are made so
that a fault shows by a wide margin.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rbmcourse.checks.exercise import Case, Procedure, Unsound, Verdict
from rbmcourse.checks.keys import Key
from rbmcourse.checks.values import as_array, show
from rbmcourse.project import keys
from rbmlib.inputs import Array

Run = Callable[[Case], Any]
LAMS = np.logspace(-6, 6, 37)
SETS = 16
GOOD_SETS = 4  # Of those, to pass.


def _thetas(X: Array, y: Array) -> Array:
    """A column of θ for each λ, fitted on standardised inputs, in X's units."""
    means = X.mean(axis=0)
    deviations = X.std(axis=0)
    scales = np.where(deviations > 0, deviations, 1)
    U, s, Vt = np.linalg.svd((X - means) / scales, full_matrices=False)
    along = (s * (U.T @ (y - y.mean())))[:, None] / (s[:, None] ** 2 + LAMS)
    weights = Vt.T @ along / scales[:, None]
    return np.vstack([y.mean() - means @ weights, weights])


def _folds(groups: Array) -> list[Array]:
    person = np.unique(groups, return_inverse=True)[1]
    return [person % 5 == k for k in range(min(5, person.max() + 1))]


def _choose_and_fit(X: Array, y: Array, groups: Array) -> Array:
    errors = np.zeros(len(LAMS))
    for held in _folds(groups):
        thetas = _thetas(X[~held], y[~held])
        errors += ((thetas[0] + X[held] @ thetas[1:] - y[held, None]) ** 2).sum(axis=0)
    return _thetas(X, y)[:, errors.argmin()]


def _estimate_error(X: Array, y: Array, groups: Array) -> float:
    total = 0.0
    for held in _folds(groups):
        theta = _choose_and_fit(X[~held], y[~held], groups[~held])
        total += ((theta[0] + X[held] @ theta[1:] - y[held]) ** 2).sum()
    return total / len(y)


@dataclass(frozen=True)
class Kind:
    """Inputs are independent and normal.

    Variances are in units of 400, so that a root stands out.
    """

    about: str
    n_inputs: int
    signal: float
    noise: float
    rows_each: int = 1  # For one person.
    # The share of each variance that a person's rows have in common.
    personal: float = 0.0
    odd_units: bool = False  # Then only the columns with tiny numbers carry any signal.


@dataclass(frozen=True)
class Problem:
    """The case goes to the student's kernel. The truth stays here."""

    case: Case
    means: Array
    scales: Array
    weights: Array
    level: float  # The mean of the target.
    noise: float

    def error(self, theta: Array) -> Any:
        """The exact mean squared error on new people, for each column of θ."""
        shift = theta[0] + self.means @ theta[1:] - self.level
        misses = (theta[1:].T - self.weights) * self.scales
        return self.noise + shift**2 + (misses**2).sum(axis=-1)

    @property
    def best_error(self) -> float:
        return float(self.error(_thetas(self.case["X"], self.case["y"])).min())


def _draw(kind: Kind, rng: np.random.Generator, n: int = 60) -> Problem:
    d = kind.n_inputs
    groups = rng.permutation(np.arange(n) // kind.rows_each)
    common = rng.normal(size=(n, d + 1))[groups]
    draws = kind.personal**0.5 * common + (1 - kind.personal) ** 0.5 * rng.normal(
        size=(n, d + 1)
    )
    standard = draws[:, :d]
    noise = draws[:, d]

    scales = np.ones(d)
    direction = rng.normal(size=d)
    if kind.odd_units:
        scales = rng.permutation(np.where(np.arange(d) % 2, 1e-3, 1e3))
        direction *= scales < 1
    effects = 20 * kind.signal**0.5 * direction / np.linalg.norm(direction)
    means = scales * rng.uniform(1, 2, d)
    level = rng.uniform(50, 100)
    X = means + scales * standard
    y = level + standard @ effects + 20 * kind.noise**0.5 * noise
    return Problem(
        {"X": X, "y": y, "groups": groups},
        means,
        scales,
        effects / scales,
        level,
        400 * kind.noise,
    )


def _require(
    kind: Kind,
    rng: np.random.Generator,
    measure: Callable[[Problem], tuple[float, float]],
    bounds: tuple[float, float],
    verdict: Callable[[float, float], Verdict],
) -> None:
    """The ratio of the two numbers from `measure` should be within the bounds."""
    good = 0
    figures = []
    for _ in range(SETS):
        figure, reference = measure(_draw(kind, rng))
        figures.append((figure, reference))
        good += bounds[0] <= figure / reference <= bounds[1]
        if good == GOOD_SETS:
            return
    raise Unsound(verdict(*np.median(figures, axis=0)))


def _numbers(value: Any, shape: tuple[int, ...], wanted: str) -> Array:
    array = as_array(value)
    if array is None or array.shape != shape:
        found = show(value)[:80] if array is None else f"shape {array.shape}"
        raise Unsound(
            Verdict(False, "wrong shape", f"Return {wanted}. Yours gives {found}.")
        )
    if not np.isfinite(array).all():
        advice = (
            "Your result holds NaN or infinity. Look for an empty fold, or a division "
            "by 0."
        )
        raise Unsound(Verdict(False, "not finite", advice))
    return array


# Each kind, how many times the best λ's error a sound procedure may have, and what a
# failure suggests.
_FITS = [
    (
        Kind("few inputs and plenty of signal", 3, signal=1, noise=0.1),
        2.0,
        "wrong even on easy data",
        "Almost any λ would do here. Is the bias first in θ? Are the weights back in "
        "the units of X, and the bias corrected for its means? Do you take the lowest "
        "error?",
    ),
    (
        Kind("almost no noise", 20, signal=1, noise=2e-5),
        5.0,
        "λ too large when there is no noise",
        "Such data needs almost no penalty. Is λ fixed, or does your grid stop short "
        "at its low end?",
    ),
    (
        Kind("nothing to learn", 45, signal=0, noise=1),
        1.22,
        "λ too small when there is nothing to learn",
        "Such data needs a huge penalty. Does your grid stop short at its high end, "
        "or is λ fixed? Or do you score each λ on rows that it was fitted on?",
    ),
    (
        Kind("some signal and much noise", 48, signal=2, noise=1),
        1.25,
        "λ is not chosen between the extremes",
        "The best λ is in the middle here. Is your grid too coarse?",
    ),
    (
        Kind("columns in very different units", 48, signal=2, noise=1, odd_units=True),
        1.25,
        "the units of the columns matter",
        "The same kind of data passed when its columns had one unit. Standardise them "
        "before you fit.",
    ),
    (
        Kind("three rows a person", 8, signal=1, noise=0.5, rows_each=3, personal=0.5),
        2.0,
        "fails when people have several rows",
        "`groups` has a number for each row, and here the numbers repeat. Is every "
        "row used?",
    ),
]
# Each kind, the bounds on an estimate as a multiple of the best λ's error, and the two
# diagnoses.
_ESTIMATES = [
    (
        Kind("few inputs and plenty of signal", 3, signal=1, noise=0.1),
        (0.45, 2.2),
        "not a mean squared error",
        "Any honest estimate is close here. Is yours a root, a sum, a margin, or the "
        "baseline's error?",
    ),
    (
        Kind("nearly as many inputs as rows", 52, signal=30, noise=1),
        (0.45, np.inf),
        "the estimate flatters",
        "A model fits these rows far better than new ones. Do you score it on rows "
        "that it has seen?",
    ),
    (
        Kind(
            "four rows a person", 13, signal=100, noise=1, rows_each=4, personal=0.999
        ),
        (0.3, np.inf),
        "the estimate leaks across a person",
        "It is honest when each row is a new person. Do you keep each person's rows "
        "in one fold?",
    ),
]


def _verdict(
    kind: Kind, name: str, advice: str, yours: str, figure: float, reference: float
) -> Verdict:
    seen = (
        f"On {SETS} sets of data with {kind.about}, {yours} is typically {figure:.3g}. "
        f"The real error at the best λ is {reference:.3g}."
    )
    return Verdict(False, name, f"{seen}\n{advice}")


def _try_fits(rng: np.random.Generator, run: Run) -> None:
    def measure(problem: Problem) -> tuple[float, float]:
        size = len(problem.means) + 1
        theta = _numbers(
            run(problem.case), (size,), f"θ alone, bias first, of shape ({size},) here"
        )
        return problem.error(theta), problem.best_error

    for kind, most, name, advice in _FITS:
        _require(
            kind,
            rng,
            measure,
            (0, most),
            partial(_verdict, kind, name, advice, "your model's real error"),
        )


def _try_estimates(rng: np.random.Generator, run: Run) -> None:
    def measure(problem: Problem) -> tuple[float, float]:
        return float(
            _numbers(run(problem.case), (), "a single number")
        ), problem.best_error

    for kind, bounds, name, advice in _ESTIMATES:
        _require(
            kind,
            rng,
            measure,
            bounds,
            partial(_verdict, kind, name, advice, "your estimate"),
        )


def _cases(rng: np.random.Generator) -> list[Case]:
    return [_draw(_FITS[0][0], rng, n=15).case]


EXERCISES = [
    Procedure(
        "choose_and_fit",
        solution=_choose_and_fit,
        cases=_cases,
        trial=_try_fits,
        workload=lambda rng: (_cases(rng)[0], 1),
        hints=[
            "First write a helper that fits one λ: standardise, solve, and put θ back "
            "in the units of X.",
            "With z = (x − m) / s, a weight u on z is a weight w = u / s on x. The "
            "bias is mean(y) − m·w.",
            "`np.unique(groups, return_inverse=True)[1] % 5` gives each row a fold, "
            "and keeps people whole.",
            "Add up each λ's squared errors over the folds. Take the lowest, and fit "
            "again on all the rows.",
        ],
    ),
    Procedure(
        "estimate_error",
        solution=_estimate_error,
        cases=_cases,
        trial=_try_estimates,
        workload=lambda rng: (_cases(rng)[0], 1),
        uses=["choose_and_fit"],
        hints=[
            "Treat `choose_and_fit` as a whole. It must never see the rows on which "
            "you score it.",
            "Make folds of whole people. Give it the other rows of X, y and groups, "
            "and predict the fold.",
        ],
    ),
]
KEYS = [
    Key("hw4_project", ["diagnosis"], keys.diagnosis_key),
    Key("hw4_project", ["promise"], keys.promise_key),
    Key("hw4_project", ["topology", "control"], keys.digits_key),
]
