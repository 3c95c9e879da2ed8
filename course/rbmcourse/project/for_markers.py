"""What a marker needs to know of one student's case, in Markdown."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rbmcourse import kit
from rbmcourse.project.cases import (
    DAY,
    EXTRA,
    LAST_DAY,
    OTHER_UNIT,
    Case,
    Trap,
    World,
    make,
)
from rbmcourse.project.digits import my_digits
from rbmcourse.project.pool import find_pool, my_case
from rbmcourse.project.private import make_private
from rbmlib import baselines, find_plateau, ridge
from rbmlib.candidates import Trials
from rbmlib.metrics import baseline_error, squared_error
from rbmlib.plumbing.inputs import Array

# A promise is kept if the true error is within these multiples of it.
KEPT = (0.5, 2.0)


def evidence(case: Case, world: World, clean: Array) -> dict[Trap, tuple[float, float]]:
    """For each trap, the error that an analysis reports without its cure and with it.

    Each step is one that the course teaches, and it keeps the cures before it.
    """
    X = case.X.copy()
    y = case.y
    found: dict[Trap, tuple[float, float]] = {}
    before = ridge.choose(X, y).score.error
    for trap in (
        trap for trap in (Trap.LEAK, Trap.UNITS, Trap.PEOPLE) if trap in world.traps
    ):
        if trap == Trap.LEAK:
            X[:, EXTRA] = 0
        if trap == Trap.UNITS:
            X[:, world.mixed_columns] = clean[:, world.mixed_columns]
        after = ridge.choose(
            X, y, case.groups if trap == Trap.PEOPLE else None
        ).score.error
        found[trap] = before, after
        before = after
    if Trap.DRIFT in world.traps:
        found[Trap.DRIFT] = _early_and_late(X, y, LAST_DAY / 2)
    if Trap.NOTHING in world.traps:
        honest = ridge.assess(X, y, case.groups)
        found[Trap.NOTHING] = honest.baseline, honest.error
    return found


def _early_and_late(X: Array, y: Array, until: float) -> tuple[float, float]:
    """Fit the days before `until`. Returns the errors there and on the last 100."""
    early = X[:, DAY] < until
    late = X[:, DAY] >= LAST_DAY - 100
    choice = ridge.choose(X[early], y[early])
    return choice.score.error, squared_error(choice.model.predict(X[late]), y[late])


def _truth(email: str, cases_seed: str) -> tuple[Case, World, Array]:
    """Only the grader has a course's seed. Without one, the case is the public one."""
    return make_private(email, cases_seed) if cases_seed else make(email)


def diagnosis_key(email: str, suspicion: Any = None, cases_seed: str = "") -> str:
    case, world, clean = _truth(email, cases_seed)
    measure = list(world.story.measures)[world.strongest]
    words = {
        Trap.LEAK: f"**A leak.** `{world.story.extra}` is known only afterwards. "
        "Without it, the cross-validated error goes from {:.3g} to {:.3g}.",
        Trap.UNITS: (
            f"**Mixed units.** In a quarter of the rows, `{measure}` is {OTHER_UNIT} "
            "times too large. Mending that takes the error from {:.3g} to {:.3g}."
        ),
        Trap.PEOPLE: f"**Repeated people.** Each {world.story.owner} has five rows. "
        "Folds by row give {:.3g}, and folds by group {:.3g}.",
        Trap.DRIFT: (
            "**Drift.** The effects change with the day. A model of the first 200 days "
            "has an error of {:.3g} among them, and {:.3g} on the last 100."
        ),
        Trap.NOTHING: (
            "**Nothing to learn.** The baseline's error is {:.3g}, and ridge's honest "
            "one {:.3g}."
        ),
    }
    found = evidence(case, world, clean)
    lines = [f"- {words[trap].format(*figures)}" for trap, figures in found.items()]
    title = "One trap was planted." if len(lines) == 1 else "Two traps were planted."
    if isinstance(suspicion, str) and suspicion.strip():
        quoted = " ".join(suspicion.replace("`", "'").split())[:1000]
        lines += ["", f"From the story alone, they suspected: `{quoted}`"]
    return "\n".join([title, "", *lines])


def true_error(theta: Array, world: World) -> float:
    X, y = world.future()
    return squared_error(theta[0] + X @ theta[1:], y)


def promise_key(
    email: str, theta: Any, my_lambda: Any, promised: Any, cases_seed: str = ""
) -> str:
    case, world, clean = _truth(email, cases_seed)
    X_new, y_new = world.future()
    if Trap.LEAK in world.traps:
        clean[:, EXTRA] = 0
    models = ridge.scaled_path(clean, case.y, np.logspace(-2, 6, 33))
    errors = np.array([squared_error(model.predict(X_new), y_new) for model in models])
    near = [
        model.lam
        for model, error in zip(models, errors, strict=True)
        if error < 1.1 * errors.min()
    ]
    obvious = ridge.choose(case.X, case.y)
    sound = ridge.choose(clean, case.y, case.groups)
    sound_promise = sound.score.error
    if Trap.DRIFT in world.traps:
        sound_promise = _early_and_late(clean, case.y, LAST_DAY - 100)[1]
    lines = [
        f"- With the data mended, the best λ is {models[errors.argmin()].lam:.2g}, "
        f"with a true error of {errors.min():.3g}. From {min(near):.2g} to "
        f"{max(near):.2g} is within 10% of that.",
        f"- Guessing the mean has a true error of {baseline_error(case.y, y_new):.3g}.",
        f"- A sound analysis of all the rows promises {sound_promise:.3g}, and gets "
        f"{squared_error(sound.model.predict(X_new), y_new):.3g}.",
        f"- The obvious analysis promises {obvious.score.error:.3g}, and gets "
        f"{squared_error(obvious.model.predict(X_new), y_new):.3g}.",
    ]
    if Trap.DRIFT in world.traps:
        lines.append(
            "- A model of the latest rows alone can do better than any of these."
        )
    try:
        theta, my_lambda, promised = _checked(case, theta, my_lambda, promised)
    except ValueError as error:
        return "\n".join([f"**There is no model to score.** {error}", "", *lines])
    truth = true_error(theta, world)
    verdict = "kept" if KEPT[0] <= truth / promised <= KEPT[1] else "not kept"
    own = (
        f"**Promised {promised:.3g}. True error {truth:.3g}: {verdict}.** The λ was "
        f"{my_lambda:.3g}."
    )
    return "\n".join([own, "", *lines])


def digits_key(email: str) -> str:
    digits = my_digits(email)
    sizes = digits.sizes

    def search(rate: float) -> Trials:
        training = {"learning_rate": rate, "epochs": digits.epochs}
        return Trials(digits.train, digits.validation, "reconstruction", 0, 1, training)

    trials = search(0.5)
    first = trials.run([], digits.train, sizes, progress=False)
    below = first[sizes.index(find_plateau(sizes, [c.score for c in first]))].stack
    second = trials.run(below.layers, below.up(digits.train), sizes, progress=False)
    slower = search(0.1).run([], digits.train, sizes, progress=False)
    top = find_plateau(sizes, [c.score for c in second])

    def row(title: str, values: Iterable[float]) -> str:
        return f"| {title} | {' | '.join(f'{value:.3g}' for value in values)} |"

    return "\n".join(
        [
            f"{digits} With the defaults, the search picks **{below.sizes[0]}, then "
            f"{top}**. Another seed can move that by a step. The mean image's error "
            f"is {trials.baseline:.3g}.",
            "",
            row("Units", sizes),
            "|---" * (len(sizes) + 1) + "|",
            row("Layer 1", (c.score for c in first)),
            row("Layer 2", (c.score for c in second)),
            row("Layer 1 at rate 0.1", (c.score for c in slower)),
            row("PCA", baselines.pca_errors(digits.train, digits.validation, sizes)),
        ]
    )


def _checked(
    case: Case, theta: Any, my_lambda: Any, promised: Any
) -> tuple[Array, float, float]:
    size = len(case.names) + 1
    wanted = [
        (
            "theta",
            theta,
            (size,),
            f"{size} numbers: the bias, then a weight for every column",
        ),
        ("my_lambda", my_lambda, (), "one number"),
        ("promised", promised, (), "one number"),
    ]
    for name, value, shape, words in wanted:
        try:
            is_right = (
                np.shape(value) == shape
                and np.isfinite(np.asarray(value, dtype=float)).all()
            )
        except (TypeError, ValueError):
            is_right = False
        if not is_right:
            raise ValueError(f"`{name}` must hold {words}.")
    if promised <= 0:
        raise ValueError("`promised` is a mean squared error, so it must be above 0.")
    return np.asarray(theta, dtype=float), float(my_lambda), float(promised)


def summarise(email: str, theta: Any, my_lambda: Any, promised: Any) -> None:
    """Say what you are handing in. It does not say whether that is right."""
    case = my_case(email)
    theta, my_lambda, promised = _checked(case, theta, my_lambda, promised)
    unused = [
        name for name, weight in zip(case.names, theta[1:], strict=True) if weight == 0
    ]
    print(
        f"You promise a mean squared error of {promised:.3g}, with λ = {my_lambda:.3g}."
    )
    listed = ", ".join(unused) if len(unused) < len(case.names) else "all of them"
    print(f"Columns that your model leaves out: {listed or 'none'}.")
    if _is_on_their_own():
        print(
            "\nThis is a public case, for practice. If you have no teacher, finish "
            "your answers, and then run this in a new cell to see your key:\n"
            "  from rbmcourse.project import reveal\n"
            "  reveal(email, theta, my_lambda, promised)"
        )


def _is_on_their_own() -> bool:
    return kit.has_masters() and not find_pool()


def reveal(email: str, theta: Any, my_lambda: Any, promised: Any) -> Any:
    """Your own key, if you have no teacher. It needs your answers first."""
    from IPython.display import Markdown

    if not _is_on_their_own():
        return Markdown(
            "This copy of the course came from a teacher, who has your key."
        )
    _checked(my_case(email), theta, my_lambda, promised)
    parts = {
        "Your case": diagnosis_key(email),
        "Your promise": promise_key(email, theta, my_lambda, promised),
        "Your digits": digits_key(email),
    }
    return Markdown(
        "\n\n".join(f"#### {title}\n\n{text}" for title, text in parts.items())
    )
