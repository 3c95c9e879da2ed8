"""The Colab editions, in an environment with Colab's versions of the packages.

Colab itself is not tried.
"""

import json
import os
import subprocess
import sys
import zipfile

import nbclient
import nbformat
import pytest
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell

from rbmcourse import kit
from rbmcourse.authoring import colab, outgoing
from rbmcourse.course_folder.settings import load_course
from rbmcourse.notebook.cells import grade_id
from rbmcourse.notebook.parsing import parse_notebook
from support import ASSIGNMENTS, Graded, release, run, solved

pytestmark = pytest.mark.slow
PYTHON = kit.ROOT / ".venv" / "colab" / "bin" / "python"
LESSONS = sorted(path.name for path in kit.ROOT.glob("notebooks/*.ipynb"))
# This tries the packages' versions, and not the lessons' results, so training is cut short.
TRAIN_BRIEFLY = """
def train_briefly():
    from itertools import islice
    from rbmlib import training
    from rbmlib.plumbing import networks

    of_rbms, of_networks = training._batches, networks.batches
    training._batches = lambda *arguments: islice(of_rbms(*arguments), 100)
    networks.batches = lambda *arguments: islice(of_networks(*arguments), 100)

train_briefly()
"""
MOVE_A_SLIDER = """
import gc, ipywidgets, rbmlib.widgets
for explorer in [thing for thing in gc.get_objects() if isinstance(thing, rbmlib.widgets.Explorer)]:
    before, slider = explorer.png, explorer.sliders[0]
    slider.index = 0 if slider.index else len(slider.options) - 1
    assert explorer.png != before
assert ipywidgets.__version__ == "7.7.1" and not importlib.util.find_spec("nbgrader")
assert "installed" in rbmlib.__file__
"""


@pytest.fixture(scope="module")
def editions():
    material = outgoing.checked(load_course(kit.ROOT), is_public=True)
    return dict(colab.files(material, {}))


@pytest.fixture
def in_colab(editions, tmp_path, monkeypatch, require):
    """Runs a notebook.

    Its first cell installs the wheel, into a folder of this test's own.
    """
    require(PYTHON.exists(), "there is no .venv/colab, which .ci/run makes")
    (tmp_path / "installed").mkdir()
    (tmp_path / colab.WHEEL).write_bytes(editions[colab.WHEEL])
    spec = {
        "argv": [str(PYTHON), "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "language": "python",
    }
    spec["env"] = dict.fromkeys(
        ["PIP_TARGET", "PYTHONPATH"], str(tmp_path / "installed")
    )
    spec["env"] |= {"PIP_NO_INDEX": "1", "IPYTHONDIR": str(tmp_path)}
    (tmp_path / "kernels" / "colab").mkdir(parents=True)
    (tmp_path / "kernels/colab/kernel.json").write_text(
        json.dumps(spec | {"display_name": "c"}), encoding="utf-8"
    )
    monkeypatch.setenv("JUPYTER_PATH", os.fspath(tmp_path))

    def execute(notebook):
        nbclient.execute(
            notebook,
            cwd=str(tmp_path),
            kernel_name="colab",
            timeout=900,
            store_widget_state=False,
            force_raise_errors=True,  # Colab may not honour raises-exception.
        )
        return [output for cell in notebook.cells for output in cell.get("outputs", [])]

    return execute


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_runs_and_its_sliders_redraw(name, editions, in_colab):
    notebook = nbformat.reads(editions[name].decode(), 4)
    assert "](diagrams/" not in editions[name].decode()
    assert "image/svg" not in editions[name].decode()
    notebook.cells.insert(1, new_code_cell(TRAIN_BRIEFLY))
    notebook.cells.append(new_code_cell(MOVE_A_SLIDER))
    shown = [output.get("data", {}) for output in in_colab(notebook)]
    assert any("application/vnd.jupyter.widget-view+json" in data for data in shown)
    assert any("rbmcourse-card" in data.get("text/html", "") for data in shown)


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_run_all_reaches_the_end_of_an_untouched_assignment(name, editions, in_colab):
    notebook = nbformat.reads(editions[f"{name}.ipynb"].decode(), 4)
    notebook.cells.append(new_code_cell("print('The end')"))
    outputs = in_colab(notebook)
    assert outputs[-1].text == "The end\n"
    assert "error" not in [output.output_type for output in outputs]


def test_an_error_is_shown_there_and_an_interrupt_stops_the_run(editions, in_colab):
    notebook = nbformat.reads(editions["hw1_ridge.ipynb"].decode(), 4)
    sources = [
        notebook.cells[0].source,  # Students run it more than once.
        "from rbmcourse.checks import check",
        "def classify(predictions): return predictions >= 0.5",
        "1 / 0\nprint('Not reached')\ndef classify(predictions): pass",
        "check('classify')",
        "if True:\n    raise NotImplementedError()",
        "raise KeyboardInterrupt",
    ]
    notebook.cells[1:] = map(new_code_cell, sources)
    with pytest.raises(CellExecutionError, match="KeyboardInterrupt"):
        in_colab(notebook)
    (failure,), (card,), (stub,) = (cell.outputs for cell in notebook.cells[-4:-1])
    assert failure.name == "stderr" and "ZeroDivisionError" in failure.text
    assert card.data["text/plain"].startswith("✗ classify")
    assert stub.text == "This is not written yet.\n"


def test_an_assignment_is_checked_there_and_gets_the_same_grade(editions, in_colab):
    work = solved(classify="def classify(predictions): return predictions > 0.5")
    notebook = nbformat.reads(editions["hw1_ridge.ipynb"].decode(), 4)
    assert [grade_id(cell) for cell in notebook.cells[1:]] == [
        grade_id(cell) for cell in work.cells
    ]
    notebook.cells[1:] = work.cells
    said = "\n".join(
        output.get("data", {}).get("text/plain", "") for output in in_colab(notebook)
    )
    assert "✗ classify: 0.5 put in class 0" in said and "Autograded: 4.75 / 5." in said

    saved = json.loads(nbformat.writes(notebook)) | {
        "nbformat_minor": 0,
        "metadata": {"colab": {}},
    }
    # At its worst, Colab keeps neither ids nor metadata.
    for number, cell in enumerate(saved["cells"]):
        cell.update(metadata={"id": f"c{number}"}), cell.pop("id")
    graded = Graded(
        parse_notebook(json.dumps(saved).encode(), "hw1_ridge.ipynb"), release()
    )
    assert sum(graded.scores.values()) == 4.75 and graded.mistakes == {
        "classify": "0.5 put in class 0"
    }
    assert "CHECK" not in graded.notes and not any(
        "%pip" in cell.source for cell in graded.notebook.cells
    )


def test_the_handout_has_the_editions_and_a_wheel_with_no_master_and_no_demands(
    course,
    tmp_path,
):
    output = tmp_path / "handout.zip"
    run("rbmcourse", "handout", "--colab", "--output", output, cwd=course)
    with zipfile.ZipFile(tmp_path / "handout.zip") as handout:
        assert {*LESSONS, "hw3_topology.ipynb"} < set(handout.namelist())
        handout.extract(colab.WHEEL, tmp_path)
    with zipfile.ZipFile(tmp_path / colab.WHEEL) as wheel:
        everything = b"".join(map(wheel.read, wheel.namelist()))
    assert not any(
        words in everything
        for words in (b"BEGIN SOLUTION", b"Model answer", b"Requires-Dist")
    )
    imported = (
        f"import sys; sys.path.insert(0, {str(tmp_path / colab.WHEEL)!r}); import "
        "rbmcourse.grading"
    )
    assert (
        subprocess.run([sys.executable, "-c", imported], capture_output=True).returncode
        == 1
    )
