"""A student with one folder, and a teacher who corrects the course."""

import json
import os
import runpy
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest

from rbmcourse import kit
from rbmcourse.authoring.handout import write_handout
from rbmcourse.authoring.making import make_course
from support import cell, run

pytestmark = pytest.mark.slow
LESSON = "notebooks/01_closed_form.ipynb"
HW1 = "assignments/hw1_ridge/hw1_ridge.ipynb"
EXERCISE = """from rbmcourse.checks.exercise import Exercise
EXERCISES = [Exercise("double", lambda x: 2 * x, lambda rng: [{"x": 1.5}], ["A hint."], practice=True)]
"""


@pytest.fixture(scope="module")
def handouts(tmp_path_factory):
    """The second corrects a lesson, and has one module for another."""
    course = tmp_path_factory.mktemp("teacher")
    make_course(course)
    kit.put(course / kit.EXERCISES / "first.py", EXERCISE.encode())
    write_handout(course / "old.zip", course)
    (course / kit.EXERCISES / "first.py").rename(course / kit.EXERCISES / "second.py")
    (course / LESSON).write_bytes(
        (course / LESSON).read_bytes().replace(b"# 01 ", b"# Corrected 01 ")
    )
    write_handout(course / "new.zip", course)
    return course / "old.zip", course / "new.zip"


def unzipped(handout, folder):
    with zipfile.ZipFile(handout) as archive:
        archive.extractall(folder)
    return folder / "rbmcourse"


def command(root, *arguments, cwd=None, expect=0):
    code = os.pathsep.join([str(root), str(root / "course")])
    return run("rbmcourse", *arguments, cwd=cwd or root, expect=expect, PYTHONPATH=code)


def contents(root):
    return {
        name: path.read_bytes()
        for name, path in kit.files_by_name(root).items()
        if "workspace/" not in name[:10]
    }


@pytest.fixture
def student(handouts, tmp_path):
    root = unzipped(handouts[0], tmp_path / "Zoë's")
    command(root, "start", "--no-lab")
    return root


@pytest.mark.parametrize("as_folder", [False, True])
def test_one_folder_gets_the_new_code_and_keeps_the_work(
    student, handouts, tmp_path, as_folder
):
    notebook = nbformat.read(student / "workspace" / HW1, 4)
    cell(notebook, "predict").source = "mine"
    nbformat.write(notebook, student / "workspace" / HW1)
    (student / LESSON).write_bytes(b"worked in the wrong place")
    new = unzipped(handouts[1], tmp_path / "new")

    inside = student / "workspace" / "assignments" / "hw1_ridge"
    said = command(
        student, "update", "--from", new if as_folder else handouts[1], cwd=inside
    )
    assert "Corrected 01 " in said and "up to date" in said
    assert contents(student) == contents(new)
    assert (
        cell(nbformat.read(student / "workspace" / HW1, 4), "predict").source == "mine"
    )
    (kept,) = student.glob(f"workspace/before_update/*/course_folder/{LESSON}")
    assert kept.read_bytes() == b"worked in the wrong place"
    assert "update" not in command(student, "start", "--no-lab").replace(
        str(student), ""
    )


def test_nothing_older_can_undo_a_correction(student, handouts, tmp_path):
    work = student / "workspace"
    command(student, "update", "--from", handouts[1])
    before = contents(student), contents(work)
    assert "you have a newer handout" in command(
        student, "update", "--from", handouts[0], expect=2
    )
    for root in (unzipped(handouts[0], tmp_path / "old"), kit.ROOT):
        assert "is an older one" in command(root, "update", work, expect=2)
        assert "is an older one" in command(root, "start", work, "--no-lab", expect=2)
    assert (contents(student), contents(work)) == before


def test_a_bad_file_changes_nothing(student, handouts, tmp_path):
    before = contents(student)
    (tmp_path / "cut.zip").write_bytes(handouts[1].read_bytes()[:100_000])
    assert "is damaged" in command(
        student, "update", "--from", tmp_path / "cut.zip", expect=2
    )
    new = unzipped(handouts[1], tmp_path / "new")
    listing = json.loads((new / kit.MANIFEST).read_bytes())
    changes = {
        "no handout should": {"files": {"../outside.txt": ""}},
        "is for the course other": {"course_id": "other"},
        "not as your teacher made it": {"files": {LESSON: ""}},
    }
    for words, change in changes.items():
        (new / kit.MANIFEST).write_text(json.dumps(listing | change), encoding="utf-8")
        assert words in command(student, "update", "--from", new, expect=2)
    assert contents(student) == before


@pytest.mark.parametrize("moved", [0, 1, 100])
def test_the_launcher_finishes_an_update_that_was_killed(
    student, handouts, tmp_path, monkeypatch, moved
):
    new = unzipped(handouts[1], tmp_path / "new")
    shutil.copytree(new, student / ".update")
    finish_update = runpy.run_path(str(student / "course" / "launch.py"))[
        "finish_update"
    ]
    allowed = iter(range(moved))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(
            Path, "replace", lambda old, new: (next(allowed), shutil.move(old, new))
        )
        finish_update(student)
    finish_update(student)
    assert contents(student) == contents(new) and not (student / ".update").exists()
