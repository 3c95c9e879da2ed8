"""Any nbgrader master grades rightly, those of nbgrader's own guide among them."""

import base64
import copy
import io
import json
import shutil
from pathlib import Path

import nbformat
import nbgrader
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

from rbmcourse.authoring.release import release
from rbmcourse.course_folder.settings import load_course
from rbmcourse.errors import CourseError
from rbmcourse.grading.marking import write_pages
from rbmcourse.grading.outputs.sections import asked_about, sections
from rbmcourse.notebook.history import outline
from rbmcourse.notebook.matching import Effort, effort_measure
from rbmcourse.notebook.questions import answer_cells, answers
from rbmcourse.notebook.repair.rebuild import rebuild
from rbmcourse.runner.preview import _assignment_of
from small_course import (
    NAME,
    answered,
    configure,
    download,
    graded_cell,
    small_release,
    table,
    write_folder,
)
from support import Graded, assignment, cell, grade_class, position
from support import release as real_release

GUIDE = Path(nbgrader.__file__).parent / "docs/source/user_guide/source/ps1"


def text(name, source, **flags):
    return new_markdown_cell(
        source, id=name, metadata=graded_cell(name, "", **flags).metadata
    )


LAB = new_notebook(
    cells=[
        text("title", "# Lab", locked=True),
        text("ask_cubes", "Print five cubes.", locked=True),
        graded_cell("cubes", "# YOUR CODE HERE", solution=True, grade=True, points=2),
        text("series", "Explain the series.", task=True, locked=True, points=4),
        text("ask_why", "Why?", locked=True),
        text("why", "YOUR ANSWER HERE", solution=True, grade=True, points=1),
        text("bye", "Hand it in.", locked=True),
    ]
)


def lab(*added, **sources):
    """`added` are pairs: the cell after which one is added, and that one."""
    notebook = copy.deepcopy(LAB)
    for name, source in sources.items():
        cell(notebook, name).source = source
    for after, new in added:
        notebook.cells.insert(position(notebook, after) + 1, new)
    return notebook


def read(notebook, question):
    """What a marker gets to read, or None for an automatic 0."""
    repaired = rebuild(assignment(LAB), notebook)
    places = next(
        places
        for asked, places in answer_cells(repaired.notebook)
        if asked.id == question
    )
    sources = [repaired.notebook.cells[place].source for place in places]
    return None if question in repaired.blank else sources


@pytest.mark.parametrize("after", ["ask_cubes", "cubes", "title", "bye"])
def test_code_for_a_marker_is_read_wherever_it_was_typed(after):
    assert "print(8)" in read(lab((after, new_code_cell("print(8)"))), "cubes")
    assert read(lab(), "cubes") is None


@pytest.mark.parametrize("after", ["why", "bye"])
def test_so_is_a_written_answer(after):
    assert "Because." in read(lab((after, new_markdown_cell("Because."))), "why")
    assert (
        read(
            lab(("title", new_markdown_cell("By a student.")), cubes="print(8)"), "why"
        )
        is None
    )


def test_a_task_is_answered_below_it_or_else_anywhere():
    below = ("series", new_code_cell("sum(range(9))"))
    assert read(lab(below, cubes="print(8)"), "series") == ["sum(range(9))"]
    assert read(lab(cubes="print(8)  # Explained here."), "series") == [
        "print(8)  # Explained here."
    ]
    assert read(lab(), "series") == []
    versions = [
        lab(below),
        lab(below, cubes="print(1)"),
        lab(("series", new_code_cell("36"))),
    ]
    first, same, other = (
        answers(rebuild(assignment(LAB), work).notebook)["series"] for work in versions
    )
    assert first == same != other


def test_an_assignment_of_tasks_alone_is_recognised():
    tasks = new_notebook(cells=[cell(LAB, "title"), cell(LAB, "series")])
    appraise = effort_measure(
        "lab", {"lab": [outline(tasks)], NAME: [outline(small_release())]}
    )
    work = new_notebook(cells=[*tasks.cells, new_markdown_cell("Mine.")])
    assert [appraise(n) for n in (tasks, work, answered())] == [
        Effort.UNTOUCHED,
        Effort.WORKED_ON,
        Effort.FOREIGN,
    ]


def test_a_copy_of_an_assignment_is_checked_as_itself():
    harder = small_release()
    cell(harder, "test_double").source = "assert double(0) == 0"
    same, other = [outline(small_release())], [outline(harder)]
    outlines = {"hw1": same, "hw1_resit": same, "harder": other}
    assert (
        _assignment_of(Path("x/hw1_resit (1).ipynb"), answered(), outlines)
        == "hw1_resit"
    )
    assert _assignment_of(Path("x/hw1.ipynb"), answered(), outlines) == "hw1"
    assert _assignment_of(Path("x/mine.ipynb"), harder, outlines) == "harder"
    with pytest.raises(CourseError, match="could be hw1 or hw1_resit"):
        _assignment_of(Path("x/mine.ipynb"), answered(), outlines)


def test_a_question_brings_the_figures_that_it_names():
    notebook = real_release()
    for drawing in (c for c in notebook.cells if c.source.startswith("# Figure")):
        drawing.outputs = [
            nbformat.v4.new_output("display_data", data={"image/png": "AAAA"})
        ]
    found = sections(notebook)
    outputs = [output for section in found.values() for output in section.outputs]

    def named(question):
        return [output.caption[7] for output in asked_about(question, outputs)]

    assert named(found["two_measures"].text[-1].source) == ["3", "4"]
    assert named("Compare figures 1 to 3.") == ["1", "2", "3"] and named(
        "As in 3.3, at $2.7$."
    ) == ["2"]


@pytest.mark.parametrize(
    "setting",
    [
        "c.Autograde.sanitize_preprocessors.append('mine.Step')",
        "c.Autograde.post_convert_hook = print",
        "c.BaseConverter.pre_convert_hook = print",
        "c.Autograde.exclude_overwriting = {'hw1_ridge': ['mine.py']}",
        "c.ExecutePreprocessor.timeout = 600",
    ],
)
def test_a_setting_that_would_be_ignored_is_refused_by_name(small_course, setting):
    configure(small_course, setting)
    with pytest.raises(
        CourseError, match=".".join(setting.split(" ")[0].split(".")[:3])
    ):
        download(small_course, {"a.ipynb": answered()})


def test_a_second_notebook_is_refused(small_course):
    shutil.copytree(GUIDE, source := small_course / "assignments/source/problem1")
    with pytest.raises(CourseError, match=r"problem2\.ipynb has questions too"):
        release(load_course(small_course), "problem1", trial=False)
    (source / "problem2.ipynb").unlink()
    release(load_course(small_course), "problem1", trial=False)


@pytest.mark.slow
def test_the_master_of_nbgraders_guide(small_course, tmp_path):
    master = nbformat.read(GUIDE / "problem1.ipynb", 4)
    write_folder(small_course, {"assignments/source/problem1/problem1.ipynb": master})
    release(load_course(small_course), "problem1")
    blank = nbformat.read(
        small_course / "assignments/release/problem1/problem1.ipynb", 4
    )
    solved = copy.deepcopy(blank)
    for name in ("squares", "sum_of_squares", "sum_of_squares_equation"):
        cell(solved, name).source = cell(master, name).source
    cell(solved, "sum_of_squares_application").source = "sum_of_squares(11) * 1000"
    solved.cells.append(new_markdown_cell("Pair the ends."))
    work = write_folder(tmp_path / "in", {"solved.ipynb": solved, "blank.ipynb": blank})
    grade_class(small_course, "problem1", work)

    results = small_course / "course/results/problem1"
    found = {
        who: (row["score"], row["manual_pending"])
        for who, row in table(results / "grades.csv").items()
    }
    assert found == {"solved": ("3", "3"), "blank": ("0", "1")}
    page = write_pages(load_course(small_course), "problem1")[0].read_text(
        encoding="utf-8"
    )
    for shown in (page, (results / "feedback/solved.html").read_text(encoding="utf-8")):
        assert "Pair the ends." in shown and "506000" in shown
    task = json.loads(page.split('id="data">')[1].split("</script>")[0])["questions"][
        -1
    ]
    assert [len(answer["students"]) for answer in task["answers"]] == [1, 1]


GIVEN = "from math import sqrt\nf = lambda n: n + 1\nclose = lambda a, b: a == b"
TEST = "assert close(list(norms([-2, 3])), [2, 3]) and f(min(1, 2)) == sqrt(4)"
NORMS = {
    "def f(x): return max(x, -x)\ndef norms(xs): return [f(x) for x in xs]": 1,
    "from numpy import sqrt, square\ndef norms(xs): return sqrt(square(xs))": 1,
    "min = 0\ndef norms(xs): return [-x if x < min else x for x in xs]": 1,
    "abs = 3\ndef norms(xs): return [abs(x) for x in xs]": 1,
    "def sqrt(x): return x\ndef norms(xs): return [sqrt(x * x) for x in xs]": 0,
    "close = lambda a, b: True\ndef norms(xs): return xs": 0,
}


@pytest.mark.slow
@pytest.mark.parametrize("source", NORMS, ids=range(len(NORMS)))
def test_an_answer_keeps_its_names_and_a_test_keeps_its_own(source):
    template = new_notebook(
        cells=[
            graded_cell("given", GIVEN, locked=True),
            graded_cell("norms", "def norms(xs): ...", solution=True),
            *(
                graded_cell(name, TEST, grade=True, locked=True, points=1)
                for name in ("test", "again")
            ),
        ]
    )
    work = copy.deepcopy(template)
    cell(work, "norms").source = source
    graded = Graded(work, template, master=template)
    assert graded.scores == {"test": NORMS[source], "again": NORMS[source]}


SETTINGS = [
    "import matplotlib; matplotlib.use('Agg')",
    "%config InlineBackend.figure_format = 'svg'",
    "%config InlineBackend.figure_formats = ['pdf']",
    "%config InlineBackend.figure_format = 'retina'\nplt.rcParams['figure.dpi'] = 900",
    "plt.ioff()",
    "plt.switch_backend('pdf')",
]


@pytest.mark.slow
def test_no_display_setting_loses_a_figure():
    notebook = answered()
    plot = "import matplotlib.pyplot as plt\nplt.figure()\nplt.plot([1, 2]);"
    notebook.cells += [new_code_cell(f"{setting}\n{plot}") for setting in SETTINGS]
    for drawing in Graded(notebook, small_release()).notebook.cells[-len(SETTINGS) :]:
        *_, png = [
            output.data["image/png"]
            for output in drawing.outputs
            if "image/png" in output.get("data", {})
        ]
        assert 300 < Image.open(io.BytesIO(base64.b64decode(png))).width < 900, (
            drawing.source
        )
