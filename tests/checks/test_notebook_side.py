import numpy as np
import pytest

from rbmcourse.checks import hint
from rbmcourse.checks.notebook import CheckFailed
from support import Graded, cell, master, release, run_cell, solved, without_experiments


@pytest.fixture
def notebook():
    namespace = {}
    exec(cell(master(), "setup").source, namespace)
    return namespace


def test_an_unknown_mistake_shows_a_small_input_with_expected_and_actual(notebook):
    with pytest.raises(CheckFailed) as failure:
        exec(
            "def predict(theta, X): return X @ theta[1:] + 7\ncheck('predict')",
            notebook,
        )
    shown = dict(
        part.split(" = ", 1)
        for part in str(failure.value).split("\n  ")
        if " = " in part
    )
    theta, expected = eval(shown["theta"]), eval(shown["expected"])
    actual = eval(shown["actual  "].partition("\n")[0])
    assert len(expected) == 3
    assert np.subtract(actual, expected) == pytest.approx([7 - theta[0]] * 3)


def test_a_missing_function(notebook):
    with pytest.raises(CheckFailed, match="Run the cell that defines it"):
        exec("check('predict')", notebook)


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        ("check('fit_rige')", "fit_ridge"),
        ("hint('Add Ones')", "add_ones"),
        ("check('classif')", "classify"),
    ],
)
def test_a_mistyped_name_gets_one_line_with_the_nearest(notebook, call, meant):
    with pytest.raises(ValueError) as failure:
        exec(call, notebook)
    (line,) = failure.value._render_traceback_()
    assert line.endswith(f'Did you mean "{meant}"?') and len(line) < 80


RESIDUALS = (
    "A = np.c_[np.ones(len(X)), X]; r = A @ theta - y; w = np.r_[0, theta[1:]]; return "
)


@pytest.mark.parametrize(
    ("name", "body", "said", "not_said"),
    [
        ("add_ones", "return np.insert(X, 0, 1)", ["flat"], "squeeze"),
        (
            "criterion",
            RESIDUALS + "np.array([r @ r + lam * w @ w])",
            ["right numbers"],
            "running total",
        ),
        (
            "criterion",
            RESIDUALS + "np.mean(r**2) + lam * theta @ theta",
            ["penalised bias, and mean instead of sum"],
            "factor",
        ),
        (
            "gradient",
            RESIDUALS + "A.T @ r + lam * theta",
            ["penalised bias, and missing factor of 2"],
            "mean",
        ),
        (
            "gradient",
            RESIDUALS + "2 * A.T @ r / len(y) + lam * w",
            ["mean instead of sum, and factor of 2 on one term"],
            "bias",
        ),
        ("gradient", RESIDUALS + "2 * A.T @ r + 7 * lam * w**3", [], "two mistakes"),
    ],
)
def test_likely_first_attempts(notebook, name, body, said, not_said):
    arguments = "X" if name == "add_ones" else "theta, X, y, lam"
    with pytest.raises(CheckFailed) as failure:
        exec(f"def {name}({arguments}): {body}\ncheck('{name}')", notebook)
    card = str(failure.value).partition("With this input")[0]
    assert all(words in card for words in said) and not_said not in card, card


def test_a_misused_helper_is_named_in_the_students_terms(notebook):
    answer = (
        "def train_test_errors(A, a, B, b, lam): return predict(A, fit_ridge(A, a, "
        "lam))"
    )
    with pytest.raises(CheckFailed, match="`predict` cannot use the arguments"):
        exec(answer + "\ncheck('train_test_errors')", notebook)


def test_hints_come_one_at_a_time(capsys):
    counts = []
    for _ in range(4):
        hint("gradient")
        counts.append(capsys.readouterr().out.count("Hint "))
    assert counts == [1, 2, 3, 3]


def test_hint_and_check_take_the_function_itself(notebook, capsys):
    run_cell(
        cell(master(), "predict").source + "\nhint(predict)\ncheck(predict)", notebook
    )
    said = capsys.readouterr().out
    assert "Hint 1 of 2" in said and "✓ predict" in said


def test_stand_ins_replace_only_what_has_not_passed_and_only_for_a_while(
    notebook, capsys
):
    counted = (
        "calls = []\ndef classify(p):\n    calls.append(len(p))\n    return p >= 0.5\n"
    )
    run_cell(counted + "def add_ones(X): return 'mine'", notebook)
    run_cell(
        "with stand_ins(): inside = add_ones(np.zeros((1, 1))), classify(np.ones(77))",
        notebook,
    )
    assert notebook["inside"][0].tolist() == [[1, 0]] and notebook["calls"][-1] == 77
    assert notebook["add_ones"](0) == "mine" and "predict" not in notebook
    assert "here for: add_ones." in capsys.readouterr().out


def test_after_a_restart_a_stand_in_says_so(notebook, capsys):
    run_cell(
        "with stand_ins(): squared_error(predictions=np.ones(2), y=np.zeros(2))",
        notebook,
    )
    assert "stand-ins are used here for: squared_error" in capsys.readouterr().out


def test_a_stand_in_takes_the_keywords_of_the_students_own_signature(notebook):
    run_cell("def squared_error(p, truth): return 0", notebook)
    run_cell(
        "with stand_ins(): result = squared_error(truth=np.zeros(2), p=np.full(2, "
        "3.0))",
        notebook,
    )
    assert notebook["result"] == 9


def test_making_up_for_a_wrong_helper_does_not_pass(notebook):
    run_cell("def squared_error(p, y): return np.sum((p - y) ** 2)", notebook)
    run_cell(
        "def train_test_errors(A, a, B, b, lam):\n"
        "    theta = fit_ridge(A, a, lam)\n"
        "    return [squared_error(predict(theta, X), y) / len(y) for X, y in [(A, "
        "a), (B, b)]]",
        notebook,
    )
    with pytest.raises(
        CheckFailed,
        match=r"(?s)divided by the number of rows.*course's .*`squared_error`",
    ):
        run_cell("check('train_test_errors')", notebook)


def test_two_right_functions_that_do_not_fit_together_still_run(capsys):
    hw3, namespace = master("hw3_topology"), {}
    for name in ("setup", "go_up", "go_down", "reconstruction_error"):
        run_cell(cell(hw3, name).source, namespace)
    run_cell(
        "def plateau(sizes, errors, tolerance):\n"
        "    return sizes[np.argmax(errors <= errors.min() + tolerance * (errors[0] - "
        "errors.min()))]\ndef greedy_search(train, validation, sizes, n_layers, "
        "tolerance, fit_layer):\n    stack, rows = [], []\n"
        "    for _ in range(n_layers):\n"
        "        fitted = [fit_layer(go_up(stack, train), size) for size in sizes]\n"
        "        rows.append([reconstruction_error([*stack, layer], validation) for "
        "layer in fitted])\n        stack.append(fitted[sizes.index(plateau(sizes, "
        "rows[-1], tolerance))])\n    return [len(c) for _, _, c in stack], rows\n"
        "check('plateau'), check('greedy_search')\n"
        "fit = lambda data, size: (np.eye(size, len(data.T)), np.zeros(len(data.T)), "
        "np.zeros(size))\nwith stand_ins(): chosen, errors = greedy_search(np.eye(3), "
        "np.eye(3), [1, 2], 2, 0.1, fit)",
        namespace,
    )
    said = capsys.readouterr().out
    assert (
        "fails with your own" in said
        and "A list has no `min`" in said
        and "stand-ins" not in said
    )
    assert namespace["errors"].shape == (2, 2)


def test_an_experiment_gets_an_array_from_a_function_that_passed_with_a_list(notebook):
    run_cell("def classify(p): return [int(x >= 0.5) for x in p]", notebook)
    run_cell(
        "with stand_ins(): share = classify(np.array([0.1, 0.9])).mean()", notebook
    )
    assert notebook["share"] == 0.5


def test_a_slow_right_answer_passes_with_a_warning_and_is_stood_in_for(
    notebook, capsys, monkeypatch
):
    monkeypatch.setattr("rbmcourse.checks.judging._TOO_SLOW", -1)
    run_cell(cell(master(), "classify").source + "\ncheck('classify')", notebook)
    run_cell("with stand_ins(): classify(np.ones(2))", notebook)
    said = capsys.readouterr().out
    assert (
        "✓ classify" in said
        and "it is slow" in said
        and "Too slow, so working stand-ins" in said
    )


def test_a_stand_in_or_a_library_function_is_not_an_answer(notebook):
    exec("with stand_ins(): kept = predict", notebook)
    for code in ["predict = kept", "def predict(theta, X): return kept(theta, X)"]:
        with pytest.raises(CheckFailed, match=r"ready-made|not attempted"):
            exec(code + "\ncheck('predict')", notebook)


def test_memorising_the_visible_check_earns_nothing(notebook):
    key = "float(p[0] + np.pi * y[0] + len(y))"
    spy = (
        f"seen = {{}}\ndef squared_error(p, y): return seen.setdefault({key}, "
        "float(np.mean((p - y) ** 2)))"
    )
    exec(spy + "\ncheck('squared_error')", notebook)
    memorised = f"def squared_error(p, y): return {notebook['seen']}[{key}]"
    exec(memorised + "\ncheck('squared_error')", notebook)
    graded = Graded(
        without_experiments(solved(squared_error=memorised)),
        without_experiments(release()),
    )
    assert graded.mistakes == {"squared_error": "fails on fresh inputs"}
    assert not graded.result.outcomes["check_squared_error"].verdict.evidence


EXPERIMENT = (
    "with stand_ins(): errors = error_curves(X := np.eye(7), X[0], X, X[1], [1.0])"
)


@pytest.mark.parametrize("changed", ["fit_ridge", "helper", "NOISY"])
def test_an_experiment_runs_the_code_that_is_there_now(notebook, capsys, changed):
    for name in (
        "add_ones",
        "fit_ridge",
        "predict",
        "squared_error",
        "train_test_errors",
        "error_curves",
    ):
        run_cell(cell(master(), name).source, notebook)
    quiet = cell(master(), "fit_ridge").source
    run_cell(
        "NOISY = True\ndef helper(X):\n    if NOISY and len(X) == 7: print('old code')",
        notebook,
    )
    run_cell(
        quiet.replace("    X1 =", "    helper(X)\n    X1 =")
        + "\ncheck('error_curves')",
        notebook,
    )
    run_cell(EXPERIMENT, notebook)
    assert "old code" in capsys.readouterr().out
    run_cell(
        {"fit_ridge": quiet, "helper": "def helper(X): pass", "NOISY": "NOISY = False"}[
            changed
        ],
        notebook,
    )
    run_cell(EXPERIMENT, notebook)
    assert capsys.readouterr().out == ""


def test_a_helper_that_is_mended_takes_the_stand_ins_place(notebook, capsys):
    run_cell(cell(master(), "predict").source + "\ncheck('predict')", notebook)
    run_cell(
        "def add_ones(X):\n    print('mine', len(X))\n"
        "    return np.c_[np.ones(len(X)), X]",
        notebook,
    )
    run_cell("with stand_ins(): predict(np.ones(2), np.ones((77, 1)))", notebook)
    assert "mine 77" in capsys.readouterr().out
