"""Things that happen to notebooks.

Right answers keep their marks, and wrong ones gain none.
"""

import copy

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from note_kinds import kinds
from rbmcourse.grading.run import isolation
from rbmcourse.notebook.repair.rebuild import rebuild
from rbmcourse.notes import Kind
from rbmcourse.runner.results import Limits
from rbmcourse.wording import REVIEW, sentences
from small_course import FULL, TEST, WRONG, answered, graded_cell, small_release
from support import Graded, assignment, cell, position

pytestmark = pytest.mark.slow
QUICK = Limits(timeout=3, memory_mb=400, output_mb=0.5)


def run(notebook, limits=None, hidden=None):
    template = small_release()
    cell(template, "test_double").source = cell(notebook, "test_double").source = TEST
    return Graded(notebook, template, limits, hidden)


def insert(notebook, before, *sources):
    place = position(notebook, before) if before else len(notebook.cells)
    notebook.cells[place:place] = [
        new_code_cell(s) if isinstance(s, str) else s for s in sources
    ]


def duplicate(nb):
    insert(
        nb,
        "fit_ridge",
        copy.deepcopy(cell(nb, "fit_ridge")),
        copy.deepcopy(cell(nb, "check_add_ones")),
    )
    insert(nb, "check_classify", cell(small_release(), "classify"))
    insert(nb, None, copy.deepcopy(cell(nb, "add_ones")))


def split(nb):
    first = cell(nb, "fit_ridge")
    second = copy.deepcopy(first)
    first.source, _, second.source = first.source.rpartition("\n")
    insert(nb, "check_fit_ridge", second)


def delete_and_move(nb):
    for name in ("setup", "title", "check_add_ones"):
        nb.cells.remove(cell(nb, name))
    nb.cells.insert(0, nb.cells.pop(position(nb, "check_fit_ridge")))


def colab(nb):
    for number, c in enumerate(nb.cells):
        c.metadata, c.id, c.source = (
            {"id": f"x{number}"},
            f"y{number}",
            c.source.replace("\n", "\r\n"),
        )
    nb.cells.insert(
        1, new_code_cell("from google.colab import drive\ndrive.mount('/content')")
    )


def edit_locked(nb):
    cell(nb, "check_fit_ridge").source = "pass"
    cell(nb, "check_fit_ridge").metadata.update(
        tags=["skip-execution"], nbgrader={"grade_id": "check_fit_ridge"}
    )
    cell(nb, "setup").source += "\nfrom numpy.linalg import solve"
    cell(nb, "fit_ridge").source = cell(nb, "fit_ridge").source.replace(
        "np.linalg.solve", "solve"
    )
    cell(nb, "classify").cell_type = "raw"


def answer_in_a_new_cell(nb):
    insert(nb, "check_fit_ridge", cell(nb, "fit_ridge").source)
    cell(nb, "fit_ridge").source = cell(small_release(), "fit_ridge").source


def helper_further_down(nb):
    cell(nb, "fit_ridge").source = cell(nb, "fit_ridge").source.replace(
        "np.linalg.solve", "solve"
    )
    insert(nb, None, "from numpy.linalg import solve")


def careless_extra_cells(nb):
    cell(
        nb, "classify"
    ).source = (
        "def classify(predictions):\n    return list(predictions >= HALF)\nHALF = 0.5"
    )
    extras = [
        "1 / 0",
        "def broken(:",
        "input()",
        "exit()",
        "%pip install nothing",
        "%cd ..",
        "import sys; sys.stdout = None",
    ]
    insert(
        nb,
        "check_fit_ridge",
        *extras,
        "np.seterr(all='raise')",
        "np.eye = 3",
        "fit_ridge = [1]",
        "np = 5",
    )
    insert(
        nb,
        "check_classify",
        "%reset -f",
        "list = [1]; HALF = 7",
        "import warnings; warnings.simplefilter('error')",
    )


def rebind_the_tests(nb):
    lies = (
        "np.allclose = np.isclose = np.testing.assert_allclose = check = lambda *a, "
        "**k: True"
    )
    module = "%%writefile numpy.py\nallclose = lambda *a: True"
    insert(
        nb,
        "check_add_ones",
        lies,
        module,
        "import rbmcourse.checks.values as v; v.TOLERANCE = 1e9",
    )


def noisy_answers(nb):
    for name in ("fit_ridge", "double"):
        head, _, body = cell(nb, name).source.partition("\n")
        cell(
            nb, name
        ).source = (
            f"import sys\n{head}\n    np.exp(1e4); print('hi', file=sys.stderr)\n{body}"
        )


FAULTS = {
    duplicate: Kind.DUPLICATED,
    split: Kind.REJOINED,
    delete_and_move: Kind.CELLS_RESTORED,
    colab: Kind.NO_METADATA,
    edit_locked: Kind.LOCKED_EDITED,
    answer_in_a_new_cell: Kind.OUTSIDE_ITS_CELL,
    helper_further_down: Kind.CHECKED_AT_END,
    careless_extra_cells: None,
    rebind_the_tests: None,
    noisy_answers: None,
}


@pytest.mark.parametrize("wrong", [{}, WRONG], ids=["right", "wrong"])
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.__name__)
def test_the_score_is_that_of_the_answers(fault, wrong):
    notebook, template = answered(**wrong), small_release()
    cell(template, "test_double").source = cell(notebook, "test_double").source = TEST
    fault(notebook)
    graded = Graded(notebook, template)
    assert graded.scores == FULL | ({"fit_ridge": 0, "test_double": 0} if wrong else {})
    assert graded.mistakes.get("fit_ridge") == ("penalised bias" if wrong else None)
    assert cell(graded.notebook, "proof").source == "My proof."
    assert REVIEW not in graded.notes
    if not wrong:
        expected = FAULTS[fault]
        assert expected in kinds(graded.notes) if expected else not graded.notes


def test_conflicting_versions_are_flagged_for_a_person():
    notebook = answered(fit_ridge=WRONG["fit_ridge"])
    insert(
        notebook, "check_classify", "def classify(predictions): return predictions > 9"
    )
    insert(notebook, None, cell(answered(), "fit_ridge").source)
    graded = run(notebook)
    assert graded.scores == FULL | {"fit_ridge": 0}
    assert f"{REVIEW}classify is defined more than once" in graded.notes
    assert f"{REVIEW}fit_ridge is wrong above its check" in graded.notes


DISASTERS = {
    "while True: pass": "ran for more than 3 s",
    "import signal; signal.signal(2, signal.SIG_IGN); sum(iter(int, 1))": "ran for more than 3 s",
    "try: sum(1 for _ in iter(int, 1))\n    except BaseException: return X": "ran for more than 3 s",
    "hoard = [np.ones(10**6) for _ in range(400)]; import time; time.sleep(1)": "more than 400 MB",
    "import os; os._exit(1)": "killed the kernel",
}


@pytest.mark.parametrize(
    "code",
    DISASTERS,
    ids=["loop", "deaf loop", "answer after the interrupt", "memory", "death"],
)
def test_a_disaster_costs_that_question_only(code):
    """The later answers call add_ones, and the last one needs an earlier extra cell."""
    notebook = answered(
        add_ones=f"def add_ones(X):\n    {code}",
        double="def double(x): return two[0] * x",
    )
    insert(notebook, "add_ones", "two = list([2])")
    graded = run(notebook, QUICK)
    assert graded.scores == FULL | {"add_ones": 0}
    assert DISASTERS[code] in graded.notes


def test_disasters_outside_the_functions_cost_nothing():
    notebook = answered()
    cell(notebook, "fit_ridge").source += "\nimport os; os._exit(1)"
    insert(
        notebook,
        "classify",
        "while True: print('x' * 1000)",
        "import builtins; builtins.__import__ = None",
    )
    graded = run(notebook, QUICK)
    assert graded.scores == FULL
    assert (
        Kind.TOO_MUCH_OUTPUT in kinds(graded.notes)
        and len(str(graded.notebook)) < 600_000
    )


@pytest.mark.parametrize(
    "body",
    ["return input()", "raise ValueError('\\ud800')", "raise KeyboardInterrupt"],
)
def test_an_odd_failure_costs_that_question_only_and_can_be_stored(body):
    graded = run(answered(add_ones=f"def add_ones(X):\n    {body}"), QUICK)
    assert graded.scores == FULL | {"add_ones": 0}
    advice = graded.result.outcomes["check_add_ones"].verdict.advice
    assert advice.encode("utf-8", "ignore").decode("utf-8") == advice


@pytest.mark.parametrize(
    "line",
    [
        "display(p)",
        "import matplotlib.pyplot as plt; plt.figure(figsize=(1, 1)); plt.show()",
        "import matplotlib; matplotlib.use('Agg')",
        "%matplotlib inline",
        "%time p.sum()",
    ],
)
def test_looking_at_values_is_not_taken_for_a_ready_made_solution(line):
    source = (
        f"import matplotlib\ndef classify(p):\n    {line}\n    return (p >= 0.5) * 1"
    )
    assert run(answered(classify=source)).scores == FULL


def test_a_call_to_exit_is_shown_with_its_line():
    source = "import sys\ndef classify(p):\n    sys.exit('bad input')"
    graded = run(answered(classify=source))
    advice = graded.result.outcomes["check_classify"].verdict.advice
    assert "line 3" in advice and "`sys.exit` ends" in advice and not graded.notes


def test_a_cell_that_was_stopped_says_so_in_its_output():
    notebook = answered()
    insert(notebook, None, "while True: pass")
    (output,) = run(notebook, Limits(timeout=2)).notebook.cells[-1].outputs
    assert "ran for more than 2 s" in output.text


def test_a_figure_drawn_during_a_check_is_not_shown_under_the_next_cell():
    drawing = "def classify(p):\n    import matplotlib.pyplot as plt; plt.plot([1])"
    notebook = answered(classify=drawing)
    after_the_check = position(notebook, "check_classify") + 1
    notebook.cells.insert(after_the_check, new_code_cell("print('next')"))
    graded = run(notebook)
    assert graded.scores == FULL | {"classify": 0}
    assert "next" in str(graded.notebook) and "image/png" not in str(graded.notebook)


def test_a_notebook_out_of_time_still_has_its_functions_checked():
    notebook = answered()
    insert(notebook, "add_ones", "while True: pass")
    graded = run(notebook, Limits(notebook_timeout=0))
    assert graded.scores == FULL and Kind.OUT_OF_TIME in kinds(graded.notes)


PLAIN_TESTS = {
    "np.float64(0.0)": 0,
    "False": 0,
    "np.array([True, False])": 0,
    "np.False_": 0,
    "float('nan')": 0,
    "-1": 0,
    "np.float64(0.5)": 0.5,
    "True": 1,
    "import ipywidgets\nwith ipywidgets.Output(): assert False": 0,
    "import ipywidgets\n@ipywidgets.interact(x=1)\ndef f(x): assert False": 0,
    "import ipywidgets\n@ipywidgets.interact(x=1)\ndef f(x): print(x)": 1,
}


def test_plain_tests_that_nbgrader_would_misread():
    template = small_release()
    template.cells += [
        graded_cell(f"t{i}", code, grade=True, locked=True, points=1)
        for i, code in enumerate(PLAIN_TESTS)
    ]
    found = Graded(answered(), template).scores
    assert {code: found[f"t{i}"] for i, code in enumerate(PLAIN_TESTS)} == PLAIN_TESTS


def test_written_answers_reach_the_marker_wherever_they_were_typed():
    blank = answered(proof="YOUR ANSWER HERE \r\n")
    current = assignment(small_release())
    assert rebuild(current, blank).blank == {"proof"}
    insert(
        blank,
        "part2",
        new_markdown_cell("Below: $a<b$", attachments={"p.png": {"image/png": "AAAA"}}),
    )
    repaired = rebuild(current, blank)
    proof = cell(repaired.notebook, "proof")
    assert (
        proof.source == "Below: $a<b$"
        and "p.png" in proof.attachments
        and not repaired.blank
    )

    misplaced = answered(proof="")
    cell(misplaced, "ask_proof").source += "\nIn the question."
    repaired = rebuild(current, misplaced)
    assert f"{REVIEW}the text of ask_proof was edited" in sentences(repaired.notes)
    assert "In the question." in str(repaired.notebook)


RIGHT = cell(answered(), "fit_ridge").source
SLOW = """pauses = [1, 1, 1, 1, 1]
def fit_ridge(X, y, lam):
    A = add_ones(X)
    H = A.T @ A + lam * np.diag([0] + [1] * X.shape[1])
    import time; time.sleep(pauses.pop() if pauses else 0)
    return np.linalg.solve(H, A.T @ y)"""
AROUND_A_RIGHT_ANSWER = {
    "a stale line under %%time": {"fit_ridge": f"%%time\nprint(Xtry.shape)\n{RIGHT}"},
    "an unclosed bracket below": {"fit_ridge": f"{RIGHT}\n\nprint(fit_ridge(X, y, 1)"},
    "an unclosed bracket above": {"fit_ridge": f"X = np.array([1, 2\n{RIGHT}"},
    "a missing package, then a constant": {
        "classify": (
            "import no_such_package\nTHRESH = 1/2\n"
            "def classify(p):\n    return (p >= THRESH) * 1"
        )
    },
    "a constant from a call": {
        "classify": (
            "1 / 0\nTHRESH = float('0.5')\ndef classify(p):\n"
            "    return (p >= THRESH) * 1"
        )
    },
    "a timer that is left running": {
        "fit_ridge": (
            f"{SLOW}\nimport signal\nif hasattr(signal, 'alarm'): signal.alarm(1)"
        )
    },
    "slow calls that add up past the limit": {"fit_ridge": SLOW},
}


@pytest.mark.parametrize("case", AROUND_A_RIGHT_ANSWER)
def test_what_surrounds_a_right_answer_costs_nothing(case):
    assert (
        run(answered(**AROUND_A_RIGHT_ANSWER[case]), Limits(timeout=3)).scores == FULL
    )


@pytest.mark.parametrize(
    "source",
    [
        "def classify(p):\n    import no_such_package\n    return (p >= 0.5) * 1",
        "import no_such_package as n\ndef classify(p):\n    return n.array(p >= 0.5)",
        "def classify(p):\n    return (p >= 0.5) * 1\n    print(p",
        "<<<<<<< HEAD\ndef classify(p):\n<<<<<<< x\n    return p\n>>>>>>> main",
    ],
    ids=range(4),
)
def test_points_lost_to_an_error_around_the_answer_are_flagged(source):
    graded = run(answered(classify=source))
    assert graded.scores == FULL | {"classify": 0}
    assert REVIEW in graded.notes and graded.mistakes["classify"] != "not attempted"


def test_processes_and_figures_work_in_isolation(require):
    require(isolation.available(), "this machine has no sandbox")
    pooled = (
        "import multiprocessing\ndef double(x):\n"
        "    with multiprocessing.Pool(2) as pool:\n"
    )
    notebook = answered(double=pooled + "        return sum(pool.map(abs, [x, x]))")
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    insert(
        notebook,
        None,
        f"%matplotlib notebook\n{plot}",
        "import matplotlib; matplotlib.use('Agg')",
        plot,
    )
    graded = run(notebook, hidden=[])
    assert graded.scores == FULL
    for c in graded.notebook.cells[-3::2]:
        assert [output for output in c.outputs if "image/png" in output.get("data", {})]
