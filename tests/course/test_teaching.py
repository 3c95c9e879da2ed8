"""A teacher's own course: its name and plan, new assignments, updates, and next
year.
"""

import json
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from rbmcourse import __version__, kit
from rbmcourse.authoring import given, new_assignment
from rbmcourse.authoring.handout import write_handout
from rbmcourse.authoring.making import make_course, make_next_year
from rbmcourse.authoring.release import release
from rbmcourse.authoring.updating import update_course
from rbmcourse.checks import catalogue
from rbmcourse.course_folder.settings import load_course
from rbmcourse.errors import CourseError
from rbmcourse.grading import marking
from rbmcourse.notebook.headings import wrong_totals
from rbmcourse.workspace.folder import course_to_update
from small_course import (
    NAME,
    answered,
    configure,
    download,
    feedback,
    graded_cell,
    snapshot,
)
from support import cell, grade_class, run

LESSON = "notebooks/01_closed_form.ipynb"
MASTER = "assignments/source/hw2_rbm/hw2_rbm.ipynb"


def handout(root, weeks=None):
    said = write_handout(root / "handout.zip", root, weeks)
    with zipfile.ZipFile(root / "handout.zip") as archive:
        (top,) = {name.partition("/")[0] for name in archive.namelist()}
        return (
            top,
            {name.partition("/")[2]: archive.read(name) for name in archive.namelist()},
            "\n".join(said),
        )


def edit(path, change):
    notebook = nbformat.read(path, 4)
    change(notebook)
    nbformat.write(notebook, path)


def test_the_version_is_the_changelogs_latest():
    changelog = (kit.ROOT / "docs/changelog.md").read_text(encoding="utf-8")
    assert run("rbmcourse", "--version", cwd=kit.ROOT).split() == [
        "rbmcourse",
        __version__,
    ]
    assert re.search(r"(?m)^## (.*)", changelog)[1] == __version__


def test_a_staged_handout_is_the_teachers_and_has_no_dead_link(course):
    configure(
        course,
        'c.Course.title = "STAT 451: <b>Capacité</b>"',
        'c.Course.teacher = "Dr *Lee*"',
        'c.CourseDirectory.course_id = "stat451"',
    )
    (course / LESSON).unlink()
    new_assignment.write(course, "exam")  # Not released, and in no week.
    top, files, said = handout(course, weeks=2)
    notebooks = {
        Path(name).stem: data.decode()
        for name, data in files.items()
        if name.endswith(".ipynb")
    }
    assert set(notebooks) == {
        "00_start_here",
        "02_synthetic_validation",
        "03_polygons",
        "hw1_ridge",
    }
    assert set(re.findall(r"(\w+)\.ipynb\)", "".join(notebooks.values()))) <= set(
        notebooks
    )
    assert not [name for name in files if re.search(r"hw2|exam|gibbs_chain", name)]
    assert top == "STAT-451-b-Capacité-b" and "hw2_rbm" in said
    for text in (files["README.md"].decode(), notebooks["00_start_here"]):
        assert (
            "STAT 451: &#60;b&#62;Capacité" in text
            and "Dr &#42;Lee&#42;" in text
            and "git" not in text.split()
        )
    assert b"course_id = 'stat451'" in files[kit.CONFIG]


def test_what_the_plan_leaves_out_stays_and_a_misspelt_name_is_refused(course):
    configure(course, 'c.Course.weeks = [["01_closed_form"], ["hw1_ridge"]]')
    assert [name for name in handout(course)[1] if name.endswith(".ipynb")] == [
        LESSON,
        "assignments/release/hw1_ridge/hw1_ridge.ipynb",
    ]
    with pytest.raises(CourseError, match="the plan has 2"):
        handout(course, weeks=3)
    configure(course, 'c.Course.weeks = [["01_closed"]]')
    with pytest.raises(CourseError, match="'01_closed', which is no lesson"):
        handout(course)


@pytest.mark.slow
def test_new_assignments_release_as_they_are(course):
    for name in ("quiz-1", "Quiz2"):
        assert f"rbmcourse release {name}" in run("rbmcourse", "new", name, cwd=course)
        release(load_course(course), name, lambda _: None)
    assert "assignments/release/Quiz2/Quiz2.ipynb" in handout(course)[1]


@pytest.mark.parametrize("name", ["HW1_ridge", "../x", "a b", ""])
def test_new_never_replaces_or_escapes(course, name):
    before = snapshot(course)
    with pytest.raises(CourseError):
        new_assignment.write(course, name)
    assert snapshot(course) == before


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("Exercise, Mistake", "Exercise,, Mistake", 3),
        ("hints=", "hint=", 6),
        ("small(rng, n), ", "smal(rng, n), ", 10),
        ("abs(predictions - y)", "abs(predictions - z)", 8),
    ],
)
def test_a_mistake_in_an_exercise_file_has_its_line(course, old, new, line):
    _, module = new_assignment.write(course, "quiz")
    module.write_text(
        module.read_text(encoding="utf-8").replace(old, new), encoding="utf-8"
    )
    with pytest.raises(CourseError, match=rf"quiz\.py, line {line}: \w+Error"):
        catalogue.for_kernel([module])


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        ("# Quiz\n\n*3 points, 1 hour.*", 1),
        ("# Quiz\n\n*2 points.*\n## A (2)", 0),
        ("## A (1.5, written)", 1),
        ("## A [1,5 pts]\n### B (2 marks)", 1),
        ("## Hoerl (1970)", 0),
        ("## A line through 3 points", 0),
        ("## A (1)\n## B", 0),
    ],
)
def test_headings_that_state_points(text, faults):
    cells = [new_markdown_cell(text), graded_cell("test", "", grade=True, points=2)]
    assert len(list(wrong_totals(new_notebook(cells=cells)))) == faults


def test_a_wrong_total_stops_a_release(course):
    edit(
        course / MASTER,
        lambda master: cell(master, "check_sigmoid").metadata.nbgrader.update(points=1),
    )
    with pytest.raises(
        CourseError,
        match=(
            r'"Part 1 · Probabilities \(5 points\)" says 5 points, and its questions '
            r"have 5.5"
        ),
    ):
        release(load_course(course), "hw2_rbm", trial=False)


@pytest.fixture
def newer_kit(course, tmp_path, monkeypatch):
    root = tmp_path / "kit"
    for name in ("notebooks", "assignments"):
        shutil.copytree(kit.ROOT / name, root / name)
    kit.copy_missing(kit.ROOT / kit.SYLLABUS, root / kit.SYLLABUS)
    kit.copy_missing(kit.ROOT / ".gitignore", root / ".gitignore")
    monkeypatch.setattr(kit, "ROOT", root)
    return root


def append(place, text):
    return lambda notebook: notebook.cells[place].update(
        source=notebook.cells[place].source + text
    )


def test_update_brings_corrections_and_keeps_the_teachers_changes(course, newer_kit):
    assert not list(update_course(course))
    for place in (0, 2, 3, 4):
        edit(newer_kit / LESSON, append(place, f"\n# Fix {place}"))
    edit(
        newer_kit / LESSON,
        lambda lesson: lesson.cells.insert(6, new_markdown_cell("Added.")),
    )
    edit(newer_kit / MASTER, append(4, "\n# Fix"))
    edit(newer_kit / "notebooks/14_width.ipynb", append(0, "Fix"))
    (newer_kit / "notebooks/diagrams/rbm.svg").write_bytes(b"<svg/>")
    (newer_kit / kit.SYLLABUS).write_bytes(b"The kit's")

    edit(course / LESSON, append(1, "\n# Mine"))
    edit(course / LESSON, append(2, "\n# Mine too"))
    edit(course / LESSON, lambda lesson: lesson.cells.pop(3))
    own = graded_cell("own", "assert True", grade=True, locked=True, points=1)
    edit(course / MASTER, lambda master: master.cells.insert(2, own))
    (course / "notebooks/14_width.ipynb").unlink()
    (course / kit.SYLLABUS).write_bytes(b"Mine")
    before = (course / LESSON).read_bytes()

    said = "\n".join(update_course(course))
    cells = nbformat.read(course / LESSON, 4).cells
    assert [c.source.splitlines()[-1] for c in cells[:4]] == [
        "# Fix 0",
        "# Mine",
        "# Mine too",
        "# Fix 4",
    ]
    assert cells[5].source == "Added." and "Fix 3" not in str(cells)
    master = nbformat.read(course / MASTER, 4)
    assert master.cells[2] == own and master.cells[5].source.endswith("# Fix")
    assert (course / "notebooks/diagrams/rbm.svg").read_bytes() == b"<svg/>"
    assert (
        course / kit.SYLLABUS
    ).read_bytes() == b"Mine" and "syllabus.md: yours is kept" in said
    assert "your edit is kept" in said and said.endswith("rbmcourse release hw2_rbm")
    assert [
        path.read_bytes() for path in course.glob(f"course/backups/*/{LESSON}")
    ] == [before]
    assert not list(update_course(course)) and not make_course(course)
    assert not (course / "notebooks/14_width.ipynb").exists()


def test_update_of_a_folder_that_version_0_1_made(tmp_path):
    """The zip has some of the files that `init` copied at commit 5208814."""
    shutil.unpack_archive(Path(__file__).parent / "data/course_5208814.zip", tmp_path)
    edit(
        tmp_path / LESSON,
        lambda lesson: lesson.cells.append(new_markdown_cell("Mine.")),
    )
    assert course_to_update(
        tmp_path / "notebooks"
    ) == tmp_path and not course_to_update(kit.ROOT)
    said = list(update_course(tmp_path))
    for place in (
        "notebooks/09_choosing_the_topology.ipynb",
        "assignments/source/hw3_topology/hw3_topology.ipynb",
    ):
        texts = [
            sorted(c.source for c in nbformat.read(root / place, 4).cells)
            for root in (tmp_path, kit.ROOT)
        ]
        assert texts[0] == texts[1]
        assert given.digest_of(tmp_path / place) == given.digest_of(kit.ROOT / place)
    assert "Mine." in [c.source for c in nbformat.read(tmp_path / LESSON, 4).cells]
    numbers = sorted(path.name[:2] for path in tmp_path.glob("notebooks/*.ipynb"))
    assert " ".join(numbers) == "01 04 05 09 12 13 14 15 16", "none that was dropped"
    assert "Now run: rbmcourse release hw4_project" in said


@pytest.mark.usefixtures("no_kernel")
@pytest.mark.slow
def test_next_year_has_the_remarks_and_no_student(small_course, tmp_path):
    old = small_course
    configure(old, 'c.Course.teacher = "Dr Lee"')
    download(old, {"zelda.ipynb": answered(proof="Zelda's proof.")})
    assert "Dr Lee" in feedback(old, "zelda")
    texts = ["-1 is not a penalty: see X @ w", "Zelda, see me"]
    ticks = json.dumps(
        [{"text": text, "points": 0, "earned": True, "id": ""} for text in texts]
    ).replace('"', '""')
    (old / "marks.csv").write_text(
        f'student,question,score,comment,items\nzelda,proof,1,Private,"{ticks}"',
        encoding="utf-8",
    )
    grade_class(old, NAME, marks=[old / "marks.csv"])
    for place in (
        "course/exceptions.csv",
        f"assignments/source/{NAME}/scores.csv",
        "notebooks/list.txt",
        "course/exercises/class.csv",
    ):
        kit.put(old / place, b"student,assignment,days\nzelda,hw1_ridge,1")
    new_assignment.write(old, "quiz")

    new = tmp_path / "next"
    said = "\n".join(make_next_year(new, old))
    files = snapshot(new)
    assert not [
        path
        for path, data in files.items()
        if re.search(rb"(?i)zelda|Private\b,", data)
    ]
    assert "scores.csv" in said and "1 remark(s) were left out" in said
    assert {
        new / "course/exercises/quiz.py",
        new / "assignments/source/quiz/quiz.ipynb",
    } <= set(files)
    assert not (new / "course/private_seed.txt").exists()
    download(new, {"yan.ipynb": answered()})
    (page,) = marking.write_pages(load_course(new), NAME)
    assert f'"text": "{texts[0]}"' in page.read_text(
        encoding="utf-8"
    ) and "Dr Lee" in feedback(new, "yan")
    for folder, source in ((new, old), (old / "next", old), (tmp_path / "x", tmp_path)):
        with pytest.raises(CourseError):
            make_next_year(folder, source)
