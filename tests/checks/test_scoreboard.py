"""What a student sees in a real kernel: Run All, a syntax error, and the
hand-in check.
"""

import nbclient
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from rbmcourse.checks import scoreboard
from rbmcourse.runner import preview
from support import cell, master, release, run, solved

SETUP = cell(master(), "setup").source


def shown(sources, folder):
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    nbclient.execute(notebook, cwd=str(folder), allow_errors=True)
    return [
        "\n".join(o.get("data", {}).get("text/plain", "") for o in c.outputs)
        for c in notebook.cells
    ]


def test_after_a_syntax_error_the_older_function_is_not_judged(tmp_path):
    right, check = cell(master(), "classify").source, "check('classify')"
    said = shown(
        [
            SETUP,
            right,
            check,
            "def classify(p):\n    return (p > 0",
            check,
            right,
            check,
        ],
        tmp_path,
    )
    assert said[2] == said[6] == "✓ classify: correct."
    assert "syntax error" in said[4] and "Line 2" in said[4]


@pytest.mark.slow
def test_run_all_reaches_the_end_of_an_untouched_assignment(tmp_path):
    notebook = release("hw2_rbm")
    nbclient.execute(notebook, cwd=str(tmp_path))
    assert "Autograded: 0 /" in notebook.cells[-1].outputs[0].data["text/plain"]


def test_with_no_file_it_judges_the_kernel(tmp_path):
    said = shown([SETUP, cell(master(), "classify").source, "scoreboard()"], tmp_path)[
        -1
    ]
    assert "No saved file" in said and "Autograded: 0.25 /" in said


@pytest.mark.slow
def test_it_gives_what_the_command_gives_for_the_saved_file(tmp_path):
    notebook = solved(
        predict="def predict(theta, X):\n    return (X @ theta",
        plot_gap="# Figure 3\nplt.plot(undefined_name)",
        proof="",
    )
    nbformat.write(notebook, tmp_path / "hw1_ridge.ipynb")
    printed = run("rbmcourse", "check", "hw1_ridge.ipynb", cwd=tmp_path, expect=1)
    lines = {line.split()[0]: line for line in printed.splitlines() if line.strip()}
    assert "syntax error" in lines["predict"] and "Line 2 of its cell" in printed
    assert (
        "crashes with NameError" in lines["plot_gap"]
        and "not written" in lines["plot_u_curve"]
    )
    assert "left blank" in lines["proof"]
    said = shown([SETUP, "scoreboard()"], tmp_path)[-1]
    assert "as it was saved at" in said and printed.partition("\n\n")[2].strip() in said


def test_it_does_nothing_under_grading(tmp_path, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert shown([SETUP, "scoreboard()"], tmp_path)[-1] == ""


def test_an_unexpected_error_gives_a_card_and_no_traceback(
    tmp_path, monkeypatch, capsys
):
    def fail(*_arguments, **_options):
        raise KeyError("an accident")

    nbformat.write(release(), tmp_path / "hw1_ridge.ipynb")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(preview, "preview", fail)
    scoreboard()
    said = capsys.readouterr().out
    assert "could not be checked" in said and "an accident" in said
