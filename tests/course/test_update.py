"""Bringing a student's workspace up to date."""

import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from rbmcourse import kit
from rbmcourse.authoring.supplying import workspace_at
from rbmcourse.checks import check
from rbmcourse.notebook.changes import Change
from rbmcourse.notebook.history import outline
from rbmcourse.workspace.corrections import is_behind, merge
from support import cell, position, release, run

HW1 = "assignments/hw1_ridge/hw1_ridge.ipynb"
LESSON = "notebooks/01_closed_form.ipynb"
OLD = Path(__file__).with_name("data") / "workspace_8ff1850.zip"


@pytest.fixture
def old(tmp_path):
    """Two notebooks of a workspace as commit 8ff1850 made it."""
    with zipfile.ZipFile(OLD) as archive:
        archive.extractall(tmp_path / "work é")
    return tmp_path / "work é"


def sources(path):
    return [c.source for c in nbformat.read(path, 4).cells]


@pytest.mark.slow
def test_untouched_notebooks_become_the_current_ones(old):
    said = run("rbmcourse", "update", old, cwd=old.parent)
    assert sources(old / HW1) == [c.source for c in release().cells]
    assert sources(old / LESSON) == sources(kit.ROOT / LESSON)
    assert f"{HW1}: " in said and "corrected" in said
    assert "already up to date" in run("rbmcourse", "update", cwd=old)


def test_answers_and_own_cells_stay_in_place_and_the_old_file_is_kept(old):
    notebook = nbformat.read(old / HW1, 4)
    cell(notebook, "predict").source = "def predict(theta, X): return 'mine'"
    cell(notebook, "proof").source = "![](attachment:p.png)"
    cell(notebook, "proof").attachments = {"p.png": {"image/png": "AAAA"}}
    cell(notebook, "setup").source += "\nimport math"
    notebook.cells.insert(
        position(notebook, "predict") + 1, new_code_cell("scratch = 1")
    )
    notebook.cells.insert(0, new_markdown_cell("My name"))
    nbformat.write(notebook, old / HW1)
    before = (old / HW1).read_bytes()

    assert "There is an update" in run(
        "rbmcourse", "start", old, "--no-lab", cwd=old.parent
    )
    assert (old / HW1).read_bytes() == before
    list(workspace_at(old).update())
    updated = nbformat.read(old / HW1, 4)
    nbformat.validate(updated)
    assert (
        cell(updated, "predict").source.endswith("'mine'")
        and "p.png" in cell(updated, "proof").attachments
    )
    assert updated.cells[position(updated, "predict") + 1].source == "scratch = 1"
    assert updated.cells[0].source == "My name" and updated.cells[-1].source.endswith(
        "scoreboard()"
    )
    assert updated.cells[position(updated, "setup") - 1].source.endswith("import math")
    assert cell(updated, "setup").source == cell(release(), "setup").source
    assert [path.read_bytes() for path in old.glob(f"before_update/*/{HW1}")] == [
        before
    ]
    assert workspace_at(old).outdated() == {}


def test_work_in_a_current_workspace_is_no_reason_to_update(tmp_path):
    workspace_at(tmp_path).fill()
    for name in (HW1, LESSON):
        notebook = nbformat.read(tmp_path / name, 4)
        notebook.cells[1].source += "\n# mine"
        del notebook.cells[3]
        nbformat.write(notebook, tmp_path / name)
    (tmp_path / "syllabus.md").write_text("My notes", encoding="utf-8")
    assert list(workspace_at(tmp_path).update()) == []


def test_an_answer_to_a_retired_exercise_is_kept_and_still_runs(tmp_path, capsys):
    """The zip has lesson 07 of a workspace, and its record, as commit 5208814 made
    them.
    """
    with zipfile.ZipFile(OLD.with_name("workspace_5208814.zip")) as archive:
        archive.extractall(tmp_path)
    notebook = nbformat.read(
        path := tmp_path / "notebooks/07_choosing_the_topology.ipynb", 4
    )
    (mine,) = [c for c in notebook.cells if c.id == "lesson07-count_rbms"]
    mine.source = mine.source.replace("raise NotImplementedError()", "return k * n, 0")
    nbformat.write(notebook, path)
    (tmp_path / "assignments").mkdir()
    list(workspace_at(tmp_path).update())
    path = path.with_name("09_choosing_the_topology.ipynb")
    assert mine.source in sources(path)
    assert [text for text in sources(path) if text != mine.source] == sources(
        kit.ROOT / "notebooks" / path.name
    )
    exec(mine.source, {"check": check})
    assert "no longer has the exercise count_rbms" in capsys.readouterr().out


@pytest.mark.slow
def test_a_damaged_notebook_is_left_alone_and_another_folder_is_refused(old, tmp_path):
    (old / HW1).write_text("{", encoding="utf-8")
    assert f"{HW1} cannot be read" in "\n".join(workspace_at(old).update())
    assert (old / HW1).read_text(encoding="utf-8") == "{"
    assert "is not a workspace" in run(
        "rbmcourse", "update", tmp_path, cwd=tmp_path, expect=2
    )


@pytest.mark.slow
def test_a_newer_handout_brings_a_teachers_correction(course, old, tmp_path):
    lesson = nbformat.read(course / LESSON, 4)
    lesson.cells[0].source += "\n\nA teacher's correction."
    nbformat.write(lesson, course / LESSON)
    list(workspace_at(old).update())
    run("rbmcourse", "handout", cwd=course)
    with zipfile.ZipFile(course / "handout.zip") as archive:
        archive.extractall(tmp_path / "new")
    run(
        "rbmcourse",
        "update",
        old,
        cwd=tmp_path,
        PYTHONPATH=str(tmp_path / "new" / "rbmcourse" / "course"),
    )
    assert sources(old / LESSON) == [c.source for c in lesson.cells]


def test_a_worked_solution_has_its_own_name_and_title(tmp_path):
    workspace_at(tmp_path).fill(solutions=True)
    title = sources(tmp_path / "solutions" / "hw1_ridge" / "SOLUTION_hw1_ridge.ipynb")[
        0
    ]
    assert title.startswith("# Worked solution")


@pytest.mark.slow
def test_an_untouched_solution_has_full_marks_and_no_note(tmp_path):
    workspace_at(tmp_path).fill(solutions=True)
    said = run(
        "rbmcourse", "check", "solutions/hw2_rbm/SOLUTION_hw2_rbm.ipynb", cwd=tmp_path
    )
    assert "Autograded: 8 / 8" in said and "Note:" not in said


@pytest.mark.parametrize("name", ["predict", "proof"])
def test_a_question_that_is_dropped_and_returns_keeps_its_answer(name):
    whole, cut, mine = release(), release(), release()
    del cut.cells[position(cut, name)]
    cell(mine, name).source = "My answer"
    without = [outline(cut), outline(whole)]
    mine, changes = merge(cut, mine, without)
    assert list(changes.by_heading.values()) == [[Change.WITHDRAWN]] and not is_behind(
        mine, without
    )

    assert is_behind(mine, without[::-1])
    mine, changes = merge(whole, mine, without[::-1])
    assert list(changes.by_heading.values()) == [[Change.RETURNED]] and not is_behind(
        mine, without[::-1]
    )
    assert cell(mine, name).source == "My answer" and len(mine.cells) == len(
        whole.cells
    )
    nbformat.validate(mine)


def test_a_corrected_exercise_puts_no_stub_below_the_solved_one():
    old, new, mine = (nbformat.read(kit.ROOT / LESSON, 4) for _ in range(3))
    (place,) = [
        i for i, c in enumerate(old.cells) if c.source.startswith("def ridge_line")
    ]
    new.cells[place].source = "# Corrected.\n" + old.cells[place].source
    solved = mine.cells[place].source = old.cells[place].source.replace(
        "raise NotImplementedError()", "pass"
    )
    outlines = [outline(new), outline(old)]
    assert is_behind(mine, outlines, given=1)
    merged, changes = merge(new, mine, outlines, given=1)
    assert [
        c.source
        for c in merged.cells
        if c.cell_type == "code" and "def ridge_line" in c.source
    ] == [solved]
    assert "# Corrected." in merged.cells[place].source and list(
        changes.by_heading.values()
    ) == [[Change.NEW_STUB]]
    assert not is_behind(merged, outlines)


@pytest.mark.slow
def test_start_in_a_course_folder_gives_that_course_wherever_update_is_run(
    course, tmp_path
):
    for folder in ("source", "release"):
        shutil.rmtree(course / "assignments" / folder / "hw2_rbm")
    work = tmp_path / "elsewhere"
    run("rbmcourse", "start", work, "--no-lab", cwd=course)
    assert (work / HW1).exists() and not (work / "assignments" / "hw2_rbm").exists()
    notebook = nbformat.read(work / HW1, 4)
    cell(notebook, "add_ones").source = "def add_ones(X): return 'mine'"
    nbformat.write(notebook, work / HW1)
    released = course / "assignments" / "release" / "hw1_ridge" / "hw1_ridge.ipynb"
    released.write_bytes(
        released.read_bytes().replace(b"(n, d + 1).", b"(n, d + 1), as floats.")
    )
    said = run("rbmcourse", "update", cwd=work / "assignments" / "hw1_ridge")
    assert (
        "  1.1 A column of ones (its starting code has changed" in said
        and "hw2" not in said
    )
