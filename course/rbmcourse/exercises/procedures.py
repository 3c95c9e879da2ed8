"""The project's two procedures, and its keys."""

from dataclasses import replace

import numpy as np

from rbmcourse.checks.exercise import Case, Procedure
from rbmcourse.checks.keys import Key
from rbmcourse.exercises._project.estimates import try_estimates
from rbmcourse.exercises._project.fits import EASY, try_fits
from rbmcourse.exercises._project.problems import choose_and_fit, draw, estimate_error
from rbmcourse.project.for_markers import diagnosis_key, digits_key, promise_key


def _cases(rng: np.random.Generator) -> list[Case]:
    return [draw(replace(EASY, n_rows=15), rng).case]


EXERCISES = [
    Procedure(
        "choose_and_fit",
        solution=choose_and_fit,
        cases=_cases,
        trial=try_fits,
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
        solution=estimate_error,
        cases=_cases,
        trial=try_estimates,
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
    Key("hw4_project", ["diagnosis"], diagnosis_key),
    Key("hw4_project", ["promise"], promise_key),
    Key("hw4_project", ["topology", "control"], digits_key),
]
