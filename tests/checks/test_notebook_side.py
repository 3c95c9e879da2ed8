import numpy as np
import pytest

from rbmcourse.checks import CheckFailed, hint
from support import cell, grade, master, mistakes, release, solved, without_experiments


@pytest.fixture
def notebook():
    namespace = {}
    exec(cell(master(), "setup").source, namespace)
    return namespace


def test_an_unknown_mistake_shows_a_small_input_with_expected_and_actual(notebook):
    with pytest.raises(CheckFailed) as failure:
        exec("def predict(theta, X): return X @ theta[1:] + 7\ncheck('predict')", notebook)
    shown = dict(part.split(" = ", 1) for part in str(failure.value).split("\n  ") if " = " in part)
    theta, expected = eval(shown["theta"]), eval(shown["expected"])
    actual = eval(shown["actual  "].partition("\n")[0])
    assert len(expected) == 3
    assert np.subtract(actual, expected) == pytest.approx([7 - theta[0]] * 3)


def test_a_missing_function_and_a_misspelt_exercise(notebook):
    with pytest.raises(CheckFailed, match="Run the cell that defines it"):
        exec("check('predict')", notebook)
    with pytest.raises(ValueError, match="fit_ridge"):
        exec("check('fit')", notebook)


def test_a_misused_helper_is_named_in_the_students_terms(notebook):
    answer = "def train_test_errors(A, a, B, b, lam): return predict(A, fit_ridge(A, a, lam))"
    with pytest.raises(CheckFailed, match="`predict` cannot use the arguments"):
        exec(answer + "\ncheck('train_test_errors')", notebook)


def test_hints_come_one_at_a_time(capsys):
    counts = []
    for _ in range(4):
        hint("gradient")
        counts.append(capsys.readouterr().out.count("Hint "))
    assert counts == [1, 2, 3, 3]


def test_stand_ins_replace_only_what_has_not_passed_and_only_for_a_while(notebook, capsys):
    exec(cell(master(), "classify").source + "\ncheck('classify')\ndef add_ones(X): return 'mine'", notebook)
    exec("with stand_ins(): inside = add_ones(np.zeros((1, 1))), classify", notebook)
    assert notebook["inside"][0].tolist() == [[1, 0]] and notebook["inside"][1] is notebook["classify"]
    assert notebook["add_ones"](0) == "mine" and "predict" not in notebook
    assert "here for: add_ones." in capsys.readouterr().out


def test_a_stand_in_or_a_library_function_is_not_an_answer(notebook):
    exec("with stand_ins(): kept = predict", notebook)
    for code in ["predict = kept", "def predict(theta, X): return kept(theta, X)"]:
        with pytest.raises(CheckFailed, match="ready-made"):
            exec(code + "\ncheck('predict')", notebook)


def test_memorising_the_visible_check_earns_nothing(notebook):
    spy = "seen = {}\ndef squared_error(p, y): return seen.setdefault(p[0], float(np.mean((p - y) ** 2)))"
    exec(spy.replace("p[0]", "len(p)") + "\ncheck('squared_error')", notebook)
    memorised = f"def squared_error(predictions, y): return {notebook['seen']}[len(y)]"
    exec(memorised + "\ncheck('squared_error')", notebook)
    graded = grade(without_experiments(solved(squared_error=memorised)), without_experiments(release()))
    assert mistakes(graded) == {"squared_error": "fails on fresh inputs"}
    assert "[" not in cell(graded, "check_squared_error").outputs[0].evalue
