import base64
import io
import re
from itertools import pairwise

import nbclient
import nbformat
import pytest
from PIL import Image

from claims import CLAIMS
from rbmcourse import kit
from rbmcourse.authoring.supplying import workspace_at
from rbmcourse.notebook import history
from rbmcourse.notebook.cells import grade_id, role
from rbmcourse.site.outputs import Outputs
from rbmlib.widgets.explorer import WIDGET_VIEW
from small_course import configure
from support import ASSIGNMENTS, master, release, run

LESSONS = sorted((kit.ROOT / "notebooks").glob("*.ipynb"))
HISTORY = sorted(set((kit.ROOT / kit.HISTORY).glob("*.json")) - {kit.ROOT / kit.CASES})
MASTERS = sorted((kit.ROOT / "assignments" / "source").glob("*/*.ipynb"))
DECKS = "".join(
    path.read_text(encoding="utf-8") for path in (kit.ROOT / kit.SLIDES).glob("*.md")
)
NUMBERS_ON_SLIDES = re.findall(r"\{\{([\w-]+): (.*?)\}\}", DECKS)
FIGURES_ON_SLIDES = re.findall(r"!\[\]\(([\w-]+)\)", DECKS)

# Run last, after every name in the lesson has been spoilt: each slider must still
# change its picture.
MOVE_EVERY_SLIDER = """
def move_every_slider():
    import gc
    import numpy
    from rbmlib.widgets import Explorer

    explorers = [thing for thing in gc.get_objects() if isinstance(thing, Explorer)]
    for name, value in list(globals().items()):
        if isinstance(value, numpy.ndarray) and value.flags.writeable:
            value[...] = 0
        if not name.startswith("_"):
            del globals()[name]
    for explorer in explorers:
        for slider in explorer.sliders:
            before, start = explorer.png, slider.index
            slider.index = 0 if start else len(slider.options) - 1
            assert explorer.png != before, slider.description
            slider.index = start
            assert explorer.png == before, slider.description
    print(len(explorers))

move_every_slider()
"""


@pytest.mark.parametrize("path", LESSONS + MASTERS, ids=lambda path: path.stem)
@pytest.mark.slow
def test_runs_cleanly_from_a_fresh_kernel_and_its_prose_is_true(path, tmp_path):
    notebook = nbformat.read(path, 4)
    assert not any(c.get("outputs") for c in notebook.cells)
    prose = " ".join(c.source for c in notebook.cells if c.cell_type == "markdown")
    for place, c in reversed(list(enumerate(notebook.cells))):
        if claims := CLAIMS.get(c.id):
            assert [words for words in claims if words not in prose] == [], (
                "reword the claim's test too"
            )
            lines = [
                f"if not ({test}): print('FALSE:', {words!r})"
                for words, test in claims.items()
            ]
            notebook.cells.insert(
                place + 1, nbformat.v4.new_code_cell("\n".join(lines))
            )
    notebook.cells.append(nbformat.v4.new_code_cell(MOVE_EVERY_SLIDER))
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=600, store_widget_state=False)
    outputs = [output for c in notebook.cells for output in c.get("outputs", [])]
    assert [o.text for o in outputs if o.get("name") == "stderr"] == []
    assert [o.ename for o in outputs if o.output_type == "error"] == []
    assert re.findall("FALSE: (.*)", "".join(o.get("text", "") for o in outputs)) == []
    assert not any("stand-in" in o.get("text", "") for o in outputs)
    drawing = [
        c
        for c in notebook.cells
        if any("image/png" in o.get("data", {}) for o in c.get("outputs", []))
    ]
    assert path in MASTERS or [c.id for c in drawing if not c.metadata.get("alt")] == []
    shown = [o.get("data", {}) for o in outputs]
    live = [below for above, below in pairwise(shown) if WIDGET_VIEW in above]
    heights = [
        Image.open(io.BytesIO(base64.b64decode(data["image/png"]))).height
        for data in live
    ]
    assert max(heights, default=0) <= 480, (
        "with its sliders, it would not fit a laptop's screen"
    )
    assert int(outputs[-1].text) == len(live) >= (path in LESSONS)
    it_gives_what_the_lectures_take(notebook)


def it_gives_what_the_lectures_take(notebook):
    code = {c.id: c for c in notebook.cells if c.cell_type == "code"}
    outputs = Outputs(code.values())
    for cell, words in NUMBERS_ON_SLIDES:
        if cell in code:
            assert re.search(r"\d", outputs.number(cell, words))
    for cell in code.keys() & FIGURES_ON_SLIDES:
        assert outputs.shown(cell).startswith("<img")


def test_the_lectures_name_cells_that_exist_and_fill_their_time():
    cells = {c.id for path in LESSONS for c in nbformat.read(path, 4).cells}
    named = {*FIGURES_ON_SLIDES, *(cell for cell, _ in NUMBERS_ON_SLIDES)}
    assert len(named) > 30 and named - cells == set()
    for week in range(1, 9):
        text = (kit.ROOT / kit.SLIDES / f"week{week}.md").read_text(encoding="utf-8")
        minutes = [int(found) for found in re.findall(r"Note: (\d+) min", text)]
        assert len(minutes) == len(text.split("\n---\n"))
        assert 48 <= sum(minutes) <= 52
        (derivation,) = [s for s in text.split("\n---\n") if "## Derivation" in s]
        assert derivation.count("\n. . .\n") >= 2
        lessons = set(re.findall(r"<!-- lesson (\S+) -->", text))
        assert lessons <= {path.stem for path in LESSONS}


def test_links_in_a_workspace_lead_somewhere(tmp_path):
    workspace_at(tmp_path).fill()
    links = [
        path.parent / target
        for path in tmp_path.rglob("*.ipynb")
        for c in nbformat.read(path, 4).cells
        for target in re.findall(r"\]\(([\w./]+\.(?:ipynb|md|svg))\)", c.source)
    ]
    assert links and [link for link in links if not link.exists()] == []


def test_releases_are_current(course):
    """Our way of releasing gives what nbgrader's own does."""
    configure(course, 'del c["ExecuteChecks"]')
    run(
        "nbgrader",
        "generate_assignment",
        "*",
        "--force",
        "--no-db",
        cwd=course / "course",
    )
    for name, path in kit.releases(course).items():
        assert nbformat.read(path, 4) == release(name), f"run rbmcourse release {name}"
        history.remember(course, name, release(name))
    kept = {path: path.read_bytes() for path in (course / kit.HISTORY).glob("*.json")}
    del kept[course / kit.CASES]  # Each course has its own.
    assert kept == {course / p.relative_to(kit.ROOT): p.read_bytes() for p in HISTORY}


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_releases_hold_no_solution_or_rubric(name):
    text = "\n".join(c.source for c in release(name).cells)
    assert not re.search("SOLUTION|Model answer|Rubric", text)
    assert [p.name for p in kit.releases(kit.ROOT)[name].parent.iterdir()] == [
        f"{name}.ipynb"
    ]
    for c in master(name).cells:
        if role(c) == "written":
            assert "**Model answer.**" in c.source and "**Rubric.**" in c.source
            shares = re.findall(r"(\d[\d.]*): ", c.source.partition("**Rubric.**")[2])
            assert sum(map(float, shares)) == c.metadata.nbgrader.points, grade_id(c)
        elif role(c) == "answer":
            assert (
                re.search(r"(?s)BEGIN SOLUTION(.*)### END", c.source)[1].strip()
                not in text
            )


def test_hw1_has_the_points_of_its_source():
    parts = []
    for c in master().cells:
        parts += [0] * c.source.startswith("## Part")
        if points := c.metadata.nbgrader.get("points"):
            parts[-1] += points
    assert parts == [3, 4, 3]
