"""A synthetic term from an installed wheel, by the commands that the manuals print."""

import importlib.util
import re
import shlex
import shutil
from pathlib import Path

import nbformat
import pytest

from rbmcourse import kit
from rbmcourse.authoring.making import make_course
from small_course import configure, snapshot, table, write_zip
from support import allow_no_isolation, cell, install, master, run, solved

pytestmark = pytest.mark.slow
LAUNCHER = "python course/launch.py"
EXPORT = """Last Name,First Name,Username,Email,hw1 ridge [Total Pts: 100 Score] |1
Ames,Ada,aames,ada@example.org,
Bell,Bo,bbell,bo@example.org,
"""


class Manual:
    """Hands out the commands of some sections, and only in the order of the page."""

    def __init__(self, name, last_section, first_section=""):
        text = (kit.ROOT / "docs" / name).read_text(encoding="utf-8")
        text = text[text.index(f"\n## {first_section}") if first_section else 0 :]
        end = text.index("\n## ", text.index(f"\n## {last_section}") + 1)
        blocks = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text[:end])
        lines = [line for kind, code in blocks if not kind for line in code.split("\n")]
        self.commands = [line for line in lines if line.startswith(("rbm", LAUNCHER))]
        self.settings = [code for kind, code in blocks if kind == "python"]

    def next(self, expected):
        command = self.commands.pop(0)
        assert expected in command
        return command


def arguments(command):
    return shlex.split(command.removeprefix(LAUNCHER).removeprefix("rbmcourse"))


def as_student(folder, command, expect=0):
    """What the launcher runs, without the environment that it would install."""
    words = arguments(command) or ["start", "workspace", "--no-lab"]
    paths = {"PYTHONPATH": str(folder / "course")}
    return run("rbmcourse", *words, cwd=folder, expect=expect, **paths)


def contents(folder):
    return {path.relative_to(folder): data for path, data in snapshot(folder).items()}


def answer(path, **wrong):
    notebook = nbformat.read(path, 4)
    for each, worked in zip(notebook.cells, solved(**wrong).cells, strict=True):
        each.source = worked.source
    nbformat.write(notebook, path)
    return notebook


def test_from_week_1_to_next_year(tmp_path, require):
    require(importlib.util.find_spec("pip"), "this environment has no pip")
    run("hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=kit.ROOT)
    python = install(next(tmp_path.glob("*.whl")), tmp_path / "env")
    manual = Manual("instructors.md", "After term", "Before term")
    # The page opens with three of the commands that this term runs.
    opening = Manual("instructors.md", "Grade one assignment").commands
    assert len(opening) == 3 and set(opening) <= set(manual.commands)
    root = tmp_path / "2027"
    root.mkdir()

    def teacher(command, folder=root):
        return run("rbmcourse", *arguments(command), cwd=folder, python=python)

    teacher(manual.next("demo"))
    assert (tmp_path / "demo/course/results/hw1_ridge/report.html").exists()
    teacher("rbmcourse init .")
    make_course(tmp_path / "from a clone")
    assert contents(root) == contents(tmp_path / "from a clone")
    allow_no_isolation(root)
    configure(root, *manual.settings)

    # Week 1 has no assignment. Both students start from it, and update in week 2.
    teacher(manual.next("handout --weeks 1"))
    folders = {}
    for who in ("aames", "bbell"):
        shutil.unpack_archive(root / "handout.zip", tmp_path / who)
        (folders[who],) = (tmp_path / who).iterdir()
    theirs = Manual("students.md", "Corrections")
    start = theirs.next(LAUNCHER)
    update = theirs.next("update --from").replace("PATH/TO", root.as_posix())
    for folder in folders.values():
        as_student(folder, start)
        assert not list(folder.glob("workspace/assignments/*"))
    teacher("rbmcourse handout --weeks 2")
    work = {}
    for who, folder in folders.items():
        as_student(folder, update)
        lesson = (folder / "workspace" / kit.FIRST_LESSON).read_text(encoding="utf-8")
        assert lesson.count("STAT 451") == 1
        path = folder / "workspace/assignments/hw1_ridge/hw1_ridge.ipynb"
        wrong = (
            {"classify": "def classify(p): return p > 0.5"} if who == "bbell" else {}
        )
        work[who] = answer(path, **wrong)
        said = as_student(folder, f'rbmcourse check "{path}"', expect=len(wrong))
        assert f"Autograded: {4.75 if wrong else 5} / 5." in said

    # Ada uses the manual's extension of two days. Bo has none, and is a day late.
    times = {"aames": "2027-01-22-23-59-30", "bbell": "2027-01-21-09-00-00"}
    files = {
        f"hw1_{who}_attempt_{times[who]}_hw1_ridge.ipynb": work[who] for who in work
    }
    write_zip(root / "submissions.zip", files)
    (root / "export.csv").write_text(EXPORT, encoding="utf-8")
    (root / "course/exceptions.csv").write_text(
        "student,assignment,days,reason\nada@example.org,hw1_ridge,2,illness", "utf-8"
    )
    results = root / "course/results"
    teacher(manual.next("submissions.zip"))
    assert not (results / "hw1_ridge/upload.csv").exists()
    assert "NOT FINAL" in table(results / "totals.csv")["aames"]["notes"]

    teacher(manual.next("mark hw1_ridge") + " --no-open")
    marks = ["student,question,score"]
    for each in master().cells:
        entry = each.metadata.get("nbgrader", {})
        if entry.get("grade") and entry.get("solution"):
            marks += [f"{who},{entry.grade_id},{entry.points}" for who in work]
    (root / "marks-hw1_ridge.csv").write_text("\n".join(marks), encoding="utf-8")
    teacher(manual.next("--marks"))
    upload = table(results / "hw1_ridge/upload.csv", "Username")
    column = EXPORT.splitlines()[0].split(",")[-1]
    assert [row[column] for row in upload.values()] == ["100.00", "87.75"]
    totals = table(results / "totals.csv").values()
    assert [row["total"] for row in totals] == ["100", "87.75"]
    assert not any("NOT FINAL" in row["notes"] for row in totals)

    teacher(manual.next("--from ."))
    following = tmp_path / "next_year"
    shutil.rmtree(root)
    assert "already up to date" in teacher(manual.next("update"), following)
    assert not manual.commands and not theirs.commands
    assert "aames" not in str(snapshot(following))
    assert "hw1_ridge" in teacher("rbmcourse handout", following)


def test_a_week_1_handout_of_3757c4d_updates_after_the_changelogs_step(
    course, tmp_path
):
    """The zip has that handout, without its datasets, and the workspace that it made."""
    folder = tmp_path / "student"
    shutil.unpack_archive(Path(__file__).parent / "data/week_1_3757c4d.zip", folder)
    path = folder / "workspace" / kit.FIRST_LESSON
    lesson = nbformat.read(path, 4)
    lesson.cells.append(nbformat.v4.new_markdown_cell("A note of my own."))
    nbformat.write(lesson, path)
    run("rbmcourse", "handout", "--weeks", "2", cwd=course)
    # The fixture is as old as its commit, whatever this machine's clock says.
    for name in (kit.MANIFEST, f"workspace/{kit.ORIGIN}"):
        text = (folder / name).read_text(encoding="utf-8")
        (folder / name).write_text(
            text.replace('"made":"2026', '"made":"2006'), "utf-8"
        )

    update = f'rbmcourse update --from "{(course / "handout.zip").as_posix()}"'
    assert "is not a workspace" in as_student(folder, update, expect=2)
    (folder / "workspace/assignments").mkdir()
    as_student(folder, update)
    release = nbformat.read(
        folder / "workspace/assignments/hw1_ridge/hw1_ridge.ipynb", 4
    )
    assert cell(release, "fit_ridge")
    assert "A note of my own." in path.read_text(encoding="utf-8")
