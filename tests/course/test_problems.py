"""The problem sheets: each result in bold is computed here in another way."""

import itertools
import re
import zipfile
from functools import partial

import numpy as np
import pytest
from scipy import optimize, stats

from rbmcourse import kit
from rbmcourse.authoring.handout import write_handout
from rbmcourse.authoring.supplying import workspace_at
from rbmlib import RBM, baselines, find_plateau, metrics, network, ridge, theory
from rbmlib.likelihood import exact_log_partition
from rbmlib.rbm import sigmoid
from small_course import configure

FOLDER = kit.ROOT / kit.PROBLEMS


def line(x, y, lam):
    model = ridge.fit(np.c_[x], y, lam)
    return [model.weights[0], model.bias]


def slope(function, at):
    return optimize.approx_fprime(np.atleast_1d(at) * 1.0, function, 1e-7)


def inputs_with(*eigenvalues):
    """Centred inputs whose XᵀX has these eigenvalues."""
    half = np.diag(np.sqrt(np.array(eigenvalues) / 2))
    return np.r_[half, -half]


def first(condition):
    return next(count for count in itertools.count() if condition(count))


def week1():
    fit = partial(line, [1, 2, 3, 6], [2, 2, 5, 7])
    halving = optimize.brentq(lambda lam: fit(lam)[0] - fit(0)[0] / 2, 0, 99)

    def g(w):
        return (w[0] + 2 * w[1] - 3) ** 2 + w[0] ** 2

    hessian = [slope(g, step) - slope(g, [0, 0]) for step in np.eye(2)]

    def error(c):
        return stats.norm(1, 2 / 4**0.5).expect(lambda mean: (c * mean - 1) ** 2)

    best = optimize.minimize_scalar(error, bounds=(0, 2))
    train, test = theory.least_squares_errors(20, 4, 2)
    return [
        *(fit(1), fit(16), halving),
        *(slope(g, [1, 2]), hessian, optimize.minimize(g, [1, 1]).x),
        ridge.degrees_of_freedom(inputs_with(9, 3, 1), 3),
        *([best.x, best.fun], error(1)),
        *(train, test, (3.6 - train) / (1.2 / 400**0.5)),
    ]


def week2():
    predictions, y = [0.2, 0.6, 0.4, 1.4], [0, 0, 1, 1]
    squared = metrics.squared_error(predictions, y)
    (left_out,) = ridge.leave_one_out(np.zeros((3, 1)), [1, 2, 6], [1])
    x = np.c_[[-1, 0, 1]]
    return [
        *(squared, 1 - squared / metrics.baseline_error([0.5], y)),
        metrics.classification_error(predictions, y),
        *(np.var([1, 2, 6]), left_out, left_out / np.var([1, 2, 6])),
        ridge.fit(x, np.eye(3), 2).predict(x).diagonal(),
        *(stats.binom.sf(0, 11, 0.5**size) for size in (4, 10)),
    ]


def week3():
    column = np.array([2, 4, 4, 6])
    z = stats.zscore(column)
    u = inputs_with(4)[:, 0]
    covariance = 9 * np.ones((100, 100)) + np.eye(100)  # Of one person's rows.
    days = np.arange(1, 7)
    return [
        *(stats.zmap(7, column), line(column, 10 + 3 * z, 0)),
        *(line(c * u, c * u, 4)[0] for c in (1, 100)),
        ridge.fit(np.c_[u, u], 2.5 * u, 2).weights[0],
        *((covariance.mean() / 40) ** 0.5, (covariance[0, 0] / 4000) ** 0.5),
        ridge.leave_one_out(np.zeros((6, 1)), days, [1]),
        *(
            metrics.baseline_error(days[:3], days[3:]),
            metrics.baseline_error(days, [7, 8, 9]),
        ),
    ]


def week4():
    def log_p(parameters):
        rbm = RBM([parameters[:1]], parameters[1:2], parameters[2:])
        return -rbm.free_energy([1]) - exact_log_partition(rbm)

    start = np.log([4, 1, 0.5])
    rbm = RBM([start[:1]], start[1:2], start[2:])
    up = rbm.hidden_probabilities([[0], [1]])[:, 0]
    down = rbm.visible_probabilities([[0], [1]])[:, 0]
    step = np.c_[1 - up, up] @ np.c_[1 - down, down]
    of_weight, of_bias, _ = slope(log_p, start)
    return [
        *(np.exp(exact_log_partition(rbm)), np.exp(log_p(start)), up, down),
        *(step[::-1, 1], np.linalg.eigvals(step).min()),
        *(of_weight, up[1] - step[1, 1] * up[1], of_bias),
        optimize.brentq(lambda rate: abs(1 - 10 * rate) - 1, 0.1, 1),
        first(lambda updates: 0.9**updates < 0.01),
    ]


def week5():
    sizes, errors = [10, 20, 50, 100, 200], [6, 4.4, 3.1, 2.7, 2.6]
    idle = RBM([[1], [0]], [0], [0, 3]).free_energy([1])
    X = np.array([[2, 2], [-2, -2], [1, -1], [-1, 1]])
    ends = itertools.product(np.arange(4) - 0.5, repeat=2)
    labellings = {tuple(low < x < high for x in range(3)) for low, high in ends}
    return [
        sum((below + 1) * (above + 1) - 1 for below, above in [(784, 300), (300, 200)]),
        [5 * 3, sum(len([*itertools.product(range(5), repeat=n)]) for n in (1, 2, 3))],
        2 * 30_000 / 2000,
        [find_plateau(sizes, errors, tolerance) for tolerance in (0.05, 0.15)],
        RBM([[1]], [0], [0]).free_energy([1]) - idle,
        *(np.linalg.eigvalsh(X.T @ X)[::-1], *baselines.pca_errors(X, X, [1, 0])),
        [len(labellings), 2**3],
    ]


def week6():
    X = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]]
    a = np.repeat([1, 1, 0, 0], [55, 25, 10, 910])
    b = np.repeat([1, 0, 1, 0], [55, 25, 10, 910])
    error_of = partial(stats.sem, ddof=0)
    return [
        *(ridge.fit(X, [0, 1, 1, 0], 0).weights, line([0, 1, 2], [0, 0, 1], 0)[1]),
        *(100 * error_of(a), 1000 * (2 * error_of(a) / 0.005) ** 2),
        *(100 * np.hypot(error_of(a), error_of(b)), 100 * error_of(a - b)),
    ]


def week7():
    def loss(p):
        layers = [
            network.Layer(p[:4].reshape(2, 2), p[4:6], "relu"),
            network.Layer(p[None, 6:8], p[8:], "sigmoid"),
        ]
        return -np.log(network.forward(layers, np.array([[1, 2]]))[-1].item())

    start = np.array([1, -1, 0.5, 0.5, 0, 0, 2, 2, -3])
    gradient = slope(loss, start)
    losses = (lambda a: -np.log(1 - sigmoid(a[0])), lambda a: sigmoid(a[0]) ** 2 / 2)
    passed = stats.norm(0, 400**0.5 * 0.01).expect(np.square, lb=0)
    return [
        *(slope(lambda a: sigmoid(a[0]), 5), [slope(each, 5) for each in losses]),
        *(loss(start), gradient[6:8], gradient[:4], loss(start - 0.1 * gradient)),
        [(1.1**3 - 1) / 0.1, (1.1**3 - 0.9**3) / 0.2],
        *(passed, 0.01 / passed**0.5),
    ]


def week8():
    two, three = (np.linalg.lstsq([x], [5])[0] for x in ([1, 2], [1, 2, 2]))
    x = np.random.default_rng(0).normal(size=500)
    x -= x.mean()
    decayed = optimize.minimize_scalar(
        lambda w: np.mean((w * x - x) ** 2) / 2 + 0.005 * w**2
    ).x

    def shares(eigenvalue):
        w = 0
        for _ in range(10):
            w -= 0.1 * eigenvalue * (w - 1)
        return [w, ridge.degrees_of_freedom(inputs_with(eigenvalue), 1)]

    def predicted(floor):
        fit = np.polyfit(np.log([1000, 8000]), np.log([20 - floor, 10 - floor]), 1)
        return floor + np.exp(np.polyval(fit, np.log(64_000)))

    return [
        *(
            [*two, two @ two],
            three @ three,
            first(lambda updates: 0.999**updates < 0.5),
        ),
        optimize.brentq(lambda lam: line(x, x, lam)[0] - decayed, 0, 99),
        *(shares(0.1), shares(5), predicted(0), predicted(8)),
    ]


@pytest.mark.parametrize(
    "week", [week1, week2, week3, week4, week5, week6, week7, week8]
)
def test_every_result_of_a_solution_is_right(week):
    sheet, solutions = (
        (folder / f"{week.__name__}.md").read_text("utf-8")
        for folder in (FOLDER, FOLDER / "solutions")
    )
    titles = re.findall(r"(?m)^## .*", sheet)
    assert 4 <= len(titles) <= 5 and titles == re.findall(r"(?m)^## .*", solutions)
    for words, computed in zip(
        re.findall(r"\*\*(.+?)\*\*", solutions), week(), strict=True
    ):
        plain = re.sub(r"P\(v = 1\)|CD-1|(?<=\d),(?=\d)", "", words).replace("−", "-")
        numbers = re.findall(r"-?\d+(?:\.\d+)?", plain)
        for written, value in zip(numbers, np.ravel(computed), strict=True):
            decimals = len(written.partition(".")[2]) or 2
            assert abs(float(written) - value) <= 0.51 * 10**-decimals, words


def sheets_in(root, week):
    write_handout(root / "h.zip", root, week)
    with zipfile.ZipFile(root / "h.zip") as archive:
        names = [name for name in archive.namelist() if "course/problems/" in name]
    return sorted(name.partition("problems/")[2] for name in names)


def test_a_sheet_goes_out_with_its_lessons_and_no_solution_does(course):
    assert sheets_in(course, 2) == ["week1.html", "week2.html"]
    configure(course, "c.Course.weeks = [['01_closed_form', '12_backpropagation']]")
    assert sheets_in(course, None) == ["week7.html"]


def test_a_self_learner_gets_the_solutions_on_request(tmp_path):
    workspace_at(tmp_path).fill()
    assert len([*tmp_path.glob("problems/*.html")]) == 8
    assert not (tmp_path / "solutions").exists()
    workspace_at(tmp_path).fill(solutions=True)
    pages = [path.read_text("utf-8") for path in tmp_path.glob("**/problems/*.html")]
    assert len(pages) == 16 and not any("$" in page or "\\" in page for page in pages)
