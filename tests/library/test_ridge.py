import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV

from rbmlib import datasets, metrics, ridge, theory


def problem(n, d, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) + 2, rng.normal(size=n) + 5


@pytest.mark.parametrize("shape", [(30, 4), (5, 12), (2, 1), (400, 60)])
def test_path_agrees_with_scikit_learn(shape):
    X, y = problem(*shape)
    lams = [1e-3, 1, 1e4]
    for lam, model in zip(lams, ridge.path(X, y, lams), strict=True):
        peer = Ridge(alpha=lam).fit(X, y)
        assert_allclose(model.weights, peer.coef_, rtol=1e-8)
        assert_allclose(model.predict(X), peer.predict(X), rtol=1e-8)


def test_several_targets_agree_with_scikit_learn():
    X, Y = problem(30, 3)[0], problem(30, 3, seed=1)[0]
    assert_allclose(ridge.fit(X, Y, 2).predict(X), Ridge(alpha=2).fit(X, Y).predict(X))
    each = [ridge.leave_one_out(X, y, [0, 2]) for y in Y.T]
    assert_allclose(ridge.leave_one_out(X, Y, [0, 2]), np.mean(each, axis=0))


def test_longley_to_ten_digits(reference_data):
    table = np.loadtxt(reference_data / "longley.csv", delimiter=",", skiprows=1)
    model = ridge.fit(table[:, 1:], table[:, 0], 0)
    certified = [
        -3482258.63459582,
        15.0618722713733,
        -0.0358191792925910,
        -2.02022980381683,
    ]
    certified += [-1.03322686717359, -0.0511041056535807, 1829.15146461355]
    assert_allclose(np.r_[model.bias, model.weights], certified, rtol=1e-10)


def test_prostate_figures(reference_data):
    table = np.loadtxt(
        reference_data / "prostate.csv", delimiter=",", skiprows=1, dtype=str
    )
    X, y, train = (
        table[:, 1:9].astype(float),
        table[:, 9].astype(float),
        table[:, 10] == "T",
    )
    X = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    models = ridge.path(X[train], y[train], [0, 24])
    assert [
        round(metrics.squared_error(m.predict(X[~train]), y[~train]), 3) for m in models
    ] == [
        0.521,
        0.490,
    ]
    assert round(ridge.degrees_of_freedom(X[train], 24), 1) == 5.0


@pytest.mark.parametrize("shape", [(1, 3), (4, 9), (20, 3)])
def test_singular_systems_give_the_minimum_norm_solution(shape):
    X, y = problem(*shape)
    X[:, 1] = 0.1
    model = ridge.fit(X, y, 0)
    assert_allclose(
        model.weights, LinearRegression().fit(X - X[0], y).coef_, atol=1e-10
    )
    assert model.predict(X).mean() == pytest.approx(y.mean())


def test_a_lone_constant_input_gets_no_weight():
    model = ridge.fit(np.full((7, 1), 0.1), np.arange(7), 0)
    assert (model.bias, model.weights.tolist()) == (3, [0])


@pytest.mark.parametrize(
    "data",
    [
        problem(12, 3),
        problem(6, 10),
        problem(4, 3),
        problem(2, 2),
        datasets.make_polygons(90),
    ],
)
def test_leave_one_out_equals_refitting(data):
    X, y = data
    lams = [0, 1e-3, 1, 100]
    refits = [
        ridge.path(np.delete(X, i, 0), np.delete(y, i), lams) for i in range(len(y))
    ]
    errors = [
        [(m.predict(X[[i]])[0] - y[i]) ** 2 for m in models]
        for i, models in enumerate(refits)
    ]
    assert_allclose(ridge.leave_one_out(X, y, lams), np.mean(errors, axis=0), rtol=1e-6)


def test_degrees_of_freedom_are_the_trace_of_the_hat_matrix():
    X, _ = problem(9, 4)
    trace = sum(Ridge(alpha=3).fit(X, unit).predict(X) @ unit for unit in np.eye(9))
    assert ridge.degrees_of_freedom(X, 3) == pytest.approx(trace - 1)
    assert_allclose(ridge.degrees_of_freedom(X, [0, 3]), [4, trace - 1])


@pytest.mark.filterwarnings("error")
def test_negative_lambda_is_reported_only_when_there_is_no_minimum():
    X, y = [[-1.0], [1.0]], [-1.0, 1.0]  # w = 2 / (2 + λ)
    assert ridge.fit(X, y, -1).weights == pytest.approx([2])
    with pytest.warns(ridge.NoMinimumWarning, match="unbounded below"):
        assert ridge.fit(X, y, -3).weights == pytest.approx([-2])
    with pytest.raises(ValueError, match="singular"):
        ridge.fit(X, y, -2)
    with pytest.warns(ridge.NoMinimumWarning):
        ridge.fit(*problem(3, 5), -1e-6)


@pytest.mark.parametrize(
    ("X", "y", "lam", "cause"),
    [
        ([[1], [np.nan]], [1, 2], 1, r"X holds NaN at index \[1, 0\]"),
        ([[1], [2]], [1, np.inf], 1, "y holds an infinite"),
        (np.empty((0, 2)), [], 1, "X is empty"),
        ([[1], [2]], [1, 2, 3], 1, "2 rows but y has 3"),
        ([[1], [2]], [[1], [2]], 1, "ravel"),
        ([1, 2], [1, 2], 1, "examples, inputs"),
        ([[1], [2, 3]], [1, 2], 1, "equal length"),
        ([[1], [2]], [1, 2], np.nan, "λ holds NaN"),
        ([[1], [2]], [1, 2], [1, 2], "ridge.path"),
    ],
)
def test_bad_input_names_its_cause(X, y, lam, cause):
    with pytest.raises(ValueError, match=cause):
        ridge.fit(X, y, lam)


def test_metrics():
    assert metrics.squared_error([1, 2], [0, 5]) == 5
    assert metrics.classification_error([0.5, 0.49, 1.7, -1], [1, 1, 1, 0]) == 0.25
    assert (
        metrics.classification_error([[0.1, 0.2], [0.3, 0.2]], [[0, 1], [0, 1]]) == 0.5
    )
    for predictions, y, cause in [
        ([[1], [0]], [1, 0], "ravel"),
        ([1], [1, 0], "shape"),
        ([1], [-1], "0 and 1"),
    ]:
        with pytest.raises(ValueError, match=cause):
            metrics.classification_error(predictions, y)


def within_sampling_error(draws, expected):
    draws = np.array(draws)
    return np.all(
        abs(draws.mean(axis=0) - expected) < 4 * draws.std(axis=0) / np.sqrt(len(draws))
    )


def test_theory_agrees_with_simulation():
    rng, w_star, sigma = np.random.default_rng(0), np.array([1.0, -2.0]), 1.5

    def true_error(model):
        return sigma**2 + model.bias**2 + np.sum((model.weights - w_star) ** 2)

    draws = []
    for _ in range(3000):
        X, y = datasets.make_linear(12, w_star, sigma=sigma, seed=rng)
        model = ridge.fit(X, y, 0)
        draws.append([metrics.squared_error(model.predict(X), y), true_error(model)])
    assert within_sampling_error(draws, theory.least_squares_errors(12, 2, sigma))

    X, lams = X + 1, [0, 3, 30]
    draws = [
        list(
            map(true_error, ridge.path(X, X @ w_star + rng.normal(0, sigma, 12), lams))
        )
        for _ in range(3000)
    ]
    assert within_sampling_error(
        draws, sigma**2 + sum(theory.ridge_error_parts(X, w_star, sigma, lams))
    )


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("rbmlib", "matplotlib IPython ipywidgets rbmcourse"),
        ("rbmcourse.checks", "nbgrader"),
    ],
)
def test_imports_run_one_way(module, absent):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert module in loaded
    assert not set(absent.split()) & set(loaded)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("scale", "shift"), [(1, 273.15), (1.8, 32), (0.001, 1e3), (-1, 1e4)]
)
def test_a_column_repeated_in_other_units_gets_the_smallest_weights(
    dtype, scale, shift
):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        c = rng.normal(20, 1, 30)
        y, X = 2 * c + rng.normal(size=30), np.c_[c, scale * c + shift].astype(dtype)
        smallest = np.polyfit(c, y, 1)[0] * np.array([1, scale]) / (1 + scale**2)
        assert_allclose(
            ridge.fit(X, y, 0).weights,
            smallest,
            atol=1e-7 if dtype is np.float64 else 1e-3,
        )
        assert ridge.degrees_of_freedom(X, 0) == pytest.approx(1)


def test_a_small_input_beside_a_huge_one_is_not_taken_for_rounding():
    rng = np.random.default_rng(0)
    X = np.c_[1.7e15 + 1000 * rng.permutation(40), 1e-3 * rng.normal(size=40)]
    assert_allclose(ridge.fit(X, 5 * X[:, 1], 0).weights, [0, 5], atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_many_rows_take_one_copy_and_give_the_same_model(dtype):
    X, y = problem(60_000, 30)
    X = np.c_[X, X[:, 0]].astype(dtype)
    tracemalloc.start()
    model = ridge.fit(X, y, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.7 * X.size * 8
    assert_allclose(
        model.weights,
        Ridge(alpha=3, solver="svd").fit(X.astype(float), y).coef_,
        atol=1e-10,
    )
    peer = RidgeCV([3], store_cv_results=True).fit(X.astype(float), y)
    assert_allclose(ridge.leave_one_out(X, y, [3]), peer.cv_results_.mean())
