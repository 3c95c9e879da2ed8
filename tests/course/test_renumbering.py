"""Lessons that have new names. Each zip has part of a workspace and of a course folder,
as that commit wrote them.
"""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from rbmcourse import kit
from rbmcourse.authoring import plan
from rbmcourse.authoring.supplying import workspace_at
from rbmcourse.authoring.updating import update_course
from rbmcourse.course_folder.settings import Course, load_course
from rbmcourse.errors import CourseError
from rbmcourse.lesson_names import NEW_NAMES
from small_course import configure

COMMITS = ["8ff1850", "5208814", "3757c4d"]


def unpacked(commit, folder):
    shutil.unpack_archive(Path(__file__).parent / f"data/lessons_{commit}.zip", folder)
    (folder / "workspace/assignments").mkdir()
    return folder / "workspace", folder / "course"


def cells(root, lesson):
    return nbformat.read(root / "notebooks" / f"{lesson}.ipynb", 4).cells


def sources(root, lesson):
    return [cell.source for cell in cells(root, lesson)]


def write_in(root, lesson, cell_id, words):
    """Add words to a cell, and put a cell of one's own below it."""
    path = root / "notebooks" / f"{lesson}.ipynb"
    notebook = nbformat.read(path, 4)
    place = [cell.id for cell in notebook.cells].index(cell_id)
    notebook.cells[place].source += f"\n# {words}"
    notebook.cells.insert(place + 1, new_code_cell(f"# Below: {words}"))
    nbformat.write(notebook, path)


def lessons_with(root, words):
    paths = sorted(root.glob("notebooks/*.ipynb"))
    return [path.stem for path in paths if words in path.read_text("utf-8")]


def update(kind, root):
    return list(
        workspace_at(root).update() if kind == "workspace" else update_course(root)
    )


@pytest.mark.parametrize("kind", ["workspace", "course"])
@pytest.mark.parametrize("commit", COMMITS)
def test_untouched_lessons_become_the_current_ones(commit, kind, tmp_path):
    unpacked(commit, tmp_path)
    root = tmp_path / kind
    update(kind, root)
    names = {path.stem for path in root.glob("notebooks/*.ipynb")}
    assert not names & NEW_NAMES.keys()
    for lesson in (
        "04_real_data",
        "05_your_own_table",
        "06_rbm_probabilities",
        "11_judging_features",
        "16_going_further",
    ):
        assert sources(root, lesson) == sources(kit.ROOT, lesson), lesson
    assert update(kind, root) == []


@pytest.mark.parametrize("kind", ["workspace", "course"])
@pytest.mark.parametrize("commit", COMMITS)
def test_what_its_owner_wrote_follows_the_cells(commit, kind, tmp_path):
    unpacked(commit, tmp_path)
    root = tmp_path / kind
    written = {
        ("04_rbm_probabilities", "lesson04-05"): "06_rbm_probabilities",
        ("09_capstone", "lesson09-20"): "11_judging_features",
        ("09_capstone", "lesson09-16"): "16_going_further",
    }
    if commit == "3757c4d":
        written["10_real_data", "lesson10-settings"] = "05_your_own_table"
    for lesson, cell in written:
        write_in(root, lesson, cell, f"mine in {cell}")
    update(kind, root)
    for (_, cell), lesson in written.items():
        assert lessons_with(root, f"# mine in {cell}") == [lesson]
        assert lessons_with(root, f"# Below: mine in {cell}") == [lesson]
        ids = [each.id for each in cells(root, lesson)]
        assert len(set(ids)) == len(ids)
    assert update(kind, root) == []


def test_starting_makes_no_second_copy_of_a_lesson_and_asks_for_the_update(tmp_path):
    work, _ = unpacked("3757c4d", tmp_path)
    added = {path.stem for path in workspace_at(work).fill()}
    waiting = {
        "04_real_data",
        "05_your_own_table",
        "11_judging_features",
        "16_going_further",
    }
    assert "12_backpropagation" in added and not added & waiting
    assert waiting <= {path.stem for path in workspace_at(work).outdated()}


def test_an_answer_waits_for_a_lesson_that_comes_in_a_later_week(course, tmp_path):
    work, _ = unpacked("3757c4d", tmp_path / "old")
    write_in(work, "09_capstone", "lesson09-estimate_z", "my estimate")
    configure(course, "c.Course.weeks = [['11_judging_features']]")
    list(workspace_at(work, course).update())
    assert lessons_with(work, "# my estimate") == ["11_judging_features"]
    configure(
        course, "c.Course.weeks = [['11_judging_features'], ['16_going_further']]"
    )
    list(workspace_at(work, course).update())
    for words in ("# my estimate", "# Below: my estimate"):
        assert lessons_with(work, words) == ["16_going_further"]


def test_a_teachers_plan_and_slides_get_the_new_names(tmp_path):
    _, root = unpacked("3757c4d", tmp_path)
    configure(root, "c.Course.weeks = [['10_real_data'], ['09_capstone.ipynb']]")
    deck = root / "course/slides/week6.md"
    deck.write_bytes(deck.read_bytes() + "Mes mots à moi".encode())
    list(update_course(root))
    settings = Course.of(load_course(root).config)
    assert plan.weeks(root, settings) == [["04_real_data"], ["11_judging_features"]]
    text = deck.read_text("utf-8")
    assert "<!-- lesson 11_judging_features -->" in text and text.endswith("à moi")
    assert not (root / "notebooks/14_width.ipynb").exists(), "they had dropped it"


def test_an_old_name_in_the_plan_is_refused_with_the_new_one(course):
    with pytest.raises(CourseError, match="is now '11_judging_features'"):
        plan.weeks(course, Course(weeks=[["09_capstone"]]))


def test_a_folder_that_is_not_updated_still_hands_its_lessons_out(tmp_path):
    _, root = unpacked("3757c4d", tmp_path)
    assert plan.chosen(root, Course(), 4) == ["10_real_data", "04_rbm_probabilities"]
